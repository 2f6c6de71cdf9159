package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"tatara/internal/agent"
	"tatara/internal/dev/standin/model"
	"tatara/internal/dev/standin/rig"
	"tatara/internal/plan"
)

// A scenario is what the lead does in a run, and stock claude replays.
type scenario struct {
	name string
	// The lead reads filesEach files in each of some messages, and then runs checks, one a message.
	messages, filesEach, checks int
	proposes                    bool
	// checkerFiles are read by the checker before its verdict.
	checkerFiles int
	// stockCalls has stock claude end as it would if a skip were an ordinary tool: with one call, and a request after it.
	stockCalls bool
}

var usualScenarios = []scenario{
	{name: "a skip with no read"},
	{name: "the same, where stock makes one call", stockCalls: true},
	{name: "a skip after 3 files", messages: 1, filesEach: 3},
	{name: "a proposal after 18 files and 2 checks", messages: 6, filesEach: 3, checks: 2, proposes: true},
}

// checkCommand writes a script and runs it, which prints about as much as a failing test does.
var checkCommand = "cat >check.sh <<'END'\n# " + strings.Repeat("a line of a test; ", 40) + "\nhead -c 1200 " + sourceFile(0) + "\nEND\nsh check.sh"

var benchIdea = plan.Idea{
	Repo: repoName(0), Title: "Resume interrupted uploads from the last part", Body: newProse(3).words(200), Evidence: []string{sourceFile(0) + ":9"},
	Decisions: []plan.Decision{{Question: "How?", Recommended: "This way", Options: []plan.Option{{Name: "This way", Tradeoff: "simple"}, {Name: "That way", Tradeoff: "quick"}}}},
	Proof:     &plan.Proof{Command: checkCommand + "\necho upload restarted; exit 1", Expect: "upload restarted"},
}

// traffic is what a run sent to the model.
type traffic struct{ requests, bytes int }

func (t traffic) String() string { return fmt.Sprintf("%s in %d", kilobytes(t.bytes), t.requests) }

// sent panics if a call failed, since its error would be shorter than its result.
func (b *bench) sent() traffic {
	var sent traffic
	for _, request := range b.Model.Requests() {
		sent.requests++
		sent.bytes += len(request.Raw)
		if i := slices.IndexFunc(request.Results, func(r model.ToolResult) bool { return r.IsError }); i >= 0 {
			panic(request.Results[i])
		}
	}
	return sent
}

// reads has an agent read some files in each of some messages.
func reads(folder string, messages, filesEach int) []model.Step {
	var steps []model.Step
	for m := range messages {
		var calls []model.Step
		for f := range filesEach {
			calls = append(calls, model.Call("Read", model.Input{"file_path": filepath.Join(folder, sourceFile(m*filesEach+f))}))
		}
		steps = append(steps, model.Together(calls...))
	}
	return steps
}

func brainstormWith(flag string) []string {
	return []string{"brainstorm", flag, "--prove", "--focus", "acme/" + repoName(0)}
}

// sentByStock has `claude -p` replay a scenario. It gets tatara's system prompt and
// prompt, but no MCP server, which would only add to its bytes.
func (b *bench) sentByStock(s scenario) traffic {
	var prompt string
	for section := range strings.SplitSeq("\n"+b.tatara(brainstormWith("--print-prompt")...).Stdout, "\n===== ") {
		if name, text, _ := strings.Cut(section, " =====\n"); strings.HasSuffix(name, "prompt") {
			prompt += text
		}
	}
	for name, file := range b.GitHub.Repos()[0].Files("") {
		check(os.MkdirAll(filepath.Dir(filepath.Join(b.Dir, name)), 0o700))
		check(os.WriteFile(filepath.Join(b.Dir, name), []byte(file.Content), 0o600))
	}
	steps := reads(b.Dir, s.messages, s.filesEach)
	for range s.checks {
		steps = append(steps, model.Call("Bash", model.Input{"command": checkCommand}))
	}
	if s.stockCalls {
		steps = append(steps, model.Call("Read", model.Input{"file_path": filepath.Join(b.Dir, "README.md")}))
	}
	b.Model.Play(model.Lead(append(steps, model.Say(benchIdea.Body))...))
	cmd := exec.Command(os.Getenv(rig.ClaudeVariable), "-p", "--allowedTools", "Bash")
	cmd.Dir = b.Dir
	cmd.Stdin = strings.NewReader(prompt)
	cmd.Env = append(b.Model.Environ(), "HOME="+b.Home, "TMPDIR="+b.Temp, "PATH="+b.Getenv("PATH"))
	succeed(rig.Launch(cmd)())
	return b.sent()
}

// sentByTatara spends a whole request on loading the tools that a lead needs,
// although the agent is told to do that beside its other calls.
func (b *bench) sentByTatara(s scenario) traffic {
	folder := "github/acme/" + repoName(0)
	steps := reads(folder, s.messages, s.filesEach)
	ending := skip
	if s.proposes {
		steps = append(steps, model.Load("propose_issue", "Agent"))
		ending = model.Call("propose_issue", struct {
			plan.Idea
			agent.Ending
		}{benchIdea, agent.Ending{EndTurn: true}})
	}
	for range s.checks {
		steps = append(steps, model.Call("run_check", model.Input{"repo": repoName(0), "command": checkCommand}))
	}
	checker := append(reads(folder, min(1, s.checkerFiles), s.checkerFiles), model.Call("verdict", model.Input{"verdict": "file", "reason": "It holds."}))
	b.Model.Play(model.Lead(append(steps, ending)...), model.Offered("verdict", checker...))
	b.tatara(brainstormWith("--dry-run")...)
	return b.sent()
}

func modelBytes(b *bench) {
	table("Sent to the model", "Project", "Run", "Stock `claude -p`", "tatara", "Share")
	b.compareBytes(shape{name: "5 repositories: 30 issues, 10 PRs each", github: 3, gitlab: 2, issues: 30, changes: 10, bodyWords: 100, comments: 3}, usualScenarios...)
	b.compareBytes(shape{name: "5 repositories: 3 issues, 1 PR each", github: 3, gitlab: 2, issues: 3, changes: 1, bodyWords: 100, comments: 3}, usualScenarios...)
	b.compareBytes(shape{name: "1 repository: 300 issues, 60 PRs", github: 1, issues: 300, changes: 60, bodyWords: 400},
		scenario{name: "a skip after 8 files, one at a time", messages: 8, filesEach: 1},
		scenario{name: "a proposal after 20 files, one at a time, and 5 checks; the checker reads 3", messages: 20, filesEach: 1, checks: 5, proposes: true, checkerFiles: 3},
	)
}

func (b *bench) compareBytes(project shape, scenarios ...scenario) {
	project.files = 20
	b.load(project, latency)
	for _, s := range scenarios {
		stock := b.sentByStock(s)
		ours := b.sentByTatara(s)
		row(project.name, s.name, stock.String(), ours.String(), fmt.Sprintf("%.0f%%", 100*float64(ours.bytes)/float64(stock.bytes)))
	}
}
