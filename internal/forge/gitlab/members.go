package gitlab

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	gl "gitlab.com/gitlab-org/api/client-go"

	"tatara/internal/forge"
	"tatara/internal/forge/internal/gql"
	"tatara/internal/forge/transport"
)

// Members implements forge.Reader. It counts membership that is inherited from groups.
func (c *Client) Members(ctx context.Context, repo forge.Repo, limit int) ([]string, error) {
	members, err := list(limit, func(page gl.ListOptions) ([]*gl.ProjectMember, *gl.Response, error) {
		return c.rest.ProjectMembers.ListAllProjectMembers(repo.Path, &gl.ListProjectMembersOptions{ListOptions: page}, gl.WithContext(ctx))
	})
	logins := make([]string, len(members))
	for i, member := range members {
		logins[i] = member.Username
	}
	return logins, transport.Describe(err, "listing the members of %s", repo.Path)
}

// tokenUser is how GitLab names the user of an access token, after the id of the project or group that made it.
var tokenUser = regexp.MustCompile(`^(project|group)_(\d+)_bot`)

// IsInstalled implements forge.Reader. A token's user outlives its membership. Anyone can
// take such a name, or make a token in a project of their own, so both the type and the id are checked.
func (c *Client) IsInstalled(ctx context.Context, repo forge.Repo, login string) (bool, error) {
	name := tokenUser.FindStringSubmatch(login)
	if name == nil {
		return false, nil
	}
	fields := []string{fmt.Sprintf("user(username: %s) { type }", gql.String(login)), inProject(repo.Path, "id")}
	for group := path.Dir(repo.Path); group != "."; group = path.Dir(group) {
		fields = append(fields, fmt.Sprintf("group(fullPath: %s) { id }", gql.String(group)))
	}
	type node struct{ Type, ID string }
	results, err := gql.Fields[node](ctx, c.graphql, fields)
	if err != nil {
		return false, transport.Describe(err, "asking what %s is", login)
	}
	if account := results[0]; account.Value == nil || account.Value.Type != "PROJECT_BOT" {
		return false, transport.Describe(account.Errors.First(), "asking what %s is", login)
	}
	maker := "gid://gitlab/" + name[1] + "/" + name[2]
	return slices.ContainsFunc(results[1:], func(r gql.Result[node]) bool { return r.Value != nil && strings.EqualFold(r.Value.ID, maker) }), nil
}
