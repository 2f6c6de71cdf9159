// Package e2e tests tatara as users meet it: the built binary, the real claude
// and real HTTP. Only the model's replies and the forges are stand-ins.
package e2e

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"tatara/internal/dev/standin/forges"
	"tatara/internal/dev/standin/model"
	"tatara/internal/dev/standin/rig"
	"tatara/internal/plan"
	"tatara/internal/report"
)

var binary string

func TestMain(m *testing.M) {
	// These tests mostly wait, for a forge's pause between writes or for a retry.
	_ = flag.Set("test.parallel", strconv.Itoa(4*runtime.NumCPU()))
	if err := rig.WithBinary(func(built string) error {
		binary = built
		m.Run()
		return nil
	}); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// world is a rig in one test.
type world struct {
	*rig.Rig
	t *testing.T
}

var files = map[string]string{
	"README.md":        "# Sample\n",
	"upload/client.go": "package upload\n\n// Send restarts from the first byte.\nfunc Send() {}\n",
}

func start(t *testing.T) *world {
	t.Helper()
	t.Parallel()
	r, err := rig.Start(binary, forges.Options{}, forges.Options{Subpath: "/gitlab"})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if problems := slices.Concat(r.GitHub.Problems(), r.GitLab.Problems(), r.GitHub.LeakedTokens()); len(problems) > 0 {
			t.Errorf("the forges complain: %q", problems)
		}
		r.Close()
	})
	r.Setenv("TATARA_DASHBOARD=false")
	return &world{Rig: r, t: t}
}

// onEachForge runs a test on a project of one repository named api, once on each forge.
func onEachForge(t *testing.T, test func(w *world, server *forges.Server, api *forges.Repo)) {
	t.Parallel()
	for _, kind := range []forges.Kind{forges.GitHub, forges.GitLab} {
		t.Run(string(kind), func(t *testing.T) {
			w := start(t)
			test(w, w.Forge(kind), w.addRepo(kind, "api"))
		})
	}
}

// addRepo adds a repository to a forge and to the project; on GitLab it is in a subgroup.
func (w *world) addRepo(kind forges.Kind, name string, edits ...func(*forges.RepoSpec)) *forges.Repo {
	spec := forges.RepoSpec{Path: "acme/" + name, Files: files}
	if kind == forges.GitLab {
		spec.Path = "acme/infra/" + name
	}
	for _, edit := range edits {
		edit(&spec)
	}
	repo := w.Forge(kind).AddRepo(spec)
	w.configure()
	return repo
}

func public(spec *forges.RepoSpec) { spec.Visibility = forges.Public }

// configure leaves the dashboard off unless a line sets it, so that tests can count the bot's issues and writes.
func (w *world) configure(lines ...string) {
	if slices.ContainsFunc(lines, func(line string) bool { return strings.HasPrefix(line, "dashboard:") }) {
		w.Setenv("TATARA_DASHBOARD")
	}
	if err := w.Configure(lines...); err != nil {
		w.t.Fatal(err)
	}
}

func (w *world) needClaude() {
	if os.Getenv(rig.ClaudeVariable) == "" {
		w.t.Skip(rig.ClaudeVariable + " is not set; `make test` installs claude and sets it")
	}
}

// script sets what the lead agent does. The checker and the screen let everything through.
func (w *world) script(steps ...model.Step) {
	w.play(model.Lead(steps...), agreeing, screening("public"))
}

func screening(verdict string) model.Script {
	return model.Offered("screen", model.Call("screen", model.Input{"verdict": verdict}))
}

func (w *world) play(scripts ...model.Script) {
	w.needClaude()
	w.Model.Play(scripts...)
}

// checking scripts the checker.
func checking(steps ...model.Step) model.Script { return model.Offered("verdict", steps...) }

func verdict(verdict, reason string, members ...string) model.Step {
	return model.Call("verdict", model.Input{"verdict": verdict, "reason": reason, "members": members})
}

var agreeing = checking(verdict("file", "It holds."))

// checked is what the checker was last told.
func (w *world) checked() string { return w.Model.Last("verdict").Prompt }

// run runs tatara and expects an exit code.
func (w *world) run(exit int, args ...string) rig.Result {
	w.t.Helper()
	result := w.Run(args...)
	if result.Exit != exit {
		w.t.Fatalf("tatara %s: want exit %d, got %s", strings.Join(args, " "), exit, result)
	}
	return result
}

// expect runs an activity and expects an outcome.
func (w *world) expect(outcome report.Outcome, args ...string) report.Run {
	w.t.Helper()
	exit := 0
	if outcome == report.Failed {
		exit = 1
	}
	result := w.run(exit, append(args, "--json")...)
	run := decode[report.Run](w.t, result.Stdout)
	if run.Outcome != outcome {
		w.t.Fatalf("tatara %s: want the outcome %s, got %s", strings.Join(args, " "), outcome, result)
	}
	return run
}

func decode[T any](t *testing.T, text string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v in:\n%s", err, text)
	}
	return value
}

// has checks that text holds every one of parts.
func (w *world) has(text string, parts ...string) {
	w.t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			w.t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

// lacks checks that text holds none of parts.
func (w *world) lacks(text string, parts ...string) {
	w.t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			w.t.Errorf("%q must not be in:\n%.3000s", part, text)
		}
	}
}

// answers checks the lead's tool results in order: "" for an accepted call, else a part of the refusal.
func (w *world) answers(want ...string) []model.ToolResult {
	w.t.Helper()
	results := w.Model.Last("").Results
	if len(results) != len(want) {
		w.t.Fatalf("want %d tool results, got %+v", len(want), results)
	}
	for i, result := range results {
		if result.IsError != (want[i] != "") || !strings.Contains(result.Text, want[i]) {
			w.t.Errorf("call %d: want %q, got %+v", i+1, want[i], result)
		}
	}
	return results
}

// filed returns the bot's issues, and expects n of them.
func (w *world) filed(n int) []forges.Issue {
	w.t.Helper()
	issues := slices.Concat(w.GitHub.IssuesBy(rig.Bot), w.GitLab.IssuesBy(rig.Bot))
	if len(issues) != n {
		w.t.Fatalf("want %d issues by the bot, got %+v", n, issues)
	}
	return issues
}

func (w *world) noWrites() {
	w.t.Helper()
	if writes := slices.Concat(w.GitHub.Writes(), w.GitLab.Writes()); len(writes) > 0 {
		w.t.Errorf("want no writes, got %v", writes)
	}
}

func (w *world) modelCalls(n int) {
	w.t.Helper()
	if got := len(w.Model.Requests()); got != n {
		w.t.Errorf("want %d model requests, got %d", n, got)
	}
}

// sent is everything that reached the model.
func (w *world) sent() string {
	var all strings.Builder
	for _, request := range w.Model.Requests() {
		all.Write(request.Raw)
	}
	return all.String()
}

func (w *world) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(w.Dir, name)
}

func (w *world) read(name string) string {
	w.t.Helper()
	data, err := os.ReadFile(w.path(name))
	if err != nil {
		w.t.Fatal(err)
	}
	return string(data)
}

func (w *world) write(name, content string) {
	w.t.Helper()
	if err := os.WriteFile(w.path(name), []byte(content), 0o600); err != nil {
		w.t.Fatal(err)
	}
}

// sh runs a script in tatara's folder and environment, with tatara on PATH.
func (w *world) sh(script string) string {
	w.t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = w.Dir, append(slices.Clone(w.Env), "PATH="+filepath.Dir(binary)+":"+w.Getenv("PATH"),
		"GIT_CONFIG_NOSYSTEM=1", "GIT_AUTHOR_NAME=p", "GIT_AUTHOR_EMAIL=p@example.com", "GIT_COMMITTER_NAME=p", "GIT_COMMITTER_EMAIL=p@example.com")
	result := rig.Launch(cmd)()
	if result.Exit != 0 {
		w.t.Fatalf("%s: %s", script, result)
	}
	return result.Stdout
}

// killable is a run of tatara that a forge's hook or the model's script can signal.
type killable struct {
	started chan struct{}
	process *os.Process
}

func newKillable() *killable { return &killable{started: make(chan struct{})} }

func (k *killable) signal(signal os.Signal) {
	<-k.started
	_ = k.process.Signal(signal)
}

func (k *killable) kill() { k.signal(os.Kill) }

func (k *killable) run(w *world, args ...string) rig.Result {
	cmd := w.Command(args...)
	wait := rig.Launch(cmd)
	k.process = cmd.Process
	close(k.started)
	return wait()
}

const ideaTitle = "Resume interrupted uploads from the last part"

func idea(repo string, edits ...func(*plan.Idea)) plan.Idea {
	i := plan.Idea{
		Repo: repo, Title: ideaTitle, Body: "A dropped connection restarts the upload.", Evidence: []string{"upload/client.go:3"},
		Decisions: []plan.Decision{{Question: "Where is progress kept?", Recommended: "On the server", Options: []plan.Option{
			{Name: "On the server", Tradeoff: "survives a restart"}, {Name: "In memory", Tradeoff: "needs no table"},
		}}},
	}
	for _, edit := range edits {
		edit(&i)
	}
	return i
}

func propose(repo string, edits ...func(*plan.Idea)) model.Step {
	return model.Call("propose_issue", idea(repo, edits...))
}

func titled(title string) func(*plan.Idea) { return func(i *plan.Idea) { i.Title = title } }
func saying(body string) func(*plan.Idea)  { return func(i *plan.Idea) { i.Body = body } }
func grouped(id string) func(*plan.Idea)   { return func(i *plan.Idea) { i.SystemicID = id } }

var skip = model.Call("skip_brainstorm", model.Input{"reason": "Nothing clears the bar."})

// savePlan writes a brainstorm's plan as a person could.
func (w *world) savePlan(ideas ...plan.Idea) {
	p := plan.Plan{Version: plan.Version, Project: "platform", Activity: "brainstorm"}
	for _, i := range ideas {
		p.Proposals = append(p.Proposals, plan.Proposal{Idea: i})
	}
	data, err := p.Encode()
	if err != nil {
		w.t.Fatal(err)
	}
	w.write("plan.json", string(data))
}

// creates matches the REST call that creates one of things, such as "issues".
func creates(request forges.Request, things ...string) bool {
	return request.Write && slices.ContainsFunc(things, func(thing string) bool { return strings.HasSuffix(request.Path, "/"+thing) })
}
