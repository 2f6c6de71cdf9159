package gitlab

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"tatara/internal/forge"
	"tatara/internal/forge/internal/batch"
	"tatara/internal/forge/internal/gql"
)

// workItem is an issue seen through the only GraphQL type that lists closing merge requests for many at once.
type workItem struct {
	IID     int `json:"iid,string"`
	Widgets []struct {
		ClosingMergeRequests *gql.Connection[struct{ MergeRequest struct{ State string } }]
	}
}

// abandoned reports that the closing merge requests are known and that none was merged.
func (w *workItem) abandoned() bool {
	known := false
	for _, widget := range w.Widgets {
		for _, closing := range widget.ClosingMergeRequests.Each() {
			if known = true; closing.MergeRequest.State == "merged" {
				return false
			}
		}
	}
	return known
}

// confirmCompleted takes the reason from issues, given by project, whose merge requests
// were never merged. Where GitLab can't say (before 17.1), the reason stands.
func (c *Client) confirmCompleted(ctx context.Context, projects map[string][][]forge.Issue) {
	// Complexity grows by a twentieth with each iid.
	const issuesPerField = 20
	type claims struct {
		path   string
		issues []*forge.Issue
	}
	var all []claims
	for path, lists := range projects {
		var completed []*forge.Issue
		for _, issues := range lists {
			for i := range issues {
				if issues[i].Reason == forge.Completed {
					completed = append(completed, &issues[i])
				}
			}
		}
		for issues := range slices.Chunk(completed, issuesPerField) {
			all = append(all, claims{path, issues})
		}
	}
	gql.ForEach(ctx, c.graphql, batch.Spread{Least: 7, Most: 7}, all, func(claimed claims) string {
		iids := make([]string, len(claimed.issues))
		for i, issue := range claimed.issues {
			iids[i] = strconv.Itoa(issue.Number)
		}
		return inProject(claimed.path, fmt.Sprintf(`workItems(iids: %s, first: %d) { nodes { iid widgets {
			... on WorkItemWidgetDevelopment { closingMergeRequests { nodes { mergeRequest { state } } } } } } }`, gql.Strings(iids), len(iids)))
	}, func(claimed claims, p *project, _ gql.Errors) {
		for _, item := range p.WorkItems.Each() {
			for _, issue := range claimed.issues {
				if issue.Number == item.IID && item.abandoned() {
					issue.Reason = ""
				}
			}
		}
	})
}
