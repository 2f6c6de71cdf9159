package github

import (
	"context"
	"net/http"
	"net/url"

	gh "github.com/google/go-github/v62/github"

	"tatara/internal/forge"
	"tatara/internal/forge/transport"
)

// EditIssue implements forge.Editor.
func (c *Client) EditIssue(ctx context.Context, repo forge.Repo, number int, title, body string) error {
	request := &gh.IssueRequest{Body: &body}
	if title != "" {
		request.Title = &title
	}
	return transport.Describe(c.updateIssue(ctx, repo, number, request), "editing %s#%d", repo.Path, number)
}

// CloseIssue implements forge.Editor.
func (c *Client) CloseIssue(ctx context.Context, repo forge.Repo, number int, reason forge.CloseReason) error {
	request := &gh.IssueRequest{State: new("closed")}
	if reason != "" {
		request.StateReason = new(string(reason))
	}
	return transport.Describe(c.updateIssue(ctx, repo, number, request), "closing %s#%d", repo.Path, number)
}

func (c *Client) updateIssue(ctx context.Context, repo forge.Repo, number int, request *gh.IssueRequest) error {
	owner, name := split(repo.Path)
	changed, _, err := c.rest.Issues.Edit(ctx, owner, name, number, request)
	return transport.Confirm(err, changed.GetNumber() != 0)
}

// EditChangeBody implements forge.Editor.
func (c *Client) EditChangeBody(ctx context.Context, repo forge.Repo, number int, body string) error {
	return transport.Describe(c.updatePull(ctx, repo, number, &gh.PullRequest{Body: &body}), "editing %s#%d", repo.Path, number)
}

func (c *Client) updatePull(ctx context.Context, repo forge.Repo, number int, request *gh.PullRequest) error {
	owner, name := split(repo.Path)
	changed, _, err := c.rest.PullRequests.Edit(ctx, owner, name, number, request)
	return transport.Confirm(err, changed.GetNumber() != 0)
}

// RemoveLabel implements forge.Editor. The library doesn't escape the label's name.
func (c *Client) RemoveLabel(ctx context.Context, repo forge.Repo, number int, label string) error {
	owner, name := split(repo.Path)
	_, err := c.rest.Issues.RemoveLabelForIssue(ctx, owner, name, number, url.PathEscape(label))
	if transport.Refusal(err, http.StatusNotFound, "Label does not exist") {
		return nil
	}
	return transport.Describe(err, "taking the label %s off %s#%d", label, repo.Path, number)
}
