package agent_test

import (
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"tatara/internal/agent"
	"tatara/internal/dev/standin/model"
)

func TestRunReportsWhatTheAgentDid(t *testing.T) {
	f := setUp(t)
	file := f.inDir("github/acme/api/main.go")
	f.model.Play(model.Lead(
		model.Do(func() { f.write(file, "package late") }, read(file)),
		model.Call("propose", toolInput{Title: "Idea"}),
		model.Say("One proposal."),
	))
	f.spec.Model = "claude-sonnet-4-6"
	f.spec.Prompt = strings.Repeat("A long prompt. ", 20_000) + "End."

	result := f.run()

	last := f.model.Last("")
	wantText(t, last.System, f.spec.System)
	wantText(t, last.Result("Read").Text, "package late")
	wantEqual(t, f.calls(), "propose:Idea")
	wantEqual(t, f.events, agent.Event{Tool: "Read", Detail: "github/acme/api/main.go"}, agent.Event{Tool: "propose", Detail: "Idea"})
	wantEqual(t, []string{result.LastWords, result.SignIn, result.Model, last.Model},
		"One proposal.", "API key (ANTHROPIC_API_KEY)", f.spec.Model, f.spec.Model)
	if result.CostUSD <= 0 || result.InputTokens <= 0 || result.OutputTokens <= 0 || result.CachedTokens <= 0 {
		t.Errorf("usage is missing from %+v", result)
	}
	if !strings.Contains(last.Prompt, f.spec.Prompt) {
		t.Error("the prompt did not arrive whole")
	}
}

func TestEffortReachesTheAPI(t *testing.T) {
	for _, effort := range agent.Efforts {
		t.Run(effort, func(t *testing.T) {
			f := setUp(t)
			f.spec.Effort, f.spec.Subagents = effort, nil
			f.setenv("CLAUDE_CODE_EFFORT_LEVEL=medium")
			f.run()
			wantEqual(t, []string{f.model.Last("").Effort}, effort)
		})
	}
}

func TestSkipIsOneSmallRequest(t *testing.T) {
	f := setUp(t, model.Lead(model.Call("skip", toolInput{Title: "quiet"})))

	result := f.run()

	requests := f.model.Requests()
	if len(requests) != 1 || result.CostUSD <= 0 {
		t.Fatalf("%d requests for $%g, want one, with its cost", len(requests), result.CostUSD)
	}
	wantEqual(t, f.calls(), "skip:quiet")
	wantEqual(t, slices.Sorted(slices.Values(requests[0].Tools)), "Agent", "Glob", "Grep", "Read", "Skill", "ToolSearch", "Workflow",
		"mcp__test__look", "mcp__test__propose", "mcp__test__skip")
	size := len(requests[0].Raw)
	t.Logf("%d bytes", size)
	if size > 10_000 {
		t.Errorf("the request has %d bytes, want at most 10,000", size)
	}
	if strings.Contains(requests[0].System+requests[0].Prompt, "root") {
		t.Error("the run's own path comes early in the request, where it defeats the cache")
	}
}

func TestRefusedFinalCallDoesNotEndTheTurn(t *testing.T) {
	f := setUp(t, model.Lead(model.Call("skip", toolInput{Refuse: true}), model.Call("skip", toolInput{Title: "again"})))
	f.run()
	wantEqual(t, f.calls(), "skip:again")
	wantEqual(t, f.model.Last("").Results, model.ToolResult{Tool: "skip", Text: "refused", IsError: true})
}

func TestFinalCallEndsARunningWorkflow(t *testing.T) {
	f := setUp(t,
		model.Lead(model.Workflow("reader", "never ends"), model.Call("skip", toolInput{Title: "enough"})),
		model.Agent("never ends", model.Hang()),
	)
	if result := f.run(); result.CostUSD <= 0 {
		t.Errorf("the cost is missing from %+v", result)
	}
	wantEqual(t, f.calls(), "skip:enough")
}

func TestLargeResultReachesTheModel(t *testing.T) {
	const line, lines = "0123456 8\n", 9_000
	f := setUp(t, model.Lead(model.Call("look", toolInput{Title: line, Repeat: lines})))
	f.run()
	if got := f.model.Last("").Result("look").Text; strings.Count(got, "0123456 8") != lines {
		t.Errorf("%d bytes arrived: %.200s", len(got), got)
	}
}

func TestUsersMCPTimeoutDoesNotApply(t *testing.T) {
	f := setUp(t, model.Lead(model.Call("look", toolInput{Title: "cloned", Sleep: "2s"})))
	f.setenv("MCP_TOOL_TIMEOUT=1000", "CLAUDE_CODE_MCP_TOOL_IDLE_TIMEOUT=1000")
	f.run()
	wantEqual(t, f.model.Last("").Results, model.ToolResult{Tool: "look", Text: "cloned"})
}

func TestFanOutRunsInParallel(t *testing.T) {
	prompts := []string{"study api", "study web", "study dns"}
	for name, fanOut := range map[string]model.Step{
		"Agent":    model.Together(model.Dispatch("reader", prompts[0]), model.Dispatch("reader", prompts[1]), model.Dispatch("reader", prompts[2])),
		"Workflow": model.Workflow("reader", prompts...),
	} {
		t.Run(name, func(t *testing.T) {
			// No agent gets its last answer before all have asked for theirs.
			var asked sync.WaitGroup
			asked.Add(len(prompts))
			scripts := []model.Script{model.Lead(fanOut, model.Await(model.Say("All heard."), "found study api", "found study web", "found study dns"))}
			for _, prompt := range prompts {
				meet := func() { asked.Done(); asked.Wait() }
				scripts = append(scripts, model.Agent(prompt, model.Call("look", toolInput{Title: "x"}), model.Do(meet, model.Say("found "+prompt))))
			}
			f := setUp(t, scripts...)

			result := f.run()

			wantEqual(t, []string{result.LastWords}, "All heard.")
			wantEqual(t, f.calls(), "look:x", "look:x", "look:x")
			wantEqual(t, f.model.Last(prompts[0]).Tools, "Read", "Grep", "Glob", "mcp__test__look")
			wantText(t, f.model.Last(prompts[0]).System, "You read.")
			if !slices.ContainsFunc(f.events, func(e agent.Event) bool { return e.Subagent }) {
				t.Errorf("no subagent shows in %v", f.events)
			}
		})
	}
}

func TestWorkflowManualLoadsOnDemand(t *testing.T) {
	f := setUp(t, model.Lead(model.Call("Skill", model.Input{"skill": "workflow-authoring"})))
	f.run()
	wantText(t, f.model.Last("").Heard, "agentType", "pipeline(")
}

func TestWebSearchNeedsNoPrompt(t *testing.T) {
	f := setUp(t, model.Lead(model.Call("WebSearch", model.Input{"query": "rate limits"})), model.Agent("rate limits", model.Say("a finding")))
	f.spec.Internet = true
	f.run()
	wantText(t, f.model.Last("").Result("WebSearch").Text, "a finding")
}

func TestToolsFollowTheSpec(t *testing.T) {
	f := setUp(t, model.Lead(model.Together(model.Dispatch("reader", "only read"), model.Dispatch("editor", "also edit"))),
		model.Agent("only read"), model.Agent("also edit"))
	f.spec.Internet, f.spec.Edit = true, true
	f.spec.Subagents = append(f.spec.Subagents, agent.Subagent{Name: "editor", Description: "Edits", Prompt: "You edit.", Edit: true})

	f.run()

	for who, want := range map[string]string{
		"":          "Agent Bash Edit Glob Grep Read Skill ToolSearch WebFetch WebSearch Workflow Write mcp__test__look mcp__test__propose mcp__test__skip",
		"only read": "Glob Grep Read WebFetch WebSearch mcp__test__look",
		"also edit": "Bash Edit Glob Grep Read WebFetch WebSearch Write mcp__test__look",
	} {
		wantEqual(t, slices.Sorted(slices.Values(f.model.Last(who).Tools)), strings.Fields(want)...)
	}
}

func TestBareHasOnlyTheServersTools(t *testing.T) {
	f := setUp(t)
	f.spec.Alone = true
	f.spec.Bare = true
	f.spec.Internet = true
	f.run()
	wantEqual(t, f.model.Last("").Tools, "mcp__test__look", "mcp__test__propose", "mcp__test__skip")
}

func TestAloneFollowsALeadInTheSameFolders(t *testing.T) {
	f := setUp(t, model.Offered("skip", model.Call("skip", toolInput{Title: "checked"})), model.Lead(model.Hang()))
	f.run()
	f.spec.Alone = true

	result := f.run()

	wantEqual(t, f.calls(), "skip:checked", "skip:checked")
	request := f.model.Last("skip")
	wantEqual(t, request.Tools, "Glob", "Grep", "Read", "mcp__test__look", "mcp__test__propose", "mcp__test__skip")
	wantEqual(t, []bool{result.Answered, result.Estimated}, true, false)
	t.Logf("%d bytes", len(request.Raw))
	if len(request.Raw) > 10_000 {
		t.Errorf("the request has %d bytes, want at most 10,000", len(request.Raw))
	}
}

func TestShellEnvReachesOnlyTheShell(t *testing.T) {
	withAndWithoutSandbox(t, func(f *fixture) {
		t := f.T
		const odd = "it's $(odd) \"text\"!\nin two lines"
		f.write(f.inDir("bin/tool"), "#!/bin/sh\necho \"$ODD|$GOPATH|$ANTHROPIC_MODEL\"")
		f.setenv("GOPATH=/users")
		f.spec.ShellEnv = []string{"ODD=" + odd, "GOPATH=/ours", "ANTHROPIC_MODEL=shells", "PATH=" + f.inDir("bin") + ":" + os.Getenv("PATH")}
		f.model.Play(model.Lead(bash("tool")))

		for range 2 {
			f.run()
			last := f.model.Last("")
			wantText(t, last.Result("Bash").Text, odd+"|/ours|shells")
			wantText(t, last.Model, "claude")
		}
	})
}

func TestToolNameIsNeverTheModelsWords(t *testing.T) {
	f := setUp(t, model.Lead(model.Call("the_login_can_be_skipped", toolInput{Title: "x"})))
	f.run()
	wantEqual(t, f.events, agent.Event{Tool: "unknown tool", Detail: "x"})
}

func TestBadShellEnv(t *testing.T) {
	f := newFixture(t)
	f.spec.ShellEnv = []string{"A;B=c"}
	f.fail(`"A;B"`, "NAME=value")
}
