package gitlab

import (
	"context"
	"errors"
	"strings"

	gl "gitlab.com/gitlab-org/api/client-go"

	"tatara/internal/forge"
	"tatara/internal/forge/transport"
)

// TokenKind implements forge.Rehearser.
func (c *Client) TokenKind() string {
	if strings.HasPrefix(c.Host.Token, "glpat-") {
		return "personal, project or group access token"
	}
	return "OAuth token, or an access token with a custom prefix"
}

// DefinesLabel implements forge.Rehearser.
func (c *Client) DefinesLabel(ctx context.Context, repo forge.Repo, name string) (bool, error) {
	_, _, err := c.rest.Labels.GetLabel(repo.Path, name, gl.WithContext(ctx))
	if errors.Is(err, forge.ErrNotFound) {
		return false, nil
	}
	return err == nil, transport.Describe(err, "looking for the label %s in %s", name, repo.Path)
}

// DeleteLabel implements forge.Rehearser.
func (c *Client) DeleteLabel(ctx context.Context, repo forge.Repo, name string) error {
	_, err := c.rest.Labels.DeleteLabel(repo.Path, name, nil, gl.WithContext(ctx))
	return transport.Describe(err, "deleting the label %s in %s", name, repo.Path)
}

// CloseChange implements forge.Rehearser.
func (c *Client) CloseChange(ctx context.Context, repo forge.Repo, number int) error {
	err := c.updateChange(ctx, repo, number, &gl.UpdateMergeRequestOptions{StateEvent: new("close")})
	return transport.Describe(err, "closing %s!%d", repo.Path, number)
}

// StartThread implements forge.Rehearser.
func (c *Client) StartThread(ctx context.Context, repo forge.Repo, number int, thread forge.NewThread) error {
	return transport.Describe(c.startThread(ctx, repo, int64(number), thread), "starting a thread on %s!%d", repo.Path, number)
}

// startThread places the comment by the three commits of the diff, which GitLab fills in some time after an MR is opened.
func (c *Client) startThread(ctx context.Context, repo forge.Repo, number int64, thread forge.NewThread) error {
	change, err := c.restChange(ctx, repo, number)
	if err != nil {
		return err
	}
	diff := change.DiffRefs
	if diff.HeadSha != thread.Commit {
		return forge.ErrDiffPending
	}
	// A file that the change adds has its own path as the old one too.
	options := &gl.CreateMergeRequestDiscussionOptions{Body: &thread.Body, Position: &gl.PositionOptions{
		PositionType: new("text"), BaseSHA: &diff.BaseSha, StartSHA: &diff.StartSha, HeadSHA: &diff.HeadSha,
		OldPath: &thread.Path, NewPath: &thread.Path, NewLine: new(int64(thread.Line)),
	}}
	made, err := one(c.rest.Discussions.CreateMergeRequestDiscussion(repo.Path, number, options, gl.WithContext(ctx)))
	return transport.Confirm(err, made.ID != "")
}
