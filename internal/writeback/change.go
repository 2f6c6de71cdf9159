package writeback

import (
	"context"

	"tatara/internal/forge"
)

func (p poster) openChange(ctx context.Context) (string, error) {
	account := p.Repo.Account
	commit, err := NewCommit(ctx, p.config, p.Repo, p.change.Body)
	if err != nil {
		return "", err
	}
	commit.Tree = p.Tree
	commit.Subject = p.Title
	if err := p.space.Publish(ctx, p.Repo.Source(), p.Branch, commit); err != nil {
		return "", err
	}
	if account.IsActionsToken() {
		p.warn("CI won't start by itself on this PR, because the Actions token opened it: approve its runs, " +
			"or give tatara a GitHub App or personal token")
	}
	return createOnce(ctx, func() (string, error) {
		change, warnings, err := account.CreateChange(ctx, p.Repo.Repo, forge.NewChange{
			Branch: p.Branch, Title: p.Title, Body: p.Body, Draft: p.Draft, Labels: p.Labels, Reviewers: p.config.PullRequests.Reviewers,
		})
		for _, warning := range warnings {
			p.warn("%s", warning)
		}
		return change.URL, err
	}, func() (string, error) {
		changes, err := p.Repo.ChangesFor(ctx, *p.Issue.Issue)
		for _, change := range changes {
			if change.State == forge.ChangeOpen {
				return change.URL, nil
			}
		}
		return "", err
	})
}
