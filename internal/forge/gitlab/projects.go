package gitlab

import (
	"context"
	"fmt"
	"slices"
	"strings"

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
