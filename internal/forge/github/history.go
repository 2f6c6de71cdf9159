package github

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"tatara/internal/forge"
	"tatara/internal/forge/internal/batch"
	"tatara/internal/forge/internal/gql"
	"tatara/internal/forge/transport"
)

// event is an entry of a timeline. A labelling has a Label, a closing a Closer, and a mention a Source.
type event struct {
	Type      string `json:"__typename"`
	Actor     actor
	CreatedAt time.Time
	Label     *label
	Closer    struct {
		Type string `json:"__typename"`
	}
	Source            pullRequest
	IsCrossRepository bool
}

// mentioningChange returns the source of a mention, if that is one of the repository's own pull requests.
func (e *event) mentioningChange() (forge.Change, bool) {
	return e.Source.convert(), e.Source.State != "" && !e.IsCrossRepository
}

type edit struct {
	Editor   actor
	EditedAt time.Time
}

// firstClosersPage is short because GitHub charges for the labels of every change asked for.
const firstClosersPage = 5

var (
	issueEvents  = issueList(timelineSelection, timelinePage)
	issueEdits   = issueList(editsSelection, editsPage)
	issueClosers = issueList(closersSelection, closersPage)
)

// historyReading is one issue's history being read.
type historyReading struct {
	events  batch.List[forge.IssueRef, event]
	edits   batch.List[forge.IssueRef, forge.Event]
	closers batch.List[forge.IssueRef, forge.Change]
}

func newHistoryReading(ref forge.IssueRef) *historyReading {
	h := &historyReading{}
	h.events.Key = ref
	h.edits.Key = ref
	h.closers.Key = ref
	return h
}

func (h *historyReading) firstPages(shrink int) []gql.Part[repository] {
	size := batch.Shrunk(batch.PageSize, shrink)
	return []gql.Part[repository]{issueEvents.Begin(&h.events, size), issueEdits.Begin(&h.edits, size), issueClosers.Begin(&h.closers, firstClosersPage)}
}

// History implements forge.Reader.
func (c *Client) History(ctx context.Context, repo forge.Repo, number int) (history forge.History, err error) {
	h := newHistoryReading(forge.IssueRef{Path: repo.Path, Number: number})
	gql.Gather(ctx, c.graphql, batch.Spread{Most: 1}, []*historyReading{h}, (*historyReading).firstPages, func(_ *historyReading, failure error) { err = failure })
	if err == nil {
		history, err = c.finishHistory(ctx, h)
	}
	return history, transport.Describe(err, "reading the history of %s#%d", repo.Path, number)
}

func (c *Client) finishHistory(ctx context.Context, h *historyReading) (forge.History, error) {
	issueEvents.Finish(ctx, c.graphql, &h.events)
	issueEdits.Finish(ctx, c.graphql, &h.edits)
	issueClosers.Finish(ctx, c.graphql, &h.closers)
	if err := cmp.Or(h.events.Err, h.edits.Err, h.closers.Err); err != nil {
		return forge.History{}, err
	}
	history := forge.History{Edits: h.edits.Items, Closers: h.closers.Items}
	for _, e := range h.events.Items {
		done := forge.Event{Actor: e.Actor.login(), At: e.CreatedAt}
		switch {
		case e.Label != nil:
			history.Labellings = append(history.Labellings, forge.Labelling{Event: done, Label: e.Label.Name})
		case e.Type == "ReopenedEvent":
			history.Reopenings = append(history.Reopenings, done)
		default:
			history.Edits = append(history.Edits, done)
		}
	}
	return batch.SortHistory(history), nil
}

// issueList describes a list in an issue; selection has a verb for the paging arguments.
func issueList[T any](selection string, page func(*issue, gql.Errors) batch.Page[T]) gql.Listing[forge.IssueRef, repository, T] {
	field := func(ask batch.Ask[forge.IssueRef]) string {
		return inIssue(ask.Key, fmt.Sprintf(selection, gql.First(ask)))
	}
	return gql.Listing[forge.IssueRef, repository, T]{Field: field, Page: ofIssue(page)}
}

const timelineSelection = "timelineItems(%s, itemTypes: [LABELED_EVENT, RENAMED_TITLE_EVENT, REOPENED_EVENT]) { " + gql.Forward + ` nodes { __typename
	... on ReopenedEvent { createdAt actor ` + actorFields + ` }
	... on LabeledEvent { createdAt actor ` + actorFields + ` label { name } }
	... on RenamedTitleEvent { createdAt actor ` + actorFields + " } } }"

func timelinePage(i *issue, errs gql.Errors) batch.Page[event] {
	return gql.Whole(i.TimelineItems, errs, func(e *event) (event, bool) { return *e, true })
}

const editsSelection = "createdAt author " + actorFields +
	" userContentEdits(%s) { " + gql.Forward + " nodes { editedAt editor " + actorFields + " } }"

func editsPage(i *issue, errs gql.Errors) batch.Page[forge.Event] {
	if i.UserContentEdits == nil && len(errs) == 0 {
		return batch.Page[forge.Event]{}
	}
	originalSeen := false
	return gql.Whole(i.UserContentEdits, errs, func(e *edit) (forge.Event, bool) {
		// Once a body has been edited, its first version is listed as an edit too. Another in that same second is a real edit.
		original := !originalSeen && e.EditedAt.Equal(i.CreatedAt) && e.Editor == i.Author
		originalSeen = originalSeen || original
		return forge.Event{Actor: e.Editor.login(), At: e.EditedAt}, !original
	})
}

const closersSelection = "closedByPullRequestsReferences(%s) { " + gql.Forward + " nodes { " + fullChangeFields + " } }"

func closersPage(i *issue, errs gql.Errors) batch.Page[forge.Change] {
	return gql.Whole(i.ClosedByPullRequestsReferences, errs, func(p *pullRequest) (forge.Change, bool) {
		return p.convert(), p.State == "OPEN"
	})
}
