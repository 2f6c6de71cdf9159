package github

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"tatara/internal/forge"
	"tatara/internal/forge/internal/batch"
	"tatara/internal/forge/internal/gql"
	"tatara/internal/parallel"
)

const accessSelection = `collaborators(login: %[1]s, first: 1) { edges { permission node { login } } }
	assignableUsers(query: %[1]s, first: 20) { pageInfo { hasNextPage } nodes { login } }`

type collaborators struct {
	Edges []struct {
		Permission string
		Node       actor
	}
}

// CanPushEach implements forge.Reviewer. Whoever GraphQL leaves in doubt takes a request of their own.
func (c *Client) CanPushEach(ctx context.Context, accounts []forge.AuthorRef) []forge.Access {
	answers := make([]forge.Access, len(accounts))
	settled := make([]bool, len(accounts))
	var people []int
	for i, account := range accounts {
		// An App has no role.
		settled[i] = account.Login == "" || strings.HasSuffix(account.Login, appSuffix)
		if !settled[i] {
			people = append(people, i)
		}
	}
	gql.ForEach(ctx, c.graphql, batch.Spread{Least: 50, Most: 50}, people, func(i int) string {
		return inRepository(accounts[i].Path, fmt.Sprintf(accessSelection, gql.String(accounts[i].Login)))
	}, func(i int, r *repository, errs gql.Errors) {
		if len(errs) == 0 {
			answers[i].CanPush, settled[i] = r.access(accounts[i].Login)
		}
	})
	parallel.Each(accounts, func(i int, account forge.AuthorRef) {
		if !settled[i] {
			answers[i].CanPush, answers[i].Err = c.CanPush(ctx, forge.Repo{Path: account.Path}, account.Login)
		}
	})
	return answers
}

// access reads accessSelection. The collaborators can leave out an organisation's private
// members, so someone who is not among them is a stranger only if they can't be assigned either.
func (r *repository) access(login string) (canPush, settled bool) {
	for _, edge := range r.Collaborators.Edges {
		if strings.EqualFold(edge.Node.Login, login) {
			return slices.Contains([]string{"ADMIN", "MAINTAIN", "WRITE"}, edge.Permission), true
		}
	}
	assignable := slices.ContainsFunc(r.AssignableUsers.Each(), func(a *actor) bool { return strings.EqualFold(a.Login, login) })
	return false, r.AssignableUsers != nil && !assignable && !r.AssignableUsers.PageInfo.HasNextPage
}
