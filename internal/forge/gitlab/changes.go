package gitlab

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	gl "gitlab.com/gitlab-org/api/client-go"

	"tatara/internal/forge"
	"tatara/internal/forge/internal/batch"
	"tatara/internal/forge/internal/gql"
	"tatara/internal/forge/transport"
)

// Every field counts towards the complexity limit, so a survey reads only changeFields.
const (
	changeFields     = "iid title webUrl draft sourceBranch sourceProjectId projectId diffHeadSha createdAt author { username }"
	fullChangeFields = changeFields + " description state labels { nodes { title } }"
)

// mergeRequest holds whatever a query selected of one.
type mergeRequest struct {
	IID                                     int `json:"iid,string"`
	Title, Description, WebURL, DiffHeadSha string
	State, MergeStatusEnum                  string
	SourceBranch, TargetBranch              string
	SourceProjectID, ProjectID              int64
	Draft                                   bool
	CreatedAt, ClosedAt, MergedAt           time.Time
	Author                                  user
	Labels                                  *gql.Connection[label]
	HeadPipeline                            *pipeline
	Commits                                 *gql.Connection[commit]
	Notes                                   *gql.Connection[note]
}

func (m *mergeRequest) convert() forge.Change {
	change := forge.Change{
		Number: m.IID, Title: m.Title, Body: m.Description, URL: m.WebURL, Author: m.Author.login(),
		State: changeState(m.State), Draft: m.Draft, Head: m.DiffHeadSha, CreatedAt: m.CreatedAt,
		Branch: m.SourceBranch, Fork: m.SourceProjectID != m.ProjectID, Labels: titles(m.Labels),
	}
	if change.State != forge.ChangeOpen {
		change.ClosedAt = cmp.Or(m.MergedAt, m.ClosedAt)
	}
	return change
}

func changesSelection(ask batch.Ask[batch.ChangeList]) string {
	fields := changeFields
	if ask.Key.Glance {
		fields += " description"
	} else if ask.Have < forge.ChangesWithCI {
		fields += " headPipeline { status }"
	}
	return fmt.Sprintf("mergeRequests(%s, state: opened) { count %s nodes { %s } }", gql.First(ask), gql.Forward, fields)
}

func changesField(ask batch.Ask[batch.ChangeList]) string {
	return inProject(ask.Key.Path, changesSelection(ask))
}

func changesPage(p *project, errs gql.Errors) batch.Page[forge.Change] {
	return gql.Page(p.MergeRequests, errs.Under("mergeRequests"), func(m *mergeRequest, errs gql.Errors) (forge.Change, bool) {
		change := m.convert()
		change.CI = m.HeadPipeline.status(errs.Under("headPipeline"))
		return change, true
	})
}

func convertChange(m gl.BasicMergeRequest) forge.Change {
	change := forge.Change{
		Number: int(m.IID), Title: m.Title, Body: m.Description, URL: m.WebURL, Author: loginOf(valueOf(m.Author).Username),
		State: changeState(m.State), Draft: m.Draft, Head: m.SHA, CreatedAt: valueOf(m.CreatedAt),
		Branch: m.SourceBranch, Fork: m.SourceProjectID != m.ProjectID, Labels: append([]string(nil), m.Labels...),
	}
	if change.State != forge.ChangeOpen {
		change.ClosedAt = valueOf(cmp.Or(m.MergedAt, m.ClosedAt))
	}
	return change
}

// changeState counts a locked merge request, which is being merged, as open.
func changeState(state string) forge.ChangeState {
	switch state {
	case "merged":
		return forge.ChangeMerged
	case "closed":
		return forge.ChangeClosed
	}
	return forge.ChangeOpen
}

// Change implements forge.Reader.
func (c *Client) Change(ctx context.Context, repo forge.Repo, number int) (forge.Change, error) {
	found, err := c.restChange(ctx, repo, int64(number))
	if err != nil {
		return forge.Change{}, transport.Describe(err, "reading %s!%d", repo.Path, number)
	}
	return convertChange(found.BasicMergeRequest), nil
}

func (c *Client) restChange(ctx context.Context, repo forge.Repo, number int64) (gl.MergeRequest, error) {
	return decoding(func() (gl.MergeRequest, error) {
		return one(c.rest.MergeRequests.GetMergeRequest(repo.Path, number, nil, gl.WithContext(ctx)))
	})
}

// ChangesBy implements forge.Reader.
func (c *Client) ChangesBy(ctx context.Context, repo forge.Repo, login string, since time.Time) ([]forge.Change, error) {
	options := gl.ListProjectMergeRequestsOptions{AuthorUsername: &login}
	if !since.IsZero() {
		options.CreatedAfter = new(since.UTC())
	}
	changes, err := c.listChanges(ctx, repo, options)
	return slices.DeleteFunc(changes, func(change forge.Change) bool { return !forge.Bot{login}.Is(change.Author) }), err
}

// ChangesFrom implements forge.Reader.
func (c *Client) ChangesFrom(ctx context.Context, repo forge.Repo, branch string) ([]forge.Change, error) {
	changes, err := c.listChanges(ctx, repo, gl.ListProjectMergeRequestsOptions{SourceBranch: &branch})
	return slices.DeleteFunc(changes, func(change forge.Change) bool { return change.Branch != branch }), err
}

// listChanges lists merge requests in any state.
func (c *Client) listChanges(ctx context.Context, repo forge.Repo, options gl.ListProjectMergeRequestsOptions) ([]forge.Change, error) {
	options.State = new("all")
	found, err := list(0, func(page gl.ListOptions) ([]*gl.BasicMergeRequest, *gl.Response, error) {
		options.ListOptions = page
		return c.rest.MergeRequests.ListProjectMergeRequests(repo.Path, &options, gl.WithContext(ctx))
	})
	var changes []forge.Change
	for _, m := range found {
		changes = append(changes, convertChange(m))
	}
	return changes, transport.Describe(err, "listing the merge requests of %s", repo.Path)
}

// ChangesMentioning implements forge.Reader. GitLab lists those of other projects too.
func (c *Client) ChangesMentioning(ctx context.Context, repo forge.Repo, number int) ([]forge.Change, error) {
	found, err := list(0, func(page gl.ListOptions) ([]*gl.BasicMergeRequest, *gl.Response, error) {
		options := &gl.ListMergeRequestsRelatedToIssueOptions{ListOptions: page}
		return c.rest.Issues.ListMergeRequestsRelatedToIssue(repo.Path, int64(number), options, gl.WithContext(ctx))
	})
	var changes []forge.Change
	for _, m := range found {
		if strings.HasPrefix(valueOf(m.References).Full, repo.Path+"!") {
			changes = append(changes, convertChange(m))
		}
	}
	return changes, transport.Describe(err, "listing the merge requests of %s", repo.Path)
}
