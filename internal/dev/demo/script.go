package main

import (
	"slices"

	"tatara/internal/dev/standin/model"
	"tatara/internal/plan"
)

// The option that the demo ticks, which is not the recommended one.
const tickedOption = "5 seconds"

func deadline(repo, title, body string, short, long plan.Option, evidence ...string) plan.Idea {
	return plan.Idea{
		Repo: repo, Title: title, Body: body, Evidence: evidence, SystemicID: "outbound-deadlines",
		Decisions: []plan.Decision{{Question: "How long may one call take?", Options: []plan.Option{short, long}, Recommended: long.Name}},
	}
}

func propose(idea plan.Idea) model.Step { return model.Call("propose_issue", idea) }

// proposeWithProof attaches the storefront's proof, where this machine can run one.
func proposeWithProof(idea plan.Idea) model.Step {
	return model.From(func(r model.Request) model.Step {
		if slices.Contains(r.Tools, "mcp__tatara__run_check") {
			idea.Proof = &plan.Proof{Command: "node prove.js", Expect: "the call would wait for ever", Files: []plan.ProofFile{{Path: "prove.js", Content: proofScript}}}
		}
		return propose(idea)
	})
}

const proofScript = `import { call } from "./src/api.js";

globalThis.fetch = async (url, options) => {
  if (options?.signal) return Response.json({});
  console.log("no deadline: the call would wait for ever");
  process.exit(1);
};
await call("/cart");
`

func checker(verdict, reason string) model.Script {
	return model.Offered("verdict", model.Call("verdict", model.Input{"verdict": verdict, "reason": reason}))
}

// repeatScript has the lead propose a declined idea in new words, which the checker turns down.
func repeatScript() []model.Script {
	return []model.Script{
		model.Lead(propose(plan.Idea{
			Repo: "acme/api", Title: "Replace JSON with a binary protocol for orders",
			Body: "The order service spends its time decoding JSON. Generate typed clients and send protobuf.", Evidence: []string{"tax/client.go:17"},
		}), model.Say("Proposed a faster wire format.")),
		checker("duplicate", "This is acme/api#1 in other words, and the maintainers declined it: their clients are browsers."),
	}
}

// brainstormScript has three scouts find one pattern, and the lead propose it as a group.
func brainstormScript() []model.Script {
	var scripts []model.Script
	var dispatches []model.Step
	var reports []string
	for _, scout := range []struct{ repo, file, report string }{
		{"acme/api", "tax/client.go", "tax/client.go:11 uses http.Get, which never times out."},
		{"acme/web", "src/api.js", "src/api.js:3 calls fetch with no signal."},
		{"acme/infra/dns", "sync.sh", "sync.sh:6 runs curl with no limit while it holds the lock."},
	} {
		question := "In " + scout.repo + ", can an outbound call wait forever?"
		dispatches = append(dispatches, model.Dispatch("scout", question))
		reports = append(reports, scout.report)
		scripts = append(scripts, model.Agent(question,
			model.Call("checkout_repo", model.Input{"repo": scout.repo}),
			model.From(func(r model.Request) model.Step {
				return model.Call("Read", model.Input{"file_path": r.Result("checkout_repo").Text + "/" + scout.file})
			}),
			model.Say(scout.report),
		))
	}
	return append(scripts, checker("file", "Each cited call lacks a deadline, and no issue names that cause."), model.Lead(
		model.Call("search_issues", model.Input{"query": "timeout or deadline on outbound calls"}),
		model.Together(dispatches...),
		model.Await(model.Together(
			propose(deadline("acme/api", "Give up on the tax service after a deadline",
				"`Rate` waits without limit, so one stalled tax service takes every worker with it, as on Tuesday. "+
					"Use a client with a timeout: about 10 lines. Done when a test against a silent server gets an error.",
				plan.Option{Name: "2 seconds", Tradeoff: "frees workers fast, but fails on a cold cache"},
				plan.Option{Name: "10 seconds", Tradeoff: "rides out a slow start, but holds a worker longer"},
				"tax/client.go:11", "acme/api#2")),
			proposeWithProof(deadline("acme/web", "Show an error when the order service is silent",
				"`call` has no deadline, so when the order service stalls, customers watch a spinner and never see an error. "+
					"Abort the request after a limit: about 10 lines. Done when a test sees the abort signal.",
				plan.Option{Name: tickedOption, Tradeoff: "quick feedback, but may cut off slow phones"},
				plan.Option{Name: "15 seconds", Tradeoff: "safe on slow links, but a long wait"},
				"src/api.js:3", "acme/web#1")),
			propose(deadline("acme/infra/dns", "Stop a stuck upload from holding the sync lock",
				"One stalled `curl` keeps the lock, and every later run exits 0 without syncing. "+
					"Pass `--max-time`: one line. Done when a stalled upload fails the job.",
				plan.Option{Name: "30 seconds", Tradeoff: "fails early, but is tight for a large zone"},
				plan.Option{Name: "4 minutes", Tradeoff: "fits any zone and still ends before the next run"},
				"sync.sh:6", "acme/infra/dns#1")),
		), reports...),
		model.Say("Three incidents share one cause: no outbound call has a deadline."),
	))
}

func inCheckout(script string) model.Step {
	return model.Call("Bash", model.Input{"command": "cd github/acme/web 2>/dev/null; " + script})
}

// implementScript makes the change for the ticked option, and runs the repository's tests.
func implementScript() model.Script {
	return model.Lead(
		inCheckout(`cat >src/api.js <<'END'
const DEADLINE_MS = 5000;

// Calls the order service and returns its JSON.
export async function call(url) {
  const reply = await fetch(url, { signal: AbortSignal.timeout(DEADLINE_MS) });
  if (!reply.ok) throw new Error(`+"`${url}: ${reply.status}`"+`);
  return reply.json();
}
END
cat >>test/api.test.js <<'END'

test("gives up after five seconds", async (t) => {
  const timeout = t.mock.method(AbortSignal, "timeout", () => AbortSignal.abort());
  await assert.rejects(call("data:,1"), { name: "AbortError" });
  assert.deepEqual(timeout.mock.calls[0].arguments, [5000]);
});
END`),
		inCheckout("node --test"),
		model.From(func(r model.Request) model.Step {
			if result := r.Result("Bash"); result.IsError {
				return model.Call("decline_implementation", model.Input{"reason": "The tests fail:\n\n" + result.Text})
			}
			return model.Call("change_summary", model.Input{
				"pr_title": "Abort calls to the order service after 5 seconds",
				"pr_body":  "A stalled order service now gives an error instead of an endless spinner. `node --test` passes, with a new test for the deadline.",
			})
		}),
		model.Say("Added the deadline and its test."),
	)
}
