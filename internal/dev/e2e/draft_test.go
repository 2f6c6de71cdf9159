package e2e

import (
	"testing"

	"tatara/internal/dev/standin/forges"
	"tatara/internal/dev/standin/model"
	"tatara/internal/marker"
	"tatara/internal/plan"
	"tatara/internal/report"
)

// stands checks whether the only change is a draft, and whether it would close its issue.
func (w *world) stands(api *forges.Repo, draft, closes bool) forges.Change {
	w.t.Helper()
	change := w.changes(api, 1)[0]
	if change.Draft != draft || (len(change.Closes) > 0) != closes {
		w.t.Fatalf("want draft: %t and closing: %t, got %+v", draft, closes, change)
	}
	return change
}

// draftWithFailingProof opens a change whose proof passes once its source says RESUMES.
func (w *world) draftWithFailingProof(api *forges.Repo) forges.Change {
	w.t.Helper()
	w.needSandbox()
	w.proven()
	api.Label(1, forges.Maintainer, marker.ApprovedLabel)
	w.script(edit, summarize(prTitle))
	w.expect(report.Implemented, implementing...)
	return w.stands(api, true, false)
}

func pushSource(api *forges.Repo, change forges.Change, content string) {
	api.Push(change.Branch, forges.Commit{Author: forges.Maintainer, Message: "Rework it", Files: map[string]string{provenSource: content}})
}

func TestADraftIsReadyOnceTheAgentMakesItsProofPass(t *testing.T) {
	onEachForge(t, func(w *world, _ *forges.Server, api *forges.Repo) {
		change := w.draftWithFailingProof(api)
		w.atRest()
		api.CommentOnChange(change.Number, forges.Maintainer, "Make it pass.")
		w.script(edit, summarize("Try to resume uploads"), shell("echo '// RESUMES' >>"+provenSource), summarize("Really resume uploads"))
		w.followUp(report.FollowedUp)
		results := w.answers("", "", "", "")
		w.has(results[1].Text, "stays a draft")
		ready := w.stands(api, false, true)
		w.lacks(ready.Title+ready.Body, "Draft", "still fails", "stays open")
		w.atRest()
	})
}

func TestAPersonsPushIsProvedForFreeAndTheirDraftIsRespected(t *testing.T) {
	onEachForge(t, func(w *world, _ *forges.Server, api *forges.Repo) {
		change := w.draftWithFailingProof(api)
		w.script()
		pushSource(api, change, "package upload\n")
		w.followUp(report.NoOp)
		w.stands(api, true, false)
		w.atRest()

		api.SetDraft(change.Number, forges.Maintainer, false)
		api.SetDraft(change.Number, forges.Maintainer, true)
		pushSource(api, change, "package upload\n// RESUMES\n")
		w.followUp(report.FollowedUp)
		w.modelCalls(0)
		w.stands(api, true, true)
		w.atRest()
	})
}

// draftWithMissedComment opens a change on whose issue a maintainer commented meanwhile.
func (w *world) draftWithMissedComment(api *forges.Repo) forges.Change {
	w.t.Helper()
	w.approve(api, "Uploads stall on slow links")
	w.script(edit, model.Do(func() { api.Comment(1, forges.Maintainer, "Wait, use S3.") }, summarize(prTitle)))
	w.expect(report.Implemented, implementing...)
	w.script(edit, summarize("Keep the progress in S3"))
	return w.changes(api, 1)[0]
}

func TestFollowUpDealsWithAMissedCommentAndEndsTheDraft(t *testing.T) {
	for name, c := range map[string]struct {
		kind       forges.Kind
		noDrafts   bool
		setting    string
		staysDraft bool
	}{
		"GitHub":              {kind: forges.GitHub},
		"GitHub with no plan": {kind: forges.GitHub, noDrafts: true},
		"the setting":         {kind: forges.GitLab, setting: "pullRequests: {draft: true}", staysDraft: true},
	} {
		t.Run(name, func(t *testing.T) {
			w := start(t)
			api := w.addRepo(c.kind, "api", func(spec *forges.RepoSpec) { spec.NoDrafts = c.noDrafts })
			w.configure(c.setting)
			change := w.draftWithMissedComment(api)
			w.followUp(report.FollowedUp)
			w.has(w.Model.Last("").Prompt, "Wait, use S3.")
			w.commits(api, change, 2)
			after := w.stands(api, c.staysDraft, true)
			w.lacks(after.Body, "did not see", "a comment]")
			if !c.staysDraft {
				w.lacks(after.Title, "Draft")
			}
			w.atRest()
		})
	}
}

// unfinishedDraft applies a plan whose agent was stopped.
func (w *world) unfinishedDraft(api *forges.Repo) forges.Change {
	w.t.Helper()
	w.approve(api, "Uploads stall on slow links")
	w.script(edit, summarize(prTitle))
	w.expect(report.Implemented, "implement", "--approved", "--dry-run", "--out", "plan.json")
	p := decode[plan.Plan](w.t, w.read("plan.json"))
	p.Change.Unfinished = true
	data, _ := p.Encode()
	w.write("plan.json", string(data))
	w.expect(report.Implemented, "apply", "plan.json")
	return w.stands(api, true, false)
}

func TestAnUnfinishedDraftIsReadyOnlyOnTheAgentsWord(t *testing.T) {
	w := start(t)
	api := w.addRepo(forges.GitLab, "api")
	change := w.unfinishedDraft(api)
	api.CommentOnChange(change.Number, forges.Maintainer, "What is missing?")
	w.script(reply("", "The tests."))
	w.followUp(report.FollowedUp)
	w.stands(api, true, false)

	api.CommentOnChange(change.Number, forges.Maintainer, "Finish it.")
	w.script(edit, summarize("Test that uploads resume"), model.Call("mark_finished", model.Input{}))
	w.followUp(report.FollowedUp)
	w.lacks(w.stands(api, false, true).Body, "unfinished")
	w.atRest()
}

func TestADraftThatAPersonMarksReadyClosesItsIssue(t *testing.T) {
	w := start(t)
	api := w.addRepo(forges.GitLab, "api")
	change := w.unfinishedDraft(api)
	w.atRest()
	api.SetDraft(change.Number, forges.Maintainer, false)
	w.followUp(report.FollowedUp)
	w.modelCalls(0)
	w.stands(api, false, true)
	w.atRest()
}
