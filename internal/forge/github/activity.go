package github

import (
	"context"

	"tatara/internal/forge"
	"tatara/internal/forge/internal/batch"
	"tatara/internal/forge/internal/gql"
	"tatara/internal/forge/transport"
	"tatara/internal/parallel"
)

// activityReading is one issue's activity being read.
type activityReading struct {
	err      error
	comments batch.CommentList
	history  *historyReading
}

// Activities implements forge.Watcher.
func (c *Client) Activities(ctx context.Context, issues []forge.WatchedIssue) []forge.Activity {
	readings := make([]*activityReading, len(issues))
	for i, issue := range issues {
		readings[i] = &activityReading{comments: batch.CommentList{Key: issue.IssueRef}, history: newHistoryReading(issue.IssueRef)}
	}
	gql.Gather(ctx, c.graphql, batch.Spread{Least: 15, Most: 15}, readings, (*activityReading).firstPages, func(a *activityReading, err error) { a.err = err })
	activities := make([]forge.Activity, len(issues))
	parallel.Each(readings, func(i int, a *activityReading) {
		activities[i] = c.finishActivity(ctx, a)
		activities[i].Err = transport.Describe(activities[i].Err, "reading %s#%d", issues[i].Path, issues[i].Number)
	})
	return activities
}

func (a *activityReading) firstPages(shrink int) []gql.Part[repository] {
	return append(a.history.firstPages(shrink), newestComments.Begin(&a.comments, batch.Shrunk(batch.PageSize, shrink)))
}

func (c *Client) finishActivity(ctx context.Context, a *activityReading) forge.Activity {
	if a.err != nil {
		return forge.Activity{Err: a.err}
	}
	comments, err := c.AllComments(ctx, &a.comments)
	if err != nil {
		return forge.Activity{Err: err}
	}
	history, err := c.finishHistory(ctx, a.history)
	return forge.Activity{Comments: comments, History: history, Err: err}
}
