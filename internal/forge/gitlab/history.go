package gitlab

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	gl "gitlab.com/gitlab-org/api/client-go"

	"tatara/internal/forge"
	"tatara/internal/forge/internal/batch"
	"tatara/internal/forge/internal/gql"
	"tatara/internal/forge/transport"
)

// History implements forge.Reader.
func (c *Client) History(ctx context.Context, repo forge.Repo, number int) (forge.History, error) {
	history, err := c.history(ctx, forge.IssueRef{Path: repo.Path, Number: number})
	return batch.SortHistory(history), transport.Describe(err, "reading the history of %s#%d", repo.Path, number)
}

func (c *Client) history(ctx context.Context, ref forge.IssueRef) (forge.History, error) {
	// This read goes first because it fails for a confidential issue, and REST would not.
	edits, err := gql.Pager(c.graphql, batch.Spread{Most: 1}, editsField, editsPage).All(ctx, ref)
	if err != nil {
		return forge.History{}, err
	}
	history := forge.History{Edits: edits}
	var labelsErr, statesErr, closersErr error
	var group sync.WaitGroup
	group.Go(func() { history.Labellings, labelsErr = c.labellings(ctx, ref) })
	group.Go(func() { history.Reopenings, statesErr = c.reopenings(ctx, ref) })
	group.Go(func() { history.Closers, closersErr = c.openClosers(ctx, ref) })
	group.Wait()
	if err := cmp.Or(labelsErr, statesErr, closersErr); err != nil {
		return forge.History{}, err
	}
	return history, nil
}

func (c *Client) labellings(ctx context.Context, ref forge.IssueRef) ([]forge.Labelling, error) {
	events, err := list(0, func(page gl.ListOptions) ([]*gl.LabelEvent, *gl.Response, error) {
		options := &gl.ListLabelEventsOptions{ListOptions: page}
		return c.rest.ResourceLabelEvents.ListIssueLabelEvents(ref.Path, int64(ref.Number), options, gl.WithContext(ctx))
	})
	var labellings []forge.Labelling
	for _, event := range events {
		// A deleted label is null.
		if event.Action == "add" && event.Label.Name != "" {
			labellings = append(labellings, forge.Labelling{Event: convertEvent(event.User, event.CreatedAt), Label: event.Label.Name})
		}
	}
	return labellings, err
}

func (c *Client) reopenings(ctx context.Context, ref forge.IssueRef) ([]forge.Event, error) {
	events, err := list(0, func(page gl.ListOptions) ([]*gl.StateEvent, *gl.Response, error) {
		options := &gl.ListStateEventsOptions{ListOptions: page}
		return c.rest.ResourceStateEvents.ListIssueStateEvents(ref.Path, int64(ref.Number), options, gl.WithContext(ctx))
	})
	var reopenings []forge.Event
	for _, event := range events {
		if event.State == "reopened" {
			reopenings = append(reopenings, convertEvent(valueOf(event.User), event.CreatedAt))
		}
	}
	return reopenings, err
}

func (c *Client) openClosers(ctx context.Context, ref forge.IssueRef) ([]forge.Change, error) {
	found, err := list(0, func(page gl.ListOptions) ([]*gl.BasicMergeRequest, *gl.Response, error) {
		options := &gl.ListMergeRequestsClosingIssueOptions{ListOptions: page}
		return c.rest.Issues.ListMergeRequestsClosingIssue(ref.Path, int64(ref.Number), options, gl.WithContext(ctx))
	})
	var closers []forge.Change
	for _, m := range found {
		if change := convertChange(m); change.State == forge.ChangeOpen {
			closers = append(closers, change)
		}
	}
	return closers, err
}

// convertEvent drops the milliseconds, so that the time compares with those from GraphQL, which has none.
func convertEvent(actor gl.BasicUser, at *time.Time) forge.Event {
	return forge.Event{Actor: loginOf(actor.Username), At: valueOf(at).Truncate(time.Second)}
}

// editsField reads system notes, the only record of who changed a title or a description or ticked a box.
func editsField(ask batch.Ask[forge.IssueRef]) string {
	return inIssue(ask.Key, fmt.Sprintf(
		"notes(%s, filter: ONLY_ACTIVITY) { %s nodes { createdAt author { username } systemNoteMetadata { action } } }",
		gql.First(ask), gql.Forward))
}

var editsPage = ofIssue(func(i *issue, errs gql.Errors) batch.Page[forge.Event] {
	return gql.Whole(i.Notes, errs, func(n *note) (forge.Event, bool) {
		return forge.Event{Actor: n.Author.login(), At: n.CreatedAt}, n.isEdit()
	})
})
