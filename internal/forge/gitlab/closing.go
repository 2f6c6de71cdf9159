package gitlab

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"tatara/internal/forge"
	"tatara/internal/forge/internal/batch"
	"tatara/internal/forge/internal/gql"
)

// closingSelected reads the first twenty events only, since each one adds a twentieth to its complexity.
const closingSelected = `iid widgets {
	... on WorkItemWidgetDevelopment { closingMergeRequests { nodes { mergeRequest { state } } } }
	... on WorkItemWidgetNotes { discussions(first: 20, filter: ONLY_ACTIVITY) { nodes { notes { nodes { body author { bot } } } } } } }`

// workItem is an issue seen through the only GraphQL type that tells, for many at once, how they were closed.
type workItem struct {
	IID     int `json:"iid,string"`
	Widgets []struct {
		ClosingMergeRequests *gql.Connection[struct{ MergeRequest mergeRequest }]
		Discussions          *gql.Connection[struct{ Notes *gql.Connection[note] }]
	}
}

func (w *workItem) closing() forge.Closing {
	var closing forge.Closing
	for _, widget := range w.Widgets {
		for _, closer := range widget.ClosingMergeRequests.Each() {
			closing.Closers = append(closing.Closers, forge.Change{State: changeState(closer.MergeRequest.State)})
		}
		for _, discussion := range widget.Discussions.Each() {
			for _, event := range discussion.Notes.Each() {
				if event.Body == "reopened" {
					closing.Reopened = true
					closing.ByCode = false // the next closing may be past the events that were read
				}
				// The note reads "closed", or goes on to name a commit or a merge request after "with" or "via".
				source, isClosing := strings.CutPrefix(event.Body, "closed")
				if isClosing {
					closing.ByCode = strings.HasPrefix(source, " with ") || strings.HasPrefix(source, " via ")
					closing.ByBot = event.Author.Bot
				}
			}
		}
	}
	return closing
}

// closingBatch is some issues of one project, with each number's place in the answer.
type closingBatch struct {
	path   string
	places map[int]int
}

func closingBatches(issues []forge.IssueRef) []closingBatch {
	// Complexity grows by a twentieth with each iid.
	const issuesPerField = 20
	var batches []closingBatch
	filling := map[string]closingBatch{}
	for i, issue := range issues {
		if last := filling[issue.Path]; last.places == nil || len(last.places) == issuesPerField {
			filling[issue.Path] = closingBatch{issue.Path, map[int]int{}}
			batches = append(batches, filling[issue.Path])
		}
		filling[issue.Path].places[issue.Number] = i
	}
	return batches
}

// Closings implements forge.Surveyor. A full field has a complexity of 73, so three fit in a query.
func (c *Client) Closings(ctx context.Context, issues []forge.IssueRef) []forge.Closing {
	closings := slices.Repeat([]forge.Closing{{Unknown: true}}, len(issues))
	gql.ForEach(ctx, c.graphql, batch.Spread{Least: 3, Most: 3}, closingBatches(issues), func(b closingBatch) string {
		var iids []string
		for _, number := range slices.Sorted(maps.Keys(b.places)) {
			iids = append(iids, strconv.Itoa(number))
		}
		return inProject(b.path, fmt.Sprintf("workItems(iids: %s, first: %d) { nodes { %s } }", gql.Strings(iids), len(iids), closingSelected))
	}, func(b closingBatch, p *project, _ gql.Errors) {
		for _, item := range p.WorkItems.Each() {
			if place, asked := b.places[item.IID]; asked {
				closings[place] = item.closing()
			}
		}
	})
	return closings
}
