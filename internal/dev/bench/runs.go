package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"tatara/internal/dev/standin/forges"
	"tatara/internal/dev/standin/model"
	"tatara/internal/dev/standin/rig"
	"tatara/internal/marker"
	"tatara/internal/plan"
	"tatara/internal/tools"
)

var peakLine = regexp.MustCompile(`VmHWM:\s+(\d+) kB`)

// watched runs tatara and also returns its own peak memory, claude's aside. Only Linux tells that.
func (b *bench) watched(args ...string) (took time.Duration, memory string) {
	b.GitHub.ResetLog()
	b.GitLab.ResetLog()
	cmd, done, peak := b.Command(args...), make(chan rig.Result), 0
	start, wait := time.Now(), rig.Launch(cmd)
	go func() { done <- wait() }()
	for tick := time.Tick(20 * time.Millisecond); ; {
		select {
		case result := <-done:
			if succeed(result); peak == 0 {
				return time.Since(start), "not measured"
			}
			return time.Since(start), fmt.Sprintf("%d MB", peak*1024/1e6)
		case <-tick:
			status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
			if match := peakLine.FindSubmatch(status); match != nil {
				peak = must(strconv.Atoi(string(match[1])))
			}
		}
	}
}

func scale(b *bench) {
	table("500 repositories, each with 30 issues and 10 PRs", "Project", "To the end of a skip", "Memory", "Prompt", "Requests", "GitHub points")
	for _, s := range []shape{usual.spread(250, 250), usual.spread(500, 0), usual.spread(0, 500)} {
		b.load(s, latency)
		b.Model.Play(model.Lead(skip))
		b.tatara("context") // fills the cache
		took, memory := b.watched("brainstorm")
		request := b.Model.Last("")
		row(s.name, seconds(took), memory, kilobytes(len(request.System)+len(request.Prompt)), strconv.Itoa(len(b.requests())), strconv.Itoa(b.GitHub.Points()))
	}
}

// connect talks to `tatara mcp` as claude does; with a socket, to the run that listens there.
func (b *bench) connect(socket string) *mcp.ClientSession {
	cmd := exec.Command(b.binary, "mcp")
	cmd.Env = []string{tools.SocketVariable + "=" + socket}
	return must(mcp.NewClient(&mcp.Implementation{Name: "bench"}, nil).Connect(context.Background(), &mcp.CommandTransport{Command: cmd}, nil))
}

// duringRun gives work a client of a live run's tools, and returns that run's peak memory.
func (b *bench) duringRun(args []string, work func(call func(tool string, input model.Input))) string {
	b.Model.Play(model.Lead(model.Do(func() {
		session := b.connect(must(filepath.Glob(filepath.Join(b.Temp, "tatara-mcp-*", "socket")))[0])
		defer session.Close()
		work(func(tool string, input model.Input) {
			must(session.CallTool(context.Background(), &mcp.CallToolParams{Name: tool, Arguments: input}))
		})
	}, model.Say("Done."))))
	_, memory := b.watched(append(args, "--dry-run")...)
	return memory
}

func manyIssues(b *bench) {
	table("One GitHub repository with many open issues", "Issues", "A cold `context`", "Memory in a run", "First `search_issues`", "`search_issues`", "`propose_issue`")
	for _, n := range []int{1000, 5000, 10000} {
		b.load(shape{github: 1, issues: n, bodyWords: 150}, latency)
		survey, _ := b.watched("context")
		var first, search, propose time.Duration
		text := newProse(2)
		memory := b.duringRun([]string{"health-check"}, func(call func(string, model.Input)) {
			query := func() { call("search_issues", model.Input{"query": text.words(40)}) }
			first, search = timed(query), median(21, query)
			// The last check refuses this line, so each call runs every rule and none fills the quota.
			propose = median(21, func() {
				call("propose_issue", model.Input{"repo": repoName(0), "title": text.words(8), "body": text.words(250), "evidence": []string{"README.md:9"}})
			})
		})
		row(strconv.Itoa(n), seconds(survey), memory, millis(first), millis(search), millis(propose))
	}
}

func checkouts(b *bench) {
	table("`checkout_repo` called by claude: repositories of 1,000 files", "Calls in one message", "Time", "Fetches", "Depth")
	b.load(shape{github: 3, gitlab: 4, files: 1000}, latency)
	for _, c := range []struct {
		name         string
		calls, repos int
	}{{"", 6, 6}, {"1", 1, 1}, {"6, for six repositories", 6, 6}, {"6, for one repository", 6, 1}} {
		var steps []model.Step
		for i := range c.calls {
			steps = append(steps, model.Call("checkout_repo", model.Input{"repo": repoName(i % c.repos)}))
		}
		var start time.Time
		var took time.Duration
		b.Model.Play(model.Lead(model.Do(func() { start = time.Now() }, model.Together(steps...)), model.Do(func() { took = time.Since(start) }, skip)))
		b.tatara("brainstorm", "--dry-run", "--focus", "acme/"+repoName(6))
		fetches, depth := 0, 0
		for _, request := range b.requests() {
			if request.Depth > 0 && !strings.Contains(request.Path, repoName(6)) {
				fetches, depth = fetches+1, max(depth, request.Depth)
			}
		}
		if c.name != "" { // the first round has the stand-ins create their git repositories
			row(c.name, seconds(took), strconv.Itoa(fetches), strconv.Itoa(depth))
		}
	}
}

func startUp(b *bench) {
	b.load(shape{github: 1}, latency)
	table("Start-up", "Command", "Time")
	row("`tatara branch-name`", millis(median(51, func() { b.tatara("branch-name", "--number", "12", "--title", "Uploads stall on slow links") })))
	row("`tatara mcp`, to its tool list and exit", millis(median(51, func() {
		session := b.connect("")
		must(session.ListTools(context.Background(), nil))
		check(session.Close())
	})))
}

func otherCommands(b *bench) {
	table("Every command, on other shapes, with the last survey in the cache", "Project", "`context`", "`status`", "`doctor`", "`branch-name ISSUE`", "`health-check`, no finding",
		"`read_issue`", "`read_ci_failure`", "`apply`", "`implement`")
	for _, s := range []shape{
		{name: "1 small repository", github: 1, issues: 5, changes: 2, bodyWords: 50},
		{name: "4 huge: 3,000 issues, 300 PRs, 5,000 files", github: 2, gitlab: 2, issues: 3000, changes: 300, bodyWords: 100, files: 5000},
		{name: "1,000 tiny: 1 issue", github: 500, gitlab: 500, issues: 1, bodyWords: 20},
		{name: "10 with 100 issues of 50 KB", github: 5, gitlab: 5, issues: 100, bodyWords: 9000},
		{name: "10 with a thread of 2,000 comments", github: 5, gitlab: 5, issues: 5, bodyWords: 50, comments: 2000},
	} {
		b.load(s, latency)
		repo, issue := b.GitHub.Repos()[0], fmt.Sprintf("%s#%d", repoName(0), s.issues)
		repo.Label(s.issues, forges.Maintainer, marker.ApprovedLabel)
		repo.Files("") // has the stand-in create its git repository
		cells := []string{s.name}
		command := func(args ...string) { cells = append(cells, seconds(timed(func() { b.tatara(args...) }))) }
		b.tatara("context")
		b.tatara("doctor") // has the stand-ins create the git repositories that it looks at
		for _, args := range [][]string{{"context"}, {"status"}, {"doctor"}, {"branch-name", issue}, {"health-check"}} {
			command(args...)
		}
		b.duringRun([]string{"health-check"}, func(call func(string, model.Input)) {
			cells = append(cells, seconds(timed(func() { call("read_issue", model.Input{"repo": repoName(0), "number": s.issues}) })),
				seconds(timed(func() { call("read_ci_failure", model.Input{"repo": repoName(0)}) })))
		})
		idea := plan.Idea{Repo: repoName(0), Title: "Resume interrupted uploads from the last part", Body: "They restart.", Evidence: []string{"README.md"}}
		saved := plan.Plan{Version: plan.Version, Activity: "health-check", Proposals: []plan.Proposal{{Idea: idea}}}
		check(os.WriteFile(filepath.Join(b.Dir, "plan.json"), must(saved.Encode()), 0o600))
		command("apply", "plan.json")
		b.Model.Play(model.Lead(model.Call("Bash", model.Input{"command": "echo more >>github/acme/" + repoName(0) + "/README.md"}),
			model.Call("change_summary", model.Input{"pr_title": "Say more in the README", "pr_body": "It says more."})))
		command("implement", "--approved")
		row(cells...)
	}
}
