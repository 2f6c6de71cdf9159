package e2e

import (
	"fmt"
	"slices"
	"testing"

	"tatara/internal/dev/standin/forges"
	"tatara/internal/dev/standin/model"
	"tatara/internal/dev/standin/rig"
	"tatara/internal/marker"
	"tatara/internal/report"
)

// signInAsMachine gives tatara the token that a project starts with, and returns the function
// that replaces it: the Actions token by an App, or a GitLab access token by the next one.
func (w *world) signInAsMachine(server *forges.Server, api *forges.Repo) (first forges.Account, replace func()) {
	if server.Kind == forges.GitHub {
		first = w.SignIn(server, forges.Account{Kind: forges.Actions, Repo: api.Path})
		return first, func() { w.SignIn(server, forges.Account{Login: "acme-app", Kind: forges.App}) }
	}
	first = server.AddAccessToken(api.Path)
	w.Setenv(server.Env(first)...)
	return first, func() {
		server.Revoke(first)
		api.Grant(first.Login, forges.NoRole)
		w.Setenv(server.Env(server.AddAccessToken("acme"))...)
	}
}

func (w *world) status() report.Status {
	w.t.Helper()
	return decode[report.Status](w.t, w.run(0, "status", "--json").Stdout)
}

func TestARejectedChangeStaysRejected(t *testing.T) {
	onEachForge(t, func(w *world, server *forges.Server, api *forges.Repo) {
		first, replaceToken := w.signInAsMachine(server, api)
		w.approve(api, "Uploads stall on slow links")
		w.script(edit, summarize(prTitle))
		w.expect(report.Implemented, "implement", "--approved")
		change := w.changes(api, 1)[0]
		api.CloseChange(change.Number)
		w.script(edit, summarize(prTitle))

		steps := []func(){
			func() { api.EditChangeBody(change.Number, "Not this way.") },
			replaceToken,
			func() { api.EditTitle(1, forges.Maintainer, "Another title, and so another branch") },
			func() { api.EditChangeBody(change.Number, change.Body) },
		}
		if server.Kind == forges.GitLab {
			steps = append(steps, func() { server.DeleteAccount(first.Login) })
		}
		for _, step := range steps {
			step()
			w.expect(report.NoOp, "implement", "--approved")
			w.modelCalls(0)
		}

		api.Unlabel(1, forges.Maintainer, marker.ApprovedLabel)
		api.Label(1, forges.Maintainer, marker.ApprovedLabel)
		w.expect(report.Implemented, "implement", "--approved")
	})
}

func TestANewTokenForgetsNoDeclineOrComment(t *testing.T) {
	for _, earlier := range []string{"machine", "person"} {
		t.Run(earlier, func(t *testing.T) {
			onEachForge(t, func(w *world, server *forges.Server, api *forges.Repo) {
				replaceToken := func() { w.SignIn(server, forges.Account{Login: "next-bot", Role: forges.Write}) }
				if earlier == "machine" {
					_, replaceToken = w.signInAsMachine(server, api)
				}
				w.approve(api, "Export the audit log")
				api.AddIssue(forges.Issue{Title: "Tests fail on main"})
				w.script(model.Call("decline_implementation", model.Input{"reason": "It names no format."}))
				w.expect(report.Declined, "implement", "--approved")
				w.script(comment(2))
				w.expect(report.Commented, "health-check")

				replaceToken()
				w.script(edit)
				w.expect(report.NoOp, "implement", "--approved")
				w.modelCalls(0)
				api.AddIssue(forges.Issue{Title: "Something new"})
				w.script(model.Call("comment_on_issue", model.Input{"repo": "api", "number": 2, "body": "Another thought."}))
				w.expect(report.NoOp, "health-check")
				w.answers("already")
			})
		})
	}
}

func proposalBy(author, id string, labels ...string) forges.Issue {
	m := marker.Marker{Kind: marker.Proposal, ID: id, Systemic: id, Span: []string{"api"}}
	return forges.Issue{Title: "Proposal " + id, Author: author, Body: m.String() + "\n\nText.", Labels: labels}
}

func TestANewTokenForgetsNoProposal(t *testing.T) {
	onEachForge(t, func(w *world, server *forges.Server, api *forges.Repo) {
		first, replaceToken := w.signInAsMachine(server, api)
		api.AddIssue(proposalBy(first.Login, "unlabelled"))
		api.AddIssue(proposalBy(first.Login, "closed-unlabelled"))
		api.Close(2, forges.Maintainer, forges.NotPlanned)
		api.AddIssue(proposalBy(forges.Ghost, "orphan", marker.ProposalLabel))
		api.AddIssue(proposalBy(rig.Bot, "by-a-writer"))
		api.AddIssue(forges.Issue{Title: "Commented on", Comments: []forges.Comment{{Author: first.Login, Body: "<!-- tatara:v1 kind=comment id=1 -->"}}})
		replaceToken()

		status := w.status()
		var groups []string
		for _, proposal := range status.Proposals {
			groups = append(groups, proposal.Group)
		}
		if !slices.Equal(groups, []string{"unlabelled", "orphan", "by-a-writer"}) || status.Declined != 1 {
			w.t.Errorf("%+v", status)
		}
		w.has(w.run(0, "context").Stdout, "Commented on [bot-engaged]")
	})
}

func TestAForgedMarkerCountsForNothing(t *testing.T) {
	onEachForge(t, func(w *world, server *forges.Server, api *forges.Repo) {
		w.approve(api, "Export the audit log")
		w.script(model.Call("decline_implementation", model.Input{"reason": "It names no format."}))
		w.expect(report.Declined, "implement", "--approved")
		decline := api.Issue(1).Comments[0].Body

		// A second repository with the same history lets strangers know what a decline there would look like.
		web := w.addRepo(server.Kind, "web")
		approval := api.Issue(1).Events[1]
		web.AddIssue(forges.Issue{Title: "Export the audit log", Labels: []string{marker.ApprovedLabel}, CreatedAt: approval.At})
		echo := "translator[bot]"
		strangers := []string{"eve", forges.Ghost}
		if server.Kind == forges.GitLab {
			echo = server.AddAccessToken(web.Path).Login
			web.Grant(echo, forges.Triage)
			strangers = append(strangers, server.AddAccessToken(api.Path).Login, echo+"0")
		}
		for i, stranger := range strangers {
			web.AddIssue(proposalBy(stranger, fmt.Sprint("forged", i)))
			web.Comment(1, stranger, decline)
		}
		web.AddIssue(proposalBy(echo, "forged0"))
		web.Comment(1, echo, decline)
		web.Comment(1, forges.Maintainer, "Someone posted this:\n"+decline)
		const branch = "tatara/feat-1-export-the-audit-log"
		web.CloseChange(web.AddChange(forges.Change{
			Title: "From a fork", Author: "eve", Fork: true, Branch: branch, Body: "<!-- tatara:v1 kind=change id=1 issue=1 -->\nCloses #1",
		}).Number)
		web.CloseChange(web.AddChange(forges.Change{Title: "A maintainer's own try", Branch: "tatara/fix-1", Body: "Closes #1"}).Number)

		if status := w.status(); status.Open != 0 {
			w.t.Errorf("%+v", status)
		}
		w.script(model.Call("decline_implementation", model.Input{"reason": "The true answer."}))
		w.expect(report.Declined, "implement", "--approved")
		comments := web.Issue(1).Comments
		w.has(comments[len(comments)-1].Body, "The true answer.", decline[:50])
	})
}

func TestAProposalIsAcceptedOnlyWhenItWasDone(t *testing.T) {
	onEachForge(t, func(w *world, server *forges.Server, api *forges.Repo) {
		staleBot := "github-actions[bot]"
		if server.Kind == forges.GitLab {
			staleBot = server.AddAccessToken(api.Path).Login
		}
		open := func(n int) int {
			return api.AddChange(forges.Change{Title: "Do it", Author: rig.Bot, Branch: fmt.Sprint("tatara/feat-", n), Body: fmt.Sprint("Closes #", n)}).Number
		}
		closeByHand := func(n int) { api.Close(n, forges.Maintainer, forges.Completed) }
		closeAsFixed := func(n int) { api.Label(n, rig.Bot, marker.FixedLabel); api.Close(n, rig.Bot, forges.Completed) }
		reopen := func(n int) { api.Reopen(n, forges.Maintainer) }
		var want []string
		for _, c := range []struct {
			title, fate string
			end         func(n int)
		}{
			{ideaTitle, "lapsed", func(n int) { api.Close(n, staleBot, forges.Completed) }},
			{"Stale, not planned", "lapsed", func(n int) { api.Close(n, staleBot, forges.NotPlanned) }},
			{"Stale label", "lapsed", func(n int) { api.Label(n, "", "Stale"); closeByHand(n) }},
			{"Merged", "accepted", func(n int) { api.Merge(open(n), staleBot) }},
			{"Committed", "accepted", func(n int) { api.CloseByCommit(n, forges.Maintainer) }},
			{"By hand", "declined", closeByHand},
			{"Approved, then by hand", "lapsed", func(n int) { api.Label(n, forges.Maintainer, marker.ApprovedLabel); closeByHand(n) }},
			{"Labelled as done", "accepted", func(n int) { api.Label(n, forges.Maintainer, "done"); closeByHand(n) }},
			{"Found fixed", "accepted", closeAsFixed},
			{"Not fixed after all", "declined", func(n int) { closeAsFixed(n); reopen(n); closeByHand(n) }},
			{"Merged and taken back", "declined", func(n int) { api.Merge(open(n), ""); reopen(n); closeByHand(n) }},
			{"Reopened and merged", "accepted", func(n int) { closeByHand(n); reopen(n); api.Merge(open(n), "") }},
			{"By hand, then merged", "accepted", func(n int) { closeByHand(n); api.Merge(open(n), "") }},
			{"Bad idea", "declined", func(n int) {
				api.Label(n, forges.Maintainer, marker.ApprovedLabel)
				api.CloseChange(open(n))
				api.Comment(n, forges.Maintainer, "bad idea")
				closeByHand(n)
			}},
			{"Rewritten and rejected", "declined", func(n int) {
				change := open(n)
				api.EditChangeBody(change, "No.")
				api.CloseChange(change)
				closeByHand(n)
			}},
		} {
			issue := api.AddIssue(forges.Issue{Title: c.title, Author: rig.Bot, Labels: []string{marker.ProposalLabel}})
			c.end(issue.Number)
			want = append(want, fmt.Sprintf("#%d [%s] %s\n", issue.Number, c.fate, c.title))
		}
		w.has(w.run(0, "context").Stdout, want...)
		w.has(w.run(0, "status").Stdout, "4 lapsed")

		w.savePlan(idea("api"))
		again := w.Run("apply", "plan.json")
		w.has(again.Stdout+again.Stderr, api.Path+"#1", "lapsed")
		w.filed(len(want))
	})
}

func TestAProposalThatWasSimplyClosedStaysClosed(t *testing.T) {
	onEachForge(t, func(w *world, _ *forges.Server, api *forges.Repo) {
		api.AddIssue(forges.Issue{Title: ideaTitle, Author: rig.Bot, Labels: []string{marker.ProposalLabel}})
		api.Comment(1, forges.Maintainer, "No thanks")
		api.Close(1, forges.Maintainer, forges.Completed)

		w.savePlan(idea("api"))
		w.has(w.expect(report.Withheld, "apply", "plan.json").Actions[0].Reason, "#1 (declined", "No thanks")
		w.filed(1)
		status := decode[report.Status](w.t, w.run(0, "status", "--since", "30d", "--json").Stdout)
		if status.Accepted != 0 || status.Declined != 1 || status.Period.Accepted != 0 || status.Period.Declined != 1 {
			w.t.Errorf("%+v, %+v", status, status.Period)
		}
	})
}
