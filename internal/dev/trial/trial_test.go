package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"tatara/internal/dev/standin/forges"
	"tatara/internal/dev/standin/model"
	"tatara/internal/dev/standin/rig"
)

func needClaude(t *testing.T) {
	t.Helper()
	if os.Getenv(rig.ClaudeVariable) == "" {
		t.Skip(rig.ClaudeVariable + " is not set; `make test` installs claude and sets it")
	}
	t.Parallel()
}

func execute(ctx context.Context, stdin string, args ...string) (string, error) {
	var out bytes.Buffer
	cmd := newCommand()
	cmd.SetArgs(args)
	cmd.SetIn(strings.NewReader(stdin))
	cmd.SetOut(&out)
	err := cmd.ExecuteContext(ctx)
	return out.String(), err
}

func git(t *testing.T, dir string, args ...string) string {
	t.Helper()
	cmd := exec.Command("git", append([]string{"-c", "user.name=dana", "-c", "user.email=dana@example.com"}, args...)...)
	cmd.Dir = dir
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("git %s: %v\n%s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

func write(t *testing.T, path, content string) string {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func mustHold(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Fatalf("%q is missing from:\n%s", part, text)
		}
	}
}

func mustLack(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Fatalf("%q is in:\n%s", part, text)
		}
	}
}

func mustFail(t *testing.T, err error, cause string) {
	t.Helper()
	mustHold(t, fmt.Sprint(err), cause)
}

// sampleProject returns a folder with the checkout api, of two commits, and web.git, a bare copy.
func sampleProject(t *testing.T) string {
	dir := t.TempDir()
	git(t, dir, "init", "--quiet", "--initial-branch=trunk", "api")
	api := filepath.Join(dir, "api")
	write(t, filepath.Join(api, "long.txt"), strings.Repeat("A line that fills a page with its many copies.\n", 700))
	for _, comment := range []string{"sends a file", "restarts from the first byte"} {
		write(t, filepath.Join(api, "send.go"), "package api\n\n// Send "+comment+".\nfunc Send() {}\n")
		git(t, api, "add", ".")
		git(t, api, "commit", "--quiet", "--message=Fix: Send "+comment)
	}
	git(t, dir, "clone", "--quiet", "--bare", "api", "web.git")
	return dir
}

// A game is a running trial, as its players meet it.
type game struct {
	t      *testing.T
	folder string
	// wait returns the trial's error once it has ended.
	wait func() error
	stop func()
}

func startGame(t *testing.T, command string, args ...string) game {
	// A trial would wait two weeks for a turn that the test never gives.
	ctx, stop := context.WithTimeout(context.Background(), 5*time.Minute)
	g := game{t: t, folder: filepath.Join(t.TempDir(), "trial"), stop: stop}
	var err error
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_, err = execute(ctx, "", append([]string{command, g.folder}, args...)...)
	}()
	g.wait = func() error {
		<-ended
		return err
	}
	t.Cleanup(func() {
		stop()
		if g.wait() != nil && t.Failed() {
			t.Log(err, read(t, filepath.Join(g.folder, logFile)))
		}
	})
	return g
}

var morePages = regexp.MustCompile("More follows: `next \\S+ \\S+ (\\d+)`.]\n$")

// call runs a player's command, and returns all pages of what it prints.
func (g game) call(stdin, command, role string, page ...string) string {
	g.t.Helper()
	out, err := execute(g.t.Context(), stdin, append([]string{command, g.folder, role}, page...)...)
	if err != nil {
		g.t.Fatal(err)
	}
	if len(out) >= 28_000 {
		g.t.Errorf("%s printed %d bytes", command, len(out))
	}
	if more := morePages.FindStringSubmatch(out); more != nil {
		out += g.call("", "next", role, more[1])
	}
	return out
}

func (g game) next(role string) string        { return g.call("", "next", role) }
func (g game) reply(role, turn string) string { return g.call(turn, "reply", role) }

func (g game) result() result {
	g.t.Helper()
	if err := g.wait(); err != nil {
		g.t.Fatal(err)
	}
	r, err := folder(g.folder).result()
	if err != nil {
		g.t.Fatal(err)
	}
	return r
}

const proposalTurn = `calls:
  - tool: propose_issue
    input:
      repo: acme/api
      title: Resume an upload where it broke off
      body: |
        A broken upload starts over, so a large file never arrives on a poor link.

            func Send(offset int64)
      evidence: [send.go:3]
      decisions:
        - question: Who keeps the offset?
          options:
            - {name: The client, tradeoff: simple}
            - {name: The server, tradeoff: survives a restart}
          recommended: The client
`

func TestPlayersTakeAnActivityToAShuffledResult(t *testing.T) {
	needClaude(t)
	dir := sampleProject(t)
	issues := write(t, filepath.Join(dir, "issues.json"), `[{"number": 7, "title": "The logo is blurred", "comments": [{"body": "On phones too."}]}]`)
	g := startGame(t, "run", dir+"/api="+issues, dir+"/web.git", "--", "--effort", "low")

	opening := g.next("lead")
	mustHold(t, opening, "SYSTEM PROMPT", "TOOL Read", "Input schema: {", "The logo is blurred", "acme/web")
	mustLack(t, opening, "TOOL Workflow", "Placeholder")
	loaded := g.reply("lead", "calls: [{tool: ToolSearch, input: {query: 'select:Agent,mcp__tatara__propose_issue'}}]")
	mustHold(t, loaded, "TOOL Agent", "TOOL propose_issue", "Input schema: {")
	_, err := execute(t.Context(), "calls: [", "reply", g.folder, "lead")
	mustFail(t, err, "The request is still open")

	dispatch := "calls: [{tool: Agent, input: {subagent_type: scout, description: Look, prompt: 'How does Send resume?'}}]"
	mustHold(t, g.reply("lead", "text: A private thought.\n"+dispatch), "wait for a player: lead.1.")
	scouts := g.next("lead.1")
	mustHold(t, scouts, "How does Send resume?")
	mustLack(t, scouts, "A private thought.")
	checkout := regexp.MustCompile(`checkout_repo =====\n(/\S+)`).FindStringSubmatch(g.reply("lead.1", "calls: [{tool: checkout_repo, input: {repo: acme/web}}]"))
	if checkout == nil {
		t.Fatal("the scout got no checkout")
	}
	source := g.reply("lead.1", "calls: [{tool: Read, input: {file_path: "+checkout[1]+"/send.go}}]")
	mustHold(t, source, "RESULT OF CALL 1, Read", "restarts from the first byte")
	mustLack(t, source, "SYSTEM PROMPT", "checkout_repo")
	mustHold(t, g.reply("lead.1", "text: It does not resume."), "The part of lead.1 is over.")

	_, err = execute(t.Context(), dispatch, "reply", g.folder, "lead")
	mustFail(t, err, "the turn was not sent")
	mustHold(t, g.next("lead"), "It does not resume.")
	mustLack(t, g.reply("lead", proposalTurn), "ERROR FROM")
	mustHold(t, g.reply("lead", "text: Done."), "The part of lead is over.")
	mustHold(t, g.next("checker"), "Resume an upload where it broke off")
	mustHold(t, g.reply("checker", "calls: [{tool: verdict, input: {verdict: file, reason: Send has no offset.}}]"), "The part of checker is over.")

	r := g.result()
	if r.Outcome != "proposed" || len(r.Proposals) != 1 || r.Roles["lead.1"].Requests != 3 || r.Roles["lead"].Bytes < len(opening) {
		t.Errorf("the result is %+v", r)
	}
	mustHold(t, read(t, filepath.Join(g.folder, issuesFile)), "tatara/proposal", `"Number": 8`)
	mustHold(t, read(t, filepath.Join(g.folder, reportFile)), "Resume an upload")
	out := filepath.Join(dir, "out")
	if _, err := execute(t.Context(), "", "shuffle", out, filepath.Join(dir, "key.json"), g.folder); err != nil {
		t.Fatal(err)
	}
	shuffled := read(t, filepath.Join(out, "1.md"))
	mustHold(t, shuffled, "# Resume an upload where it broke off\n", "\n```\nfunc Send(offset int64)\n```\n", "send.go:3", "Who keeps the offset?")
	mustLack(t, strings.ToLower(shuffled), "tatara", "<!--", "127.0.0.1", "acme", "proposed by", "label")
}

func TestBaselineOnlyReadsAndItsLastWordsAreTheResult(t *testing.T) {
	needClaude(t)
	g := startGame(t, "baseline", sampleProject(t)+"/web.git")

	opening := g.next("lead")
	mustHold(t, opening, plainSentence, "TOOL Read", "TOOL Grep")
	mustLack(t, opening, "TOOL Bash", "TOOL Edit", "TOOL Write", "tatara")
	results := g.reply("lead", "calls: [{tool: Read, input: {file_path: long.txt}}, {tool: Read, input: {file_path: absent.txt}}]")
	mustHold(t, results, "RESULT OF CALL 1, Read", "ERROR FROM CALL 2, Read", "page 2 of 2", "700\tA line")
	mustHold(t, g.reply("lead", "text: Shorten long.txt."), "The part of lead is over.")

	if r := g.result(); len(r.Proposals) != 1 || r.Proposals[0].Body != "Shorten long.txt." {
		t.Errorf("the result is %+v", r)
	}
}

func TestAStoppedTrialTellsItsPlayersAndCountsAsNoResult(t *testing.T) {
	needClaude(t)
	dir := sampleProject(t)
	g := startGame(t, "baseline", dir+"/api")
	g.next("lead")
	g.stop()
	mustFail(t, g.wait(), "it was stopped")

	_, err := execute(t.Context(), "text: Too late.", "reply", g.folder, "lead")
	mustFail(t, err, "the trial failed")
	mustFail(t, shuffle(dir+"/out", dir+"/key.json", []string{g.folder}), "the trial failed")
}

func TestARepeatedRequestIsAskedOnce(t *testing.T) {
	needClaude(t)
	var asked atomic.Int32
	var server *httptest.Server
	server = httptest.NewUnstartedServer(model.Relay(func(q model.Question) (model.Turn, error) {
		asked.Add(1)
		server.CloseClientConnections()
		if q.Opening {
			return model.Turn{Calls: []model.ToolCall{{Tool: "Glob", Input: json.RawMessage(`{"pattern":"*.go"}`)}}}, nil
		}
		return model.Turn{Text: "I found " + q.News[0].Text}, nil
	}))
	server.Start()
	defer server.Close()

	cmd := exec.CommandContext(t.Context(), os.Getenv(rig.ClaudeVariable), append(baselineFlags, "--", "Look.")...)
	cmd.Dir = sampleProject(t) + "/api"
	cmd.Env = append((&model.Server{URL: server.URL}).Environ(), "PATH="+os.Getenv("PATH"), "HOME="+t.TempDir())
	out, err := cmd.CombinedOutput()
	mustHold(t, string(out), `"result":"I found send.go`)
	if err != nil || asked.Load() != 2 {
		t.Errorf("two turns took %d questions, and claude ended with %v", asked.Load(), err)
	}
}

func TestEachRunOfClaudeIsARoleThatEndsTheEarlierOnes(t *testing.T) {
	f := folder(t.TempDir())
	d := newDesk(f)
	judging := []model.Tool{{Name: verdictTool}}
	var roles []role
	for _, q := range []model.Question{
		{Session: "a", Bytes: 30}, {Session: "a", Subagent: "x", Tools: judging, Bytes: 20}, {Session: "a", Bytes: 30},
		{Session: "b", Tools: judging, Bytes: 10}, {Session: "b", Subagent: "x", Bytes: 5}, {Session: "c", Tools: judging, Bytes: 5},
	} {
		posted, err := d.post(q)
		if err != nil {
			t.Fatal(err)
		}
		roles = append(roles, posted.role)
	}
	mustHold(t, joinRoles(roles), "lead, lead.1, lead, checker, checker.1, checker-2")
	mustHold(t, result{Roles: d.sent()}.summary(), "100 request bytes, 20.0% of them the checker's")
	for _, r := range roles {
		if over := exists(f.rolePath(r, overFile)); over == (r == "checker-2") {
			t.Errorf("the part of %s is over: %t", r, over)
		}
	}
}

func TestAnImportKeepsTheBranchAndTheHistory(t *testing.T) {
	dir := sampleProject(t)
	git(t, dir, "clone", "--quiet", "--depth=1", "file://"+dir+"/api", "shallow")
	server, err := forges.Start(forges.GitHub, forges.Options{NoSchema: true})
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	for name, commits := range map[string]int{"api": 2, "web.git": 2, "shallow": 1} {
		repo, err := server.ImportRepo(forges.RepoSpec{Path: "acme/" + name}, filepath.Join(dir, name))
		if err != nil {
			t.Fatal(err)
		}
		if repo.Head("trunk") != git(t, dir+"/api", "rev-parse", "HEAD") || len(repo.Commits("")) != commits {
			t.Errorf("%s has the branches %q and the commits %+v", name, repo.Branches(), repo.Commits(""))
		}
	}
	_, err = server.ImportRepo(forges.RepoSpec{Path: "acme/none"}, t.TempDir())
	mustFail(t, err, "must be the top of a git repository")
}

func TestBadArgumentsSayWhatToDo(t *testing.T) {
	dir := sampleProject(t)
	fresh := filepath.Join(dir, "fresh")
	withIssues := func(content string) []string {
		return []string{"run", fresh, dir + "/api=" + write(t, filepath.Join(t.TempDir(), "issues.json"), content)}
	}
	for cause, args := range map[string][]string{
		"at least one git folder": {"run", fresh, "--", "--force"},
		"no git folder":           {"run", fresh, dir + "/absent"},
		"is not empty":            {"baseline", dir, dir + "/api"},
		"two repositories":        {"run", fresh, dir + "/api", dir + "/api/.git"},
		"needs a title":           withIssues(`[{}]`),
		"unknown field":           withIssues(`[{"titel": "a"}]`),
		"is no reason":            withIssues(`[{"title": "a", "reason": "bored"}]`),
		"by rising number":        withIssues(`[{"title": "a"}, {"title": "b", "number": 1}]`),
		"is not a role":           {"next", fresh, "../lead"},
		"would find the key":      {"shuffle", fresh, fresh + "/key.json", dir},
		"holds no result":         {"shuffle", fresh, dir + "/key.json", dir},
	} {
		_, err := execute(t.Context(), "", args...)
		mustFail(t, err, cause)
	}
}

func TestTheToolchainGetsItsRegistryButNoCredential(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("GOPROXY", "https://modules.example")
	t.Setenv("npm_config_registry", "https://dana:hunter2@packages.example")
	t.Setenv("NPM_TOKEN", "hunter2")
	t.Setenv("SSL_CERT_FILE", "/etc/sample.pem")
	env := strings.Join(toolchainEnv(t.Context()), "\n")
	mustHold(t, env, "GOPROXY=https://modules.example", "SSL_CERT_FILE=/etc/sample.pem")
	mustLack(t, env, "hunter2", "=null")
}
