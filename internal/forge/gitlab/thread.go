package gitlab

import (
	"context"

	"tatara/internal/forge"
	"tatara/internal/forge/transport"
)

// Issue implements forge.IssueReader.
func (c *Client) Issue(ctx context.Context, repo forge.Repo, number int) (forge.Issue, error) {
	found, err := c.issue(ctx, forge.IssueRef{Path: repo.Path, Number: number})
	return found, transport.Describe(err, "reading %s#%d", repo.Path, number)
}
