package gitlab

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"tatara/internal/fault"
	"tatara/internal/forge"
	"tatara/internal/forge/internal/batch"
	"tatara/internal/forge/internal/gql"
	"tatara/internal/forge/transport"
	"tatara/internal/parallel"
)

// usualBranch is asked for before the default branch is known; other projects take a second request.
const usualBranch = "main"

const projectFields = `id description visibility archived issuesEnabled ciConfigPathOrDefault publicJobs
	issuesAccessLevel { stringValue } mergeRequestsAccessLevel { stringValue } userPermissions { downloadCode readMergeRequest }
	` + defaultBranchFields

const defaultBranchFields = "repository { rootRef tree { lastCommit { sha } } }"

// project holds whatever a query selected of one.
type project struct {
	ID, FullPath, Description, Visibility, CIConfigPathOrDefault string
	Archived, IssuesEnabled                                      bool
	PublicJobs                                                   *bool
	IssuesAccessLevel, MergeRequestsAccessLevel                  struct{ StringValue string }
	UserPermissions                                              role
	PushRules                                                    *struct{ RejectUnsignedCommits bool }
	Repository                                                   struct {
		RootRef     string
		BranchNames []string
		Tree        struct {
			LastCommit struct{ Sha string }
			Trees      *gql.Connection[entry]
		}
		Blobs *gql.Connection[entry]
	}
	Labels *gql.Connection[label]
	Issue  *issue
	Issues *gql.Connection[issue]
	// An overview's lists of issues.
	Issues0, Issues1, Issues2, Issues3, Issues4 *gql.Connection[issue]
	WorkItems                                   *gql.Connection[workItem]
	MergeRequest                                *mergeRequest
	MergeRequests                               *gql.Connection[mergeRequest]
	Pipelines                                   *gql.Connection[pipeline]
}

// role is what the token's role allows in a project.
type role struct{ DownloadCode, ReadMergeRequest, CreateIssue, AdminIssue, PushCode, AdminProject bool }

// overviewLists is how many of the lists of issues an overview can hold. A fifth
// would pass the complexity limit, unless the first ones ask only for a length.
func overviewLists(first batch.FirstPages) int {
	if len(first.Issues) > 0 && first.Issues[0].Size == 0 {
		return min(len(first.Issues), 5)
	}
	return min(len(first.Issues), 4)
}

// Survey implements forge.Surveyor.
func (c *Client) Survey(ctx context.Context, req forge.SurveyRequest) []forge.State {
	states := c.Source.Survey(ctx, req)
	c.confirmPublic(ctx, states)
	return states
}

func (c *Client) overviews(ctx context.Context, paths []string, first batch.FirstPages) ([]batch.Overview, error) {
	found, err := c.projects(ctx, paths, first)
	if err != nil {
		return nil, err
	}
	overviews := make([]batch.Overview, len(paths))
	parallel.Each(paths, func(i int, path string) {
		result := found[strings.ToLower(path)]
		if result.Value == nil {
			result, overviews[i].Err = c.renamed(ctx, path, first)
		}
		if overviews[i].Err == nil {
			overviews[i] = c.overview(result, first)
		}
	})
	for _, overview := range overviews {
		if errors.Is(overview.Err, transport.ErrTooHeavy) {
			return nil, overview.Err
		}
	}
	if first.MainCI {
		c.readOtherBranches(ctx, overviews)
	}
	return overviews, nil
}

// projects returns the projects by their lower-case path. One that is not at that path today has no Value.
func (c *Client) projects(ctx context.Context, paths []string, first batch.FirstPages) (map[string]gql.Result[project], error) {
	selections := []string{projectFields}
	if first.Changes.Size > 0 {
		selections = append(selections, changesSelection(first.Changes))
	}
	if first.Labels.Size > 0 {
		selections = append(selections, labelsSelection(first.Labels))
	}
	if first.MainCI {
		selections = append(selections, mainPipeline(usualBranch, jobNames))
	}
	for i, ask := range first.Issues[:overviewLists(first)] {
		selections = append(selections, fmt.Sprintf("issues%d: %s", i, issuesSelection(ask)))
	}
	found, err := c.inProjects(ctx, paths, strings.Join(selections, "\n"))
	// A project that an error took out of a batch is asked for again, alone, and its error shows then.
	if alone := found[strings.ToLower(paths[0])]; err == nil && len(paths) == 1 && alone.Value == nil {
		err = alone.Errors.First()
	}
	return found, err
}

// renamed finds a project that GraphQL left out: only REST follows a rename.
func (c *Client) renamed(ctx context.Context, path string, first batch.FirstPages) (gql.Result[project], error) {
	moved, err := c.settings(ctx, path)
	if err != nil {
		return gql.Result[project]{}, err
	}
	found, err := c.projects(ctx, []string{moved.PathWithNamespace}, first)
	result := found[strings.ToLower(moved.PathWithNamespace)]
	if err == nil {
		err = result.Err()
	}
	return result, err
}

// overview leaves Main empty when the default branch isn't the usual one.
func (c *Client) overview(result gql.Result[project], first batch.FirstPages) batch.Overview {
	p := result.Value
	errs := result.Errors
	overview := batch.Overview{RepoID: p.ID, Changes: changesPage(p, errs), Labels: projectLabelsPage(p, errs), Repo: forge.Repo{
		Kind: forge.GitLab, Path: p.FullPath, URL: c.Host.URL + "/" + p.FullPath, Description: p.Description,
		Visibility: p.visibility(), Archived: p.Archived, IssuesEnabled: p.IssuesEnabled, CIConfigPath: p.CIConfigPathOrDefault,
	}}
	// An empty project already has a name for its default branch.
	if head := p.Repository.Tree.LastCommit.Sha; head != "" {
		overview.Repo.DefaultBranch = p.Repository.RootRef
		overview.Repo.Head = head
	}
	for i, issues := range []*gql.Connection[issue]{p.Issues0, p.Issues1, p.Issues2, p.Issues3, p.Issues4}[:overviewLists(first)] {
		overview.Issues = append(overview.Issues, gql.Whole(issues, errs.Under(fmt.Sprint("issues", i)), (*issue).convert))
	}
	// What a role may not see comes back as an empty list, with no error.
	if p.MergeRequestsAccessLevel.StringValue == "DISABLED" {
		overview.Changes = batch.Page[forge.Change]{}
	} else if !p.UserPermissions.ReadMergeRequest {
		overview.Changes.Err = fault.Final.Errorf("the token's role may not read merge requests")
	}
	switch {
	case !p.UserPermissions.DownloadCode || len(errs.Under("repository")) > 0:
		overview.Main.Status = forge.CIUnknown
	case overview.Repo.DefaultBranch == "":
		overview.Main.Status = forge.CINone
	case overview.Repo.DefaultBranch == usualBranch:
		overview.Main = mainCI(p, errs)
	}
	return overview
}

// readOtherBranches fills in the CI that overview left empty.
func (c *Client) readOtherBranches(ctx context.Context, overviews []batch.Overview) {
	var unread []*batch.Overview
	for i, overview := range overviews {
		if overview.Err == nil && overview.Main.Status == "" {
			overviews[i].Main.Status = forge.CIUnknown
			unread = append(unread, &overviews[i])
		}
	}
	gql.ForEach(ctx, c.graphql, batch.Spread{Least: 10, Most: 10}, unread, func(o *batch.Overview) string {
		return inProject(o.Repo.Path, mainPipeline(o.Repo.DefaultBranch, jobNames))
	}, func(o *batch.Overview, p *project, errs gql.Errors) { o.Main = mainCI(p, errs) })
}
