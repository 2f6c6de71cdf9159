package gitlab

import (
	"fmt"
	"path"
	"slices"
	"time"

	"tatara/internal/forge"
	"tatara/internal/forge/internal/batch"
	"tatara/internal/forge/internal/gql"
)

// Every field counts towards the complexity limit, so open issues go without those of closed ones.
const (
	openIssueFields = "iid title description webUrl createdAt updatedAt author { username } labels { nodes { title } }"
	issueFields     = openIssueFields + " state closedAt closedAsDuplicateOf { id }"
)

type label struct {
	ID, Title string
	UpdatedAt time.Time
}

func labelsSelection(ask batch.Ask[string]) string {
	return fmt.Sprintf("labels(%s, includeAncestorGroups: true) { %s nodes { title updatedAt } }", gql.First(ask), gql.Forward)
}

func projectLabelsField(ask batch.Ask[string]) string {
	return inProject(ask.Key, labelsSelection(ask))
}

func projectLabelsPage(p *project, errs gql.Errors) batch.Page[batch.Label] {
	return gql.Whole(p.Labels, errs.Under("labels"), func(l *label) (batch.Label, bool) {
		return batch.Label{Name: l.Title, UpdatedAt: l.UpdatedAt}, true
	})
}

func titles(labels *gql.Connection[label]) []string {
	var all []string
	for _, l := range labels.Each() {
		all = append(all, l.Title)
	}
	return all
}

// issue holds whatever a query selected of one.
type issue struct {
	IID                               int `json:"iid,string"`
	Title, Description, WebURL, State string
	CreatedAt, UpdatedAt, ClosedAt    time.Time
	Author                            user
	Labels                            *gql.Connection[label]
	ClosedAsDuplicateOf               *struct{}
	Commenters                        *gql.Connection[user]
	Notes                             *gql.Connection[note]
}

func (i *issue) convert() (forge.Issue, bool) {
	out := forge.Issue{
		Number: i.IID, Title: i.Title, Body: i.Description, URL: i.WebURL, Author: i.Author.login(),
		Labels: titles(i.Labels), Open: i.State != "closed", CreatedAt: i.CreatedAt, UpdatedAt: i.UpdatedAt,
	}
	if out.Open {
		return out, true
	}
	out.ClosedAt = i.ClosedAt
	if i.ClosedAsDuplicateOf != nil {
		out.Reason = forge.Duplicated
	}
	return out, true
}

func issuesSelection(ask batch.Ask[batch.IssueList]) string {
	list := ask.Key
	fields := issueFields
	arguments := "confidential: false"
	switch list.State {
	case batch.Open:
		arguments += ", state: opened"
		fields = openIssueFields
	case batch.Closed:
		arguments += ", state: closed"
	}
	if list.Label != "" {
		arguments += ", labelName: [" + gql.String(list.Label) + "]"
	}
	if list.Author != "" {
		arguments += ", authorUsername: " + gql.String(list.Author)
	}
	if !list.UpdatedSince.IsZero() {
		arguments += ", updatedAfter: " + gql.Time(list.UpdatedSince)
	}
	switch {
	case ask.Size == 0:
		return fmt.Sprintf("issues(first: 1, %s) { count }", arguments)
	case list.OldestFirst:
		arguments += ", sort: CREATED_ASC"
	case list.LastClosedFirst:
		arguments += ", sort: CLOSED_AT_DESC"
	}
	// Counting takes GitLab a query of its own, so it is done once.
	count := ""
	if ask.Cursor == "" {
		count = "count"
	}
	return fmt.Sprintf("issues(%s, %s) { %s %s nodes { %s } }", gql.First(ask), arguments, count, gql.Forward, fields)
}

func issuesField(ask batch.Ask[batch.IssueList]) string {
	return inProject(ask.Key.Path, issuesSelection(ask))
}

func issuesPage(p *project, errs gql.Errors) batch.Page[forge.Issue] {
	return gql.Whole(p.Issues, errs.Under("issues"), (*issue).convert)
}

// inIssue selects fields of an issue. A confidential one comes back as null, without its text.
func inIssue(ref forge.IssueRef, selection string) string {
	return inProject(ref.Path, fmt.Sprintf(`issue(iid: "%d", confidential: false) { %s }`, ref.Number, selection))
}

// ofIssue turns a reader of a list in an issue into one that starts at the project.
func ofIssue[T any](page func(*issue, gql.Errors) batch.Page[T]) func(*project, gql.Errors) batch.Page[T] {
	return func(p *project, errs gql.Errors) batch.Page[T] {
		return gql.PageOf(gql.Result[issue]{Value: p.Issue, Errors: errs.Under("issue")}, page)
	}
}

func oneIssueField(ask batch.Ask[forge.IssueRef]) string { return inIssue(ask.Key, issueFields) }

var oneIssuePage = ofIssue(func(i *issue, errs gql.Errors) batch.Page[forge.Issue] {
	found, _ := i.convert()
	return batch.Page[forge.Issue]{Items: []forge.Issue{found}, Err: errs.First()}
})

const noteFields = "id body url system internal createdAt maxAccessLevelOfAuthor author { username }"

// note holds whatever a query selected of one.
type note struct {
	Author                                user
	ID, Body, URL, MaxAccessLevelOfAuthor string
	System, Internal                      bool
	CreatedAt                             time.Time
	SystemNoteMetadata                    struct{ Action string }
	Resolvable, Resolved                  bool
	Discussion                            struct{ ID string }
	Position                              struct {
		FilePath         string
		NewLine, OldLine int
	}
}

// notePrefix starts the anchor of a note, which its number ends.
const notePrefix = "note_"

func (n *note) isComment() bool { return !n.System && !n.Internal }

// isEdit reports whether a system note tells of a new title or description, or of a tick.
func (n *note) isEdit() bool {
	return slices.Contains([]string{"title", "description", "task"}, n.SystemNoteMetadata.Action)
}

func (n *note) comment() forge.Comment {
	outsider := slices.Contains([]string{"", "No access", "Minimal Access", "Guest"}, n.MaxAccessLevelOfAuthor)
	return forge.Comment{ID: notePrefix + path.Base(n.ID), Author: n.Author.login(), Body: n.Body, URL: n.URL, Insider: !outsider, CreatedAt: n.CreatedAt}
}

func commentersField(ask batch.Ask[forge.IssueRef]) string {
	return inIssue(ask.Key, fmt.Sprintf("commenters(%s) { %s nodes { username } }", gql.First(ask), gql.Forward))
}

var commentersPage = ofIssue(func(i *issue, errs gql.Errors) batch.Page[string] {
	return gql.Whole(i.Commenters, errs, func(u *user) (string, bool) { return u.login(), true })
})

var oldestComments, newestComments = gql.BothEnds(commentsField, ofIssue((*issue).comments))

func commentsField(ref forge.IssueRef, window, pageInfo string) string {
	return inIssue(ref, fmt.Sprintf("notes(%s, filter: ONLY_COMMENTS) { %s nodes { %s } }", window, pageInfo, noteFields))
}

func (i *issue) comments(errs gql.Errors) batch.Page[forge.Comment] {
	return gql.Whole(i.Notes, errs, func(n *note) (forge.Comment, bool) { return n.comment(), n.isComment() })
}
