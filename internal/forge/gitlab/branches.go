package gitlab

import (
	"context"

	"tatara/internal/forge"
	"tatara/internal/forge/internal/batch"
	"tatara/internal/forge/internal/gql"
	"tatara/internal/forge/transport"
)

// BranchTips implements forge.Conventions. The full name of the ref keeps a tag from standing in for the branch.
func (c *Client) BranchTips(ctx context.Context, branches []forge.BranchRef) []forge.BranchTip {
	answers := gql.All[project](ctx, c.graphql, batch.Spread{Least: 5, Most: 6}, branches, func(b forge.BranchRef) string {
		return inProject(b.Path, lastCommitOf("refs/heads/"+b.Name)+" "+mainPipeline(b.Name, jobNames))
	})
	tips := make([]forge.BranchTip, len(branches))
	for i, answer := range answers {
		err := answer.Failure
		if err == nil {
			tips[i] = forge.BranchTip{Head: answer.Value.Repository.Tree.LastCommit.Sha, CI: mainCI(answer.Value, answer.Errors)}
			err = answer.Errors.Under("repository").First()
		}
		tips[i].Err = transport.Describe(err, "reading the branch %s of %s", branches[i].Name, branches[i].Path)
	}
	return tips
}
