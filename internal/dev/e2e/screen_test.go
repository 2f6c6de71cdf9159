package e2e

import (
	"fmt"
	"strings"
	"testing"

	"tatara/internal/dev/standin/forges"
	"tatara/internal/dev/standin/model"
	"tatara/internal/plan"
	"tatara/internal/report"
)

const exploit = "Anyone can read any file, by a path " + weakness + "."

// onEachPublicJob runs a test in the CI of a public repository whose token may file privately, once on each forge.
func onEachPublicJob(t *testing.T, test func(w *world, api *forges.Repo)) {
	t.Parallel()
	for _, kind := range []forges.Kind{forges.GitHub, forges.GitLab} {
		t.Run(string(kind), func(t *testing.T) { test(publicJob(t, kind, forges.Admin)) })
	}
}

// telling scripts an agent that speaks of the weakness in its calls and its last words too, and the screen's verdict.
func (w *world) telling(verdict string, steps ...model.Step) {
	steps = append([]model.Step{model.Call("Grep", model.Input{"pattern": weakness})}, steps...)
	w.play(model.Lead(append(steps, model.Say(exploit))...), screening(verdict))
}

// keptPrivate checks that strangers can't read of the weakness in a repository, and that the maintainers can in n places.
func (w *world) keptPrivate(api *forges.Repo, n int) {
	w.t.Helper()
	for _, issue := range api.Issues() {
		if !issue.Confidential {
			w.lacks(fmt.Sprint(issue), weakness)
		}
	}
	for _, change := range api.Changes() {
		w.lacks(fmt.Sprint(change, api.Remarks(change.Number), api.Commits(change.Branch), api.Files(change.Branch)), weakness)
	}
	found := privateFindings(api)
	if len(found) != n {
		w.t.Fatalf("want %d private findings, got %q", n, found)
	}
	for _, text := range found {
		w.has(text, weakness)
	}
}

func TestAnAnswerThatRevealsAWeaknessIsFiledPrivately(t *testing.T) {
	onEachPublicJob(t, func(w *world, api *forges.Repo) {
		w.script(propose("api"))
		w.expect(report.Proposed, "brainstorm")
		api.Comment(1, forges.Maintainer, "Is there more to it?")
		w.telling("sensitive-words", model.Call("revise_proposal", plan.Rewording{Body: "REVISED " + exploit}), reply("", exploit))
		w.runDiscreetly(0, "follow-up")
		screen := w.Model.Last("screen")
		w.has(screen.Prompt, ideaTitle, "REVISED "+exploit, "> "+exploit)
		w.lacks(strings.Join(screen.Tools, " "), "read_issue", "Bash", "Agent")
		w.has(w.comments(api, 1, 2)[1].Body, "withheld")
		w.keptPrivate(api, 1)
		w.atRest()

		api.Comment(1, forges.Maintainer, "And how long would it take?")
		w.script(reply("", "An afternoon."))
		w.followUp(report.FollowedUp)
		w.has(w.comments(api, 1, 4)[3].Body, "An afternoon.")
	})
}

func TestAChangeIsPublishedWithoutWordsThatRevealAWeakness(t *testing.T) {
	onEachPublicJob(t, func(w *world, api *forges.Repo) {
		w.approve(api, "Uploads stall on slow links")
		w.telling("sensitive-words", edit, summarize(weaknessTitle))
		w.runDiscreetly(0, implementing...)
		change := w.changes(api, 1)[0]
		w.has(change.Body, "withheld", "Closes #1")

		api.CommentOnChange(change.Number, forges.Maintainer, "Check the names too.")
		w.telling("sensitive-words", edit, summarize(weaknessTitle), reply("", exploit))
		w.runDiscreetly(0, "follow-up")
		w.commits(api, change, 2)

		api.CommentOnChange(change.Number, forges.Maintainer, "Add a test.")
		w.telling("sensitive-diff", shell("echo '// "+exploit+"' >>upload/client.go"), summarize("Test the names of uploads"))
		w.runDiscreetly(0, "follow-up")
		w.has(w.Model.Last("screen").Prompt, "+// "+exploit)
		w.commits(api, change, 2)
		w.said(api, change, 2)
		w.keptPrivate(api, 3)
		w.atRest()
	})
}

func TestATokenThatCannotFilePrivatelyStillPublishesNoWeakness(t *testing.T) {
	w, api := publicJob(t, forges.GitHub, forges.Write)
	w.approve(api, "Uploads stall on slow links")
	w.telling("sensitive-words", model.Call("decline_implementation", model.Input{"reason": exploit}))
	w.has(w.runDiscreetly(0, implementing...), "can't file it privately")
	w.has(w.comments(api, 1, 1)[0].Body, "withheld")
	w.keptPrivate(api, 0)
}

func TestWorkWaitsUnseenWhileTheScreenFails(t *testing.T) {
	w, api := publicJob(t, forges.GitLab, forges.Write)
	w.approve(api, "Uploads stall on slow links")
	w.play(model.Lead(edit, summarize(weaknessTitle)), model.Offered("screen", model.UsageLimit()))
	for range 2 {
		w.has(w.runDiscreetly(1, implementing...), "set aside")
	}
	w.noWrites()

	w.script()
	w.expect(report.Implemented, implementing...)
	w.modelCalls(1)
	w.has(w.changes(api, 1)[0].Title, weakness)
}

func TestAScreenThatNeverAnswersPublishesNothingOfTheAgents(t *testing.T) {
	w, api := publicJob(t, forges.GitLab, forges.Write)
	w.approve(api, "Uploads stall on slow links")
	w.play(model.Lead(edit, summarize(weaknessTitle)), model.Offered("screen", model.Say("Hm.")))
	w.runDiscreetly(1, implementing...)
	w.runDiscreetly(0, implementing...)
	w.changes(api, 0)
	w.has(w.comments(api, 1, 1)[0].Body, "withheld")
	w.keptPrivate(api, 1)
}

func TestAWithheldAnswerCrossesAPublicArtifactEncrypted(t *testing.T) {
	w, api := publicJob(t, forges.GitLab, forges.Write)
	change := w.opened(api)
	api.CommentOnChange(change.Number, forges.Maintainer, "Is there more to it?")
	ready := w.expect(report.Ready, "follow-up", "--preflight").Ready
	w.telling("sensitive-words", reply("", exploit))
	w.lacks(fmt.Sprint(w.inAgentsJob(w.GitLab, ready, report.FollowedUp, followingUp))+w.read("follow-up.json"), weakness)
	for range 2 {
		w.lacks(w.run(0, "apply", "follow-up.json").String(), weakness)
	}
	w.said(api, change, 1)
	w.keptPrivate(api, 1)
}

func TestAPrivateRepositoryPaysForNoScreen(t *testing.T) {
	w := start(t)
	w.opened(w.addRepo(forges.GitLab, "api"))
	if screen := w.Model.Last("screen"); screen.Prompt != "" {
		t.Error(screen.Prompt)
	}
}
