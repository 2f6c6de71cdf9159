package gitlab

import (
	"cmp"
	"context"
	"fmt"

	"tatara/internal/forge/internal/batch"
	"tatara/internal/forge/internal/gql"
)

// gitRef is a branch or a commit of a project.
type gitRef struct{ path, name string }

// resolved is the commit that a ref names. Its sha is empty when there is none.
type resolved struct {
	sha string
	err error
}

// resolve returns the commits of refs, in order.
func (c *Client) resolve(ctx context.Context, refs []gitRef) []resolved {
	answers := gql.All[project](ctx, c.graphql, batch.Spread{Least: 15, Most: 15}, refs, func(ref gitRef) string {
		return inProject(ref.path, lastCommitOf(ref.name))
	})
	commits := make([]resolved, len(refs))
	for i, answer := range answers {
		commits[i].err = cmp.Or(answer.Failure, answer.Errors.First())
		if commits[i].err == nil {
			commits[i].sha = answer.Value.Repository.Tree.LastCommit.Sha
		}
	}
	return commits
}

func lastCommitOf(ref string) string {
	return fmt.Sprintf("repository { tree(ref: %s) { lastCommit { sha } } }", gql.String(ref))
}
