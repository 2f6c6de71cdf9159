package scaffold

import (
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"tatara/internal/agent"
	"tatara/internal/dev/standin/forges"
	"tatara/internal/dev/standin/model"
	host "tatara/internal/machine"
	"tatara/internal/report"
)

// The steps follow one project from init onwards, so each starts from the caches of the last.
func TestActionsJobs(t *testing.T) {
	m := newMachine(t, forges.GitHub)
	r := newRunner(m, m.initialize())
	run := func(activity string, event contexts, want report.Outcome) (log string) {
		t.Helper()
		outputs, result := r.start(activity, event)
		if outputs["outcome"] != string(want) || (result.Exit != 0) != (want == report.Failed) {
			t.Fatalf("%s: want the outcome %q, got %v and %s", activity, want, outputs, result)
		}
		return result.Stdout + result.Stderr
	}

	t.Log("With no secret, the schedule is off.")
	contains(t, run("brainstorm", onSchedule, ""), "tatara is off")
	m.expect("requests to the forge", len(m.server.Requests()), 0)
	r.repository["secrets.ANTHROPIC_API_KEY"] = model.Key

	t.Log("A dry run by hand writes nothing, and leaves a summary and a plan.")
	m.willPropose()
	run("brainstorm", contexts{"github.event_name": "workflow_dispatch", "inputs.dry-run": "true"}, report.Proposed)
	m.expect("writes", len(m.server.Writes()), 0)
	contains(t, read(t, r.store, "summary"), "Resume an upload")
	contains(t, read(t, r.store, "tatara-brainstorm-plan/plan.json"), "Resume an upload")

	t.Log("A plan that could not be written is kept, and the next run resumes it from the cache.")
	m.refuseWrites(http.StatusForbidden)
	run("brainstorm", onSchedule, report.Failed)
	kept, _ := filepath.Glob(filepath.Join(r.store, "tatara-brainstorm-plan/brainstorm-*.json"))
	m.expect("kept plans", len(kept), 1)
	m.refuseWrites(0)
	m.willSkip()
	run("brainstorm", onSchedule, report.Proposed)
	m.expect("model calls", len(m.Model.Requests()), 0)
	m.expect("issues", len(m.repo.Issues()), 1)

	t.Log("The cache carries the Unchanged rule.")
	run("brainstorm", onSchedule, report.Skipped)
	run("brainstorm", onSchedule, report.Unchanged)
	m.Model.Play(model.Lead(model.Say("All is well.")))
	run("health-check", onSchedule, report.NoOp)
	m.installedOnce()

	t.Log("In the manual's two-job form, an expired write token is found before the model.")
	twoJobs := examples(t, "github.md")[1]
	if _, err := agent.Confine(t.Context(), m.Env, host.BestSandbox); err != nil {
		t.Skip("no sandbox of either kind on this machine: ", err)
	}
	write(t, m.calls, "")
	m.willImplement(1, "")
	outputs, result := r.call(twoJobs, "preflight", contexts{"github.event_name": "schedule", "github.token": "expired"})
	m.expect("as the exit code", result.Exit, 1)
	r.call(twoJobs, "plan", r.asReader(outputs["outcome"]))
	m.expect("model calls", len(m.Model.Requests()), 0)

	t.Log("The agent's job writes neither to the forge nor to a cache.")
	outputs, result = r.call(twoJobs, "preflight", onSchedule)
	succeed(t, result)
	m.server.ResetLog()
	caches := len(r.caches)
	outputs, result = r.call(twoJobs, "plan", r.asReader(outputs["outcome"]))
	succeed(t, result)
	m.expect("writes", len(m.server.Writes()), 0)
	m.expect("caches", len(r.caches), caches)

	t.Log("What the apply job could not finish, the next preflight does.")
	m.refuseWrites(http.StatusForbidden)
	_, result = r.call(twoJobs, "apply", contexts{"github.event_name": "schedule", "needs.plan.outputs.writes": outputs["writes"]})
	m.expect("as the exit code", result.Exit, 1)
	m.refuseWrites(0)
	m.Model.Play()
	outputs, result = r.call(twoJobs, "preflight", onSchedule)
	succeed(t, result)
	r.call(twoJobs, "plan", r.asReader(outputs["outcome"]))
	m.expect("PRs", len(m.repo.Changes()), 1)
	m.expect("model calls", len(m.Model.Requests()), 0)
	m.expect("uses of sudo", strings.Count(read(t, m.calls), "sudo"), 0)

	t.Run("sandboxed implement", func(sandboxed *testing.T) {
		if _, err := agent.Confine(t.Context(), m.Env, host.FullSandbox); err != nil {
			sandboxed.Skip("no sandbox on this machine: ", err)
		}
		m.t = sandboxed
		m.willImplement(m.repo.AddIssue(forges.Issue{Title: "Compress the parts of an upload"}).Number, "")
		_, result := r.start("implement", onSchedule)
		succeed(sandboxed, result)
		m.expect("PRs", len(m.repo.Changes()), 2)
		contains(sandboxed, read(sandboxed, m.calls), "bubblewrap socat")
	})
}
