package github

import (
	"context"

	"tatara/internal/forge"
	"tatara/internal/forge/internal/batch"
	"tatara/internal/forge/internal/gql"
)

// repository holds whatever a query selected of one.
type repository struct {
	ID, NameWithOwner, Description          string
	IsPrivate, IsArchived, HasIssuesEnabled bool
	DefaultBranchRef                        *struct {
		Name   string
		Target *commit
	}
	Object          *commit
	Collaborators   collaborators
	AssignableUsers *gql.Connection[actor]
	Label           *label
	Labels          *gql.Connection[label]
	Issue           *issue
	Issues          *gql.Connection[issue]
	PullRequest     *pullRequest
	PullRequests    *gql.Connection[pullRequest]
}

// overviews names each repository once for every list. The lists are non-null in
// the schema, so one that the token may not read takes its whole repository with it.
func (c *Client) overviews(ctx context.Context, paths []string, first batch.FirstPages) ([]batch.Overview, error) {
	overviews := make([]batch.Overview, len(paths))
	var heads []headChecks
	var parts []gql.Part[repository]
	for i, path := range paths {
		overview := &overviews[i]
		parts = append(parts, gql.Part[repository]{Field: factsField(path, first), Take: func(facts gql.Result[repository]) {
			heads = append(heads, c.takeFacts(facts, first.MainCI, overview)...)
		}})
		parts = append(parts, c.listParts(path, first, overview)...)
	}
	if err := gql.Ask(ctx, c.graphql, parts); err != nil {
		return nil, err
	}
	c.finishChecks(ctx, heads)
	return overviews, nil
}

func factsField(path string, first batch.FirstPages) string {
	head := "oid"
	if first.MainCI {
		head = commitFields(batch.Ask[commitRef]{Size: batch.Shrunk(batch.PageSize, first.Shrink)}, "")
	}
	return inRepository(path, "id nameWithOwner description isPrivate isArchived hasIssuesEnabled defaultBranchRef { name target { "+head+" } }")
}

// takeFacts puts a repository's facts into its overview, and returns the checks of its head if those are to be read.
func (c *Client) takeFacts(facts gql.Result[repository], mainCI bool, overview *batch.Overview) []headChecks {
	r := facts.Value
	if r == nil {
		overview.Err = facts.Err()
		return nil
	}
	overview.Repo = c.repo(r)
	overview.RepoID = r.ID
	errs := facts.Errors.Under("defaultBranchRef")
	switch {
	case !mainCI:
	case overview.Repo.Head != "":
		return []headChecks{beginChecks(r.NameWithOwner, r.DefaultBranchRef.Target, errs.Under("target"), &overview.Main)}
	case len(errs) > 0:
		overview.Main.Status = forge.CIUnknown
	default:
		overview.Main.Status = forge.CINone
	}
	return nil
}

// listParts asks for the first pages of one repository, and puts them into its overview.
func (c *Client) listParts(path string, first batch.FirstPages, overview *batch.Overview) []gql.Part[repository] {
	var parts []gql.Part[repository]
	if ask := first.Changes; ask.Size > 0 {
		ask.Key.Path = path
		parts = append(parts, gql.PageInto(&overview.Changes, changesField(ask), changesPage))
	}
	if ask := first.Labels; ask.Size > 0 {
		ask.Key = path
		parts = append(parts, labelParts(ask, first.LabelsInUse[path], &overview.Labels)...)
	}
	if first.Threads > 0 {
		parts = append(parts, newestCommenters(path, first.Threads, &overview.Commenters))
	}
	overview.Issues = make([]batch.Page[forge.Issue], len(first.Issues))
	for i, ask := range first.Issues {
		ask.Key.Path = path
		parts = append(parts, gql.PageInto(&overview.Issues[i], c.issuesField(ask), issuesPage))
	}
	return parts
}

func (c *Client) repo(r *repository) forge.Repo {
	repo := forge.Repo{
		Kind: forge.GitHub, Path: r.NameWithOwner, URL: c.Host.URL + "/" + r.NameWithOwner, Description: r.Description,
		Visibility: forge.Public, Archived: r.IsArchived, IssuesEnabled: r.HasIssuesEnabled,
	}
	if r.IsPrivate {
		repo.Visibility = forge.Private
	}
	if branch := r.DefaultBranchRef; branch != nil {
		repo.DefaultBranch = branch.Name
		if branch.Target != nil {
			repo.Head = branch.Target.Oid
		}
	}
	return repo
}
