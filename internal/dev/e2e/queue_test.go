package e2e

import (
	"fmt"
	"strings"
	"testing"

	"tatara/internal/dev/standin/forges"
	"tatara/internal/dev/standin/model"
	"tatara/internal/dev/standin/rig"
	"tatara/internal/marker"
	"tatara/internal/report"
)

func (w *world) approveSeveral(repo *forges.Repo, n int) {
	for i := range n {
		w.approve(repo, fmt.Sprintf("Uploads stall at part %d", i+1))
	}
}

// forIssue scripts the agent that implements one issue.
func forIssue(repo *forges.Repo, number int, steps ...model.Step) model.Script {
	return model.Agent(fmt.Sprintf("Implement %s#%d.", repo.Path, number), steps...)
}

func TestApprovalsAreTakenUpToMaxOpen(t *testing.T) {
	onEachForge(t, func(w *world, _ *forges.Server, api *forges.Repo) {
		w.configure("pullRequests: {maxOpen: 2}")
		w.approveSeveral(api, 4)
		w.play(forIssue(api, 1, model.Say("Nothing to do.")), model.Lead(edit, summarize(prTitle)))
		planned := w.expect(report.Implemented, "implement", "--approved", "--dry-run", "--out", "plan.json")
		w.has(planned.Note, "pullRequests.maxOpen is 2")
		if applied := w.expect(report.Implemented, "apply", "plan.json"); len(applied.Actions) != 3 {
			w.t.Errorf("want a decline and two changes, got %+v", applied.Actions)
		}
		changes := w.changes(api, 2)
		w.has(changes[0].Body+changes[1].Body, "Closes #2", "Closes #3")

		// People's newer changes push tatara's out of the survey.
		for i := range 41 {
			api.AddChange(forges.Change{Title: "Theirs", Author: "eve", Branch: fmt.Sprint("theirs-", i), Fork: true})
		}
		w.script(edit, summarize(prTitle))
		w.has(w.expect(report.NoOp, "implement", "--approved").Note, "open PRs number 2", "pullRequests.maxOpen")
		w.modelCalls(0)
		w.expect(report.Implemented, "implement", "api#4")
	})
}

func TestAFailedApprovalHoldsUpNoOther(t *testing.T) {
	w := start(t)
	api := w.addRepo(forges.GitHub, "api")
	w.approveSeveral(api, 2)
	w.play(forIssue(api, 1, shell("head -c 6000000 /dev/zero >big.bin")), model.Lead(edit, summarize(prTitle)))
	w.has(w.expect(report.Failed, "implement", "--approved").Error, api.Path+"#1: the change is refused")
	w.has(w.comments(api, 1, 1)[0].Body, "5 MiB")
	w.has(w.changes(api, 1)[0].Body, "Closes #2")
}

func TestTheRestOfABudgetUsesUpNoApproval(t *testing.T) {
	w := start(t)
	api := w.addRepo(forges.GitHub, "api")
	w.approveSeveral(api, 3)
	w.Setenv("TATARA_AGENT_MAX_BUDGET_USD=1")
	costly := model.Together(model.Say(strings.Repeat("Thinking aloud. ", 20000)), model.Call("search_issues", model.Input{"query": "x"}))
	w.play(forIssue(api, 2, edit, costly, costly, costly), model.Lead(edit, summarize(prTitle)))
	run := w.expect(report.Implemented, "implement", "--approved")
	w.has(strings.Join(run.Warnings, "\n"), api.Path+"#2 had only the rest")
	w.changes(api, 1)
	w.comments(api, 2, 0)

	w.script(edit, summarize(prTitle))
	w.expect(report.Implemented, "implement", "--approved")
	w.changes(api, 3)
}

func TestAnIdleRunIsCheap(t *testing.T) {
	onEachForge(t, func(w *world, server *forges.Server, api *forges.Repo) {
		idle := func() int {
			server.ResetLog()
			w.expect(report.NoOp, "implement", "--approved")
			return len(server.Requests())
		}
		crowd := func(number int) {
			for i := range 500 {
				api.Comment(number, fmt.Sprint("stranger", i), "Me too.")
			}
		}
		w.approveSeveral(api, 4)
		api.Unlabel(4, forges.Maintainer, marker.ApprovedLabel)
		for number := 1; number <= 3; number++ {
			api.AddChange(forges.Change{Title: prTitle, Author: rig.Bot, Branch: fmt.Sprintf("tatara/fix-%d-uploads", number)})
		}
		crowd(1)
		idle() // the first survey is a cold one, which has no remembered author to check
		withChanges := idle()
		for number := 1; number <= 3; number++ {
			api.Unlabel(number, forges.Maintainer, marker.ApprovedLabel)
		}
		if bare := idle(); withChanges != bare {
			w.t.Errorf("approvals with open changes cost %d requests, and none cost %d", withChanges, bare)
		}

		grant(api, 4)
		w.script(model.Call("decline_implementation", model.Input{"reason": "It names no format."}))
		w.expect(report.Declined, "implement", "--approved")
		quiet := idle()
		crowd(4)
		crowded := idle()
		w.t.Logf("requests: %d with open changes, %d with a declined issue, %d with 500 strangers on it", withChanges, quiet, crowded)
		// Five more pages of comments, as many of GitLab's system notes, and the list of members.
		if crowded > quiet+11 {
			w.t.Errorf("500 strangers raise the requests from %d to %d", quiet, crowded)
		}
	})
}
