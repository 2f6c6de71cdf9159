package rehearsal

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"tatara/internal/fault"
	"tatara/internal/forge"
	"tatara/internal/marker"
	"tatara/internal/report"
)

// cleanUp undoes what it can, and returns what stays. Each part goes on whatever became of the others.
func (r *rehearsal) cleanUp(ctx context.Context) []report.Leftover {
	return slices.Concat(r.retireChange(ctx), r.deleteBranch(ctx), r.retireIssue(ctx), r.deleteLabels(ctx))
}

// insist repeats a request that does no harm when it is made twice.
func insist(request func() error) error {
	err := request()
	for _, pause := range []time.Duration{time.Second, 3 * time.Second} {
		if err == nil || fault.Of(err) == fault.Final {
			break
		}
		time.Sleep(pause)
		err = request()
	}
	return err
}

func unfinished(what, todo string, err error) []report.Leftover {
	return []report.Leftover{{What: what, Why: err.Error(), ToDo: todo}}
}

// retireChange also finds a change whose creation got no clear reply.
func (r *rehearsal) retireChange(ctx context.Context) []report.Leftover {
	const todo = "close it, and empty its description"
	repo := r.repo.Repo
	if r.askedForChange && r.change == 0 {
		changes, err := r.account.ChangesFrom(ctx, repo, r.branch)
		if err != nil {
			return unfinished("perhaps a PR from "+r.branch, todo, err)
		}
		for _, change := range changes {
			if !change.Fork && r.account.Bot.Is(change.Author) {
				r.change = change.Number
			}
		}
	}
	if r.change == 0 {
		return nil
	}
	what := fmt.Sprintf("PR #%d", r.change)
	why := "GitHub can't delete a PR"
	if repo.Kind == forge.GitLab {
		what = fmt.Sprintf("MR !%d", r.change)
		why = "GitLab lets only an Owner delete an MR"
	}
	if err := errors.Join(
		insist(func() error { return r.account.EditChangeBody(ctx, repo, r.change, remnant) }),
		insist(func() error { return r.ensureChangeClosed(ctx) }),
	); err != nil {
		return unfinished(what, todo, err)
	}
	return []report.Leftover{{What: what + " with its commits and comments, closed and with no marker", Why: why}}
}

func (r *rehearsal) ensureChangeClosed(ctx context.Context) error {
	change, err := r.account.Change(ctx, r.repo.Repo, r.change)
	if err == nil && change.State != forge.ChangeOpen {
		return nil
	}
	return r.closeChange(ctx)
}

func (r *rehearsal) deleteBranch(ctx context.Context) []report.Leftover {
	if !r.askedForBranch {
		return nil
	}
	if err := r.space.Withdraw(ctx, r.repo.Source(), r.branch); err != nil {
		return unfinished("the branch "+r.branch, "delete it, unless someone wants what it holds", err)
	}
	return nil
}

// retireIssue also finds an issue whose creation got no clear reply.
func (r *rehearsal) retireIssue(ctx context.Context) []report.Leftover {
	const todo = "close it, empty its description and take the label " + marker.ProposalLabel + " off, or runs will count it as a proposal"
	if r.askedForIssue && r.issue == 0 {
		issues, err := r.account.IssuesBy(ctx, r.repo.Repo, r.account.Login)
		if err != nil {
			return unfinished(fmt.Sprintf("perhaps an issue named %q", r.title()), todo, err)
		}
		for _, issue := range issues {
			if strings.Contains(issue.Title, r.title()) {
				r.issue = issue.Number
			}
		}
	}
	if r.issue == 0 {
		return nil
	}
	what := fmt.Sprintf("issue #%d", r.issue)
	if err := insist(func() error { return r.disarmIssue(ctx) }); err != nil {
		return unfinished(what, todo, err)
	}
	why := "GitHub lets only an admin delete an issue"
	if r.repo.Kind == forge.GitLab {
		why = "tatara deletes no issue, since on GitLab that can take a higher role than it needs"
	}
	return []report.Leftover{{What: what + ", closed and with no marker or label", Why: why}}
}

// disarmIssue closes the issue and takes away all that makes it a proposal. It then looks whether that held.
func (r *rehearsal) disarmIssue(ctx context.Context) error {
	repo := r.repo.Repo
	before, readErr := r.account.Issue(ctx, repo, r.issue)
	failures := []error{r.account.EditIssue(ctx, repo, r.issue, "", remnant)}
	if readErr != nil || marker.HasLabel(before.Labels, marker.ProposalLabel) {
		failures = append(failures, r.unlabel(ctx))
	}
	if readErr != nil || before.Open {
		failures = append(failures, r.closeIssue(ctx))
	}
	if err := errors.Join(failures...); err != nil {
		return err
	}
	after, err := r.account.Issue(ctx, repo, r.issue)
	if err == nil && (after.Open || marker.HasLabel(after.Labels, marker.ProposalLabel) || marker.Parse(after.Body).Kind != "") {
		return fault.Passing.Errorf("the forge took the edits, and still shows the issue as open, labelled or marked")
	}
	return err
}

var errLabelInUse = fault.Final.Errorf("another issue has it by now")

func (r *rehearsal) deleteLabels(ctx context.Context) []report.Leftover {
	var left []report.Leftover
	for _, label := range r.newLabels {
		err := insist(func() error { return r.deleteLabel(ctx, label) })
		switch {
		case errors.Is(err, errLabelInUse):
			left = append(left, report.Leftover{What: "the label " + label, Why: err.Error()})
		case err != nil:
			left = append(left, unfinished("the label "+label, "delete it", err)...)
		}
	}
	return left
}

// deleteLabel spares the proposal label once a run or a person has begun to use it.
func (r *rehearsal) deleteLabel(ctx context.Context, label string) error {
	defined, err := r.account.DefinesLabel(ctx, r.repo.Repo, label)
	if !defined {
		return err
	}
	if label == marker.ProposalLabel {
		state, err := r.withProposalLabel(ctx)
		if err != nil {
			return err
		}
		usesIt := func(issue forge.Issue) bool { return issue.Number != r.issue && marker.HasLabel(issue.Labels, label) }
		if slices.ContainsFunc(slices.Concat(state.Issues, state.Closed), usesIt) {
			return errLabelInUse
		}
	}
	return r.account.DeleteLabel(ctx, r.repo.Repo, label)
}
