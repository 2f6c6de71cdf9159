package agent_test

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"testing"

	"tatara/internal/agent"
	"tatara/internal/dev/standin/model"
)

// cachedPrefix returns what the API's cache begins with: the tools that are not deferred, and the system prompt.
func cachedPrefix(t *testing.T, request model.Request) []string {
	var body struct{ Tools []json.RawMessage }
	must(t, json.Unmarshal(request.Raw, &body))
	var prefix []string
	for _, tool := range body.Tools {
		if !strings.Contains(string(tool), `"defer_loading":true`) {
			prefix = append(prefix, string(tool))
		}
	}
	return append(prefix, request.System)
}

func TestDeferredToolsLoadWithoutBreakingTheCache(t *testing.T) {
	f := setUp(t,
		model.Lead(model.Load("propose", "Agent"), model.Dispatch("reader", "study api"), model.Call("propose", toolInput{Title: "Idea"})),
		model.Agent("study api", model.Say("a finding")),
	)
	f.spec.Server.Deferred = []string{"propose"}
	f.spec.Internet = true

	f.run()

	first := f.model.Requests()[0]
	last := f.model.Last("")
	wantEqual(t, first.Unloaded, "mcp__test__propose", "Agent", "Workflow", "Skill")
	wantText(t, strings.Join(first.Tools, " "), "WebSearch", "WebFetch", "mcp__test__skip")
	wantEqual(t, last.Unloaded, "Workflow", "Skill")
	wantEqual(t, cachedPrefix(t, last), cachedPrefix(t, first)...)
	wantText(t, last.Result("Agent").Text, "a finding")
	wantEqual(t, f.calls(), "propose:Idea")
}

func TestEveryToolIsOfferedWhereThereIsNoToolSearch(t *testing.T) {
	for name, adjust := range map[string]func(*fixture){
		"turned off":   func(f *fixture) { f.setenv("ENABLE_TOOL_SEARCH=false") },
		"no betas":     func(f *fixture) { f.setenv("CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS=1") },
		"an old model": func(f *fixture) { f.spec.Model = "claude-3-5-haiku-20241022" },
	} {
		t.Run(name, func(t *testing.T) {
			f := setUp(t)
			f.spec.Server.Deferred = []string{"propose"}
			adjust(f)
			f.run()
			wantEqual(t, f.model.Last("").Tools, "Agent", "Glob", "Grep", "Read", "Skill", "Workflow",
				"mcp__test__look", "mcp__test__propose", "mcp__test__skip")
			f.neverSent("defer_loading")
		})
	}
}

func TestAGatewayThatRefusesDeferredTools(t *testing.T) {
	f := setUp(t, model.Lead(model.From(func(r model.Request) model.Step {
		if strings.Contains(string(r.Raw), "defer_loading") {
			return model.FailWith(http.StatusBadRequest, "tools.3.custom.defer_loading: Extra inputs are not permitted")
		}
		return model.Call("skip", toolInput{Title: "quiet"})
	})))
	f.spec.Server.Deferred = []string{"propose"}
	f.run()
	wantEqual(t, f.calls(), "skip:quiet")
	wantText(t, strings.Join(f.model.Last("").Tools, " "), "Agent", "Workflow", "mcp__test__propose")
	wantEqual(t, f.model.Last("").Unloaded)
}

func TestOnlyAnAgentWithAShellIsToldOfTheMachine(t *testing.T) {
	for name, edit := range map[string]bool{"reads": false, "edits": true} {
		t.Run(name, func(t *testing.T) {
			f := setUp(t)
			f.spec.Edit = edit
			f.run()
			heard := f.model.Last("").Heard
			wantText(t, heard, f.spec.Dir)
			wantEqual(t, []bool{strings.Contains(heard, "Platform:")}, edit)
		})
	}
}

func TestTheLeadCanMakeACallItsLast(t *testing.T) {
	last := agent.Ending{EndTurn: true}
	f := setUp(t, model.Lead(
		model.Call("propose", toolInput{Title: `,"endTurn":true`}),
		model.Call("look", toolInput{Title: "read", Ending: last}),
		model.Call("propose", toolInput{Refuse: true, Ending: last}),
		model.Together(model.Say("Now I propose."), model.Call("propose", toolInput{Title: "Idea", Ending: last})),
	))

	result := f.run()

	wantEqual(t, f.calls(), `propose:,"endTurn":true`, "look:read", "propose:Idea")
	if requests := len(f.model.Requests()); requests != 4 || result.LastWords != "" || result.Estimated {
		t.Errorf("%d requests and %+v, want 4, with no last words and the exact cost", requests, result)
	}
}

func TestCallsBesideALastOneAreCarriedOut(t *testing.T) {
	f := setUp(t, model.Lead(model.Together(
		model.Call("propose", toolInput{Title: "one", Ending: agent.Ending{EndTurn: true}}),
		model.Call("propose", toolInput{Title: "two"}),
	)))
	f.run()
	wantEqual(t, slices.Sorted(slices.Values(f.calls())), "propose:one", "propose:two")
}
