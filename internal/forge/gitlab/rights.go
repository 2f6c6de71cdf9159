package gitlab

import (
	"cmp"
	"context"
	"errors"
	"slices"

	gl "gitlab.com/gitlab-org/api/client-go"

	"tatara/internal/forge"
	"tatara/internal/forge/internal/batch"
	"tatara/internal/forge/internal/gql"
	"tatara/internal/forge/internal/rights"
	"tatara/internal/forge/transport"
)

// CanPush implements forge.Reader. It counts membership that is inherited from groups.
func (c *Client) CanPush(ctx context.Context, repo forge.Repo, login string) (bool, error) {
	if login == "" {
		return false, nil
	}
	var member gl.ProjectMember
	id, err := c.userID(ctx, login)
	if err == nil {
		member, err = one(c.rest.ProjectMembers.GetInheritedProjectMember(repo.Path, id, gl.WithContext(ctx)))
	}
	if errors.Is(err, forge.ErrNotFound) {
		return false, nil
	}
	return member.AccessLevel >= gl.DeveloperPermissions, transport.Describe(err, "asking what %s may do in %s", login, repo.Path)
}

// Rights implements forge.Reader. The role and the token's scopes must both allow a thing.
func (c *Client) Rights(ctx context.Context, repo forge.Repo) (forge.Rights, error) {
	p, err := c.permissions(ctx, repo.Path)
	if err != nil {
		return forge.Rights{}, transport.Describe(err, "asking what the token may do in %s", repo.Path)
	}
	// An OAuth token, such as a glab login, is refused here, and a fine-grained one lists no such scope.
	token, err := one(c.rest.PersonalAccessTokens.GetSinglePersonalAccessToken(gl.WithContext(ctx)))
	told := err == nil && !slices.Contains(token.Scopes, "granular")
	role := p.UserPermissions
	labelling := c.labelRights(ctx, []forge.Repo{repo}, func(int) bool { return role.PushCode })[0]
	var lacks rights.Lacks
	lacks.Add(p.Archived, rights.Archived)
	lacks.Add(!p.IssuesEnabled, rights.GitLabIssuesOff)
	lacks.Add(!told, rights.GitLabScopesUntold)
	lacks.Add(told && !slices.Contains(token.Scopes, "api"), rights.APIScope)
	lacks.Add(!role.CreateIssue, rights.Membership)
	lacks.Add(labelling == forge.Denied, rights.ReporterRole)
	lacks.Add(labelling == forge.Untold, rights.ReporterRoleUntold)
	lacks.Add(!role.PushCode, rights.DeveloperRole)
	return lacks.Rights(), nil
}

// labelRights says, in order, whether the token's role may label issues. Whoever pushes may. For
// the others it asks in a query of its own, because older releases refuse any that names adminIssue.
func (c *Client) labelRights(ctx context.Context, repos []forge.Repo, pushes func(place int) bool) []forge.Right {
	answers := slices.Repeat([]forge.Right{forge.Allowed}, len(repos))
	places := slices.DeleteFunc(batch.Places(repos), pushes)
	var doubtful []forge.Repo
	for _, i := range places {
		doubtful = append(doubtful, repos[i])
	}
	found, _ := c.eachProject(ctx, doubtful, "userPermissions { adminIssue }") // a failure leaves the right untold
	for n, p := range found {
		if p == nil {
			answers[places[n]] = forge.Untold
		} else if !p.UserPermissions.AdminIssue {
			answers[places[n]] = forge.Denied
		}
	}
	return answers
}

// permissions also asks who the token is, since GraphQL can answer an expired token as it answers a visitor.
func (c *Client) permissions(ctx context.Context, path string) (*project, error) {
	results, err := gql.Fields[project](ctx, c.graphql, []string{
		"currentUser { username }", inProject(path, "archived issuesEnabled userPermissions { createIssue pushCode }"),
	})
	if err != nil {
		return nil, err
	}
	if viewer := results[0]; viewer.Value == nil {
		return nil, cmp.Or(viewer.Errors.First(), forge.ErrUnauthorized)
	}
	return results[1].Value, results[1].Err()
}
