package github

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"strings"

	gh "github.com/google/go-github/v62/github"

	"tatara/internal/forge"
	"tatara/internal/forge/internal/batch"
	"tatara/internal/forge/transport"
)

// Committer implements forge.Conventions. It asks by login, because GET /user is refused to App and Actions tokens.
func (c *Client) Committer(ctx context.Context, login string) (forge.Committer, error) {
	account, _, err := c.rest.Users.Get(ctx, url.PathEscape(login))
	if err != nil {
		return forge.Committer{}, transport.Describe(err, "asking for the commit address of %s", login)
	}
	host := strings.TrimPrefix(c.rest.BaseURL.Hostname(), "api.")
	if c.edition == tenant {
		// All tenants share one domain for private addresses.
		host = "ghe.com"
	}
	committer := forge.Committer{
		Name:  cmp.Or(strings.TrimSpace(account.GetName()), account.GetLogin()),
		Email: fmt.Sprintf("%d+%s@users.noreply.%s", account.GetID(), account.GetLogin(), host),
	}
	if strings.HasSuffix(login, appSuffix) {
		committer.Name = account.GetLogin()
		committer.Signer = c
	}
	return committer, nil
}

// SignCommit implements forge.CommitSigner. GitHub signs a bot's commit only
// when the request names no author, no committer and no signature.
func (c *Client) SignCommit(ctx context.Context, repo forge.Repo, message, tree string, parents []string) (string, error) {
	request := &gh.Commit{Message: &message, Tree: &gh.Tree{SHA: &tree}}
	for _, parent := range parents {
		request.Parents = append(request.Parents, &gh.Commit{SHA: &parent})
	}
	owner, name := split(repo.Path)
	made, _, err := c.rest.Git.CreateCommit(ctx, owner, name, request, nil)
	return made.GetSHA(), transport.Describe(transport.Confirm(err, made.GetSHA() != ""), "making a signed commit in %s", repo.Path)
}

// RecentCommits implements forge.Conventions.
func (c *Client) RecentCommits(ctx context.Context, repo forge.Repo, count int) ([]forge.Commit, error) {
	owner, name := split(repo.Path)
	listed, _, err := c.rest.Repositories.ListCommits(ctx, owner, name, &gh.CommitsListOptions{SHA: repo.Head, ListOptions: gh.ListOptions{PerPage: count}})
	var commits []forge.Commit
	for _, commit := range listed {
		if commit != nil && len(commit.Parents) < 2 {
			commits = append(commits, forge.Commit{SHA: commit.GetSHA(), Message: batch.TrimMessage(commit.GetCommit().GetMessage())})
		}
	}
	return commits, transport.Describe(err, "listing the commits of %s", repo.Path)
}
