package main

import (
	"tatara/internal/dev/standin/forges"
	"tatara/internal/dev/standin/model"
	"tatara/internal/plan"
)

// followUp takes the change through red CI and a review to its merge.
func (d demo) followUp(repo *forges.Repo, change forges.Change) error {
	if d.live {
		return nil // the failure and the review below fit only the scripted change
	}
	say("The PR's CI fails, and a maintainer leaves a comment on a line.")
	repo.SetChangeCI(change.Number, forges.Job{Name: "docs", Status: forges.Failed, Log: "README.md does not mention DEADLINE_MS"})
	remark := repo.AddInlineComment(change.Number, forges.Inline{Author: forges.Maintainer, Path: "src/api.js", Line: 1, Body: "Can callers import this?"})
	d.Model.Play(model.Lead(
		inCheckout(`sed -i.old 's/^const DEADLINE/export &/' src/api.js; rm src/api.js.old; echo 'Calls give up after DEADLINE_MS.' >>README.md; node --test`),
		model.Call("change_summary", model.Input{"pr_title": "Export and document the deadline", "pr_body": "Callers can import it, and the docs job wants it named."}),
		model.Call("reply", plan.Reply{Thread: remark.Thread, Body: "They can now: it is exported in the new commit."}),
		model.Say("Exported the deadline, and mended the docs job."),
	))
	if err := d.tatara("follow-up", "--prove"); err != nil {
		return err
	}
	repo.SetChangeCI(change.Number, forges.Job{Name: "docs"})
	say("CI is green. While tatara waits for the merge, the scheduled job calls no model.")
	if err := d.tatara("follow-up", "--prove"); err != nil {
		return err
	}
	if err := d.tatara("implement", "--approved"); err != nil {
		return err
	}
	if err := d.pictureReview(repo, change); err != nil {
		return err
	}
	repo.Merge(change.Number, forges.Maintainer)
	say("The maintainer merges it. The next scheduled run brings the dashboard up to date.")
	return d.tatara("implement", "--approved")
}

// pictureReview saves the PR and the dashboard as they are while the PR waits for its merge.
func (d demo) pictureReview(repo *forges.Repo, change forges.Change) error {
	if err := d.picture("pull-request", changePage(change, repo.Remarks(change.Number))); err != nil {
		return err
	}
	dashboard, err := d.dashboard()
	if err != nil {
		return err
	}
	return d.picture("dashboard", issuePage(dashboard))
}
