package github

import (
	"fmt"
	"strings"
	"time"

	"tatara/internal/forge"
	"tatara/internal/forge/internal/batch"
	"tatara/internal/forge/internal/gql"
)

const (
	labelsField = "labels(first: 100) { nodes { name } }"
	issueFields = "number title body url state stateReason createdAt updatedAt closedAt author " + actorFields + " " + labelsField
)

type label struct {
	Name      string
	UpdatedAt time.Time
}

func repoLabelsField(ask batch.Ask[string]) string {
	return inRepository(ask.Key, fmt.Sprintf("labels(%s) { %s nodes { name updatedAt } }", gql.First(ask), gql.Forward))
}

func repoLabelsPage(r *repository, errs gql.Errors) batch.Page[batch.Label] {
	return gql.Whole(r.Labels, errs.Under("labels"), func(l *label) (batch.Label, bool) { return batch.Label(*l), true })
}

// labelParts asks by name for the labels in use, unless they are so many that the repository's list is the lighter query.
func labelParts(list batch.Ask[string], inUse []string, into *batch.Page[batch.Label]) []gql.Part[repository] {
	const mostByName = 20
	if len(inUse) > mostByName {
		return []gql.Part[repository]{gql.PageInto(into, repoLabelsField(list), repoLabelsPage)}
	}
	take := func(result gql.Result[repository]) {
		if result.Value != nil && result.Value.Label != nil {
			into.Items = append(into.Items, batch.Label(*result.Value.Label))
		}
	}
	var parts []gql.Part[repository]
	for _, name := range inUse {
		parts = append(parts, gql.Part[repository]{Field: inLabel(list.Key, name, "name updatedAt"), Take: take})
	}
	return parts
}

func inLabel(path, name, selection string) string {
	return inRepository(path, fmt.Sprintf("label(name: %s) { %s }", gql.String(name), selection))
}

func names(labels *gql.Connection[label]) []string {
	var all []string
	for _, l := range labels.Each() {
		all = append(all, l.Name)
	}
	return all
}

// issue holds whatever a query selected of one.
type issue struct {
	Number                               int
	Title, Body, URL, State, StateReason string
	CreatedAt, UpdatedAt, ClosedAt       time.Time
	Author                               actor
	Labels                               *gql.Connection[label]
	Comments                             *gql.Connection[comment]
	TimelineItems, Closed                *gql.Connection[event]
	UserContentEdits                     *gql.Connection[edit]
	ClosedByPullRequestsReferences       *gql.Connection[pullRequest]
}

func (i *issue) convert() (forge.Issue, bool) {
	out := forge.Issue{
		Number: i.Number, Title: i.Title, Body: i.Body, URL: i.URL, Author: i.Author.login(),
		Labels: names(i.Labels), Open: i.State == "OPEN", CreatedAt: i.CreatedAt, UpdatedAt: i.UpdatedAt,
	}
	if !out.Open {
		out.ClosedAt = i.ClosedAt
		out.Reason = closeReasons[i.StateReason]
	}
	return out, true
}

var closeReasons = map[string]forge.CloseReason{
	"COMPLETED": forge.Completed, "NOT_PLANNED": forge.NotPlanned, "DUPLICATE": forge.Duplicated,
}

// issuesField lists the issues of all authors where it can't filter by one. Its callers keep only that author's.
func (c *Client) issuesField(ask batch.Ask[batch.IssueList]) string {
	list := ask.Key
	order := "field: CREATED_AT, direction: DESC"
	switch {
	case list.OldestFirst:
		order = "field: CREATED_AT, direction: ASC"
	case list.LastClosedFirst:
		order = "field: UPDATED_AT, direction: DESC"
	}
	// All conditions go in filterBy, so that nothing depends on how it combines with the plain arguments.
	var filter []string
	switch list.State {
	case batch.Open:
		filter = append(filter, "states: [OPEN]")
	case batch.Closed:
		filter = append(filter, "states: [CLOSED]")
	}
	if list.Label != "" {
		filter = append(filter, "labels: ["+gql.String(list.Label)+"]")
	}
	if list.Author != "" && c.edition.filtersBy(list.Author) {
		filter = append(filter, "createdBy: "+gql.String(list.Author))
	}
	if !list.UpdatedSince.IsZero() {
		filter = append(filter, "since: "+gql.Time(list.UpdatedSince))
	}
	if ask.Size == 0 {
		return inRepository(list.Path, fmt.Sprintf("issues(filterBy: {%s}) { totalCount }", strings.Join(filter, ", ")))
	}
	return inRepository(list.Path, fmt.Sprintf(
		"issues(%s, filterBy: {%s}, orderBy: {%s}) { totalCount %s nodes { %s } }",
		gql.First(ask), strings.Join(filter, ", "), order, gql.Forward, issueFields))
}

func issuesPage(r *repository, errs gql.Errors) batch.Page[forge.Issue] {
	return gql.Whole(r.Issues, errs.Under("issues"), (*issue).convert)
}

// inIssue selects fields of an issue. A pull request's number finds nothing.
func inIssue(ref forge.IssueRef, selection string) string {
	return inRepository(ref.Path, fmt.Sprintf("issue(number: %d) { %s }", ref.Number, selection))
}

// ofIssue turns a reader of a list in an issue into one that starts at the repository.
func ofIssue[T any](page func(*issue, gql.Errors) batch.Page[T]) func(*repository, gql.Errors) batch.Page[T] {
	return func(r *repository, errs gql.Errors) batch.Page[T] {
		return gql.PageOf(gql.Result[issue]{Value: r.Issue, Errors: errs.Under("issue")}, page)
	}
}

func oneIssueField(ask batch.Ask[forge.IssueRef]) string { return inIssue(ask.Key, issueFields) }

var oneIssuePage = ofIssue(func(i *issue, errs gql.Errors) batch.Page[forge.Issue] {
	found, _ := i.convert()
	return batch.Page[forge.Issue]{Items: []forge.Issue{found}, Err: errs.First()}
})

type comment struct {
	Author                       actor
	Body, URL, AuthorAssociation string
	CreatedAt                    time.Time
}

const commentFields = "body url createdAt authorAssociation author " + actorFields

// convert takes the id from the URL. Its anchor tells the kinds of comment apart, whose numbers can
// coincide, and is the same through REST and GraphQL, whose node ids have changed their format before.
func (c *comment) convert() forge.Comment {
	_, anchor, _ := strings.Cut(c.URL, "#")
	return forge.Comment{ID: anchor, Author: c.Author.login(), Body: c.Body, URL: c.URL, Insider: insider(c.AuthorAssociation), CreatedAt: c.CreatedAt}
}

func insider(association string) bool {
	return association == "OWNER" || association == "MEMBER" || association == "COLLABORATOR"
}

// commentersField reads the comments, since an issue's participants leave Apps out.
// It starts from the newest, where the bot's are on a thread that is older than the bot.
func commentersField(ask batch.Ask[forge.IssueRef]) string {
	return inIssue(ask.Key, commentersSelection(ask))
}

func commentersSelection(ask batch.Ask[forge.IssueRef]) string {
	return fmt.Sprintf("comments(%s) { %s nodes { author %s } }", gql.Last(ask), gql.Backward, actorFields)
}

var commentersPage = ofIssue((*issue).commenters)

func (i *issue) commenters(errs gql.Errors) batch.Page[string] {
	return gql.Whole(i.Comments, errs.Under("comments"), func(c *comment) (string, bool) { return c.Author.login(), true })
}

// newestCommenters reads who commented on a repository's newest open issues. It leaves out a thread that is longer than a short page.
func newestCommenters(path string, issues int, into *map[int][]string) gql.Part[repository] {
	const shortPage = 30
	field := fmt.Sprintf("issues(first: %d, filterBy: {states: [OPEN]}, orderBy: {field: CREATED_AT, direction: DESC}) { nodes { number %s } }",
		issues, commentersSelection(batch.Ask[forge.IssueRef]{Size: shortPage}))
	return gql.Part[repository]{Field: inRepository(path, field), Take: func(result gql.Result[repository]) {
		if result.Value == nil || len(result.Errors) > 0 {
			return
		}
		*into = map[int][]string{}
		for _, i := range result.Value.Issues.Each() {
			if page := i.commenters(nil); page.Err == nil && page.Next == "" {
				(*into)[i.Number] = page.Items
			}
		}
	}}
}

var oldestComments, newestComments = gql.BothEnds(commentsField, ofIssue((*issue).comments))

// commentsField also asks who closed the issue, because a member whose
// membership is private shows no association to an App.
func commentsField(ref forge.IssueRef, window, pageInfo string) string {
	return inIssue(ref, fmt.Sprintf(`comments(%s) { %s nodes { %s } }
		timelineItems(last: 1, itemTypes: [CLOSED_EVENT]) { nodes { ... on ClosedEvent { actor %s } } }`,
		window, pageInfo, commentFields, actorFields))
}

func (i *issue) comments(errs gql.Errors) batch.Page[forge.Comment] {
	var closer string
	for _, closing := range i.TimelineItems.Each() {
		closer = closing.Actor.login()
	}
	return gql.Whole(i.Comments, errs.Under("comments"), func(c *comment) (forge.Comment, bool) {
		converted := c.convert()
		converted.Insider = converted.Insider || closer != "" && converted.Author == closer
		return converted, true
	})
}
