package e2e

import (
	"strings"
	"testing"

	"tatara/internal/dev/standin/forges"
	"tatara/internal/marker"
	"tatara/internal/plan"
	"tatara/internal/report"
)

// approveProven files a proposal with a failing proof as issue 1, approves it, and returns its branch-name.
func (w *world) approveProven(api *forges.Repo) string {
	proven := plan.Proposal{Idea: idea("api"), Observed: &plan.Observation{Exit: 1, Output: "a part is lost"}}
	proven.Proof = &plan.Proof{Command: "echo a part is lost; false", Expect: "a part is lost"}
	encoded, err := plan.Plan{Version: plan.Version, Activity: "brainstorm", Proposals: []plan.Proposal{proven}}.Encode()
	w.must(err)
	w.write("plan.json", string(encoded))
	w.expect(report.Proposed, "apply", "plan.json")
	api.Label(1, forges.Maintainer, marker.ApprovedLabel)
	return strings.TrimSpace(w.run(0, "branch-name", "api#1").Stdout)
}

func TestAProvenProposalIsBuiltAsAFix(t *testing.T) {
	onEachForge(t, func(w *world, _ *forges.Server, api *forges.Repo) {
		branch := w.approveProven(api)
		w.has(branch, "tatara/fix-1-")

		w.script(edit)
		w.expect(report.Implemented, "implement", "--approved")
		if change := w.changes(api, 1)[0]; change.Branch != branch || !strings.Contains(change.Title, "fix(api): "+ideaTitle) {
			w.t.Errorf("got %q from %s, and branch-name said %s", change.Title, change.Branch, branch)
		}

		api.Label(1, forges.Maintainer, "documentation")
		w.has(w.run(0, "branch-name", "api#1").Stdout, "tatara/chore-1-")
	})
}

// Neither its description nor its author ties the change to the issue any more, so only its branch can.
func TestARejectedChangeIsFoundUnderEitherKind(t *testing.T) {
	for _, kind := range []string{"feat", "fix"} {
		t.Run(kind, func(t *testing.T) {
			onEachForge(t, func(w *world, server *forges.Server, api *forges.Repo) {
				first, replaceToken := w.signInAsMachine(server, api)
				branch := strings.Replace(w.approveProven(api), "/fix-", "/"+kind+"-", 1)
				api.CloseChange(api.AddChange(forges.Change{Title: "A try", Body: "Not this way.", Author: first.Login, Branch: branch}).Number)
				replaceToken()

				w.script(edit, summarize(prTitle))
				w.expect(report.NoOp, "implement", "--approved")
				w.modelCalls(0)
			})
		})
	}
}
