package rehearsal

import (
	"context"
	"slices"

	"tatara/internal/forge"
	"tatara/internal/marker"
	"tatara/internal/plan"
	"tatara/internal/survey"
)

func (r *rehearsal) hasIssue(issues []forge.Issue) bool {
	return slices.ContainsFunc(issues, func(issue forge.Issue) bool { return issue.Number == r.issue })
}

// ownAmong finds the rehearsal's issue, and reports it as missing from a list that lacks it.
func (r *rehearsal) ownAmong(f *findings, list string, issues []survey.Issue) (survey.Issue, bool) {
	at := slices.IndexFunc(issues, func(issue survey.Issue) bool { return issue.Number == r.issue })
	if !f.present("the issue among "+list, at >= 0) {
		return survey.Issue{}, false
	}
	return issues[at], true
}

func (r *rehearsal) checkIssue(f *findings, issue survey.Issue) {
	f.text("the title", r.proposal.Title, issue.Title)
	r.checkPost(f, r.proposal.Body, issue.Author, issue.Body)
	equal(f, "it counts as a proposal", true, issue.IsProposal())
}

func (r *rehearsal) surveyIssue(ctx context.Context, f *findings) error {
	project, err := look(ctx, r.surveyor.Read)
	if err != nil {
		return err
	}
	if issue, found := r.ownAmong(f, "the open ones", project.OpenIssues()); found {
		r.checkIssue(f, issue)
		f.label(issue.Labels, marker.ProposalLabel)
	}
	filed, err := r.account.IssuesBy(ctx, r.repo.Repo, r.account.Login)
	if err != nil {
		return err
	}
	f.present("the issue among the account's own", r.hasIssue(filed))
	return nil
}

func (r *rehearsal) readLabels(ctx context.Context, f *findings) error {
	a, err := r.repo.Assignment(ctx, r.issue)
	if err != nil {
		return err
	}
	for _, label := range r.labels() {
		if !f.label(a.Labels, label) {
			continue
		}
		at := slices.IndexFunc(a.History.Labellings, func(l forge.Labelling) bool { return l.Label == label })
		if f.present("the event that added "+label, at >= 0) {
			r.checkActor(f, "who added "+label, a.History.Labellings[at].Actor)
		}
	}
	return nil
}

// checkComment returns the place of a comment that the rehearsal wrote, or -1 when it is not there.
// One that has lost its marker is still found, as the bot's last.
func (r *rehearsal) checkComment(f *findings, written string, comments []forge.Comment) int {
	id := marker.Parse(written).ID
	at := slices.IndexFunc(comments, func(c forge.Comment) bool { return marker.Parse(c.Body).ID == id })
	for i, comment := range slices.Backward(comments) {
		if at < 0 && r.repo.IsBot(comment.Author) && marker.Parse(comment.Body).Kind == "" && comment.Body != r.title() {
			at = i
		}
	}
	if f.present("the comment", at >= 0) {
		r.checkPost(f, written, comments[at].Author, comments[at].Body)
	}
	return at
}

func (r *rehearsal) readComment(ctx context.Context, f *findings) error {
	a, err := r.repo.Assignment(ctx, r.issue)
	if err != nil {
		return err
	}
	r.checkComment(f, r.issueComment(), a.Comments)
	engaged, err := r.account.Engaged(ctx, []forge.IssueRef{{Path: r.repo.Path, Number: r.issue}}, r.account.Bot)
	if err != nil {
		return err
	}
	f.present("the bot among those who commented", engaged[0])
	return nil
}

// readEdited checks that the history has grown by an edit of the bot's.
func (r *rehearsal) readEdited(ctx context.Context, f *findings, editsBefore int) (survey.Assignment, error) {
	a, err := r.repo.Assignment(ctx, r.issue)
	if err != nil {
		return a, err
	}
	r.checkIssue(f, a.Issue)
	edits := a.History.Edits
	if f.present("the edit in the history", len(edits) > editsBefore) {
		r.checkActor(f, "who edited", edits[len(edits)-1].Actor)
	}
	return a, nil
}

func (r *rehearsal) readTick(ctx context.Context, f *findings) error {
	a, err := r.readEdited(ctx, f, 0)
	if err != nil {
		return err
	}
	r.edits = len(a.History.Edits)
	// The error is not passed on, since it may quote what someone else added.
	choices, err := plan.Choices(a.Issue)
	f.present("the ticked option", err == nil && len(choices) == 1 && choices[0].Ticked && choices[0].Option == tickedOption)
	return nil
}

func (r *rehearsal) readEdit(ctx context.Context, f *findings) error {
	_, err := r.readEdited(ctx, f, r.edits)
	return err
}

// watchIssue holds what follow-up reads in batches against what implement reads of one issue.
func (r *rehearsal) watchIssue(ctx context.Context, f *findings) error {
	watch, err := r.watch(ctx)
	if err != nil {
		return err
	}
	at := slices.IndexFunc(watch.Issues, func(a survey.Assignment) bool { return a.Number == r.issue })
	if !f.present("the issue among the watched ones", at >= 0) {
		return nil
	}
	watched := watch.Issues[at]
	r.checkIssue(f, watched.Issue)
	alone, err := r.repo.Assignment(ctx, r.issue)
	if err != nil {
		return err
	}
	equal(f, "the number of comments", len(alone.Comments), len(watched.Comments))
	equal(f, "the number of label events", len(alone.History.Labellings), len(watched.History.Labellings))
	equal(f, "the number of edits", len(alone.History.Edits), len(watched.History.Edits))
	return nil
}

func (r *rehearsal) findByLabel(ctx context.Context, f *findings) error {
	state, err := r.withProposalLabel(ctx)
	if err != nil {
		return err
	}
	f.present("the issue among the closed ones with the label", r.hasIssue(state.Closed))
	equal(f, "it is listed as open", false, r.hasIssue(state.Issues))
	return nil
}

func (r *rehearsal) pastProposal(ctx context.Context, f *findings) (issue survey.Issue, found bool, err error) {
	project, err := look(ctx, r.surveyor.Read)
	if err != nil {
		return issue, false, err
	}
	issue, found = r.ownAmong(f, "the past proposals", project.PastProposals())
	return issue, found, nil
}

func (r *rehearsal) findUnlabelled(ctx context.Context, f *findings) error {
	issue, found, err := r.pastProposal(ctx, f)
	if found {
		equal(f, "it has the label "+marker.ProposalLabel, false, marker.HasLabel(issue.Labels, marker.ProposalLabel))
	}
	return err
}

// readFate expects a person's closing to decline the proposal, and a machine account's to let it lapse.
func (r *rehearsal) readFate(ctx context.Context, f *findings) error {
	issue, found, err := r.pastProposal(ctx, f)
	if !found {
		return err
	}
	installed, err := r.account.IsInstalled(ctx, r.repo.Repo, r.account.Login)
	if err != nil {
		return err
	}
	closing := r.account.Closings(ctx, []forge.IssueRef{{Path: r.repo.Path, Number: r.issue}})[0]
	f.present("the record of how it was closed", !closing.Unknown)
	equal(f, "it was closed by a commit", false, closing.ByCode)
	if r.repo.Kind == forge.GitHub {
		equal(f, "the reason for closing", forge.NotPlanned, issue.Reason)
	}
	expected := survey.Declined
	if installed || closing.ByBot {
		expected = survey.Lapsed
	}
	equal(f, "the fate", expected, issue.Fate())
	return nil
}
