package e2e

import (
	"encoding/json"
	"slices"
	"testing"

	"tatara/internal/agent"
	"tatara/internal/dev/standin/forges"
	"tatara/internal/dev/standin/model"
	"tatara/internal/plan"
	"tatara/internal/prompt"
	"tatara/internal/report"
)

func TestALeadLoadsTheGuideAndEndsWithItsProposal(t *testing.T) {
	w := start(t)
	w.addRepo(forges.GitHub, "api")
	w.script(model.Load("propose_issue"), model.Call("propose_issue", struct {
		plan.Idea
		agent.Ending
	}{idea("api"), agent.Ending{EndTurn: true}}))

	w.expect(report.Proposed, "brainstorm")

	w.filed(1)
	w.modelCalls(3) // the loading, the proposal and the verdict
	w.lacks(string(w.Model.Requests()[0].Raw), "A good proposal")
	var loaded struct{ Tools []model.Tool }
	if err := json.Unmarshal(w.Model.Last("").Raw, &loaded); err != nil {
		t.Fatal(err)
	}
	if !slices.ContainsFunc(loaded.Tools, func(tool model.Tool) bool { return tool.Description == prompt.ProposalGuide }) {
		t.Errorf("the guide did not arrive whole: %+v", loaded.Tools)
	}
}
