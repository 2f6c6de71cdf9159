package github

import (
	"context"

	"tatara/internal/forge"
	"tatara/internal/forge/internal/gql"
	"tatara/internal/forge/transport"
)

// Issue implements forge.IssueReader.
func (c *Client) Issue(ctx context.Context, repo forge.Repo, number int) (forge.Issue, error) {
	found, err := c.issue(ctx, forge.IssueRef{Path: repo.Path, Number: number})
	return found, transport.Describe(err, "reading %s#%d", repo.Path, number)
}

func (c *Client) issue(ctx context.Context, ref forge.IssueRef) (forge.Issue, error) {
	r, err := gql.Field[repository](ctx, c.graphql, inIssue(ref, issueFields))
	if err != nil {
		return forge.Issue{}, err
	}
	if r.Value.Issue == nil {
		return forge.Issue{}, r.Errors.OrNotFound()
	}
	found, _ := r.Value.Issue.convert()
	return found, r.Errors.First()
}
