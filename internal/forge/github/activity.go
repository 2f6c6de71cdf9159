package github

import (
	"cmp"
	"context"

	"tatara/internal/forge"
	"tatara/internal/forge/internal/batch"
	"tatara/internal/forge/internal/gql"
	"tatara/internal/forge/transport"
)

// firstClosersPage is short because GitHub charges for the labels of every change asked for.
const firstClosersPage = 5

var (
	issueEvents  = issueList(timelineSelection, timelinePage)
	issueEdits   = issueList(editsSelection, editsPage)
	issueClosers = issueList(closersSelection, closersPage)
)

// activityReading is one issue's activity being read.
type activityReading struct {
	err      error
	comments batch.CommentList
	events   batch.List[forge.IssueRef, event]
	edits    batch.List[forge.IssueRef, forge.Event]
	closers  batch.List[forge.IssueRef, forge.Change]
}

// Activities implements forge.Watcher.
func (c *Client) Activities(ctx context.Context, issues []forge.WatchedIssue) []forge.Activity {
	readings := make([]*activityReading, len(issues))
	for i, issue := range issues {
		a := &activityReading{}
		a.comments.Key = issue.IssueRef
		a.events.Key = issue.IssueRef
		a.edits.Key = issue.IssueRef
		a.closers.Key = issue.IssueRef
		readings[i] = a
	}
	gql.Gather(ctx, c.graphql, batch.Spread{Least: 15, Most: 15}, readings, (*activityReading).firstPages, func(a *activityReading, err error) { a.err = err })
	activities := make([]forge.Activity, len(issues))
	batch.Each(readings, func(i int, a *activityReading) {
		activities[i] = c.finishActivity(ctx, a)
		activities[i].Err = transport.Describe(activities[i].Err, "reading %s#%d", issues[i].Path, issues[i].Number)
	})
	return activities
}

func (a *activityReading) firstPages(shrink int) []gql.Part[repository] {
	size := batch.Shrunk(batch.PageSize, shrink)
	return []gql.Part[repository]{
		newestComments.Begin(&a.comments, size),
		issueEvents.Begin(&a.events, size),
		issueEdits.Begin(&a.edits, size),
		issueClosers.Begin(&a.closers, firstClosersPage),
	}
}

func (c *Client) finishActivity(ctx context.Context, a *activityReading) forge.Activity {
	if a.err != nil {
		return forge.Activity{Err: a.err}
	}
	comments, commentsErr := c.AllComments(ctx, &a.comments)
	issueEvents.Finish(ctx, c.graphql, &a.events)
	issueEdits.Finish(ctx, c.graphql, &a.edits)
	issueClosers.Finish(ctx, c.graphql, &a.closers)
	if err := cmp.Or(commentsErr, a.events.Err, a.edits.Err, a.closers.Err); err != nil {
		return forge.Activity{Err: err}
	}
	history := forge.History{Edits: a.edits.Items, Closers: a.closers.Items}
	return forge.Activity{Comments: comments, History: withEvents(history, a.events.Items)}
}
