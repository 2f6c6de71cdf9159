package github

import (
	"context"
	"fmt"
	"slices"

	"tatara/internal/forge"
	"tatara/internal/forge/internal/batch"
	"tatara/internal/forge/internal/gql"
)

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

// commentsIn also asks who closed the issue, because a member whose
// membership is private shows no association to an App.
func commentsIn(ref forge.IssueRef, window, pageInfo string) string {
	return inIssue(ref, fmt.Sprintf(`comments(%s) { %s nodes { %s } }
		timelineItems(last: 1, itemTypes: [CLOSED_EVENT]) { nodes { ... on ClosedEvent { actor %s } } }`,
		window, pageInfo, commentFields, actorFields))
}

func oldestCommentsField(ask batch.Ask[forge.IssueRef]) string {
	return commentsIn(ask.Key, gql.First(ask), gql.Forward)
}

func oldestCommentsPage(r *repository, errs gql.Errors) batch.Page[forge.Comment] {
	page := commentsPage(r, errs)
	slices.Reverse(page.Items)
	return page
}
