package gitlab

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"tatara/internal/forge"
	"tatara/internal/forge/internal/batch"
	"tatara/internal/forge/internal/gql"
)

// projectsField selects the same fields of up to 50 projects, for little more than the complexity of one.
func projectsField(paths []string, selection string) string {
	return fmt.Sprintf("projects(fullPaths: %s, first: %d) { nodes { fullPath %s } }", gql.Strings(paths), len(paths), selection)
}

// inProjects returns projects by their lower-case path.
// One that is missing has the error that took a project out, if there was any.
func (c *Client) inProjects(ctx context.Context, paths []string, selection string) (map[string]gql.Result[project], error) {
	paths = slices.Compact(slices.Sorted(slices.Values(paths)))
	reply, err := gql.Field[gql.Connection[project]](ctx, c.graphql, projectsField(paths, selection))
	if err != nil {
		return nil, err
	}
	var missing gql.Result[project]
	for i, p := range reply.Value.Nodes {
		if p == nil {
			missing.Errors = append(missing.Errors, reply.Errors.Under("nodes", fmt.Sprint(i))...)
		}
	}
	if reply.Value.Nodes == nil {
		missing.Errors = reply.Errors
	}
	found := map[string]gql.Result[project]{}
	for _, path := range paths {
		found[strings.ToLower(path)] = missing
	}
	for i, p := range reply.Value.Nodes {
		if p != nil {
			found[strings.ToLower(p.FullPath)] = gql.Result[project]{Value: p, Errors: reply.Errors.Under("nodes", fmt.Sprint(i))}
		}
	}
	return found, nil
}

// eachProject selects fields of many projects, and returns them in order. Where one is nil, its error says why.
func (c *Client) eachProject(ctx context.Context, repos []forge.Repo, selection string) ([]*project, []error) {
	projects := make([]*project, len(repos))
	failures := slices.Repeat([]error{forge.ErrNotFound}, len(repos))
	// branchNames alone has a complexity of 170, to which each project adds a hundredth.
	batch.Run(ctx, batch.Places(repos), batch.Spread{Least: 25, Most: 35}, func(ctx context.Context, places []int, _ int) error {
		var paths []string
		for _, i := range places {
			paths = append(paths, repos[i].Path)
		}
		found, err := c.inProjects(ctx, paths, selection)
		for _, i := range places {
			projects[i] = found[strings.ToLower(repos[i].Path)].Value
		}
		return err
	}, func(i int, err error) { failures[i] = err })
	return projects, failures
}
