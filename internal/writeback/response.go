package writeback

import (
	"context"

	"tatara/internal/fault"
	"tatara/internal/marker"
	"tatara/internal/survey"
)

// reply posts in a change's thread or conversation, or on a proposal.
func (p poster) reply(ctx context.Context) (string, error) {
	if p.Pull == nil {
		return p.comment(ctx)
	}
	return createOnce(ctx, func() (string, error) {
		comment, err := p.Repo.Account.Reply(ctx, p.Repo.Repo, p.Pull.Number, p.Thread, p.Body)
		return comment.URL, err
	}, func() (string, error) {
		pull, err := p.Repo.Pull(ctx, p.Pull.Number)
		return p.Repo.Posted(survey.Comments(pull.Remarks), p.Marker.ID), err
	})
}

func (p poster) addCommit(ctx context.Context) (string, error) {
	commit, err := NewCommit(ctx, p.config, p.Repo, p.Body)
	if err != nil {
		return "", err
	}
	commit.Tree = p.Tree
	commit.Subject = p.Title
	commit.Trailers = p.Trailers
	_, err = p.space.Append(ctx, p.Pull.Source(), commit, p.Merge)
	return p.Pull.URL, err
}

// revise takes the approval off first, so that it never stands on a text that nobody approved.
func (p poster) revise(ctx context.Context) (string, error) {
	repo := p.Repo.Repo
	account := p.Repo.Account
	if marker.HasLabel(p.Issue.Labels, marker.ApprovedLabel) {
		if err := retryHarmless(ctx, func() error { return account.RemoveLabel(ctx, repo, p.Issue.Number, marker.ApprovedLabel) }); err != nil {
			return "", err
		}
	}
	return p.Issue.URL, retryHarmless(ctx, func() error { return account.EditIssue(ctx, repo, p.Issue.Number, p.Title, p.Body) })
}

// lift marks a draft as ready before its description stops calling it one, so that a later try still finds work to do.
func (p poster) lift(ctx context.Context) (string, error) {
	account := p.Repo.Account
	if p.Pull.Draft && !p.Draft {
		err := retryHarmless(ctx, func() error { return account.MarkReady(ctx, p.Repo.Repo, p.Pull.Number) })
		if fault.Of(err) == fault.Final {
			p.warn("%s stays a draft: %v", p.Pull.Ref(), err)
		} else if err != nil {
			return "", err
		}
	}
	return p.Pull.URL, retryHarmless(ctx, func() error { return account.EditChangeBody(ctx, p.Repo.Repo, p.Pull.Number, p.Body) })
}

// close labels first, since the label is what tells later runs why tatara closed it.
func (p poster) close(ctx context.Context) (string, error) {
	p.addLabels(ctx)
	return p.Issue.URL, retryHarmless(ctx, func() error { return p.Repo.Account.CloseIssue(ctx, p.Repo.Repo, p.Issue.Number, p.Reason) })
}

// acknowledge adds events to the hidden line in tatara's own text. It reads that text
// anew for each try, so that a tick or an edit of a moment ago survives.
func (p poster) acknowledge(ctx context.Context) (string, error) {
	repo := p.Repo.Repo
	account := p.Repo.Account
	if p.Pull != nil {
		return p.Pull.URL, retryHarmless(ctx, func() error {
			change, err := p.Repo.Change(ctx, p.Pull.Number)
			if err != nil {
				return err
			}
			return account.EditChangeBody(ctx, repo, change.Number, marker.WithSeen(change.Body, p.Events))
		})
	}
	return p.Issue.URL, retryHarmless(ctx, func() error {
		issue, err := p.Repo.Issue(ctx, p.Issue.Number)
		if err != nil {
			return err
		}
		return account.EditIssue(ctx, repo, issue.Number, "", marker.WithSeen(issue.Body, p.Events))
	})
}
