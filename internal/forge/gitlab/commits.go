package gitlab

import (
	"cmp"
	"context"
	"fmt"

	gl "gitlab.com/gitlab-org/api/client-go"

	"tatara/internal/forge"
	"tatara/internal/forge/internal/batch"
	"tatara/internal/forge/transport"
)

// Committer implements forge.Conventions.
func (c *Client) Committer(ctx context.Context, login string) (forge.Committer, error) {
	var account struct {
		gl.BasicUser
		CommitEmail string `json:"commit_email"`
	}
	if err := c.get(ctx, "user", &account); err != nil {
		return forge.Committer{}, transport.Describe(err, "asking for the commit address of %s", login)
	}
	private := fmt.Sprintf("%d-%s@users.noreply.%s", account.ID, account.Username, c.graphql.Policy.API.Hostname())
	return forge.Committer{Name: cmp.Or(account.Name, account.Username), Email: cmp.Or(account.CommitEmail, private)}, nil
}

// RecentCommits implements forge.Conventions.
func (c *Client) RecentCommits(ctx context.Context, repo forge.Repo, count int) ([]forge.Commit, error) {
	options := &gl.ListCommitsOptions{RefName: &repo.Head, ListOptions: gl.ListOptions{PerPage: int64(count)}}
	listed, _, err := c.rest.Commits.ListCommits(repo.Path, options, gl.WithContext(ctx))
	var commits []forge.Commit
	for _, commit := range listed {
		if commit != nil && len(commit.ParentIDs) < 2 {
			commits = append(commits, forge.Commit{SHA: commit.ID, Message: batch.TrimMessage(commit.Message)})
		}
	}
	return commits, transport.Describe(err, "listing the commits of %s", repo.Path)
}
