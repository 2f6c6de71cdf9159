package gitlab

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"tatara/internal/forge"
	"tatara/internal/forge/internal/batch"
	"tatara/internal/forge/internal/gql"
	"tatara/internal/forge/transport"
	"tatara/internal/parallel"
)

// activitySelection reads a project's open issues that have one label. Only as work items do they show, for many
// at once, who labelled and reopened them. Each of their events adds a twentieth to the complexity, so 40 are read.
const activitySelection = `id labels(includeAncestorGroups: true) { nodes { id title } }
	issues(labelName: [%[1]s], state: opened, confidential: false, first: 20) { nodes { iid labels { nodes { id title } }
		notes(first: 100, filter: ONLY_COMMENTS) { pageInfo { hasNextPage } nodes { ` + noteFields + ` } } } }
	workItems(labelName: [%[1]s], state: opened, first: 20) { nodes { iid widgets {
		... on WorkItemWidgetDevelopment { closingMergeRequests { nodes { mergeRequest { ` + fullChangeFields + ` } } } }
		... on WorkItemWidgetNotes { discussions(first: 40, filter: ONLY_ACTIVITY) { pageInfo { hasNextPage } nodes { notes { nodes {
			body createdAt maxAccessLevelOfAuthor author { username } systemNoteMetadata { action } } } } } } } } }`

// Activities implements forge.Watcher. An issue that a batch doesn't tell all about, because it
// has no label to be found by, or a long past, or met an error, is read alone.
func (c *Client) Activities(ctx context.Context, issues []forge.WatchedIssue) []forge.Activity {
	activities := make([]forge.Activity, len(issues))
	whole := make([]bool, len(issues))
	byLabel := map[string][]int{}
	var labels []string
	for i, issue := range issues {
		if issue.Label != "" && byLabel[issue.Label] == nil {
			labels = append(labels, issue.Label)
		}
		byLabel[issue.Label] = append(byLabel[issue.Label], i)
	}
	parallel.Each(labels, func(_ int, label string) {
		batch.Run(ctx, byLabel[label], batch.Spread{Least: 20, Most: 20}, func(ctx context.Context, places []int, _ int) error {
			var paths []string
			for _, i := range places {
				paths = append(paths, issues[i].Path)
			}
			found, err := c.inProjects(ctx, paths, fmt.Sprintf(activitySelection, gql.String(label)))
			for _, i := range places {
				if result := found[strings.ToLower(issues[i].Path)]; result.Value != nil && len(result.Errors) == 0 {
					activities[i], whole[i] = result.Value.activity(issues[i].Number)
				}
			}
			return err
		}, func(int, error) {})
	})
	parallel.Each(issues, func(i int, issue forge.WatchedIssue) {
		if !whole[i] {
			activities[i] = c.activityAlone(ctx, issue.IssueRef)
		}
	})
	return activities
}

func (c *Client) activityAlone(ctx context.Context, ref forge.IssueRef) forge.Activity {
	comments, err := c.AllComments(ctx, &batch.CommentList{Key: ref})
	if err != nil {
		return forge.Activity{Err: transport.Describe(err, "reading %s#%d", ref.Path, ref.Number)}
	}
	history, err := c.History(ctx, forge.Repo{Path: ref.Path}, ref.Number)
	return forge.Activity{Comments: comments, History: history, Err: err}
}

// activity finds an issue in the answer to activitySelection, and reports whether all of it is there.
func (p *project) activity(number int) (forge.Activity, bool) {
	issues := p.Issues.Each()
	items := p.WorkItems.Each()
	issueAt := slices.IndexFunc(issues, func(i *issue) bool { return i.IID == number })
	itemAt := slices.IndexFunc(items, func(w *workItem) bool { return w.IID == number })
	if issueAt < 0 || itemAt < 0 {
		return forge.Activity{}, false
	}
	found := issues[issueAt]
	events, allEvents := items[itemAt].events()
	history, understood := historyOf(events, slices.Concat(found.Labels.Each(), p.Labels.Each()))
	if !allEvents || !understood || found.Notes == nil || found.Notes.PageInfo.HasNextPage {
		return forge.Activity{}, false
	}
	history.Closers = items[itemAt].openClosers(path.Base(p.ID))
	activity := forge.Activity{History: batch.SortHistory(history)}
	notes := events
	for _, n := range found.Notes.Each() {
		if n.isComment() {
			activity.Comments = append(activity.Comments, n.comment())
			notes = append(notes, *n)
		}
	}
	activity.Writers = writersOf(notes)
	return activity, true
}

// events returns the system notes, and reports whether those are all.
func (w *workItem) events() (notes []note, all bool) {
	for _, widget := range w.Widgets {
		if widget.Discussions == nil {
			continue
		}
		all = !widget.Discussions.PageInfo.HasNextPage
		for _, discussion := range widget.Discussions.Each() {
			for _, n := range discussion.Notes.Each() {
				notes = append(notes, *n)
			}
		}
	}
	return notes, all
}

// openClosers leaves out the merge requests of other projects, as REST does.
func (w *workItem) openClosers(projectID string) []forge.Change {
	var closers []forge.Change
	for _, widget := range w.Widgets {
		for _, closer := range widget.ClosingMergeRequests.Each() {
			change := closer.MergeRequest.convert()
			if change.State == forge.ChangeOpen && strconv.FormatInt(closer.MergeRequest.ProjectID, 10) == projectID {
				closers = append(closers, change)
			}
		}
	}
	return closers
}

// labelReference is how a system note names a label, as in "added ~12 ~13 labels and removed ~14 label".
var labelReference = regexp.MustCompile(`~(\S+)`)

// historyOf reads system notes, and reports whether every label that they add is among labels.
func historyOf(events []note, labels []*label) (forge.History, bool) {
	var history forge.History
	for _, n := range events {
		done := forge.Event{Actor: n.Author.login(), At: n.CreatedAt}
		switch {
		case n.isEdit():
			history.Edits = append(history.Edits, done)
		case n.Body == "reopened" || strings.HasPrefix(n.Body, "reopened "):
			history.Reopenings = append(history.Reopenings, done)
		case strings.HasPrefix(n.Body, "added "):
			added, _, _ := strings.Cut(n.Body, " and ")
			for _, reference := range labelReference.FindAllStringSubmatch(added, -1) {
				at := slices.IndexFunc(labels, func(l *label) bool { return path.Base(l.ID) == reference[1] })
				if at < 0 {
					return forge.History{}, false
				}
				history.Labellings = append(history.Labellings, forge.Labelling{Event: done, Label: labels[at].Title})
			}
		}
	}
	return history, true
}
