package github

import (
	"context"
	"errors"
	"net/url"
	"strings"

	gh "github.com/google/go-github/v62/github"

	"tatara/internal/forge"
	"tatara/internal/forge/transport"
)

var tokenKinds = map[string]string{
	"ghp_":        "classic personal access token",
	"github_pat_": "fine-grained personal access token",
	"gho_":        "OAuth token",
	"ghu_":        "user token of a GitHub App",
	"ghs_":        "installation token of a GitHub App",
}

// TokenKind implements forge.Rehearser.
func (c *Client) TokenKind() string {
	for prefix, kind := range tokenKinds {
		if strings.HasPrefix(c.Host.Token, prefix) {
			return kind
		}
	}
	return "token with no known prefix"
}

// DefinesLabel implements forge.Rehearser. The library doesn't escape a label's name.
func (c *Client) DefinesLabel(ctx context.Context, repo forge.Repo, label string) (bool, error) {
	owner, name := split(repo.Path)
	_, _, err := c.rest.Issues.GetLabel(ctx, owner, name, url.PathEscape(label))
	if errors.Is(err, forge.ErrNotFound) {
		return false, nil
	}
	return err == nil, transport.Describe(err, "looking for the label %s in %s", label, repo.Path)
}

// DeleteLabel implements forge.Rehearser.
func (c *Client) DeleteLabel(ctx context.Context, repo forge.Repo, label string) error {
	owner, name := split(repo.Path)
	_, err := c.rest.Issues.DeleteLabel(ctx, owner, name, url.PathEscape(label))
	return transport.Describe(err, "deleting the label %s in %s", label, repo.Path)
}

// CloseChange implements forge.Rehearser.
func (c *Client) CloseChange(ctx context.Context, repo forge.Repo, number int) error {
	return transport.Describe(c.updatePull(ctx, repo, number, &gh.PullRequest{State: new("closed")}), "closing %s#%d", repo.Path, number)
}

// StartThread implements forge.Rehearser.
func (c *Client) StartThread(ctx context.Context, repo forge.Repo, number int, thread forge.NewThread) error {
	owner, name := split(repo.Path)
	request := &gh.PullRequestComment{Body: &thread.Body, CommitID: &thread.Commit, Path: &thread.Path, Line: &thread.Line, Side: new("RIGHT")}
	made, _, err := c.rest.PullRequests.CreateComment(ctx, owner, name, number, request)
	return transport.Describe(transport.Confirm(err, made.GetHTMLURL() != ""), "starting a thread on %s#%d", repo.Path, number)
}
