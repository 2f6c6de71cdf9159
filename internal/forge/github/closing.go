package github

import (
	"context"
	"slices"

	"tatara/internal/forge"
	"tatara/internal/forge/internal/batch"
	"tatara/internal/forge/internal/gql"
)

const (
	linkFields      = "state headRefName isCrossRepository"
	closingSelected = `closed: timelineItems(last: 2, itemTypes: [CLOSED_EVENT]) { nodes {
			... on ClosedEvent { actor { __typename } closer { __typename } } } }
		timelineItems(last: 10, itemTypes: [CROSS_REFERENCED_EVENT]) { nodes {
			... on CrossReferencedEvent { isCrossRepository source { ... on PullRequest { ` + linkFields + ` } } } } }
		closedByPullRequestsReferences(first: 10, includeClosedPrs: true) { nodes { ` + linkFields + " } }"
)

// Closings implements forge.Surveyor.
func (c *Client) Closings(ctx context.Context, issues []forge.IssueRef) []forge.Closing {
	closings := slices.Repeat([]forge.Closing{{Unknown: true}}, len(issues))
	gql.ForEach(ctx, c.graphql, batch.Spread{Least: 20, Most: 40}, batch.Places(issues), func(i int) string {
		return inIssue(issues[i], closingSelected)
	}, func(i int, r *repository, _ gql.Errors) {
		if r.Issue != nil {
			closings[i] = r.Issue.closing()
		}
	})
	return closings
}

func (i *issue) closing() forge.Closing {
	var closing forge.Closing
	for earlier, closed := range i.Closed.Each() {
		closing.Reopened = earlier > 0
		closer := closed.Closer.Type
		closing.ByCode = closer == "PullRequest" || closer == "Commit"
		// A project board closes an issue because a person moved it there.
		closing.ByBot = closed.Actor.Type == "Bot" && closer == ""
	}
	for _, pull := range i.ClosedByPullRequestsReferences.Each() {
		closing.Closers = append(closing.Closers, pull.convert())
	}
	for _, reference := range i.TimelineItems.Each() {
		if change, isChange := reference.mentioningChange(); isChange {
			closing.Mentions = append(closing.Mentions, change)
		}
	}
	return closing
}
