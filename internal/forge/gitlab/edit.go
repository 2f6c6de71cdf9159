package gitlab

import (
	"context"
	"slices"

	gl "gitlab.com/gitlab-org/api/client-go"

	"tatara/internal/fault"
	"tatara/internal/forge"
	"tatara/internal/forge/transport"
)

// EditIssue implements forge.Editor.
func (c *Client) EditIssue(ctx context.Context, repo forge.Repo, number int, title, body string) error {
	options := &gl.UpdateIssueOptions{Description: &body}
	if title != "" {
		options.Title = &title
	}
	_, err := c.updateIssue(ctx, repo, number, options)
	return transport.Describe(err, "editing %s#%d", repo.Path, number)
}

// CloseIssue implements forge.Editor. GitLab records no reason.
func (c *Client) CloseIssue(ctx context.Context, repo forge.Repo, number int, _ forge.CloseReason) error {
	_, err := c.updateIssue(ctx, repo, number, &gl.UpdateIssueOptions{StateEvent: new("close")})
	return transport.Describe(err, "closing %s#%d", repo.Path, number)
}

// RemoveLabel implements forge.Editor. GitLab passes over a label in silence when the account may not remove it.
func (c *Client) RemoveLabel(ctx context.Context, repo forge.Repo, number int, label string) error {
	changed, err := c.updateIssue(ctx, repo, number, &gl.UpdateIssueOptions{RemoveLabels: &gl.LabelOptions{label}})
	if err == nil && slices.Contains(changed.Labels, label) {
		err = fault.Final.Errorf("GitLab kept it; give the token's account the Reporter role or a higher one")
	}
	return transport.Describe(err, "taking the label %s off %s#%d", label, repo.Path, number)
}

func (c *Client) updateIssue(ctx context.Context, repo forge.Repo, number int, options *gl.UpdateIssueOptions) (gl.Issue, error) {
	changed, err := decoding(func() (gl.Issue, error) {
		return one(c.rest.Issues.UpdateIssue(repo.Path, int64(number), options, gl.WithContext(ctx)))
	})
	return changed, transport.Confirm(err, changed.IID != 0)
}

// EditChangeBody implements forge.Editor.
func (c *Client) EditChangeBody(ctx context.Context, repo forge.Repo, number int, body string) error {
	err := c.updateChange(ctx, repo, number, &gl.UpdateMergeRequestOptions{Description: &body})
	return transport.Describe(err, "editing %s!%d", repo.Path, number)
}

func (c *Client) updateChange(ctx context.Context, repo forge.Repo, number int, options *gl.UpdateMergeRequestOptions) error {
	changed, err := decoding(func() (gl.MergeRequest, error) {
		return one(c.rest.MergeRequests.UpdateMergeRequest(repo.Path, int64(number), options, gl.WithContext(ctx)))
	})
	return transport.Confirm(err, changed.IID != 0)
}
