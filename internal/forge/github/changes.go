package github

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	gh "github.com/google/go-github/v62/github"

	"tatara/internal/forge"
	"tatara/internal/forge/internal/batch"
	"tatara/internal/forge/internal/gql"
	"tatara/internal/forge/transport"
)

// A survey reads only changeFields, since GitHub charges for each change's list of labels.
const (
	changeFields     = "number title url state isDraft headRefName isCrossRepository headRefOid createdAt closedAt author " + actorFields
	fullChangeFields = changeFields + " body " + labelsField
)

type pullRequest struct {
	Number                              int
	Title, Body, URL, State, HeadRefOid string
	HeadRefName                         string
	Labels                              *gql.Connection[label]
	IsDraft, IsCrossRepository          bool
	CreatedAt, ClosedAt                 time.Time
	Author                              actor
	StatusCheckRollup                   *rollup
	BaseRefName, Mergeable              string
	BaseRef                             struct{ Target commit }
	Commits                             *gql.Connection[pullCommit]
	Comments                            *gql.Connection[comment]
	Reviews                             *gql.Connection[review]
	ReviewThreads                       *gql.Connection[reviewThread]
}

func (p *pullRequest) convert() forge.Change {
	return forge.Change{
		Number: p.Number, Title: p.Title, Body: p.Body, URL: p.URL, Author: p.Author.login(),
		Draft: p.IsDraft || batch.HasDraftTitle(p.Title), Branch: p.HeadRefName, Fork: p.IsCrossRepository, Labels: names(p.Labels),
		State: forge.ChangeState(strings.ToLower(p.State)), Head: p.HeadRefOid, CreatedAt: p.CreatedAt, ClosedAt: p.ClosedAt,
	}
}

// changesField takes the rollup from the pull request: through commits(last: 1) it would cost 0.2 points a repository.
func changesField(ask batch.Ask[batch.ChangeList]) string {
	fields := changeFields
	if ask.Key.Glance {
		fields += " body"
	} else if ask.Have < forge.ChangesWithCI {
		fields += " statusCheckRollup { state }"
	}
	return inRepository(ask.Key.Path, fmt.Sprintf(
		"pullRequests(%s, states: [OPEN], orderBy: {field: CREATED_AT, direction: DESC}) { totalCount %s nodes { %s } }",
		gql.First(ask), gql.Forward, fields))
}

func changesPage(r *repository, errs gql.Errors) batch.Page[forge.Change] {
	return gql.Page(r.PullRequests, errs.Under("pullRequests"), func(p *pullRequest, errs gql.Errors) (forge.Change, bool) {
		change := p.convert()
		change.CI = p.StatusCheckRollup.status(errs.Under("statusCheckRollup"))
		return change, true
	})
}

// Change implements forge.Reader.
func (c *Client) Change(ctx context.Context, repo forge.Repo, number int) (forge.Change, error) {
	r, err := gql.Field[repository](ctx, c.graphql, inPull(forge.ChangeRef{Path: repo.Path, Number: number}, fullChangeFields))
	if err == nil && r.Value.PullRequest == nil {
		err = r.Errors.OrNotFound()
	}
	if err != nil {
		return forge.Change{}, transport.Describe(err, "reading pull request %s#%d", repo.Path, number)
	}
	return r.Value.PullRequest.convert(), nil
}

// ChangesFrom implements forge.Reader.
func (c *Client) ChangesFrom(ctx context.Context, repo forge.Repo, branch string) ([]forge.Change, error) {
	changes, err := gql.Pager(c.graphql, batch.Spread{Most: 1}, func(ask batch.Ask[string]) string {
		return inRepository(repo.Path, fmt.Sprintf("pullRequests(%s, headRefName: %s) { %s nodes { %s } }",
			gql.First(ask), gql.String(ask.Key), gql.Forward, fullChangeFields))
	}, func(r *repository, errs gql.Errors) batch.Page[forge.Change] {
		return gql.Whole(r.PullRequests, errs.Under("pullRequests"), func(p *pullRequest) (forge.Change, bool) { return p.convert(), true })
	}).All(ctx, branch)
	return changes, transport.Describe(err, "listing the pull requests of %s from %s", repo.Path, branch)
}

const mentionsSelection = "timelineItems(%s, itemTypes: [CROSS_REFERENCED_EVENT]) { " + gql.Forward +
	" nodes { ... on CrossReferencedEvent { isCrossRepository source { ... on PullRequest { " + fullChangeFields + " } } } } }"

// ChangesMentioning implements forge.Reader.
func (c *Client) ChangesMentioning(ctx context.Context, repo forge.Repo, number int) ([]forge.Change, error) {
	ref := forge.IssueRef{Path: repo.Path, Number: number}
	changes, err := issueList(mentionsSelection, func(i *issue, errs gql.Errors) batch.Page[forge.Change] {
		// A mention from a repository that the token can't see is no loss.
		errs = slices.DeleteFunc(errs, func(e *gql.Error) bool { return e.Type == "FORBIDDEN" })
		return gql.Whole(i.TimelineItems, errs, (*event).mentioningChange)
	}).Pager(c.graphql, batch.Spread{Most: 1}).All(ctx, ref)
	return changes, transport.Describe(err, "listing the pull requests that mention %s#%d", repo.Path, number)
}

// ChangesBy reads REST's list of issues. It includes pull requests, and is the
// only list of them that can be filtered by author without the search index.
func (c *Client) ChangesBy(ctx context.Context, repo forge.Repo, login string, since time.Time) ([]forge.Change, error) {
	owner, name := split(repo.Path)
	tooOld := func(item *gh.Issue) bool { return item.GetCreatedAt().Before(since) }
	items, err := batch.Pages(func(page int) ([]*gh.Issue, int, error) {
		options := &gh.IssueListByRepoOptions{Creator: login, State: "all", Sort: "created", Direction: "desc", ListOptions: fullPage(page)}
		items, resp, err := c.rest.Issues.ListByRepo(ctx, owner, name, options)
		if err != nil {
			return nil, 0, err
		}
		if end := slices.IndexFunc(items, tooOld); end >= 0 {
			return items[:end], 0, nil
		}
		return items, resp.NextPage, nil
	})
	var changes []forge.Change
	for _, item := range items {
		if strings.EqualFold(item.GetUser().GetLogin(), login) && item.IsPullRequest() {
			changes = append(changes, listedChange(item))
		}
	}
	return changes, transport.Describe(err, "listing the pull requests of %s", repo.Path)
}

func listedChange(item *gh.Issue) forge.Change {
	change := forge.Change{
		Number: item.GetNumber(), Title: item.GetTitle(), Body: item.GetBody(), URL: item.GetHTMLURL(),
		Author: item.GetUser().GetLogin(), State: forge.ChangeState(item.GetState()), Draft: item.GetDraft(),
		CreatedAt: item.GetCreatedAt().Time, ClosedAt: item.GetClosedAt().Time,
	}
	if item.PullRequestLinks.MergedAt != nil {
		change.State = forge.ChangeMerged
	}
	return change
}
