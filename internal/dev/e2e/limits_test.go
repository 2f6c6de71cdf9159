package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"tatara/internal/dev/standin/forges"
	"tatara/internal/dev/standin/model"
	"tatara/internal/dev/standin/rig"
	"tatara/internal/marker"
	"tatara/internal/report"
	"tatara/internal/standing"
)

// loseIssues has a forge fail every query for a list of issues, as in an outage.
func loseIssues(server *forges.Server) {
	server.OnRequest(func(r forges.Request) forges.Fault {
		if strings.Contains(r.Body, "issues(") {
			return forges.Fault{Status: 503}
		}
		return forges.Fault{}
	})
}

func addOwnChange(repo *forges.Repo, issue int, state forges.ChangeState) forges.Change {
	body := marker.Marker{Kind: marker.Change, ID: fmt.Sprint(issue), Issue: issue}.String()
	return repo.AddChange(forges.Change{Title: prTitle, Body: body, Author: rig.Bot, Branch: fmt.Sprintf("tatara/fix-%d-uploads", issue), State: state})
}

func TestAPlanWaitsForRoomUnderMaxOpen(t *testing.T) {
	onEachForge(t, func(w *world, server *forges.Server, api *forges.Repo) {
		w.configure("pullRequests: {maxOpen: 1}")
		w.approveSeveral(api, 2)
		ready := w.preflight(report.Ready, 1, implementing)
		w.script(edit, summarize(prTitle))
		w.inAgentsJob(server, ready, report.Implemented, implementing)

		other := addOwnChange(api, 2, forges.ChangeOpen)
		w.script()
		w.has(w.expect(report.Withheld, "apply", "implement.json").Actions[0].Reason, "pullRequests.maxOpen is 1")
		w.preflight(report.NoOp, 0, implementing)
		w.changes(api, 1)

		api.CloseChange(other.Number)
		w.expect(report.Implemented, implementing...)
		w.has(w.changes(api, 2)[1].Body, "Closes #1")
		w.modelCalls(0)
		w.comments(api, 1, 0)
	})
}

func TestAnUnreadableRepositoryKeepsItsShareOfTheLimits(t *testing.T) {
	w := start(t)
	api := w.addRepo(forges.GitLab, "api")
	web := w.addRepo(forges.GitHub, "web")
	w.configure("dashboard: "+api.URL, "maxOpenProposals: 1", "pullRequests: {maxOpen: 1}")
	w.savePlan(idea("web"))
	addOwnChange(web, 9, forges.ChangeOpen)
	w.expect(report.Proposed, "apply", "plan.json")

	w.forget()
	loseIssues(w.GitHub)
	w.script(propose("api"))
	w.expect(report.AtCap, "brainstorm")
	w.savePlan(idea("api", titled("Stream large downloads to the disk"), saying("They fill the memory.")))
	w.expect(report.Withheld, "apply", "plan.json")
	w.approve(api, "Uploads stall")
	w.has(w.expect(report.NoOp, implementing...).Note, "open PRs number 1")
	w.modelCalls(0)
}

func TestEveryApprovalHasAStateHoweverManyThereAre(t *testing.T) {
	onEachForge(t, func(w *world, _ *forges.Server, api *forges.Repo) {
		const approvals = 60
		w.approveSeveral(api, approvals)
		addOwnChange(api, 1, forges.ChangeOpen)
		addOwnChange(api, 2, forges.ChangeClosed)
		api.EditBody(3, "eve", "Something else")
		want := map[string]standing.State{api.Path + "#1": standing.InReview, api.Path + "#2": standing.Closed, api.Path + "#3": standing.Stalled}
		assigned := decode[report.Status](w.t, w.run(0, "status", "--json").Stdout).Assigned
		for _, issue := range assigned {
			if state, special := want[issue.Ref]; special && issue.RealState != state || !special && issue.RealState != standing.Queued {
				w.t.Errorf("%+v", issue)
			}
		}
		if len(assigned) != approvals {
			w.t.Errorf("want %d issues, got %d", approvals, len(assigned))
		}
	})
}

func TestAFailedFollowUpIsOnTheDashboardUntilOneEndsWell(t *testing.T) {
	onEachForge(t, func(w *world, _ *forges.Server, api *forges.Repo) {
		w.configure(dashboardOn)
		w.savePlan(idea("api"))
		w.expect(report.Proposed, "apply", "plan.json")
		api.Comment(1, forges.Maintainer, "Why?")
		w.script(model.UsageLimit())
		w.followUp(report.Failed)
		w.has(w.dashboard().Body, "`follow-up` has been failing")

		api.Close(1, forges.Maintainer, forges.NotPlanned)
		w.followUp(report.NoOp)
		w.lacks(w.dashboard().Body, "failing")
		w.atRest()
	})
}

// Each of these runs sees a month with room for several, and none sees the others' reservations before it starts.
func TestRunsThatReserveAtTheSameMomentStayWithinTheLimit(t *testing.T) {
	const runs = 5
	w := start(t)
	w.addRepo(forges.GitLab, "api")
	w.configure(dashboardOn, "agent: {maxMonthlyUSD: 50, timeout: 90s}")
	w.spend("first", 0)
	w.script(model.Hang())
	collide(w.GitLab, runs)
	ended := make(chan rig.Result, runs)
	for range runs {
		w.forget()
		cmd := w.Command("brainstorm")
		wait := rig.Launch(cmd)
		go func() { ended <- wait() }()
		defer func() {
			_ = cmd.Process.Signal(os.Interrupt)
			<-ended
		}()
	}
	first := <-ended
	ended <- first
	w.has(first.Stderr, "have taken the month's money")
}
