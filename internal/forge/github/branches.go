package github

import (
	"context"
	"fmt"

	"tatara/internal/forge"
	"tatara/internal/forge/internal/batch"
	"tatara/internal/forge/internal/gql"
	"tatara/internal/forge/transport"
	"tatara/internal/parallel"
)

const branchPrefix = "refs/heads/"

func inBranch(branch, selection string) string {
	return fmt.Sprintf("ref(qualifiedName: %s) { %s }", gql.String(branchPrefix+branch), selection)
}

// BranchTips implements forge.Conventions.
func (c *Client) BranchTips(ctx context.Context, branches []forge.BranchRef) []forge.BranchTip {
	type withRef struct{ Ref *struct{ Target *commit } }
	target := "target { " + commitFields(batch.Ask[commitRef]{Size: batch.PageSize}, "") + " }"
	answers := gql.All[withRef](ctx, c.graphql, batch.Spread{Least: 5, Most: 10}, branches, func(b forge.BranchRef) string {
		return inRepository(b.Path, inBranch(b.Name, target))
	})
	tips := make([]forge.BranchTip, len(branches))
	var heads []headChecks
	for i, answer := range answers {
		err := answer.Failure
		switch errs := answer.Errors.Under("ref"); {
		case err != nil:
		case answer.Value.Ref == nil || answer.Value.Ref.Target == nil:
			err = errs.First()
		default:
			head := answer.Value.Ref.Target
			tips[i].Head = head.Oid
			heads = append(heads, beginChecks(branches[i].Path, head, errs.Under("target"), &tips[i].CI))
		}
		tips[i].Err = transport.Describe(err, "reading the branch %s of %s", branches[i].Name, branches[i].Path)
	}
	c.finishChecks(ctx, heads)
	return tips
}

// headChecks are the checks of a branch's head while they are read, and the place for their verdict.
type headChecks struct {
	list    *checkList
	verdict *forge.CI
}

// beginChecks takes the first page of checks, and the rollup's state in case the checks can't be read.
func beginChecks(path string, head *commit, errs gql.Errors, verdict *forge.CI) headChecks {
	list := &checkList{Key: commitRef{path, head.Oid}}
	list.Add(head.checks(errs))
	verdict.Status = head.Verdict.status(errs.Under("verdict"))
	return headChecks{list: list, verdict: verdict}
}

func (c *Client) finishChecks(ctx context.Context, heads []headChecks) {
	var lists []*checkList
	for _, head := range heads {
		lists = append(lists, head.list)
	}
	c.checks("").Finish(ctx, lists...)
	parallel.Each(heads, func(_ int, head headChecks) {
		if head.list.Err == nil {
			*head.verdict = judgeBranch(head.list.Items)
		} else if status := head.verdict.Status; status == forge.CIFailure || status == forge.CIPending {
			*head.verdict = c.explain(ctx, head.list.Key, status)
		}
	})
}
