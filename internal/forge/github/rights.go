package github

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"strings"

	"tatara/internal/forge"
	"tatara/internal/forge/internal/batch"
	"tatara/internal/forge/transport"
)

// CanPush implements forge.Reader.
func (c *Client) CanPush(ctx context.Context, repo forge.Repo, login string) (bool, error) {
	if login == "" {
		return false, nil
	}
	owner, name := split(repo.Path)
	level, _, err := c.rest.Repositories.GetPermissionLevel(ctx, owner, name, url.PathEscape(login))
	if errors.Is(err, forge.ErrNotFound) {
		return false, nil
	}
	can := slices.Contains([]string{"admin", "maintain", "write"}, level.GetPermission())
	return can, transport.Describe(err, "asking what %s may do in %s", login, repo.Path)
}

// Rights implements forge.Reader. Only a classic token lists its scopes, and only an account has a role.
func (c *Client) Rights(ctx context.Context, repo forge.Repo) (forge.Rights, error) {
	owner, name := split(repo.Path)
	found, resp, err := c.rest.Repositories.Get(ctx, owner, name)
	if err != nil {
		return forge.Rights{}, transport.Describe(err, "asking what the token may do in %s", repo.Path)
	}
	header := resp.Header.Values("X-OAuth-Scopes")
	classic, app := header != nil, false
	if !classic {
		login, err := c.Viewer(ctx)
		if err != nil {
			return forge.Rights{}, err
		}
		app = strings.HasSuffix(login, appSuffix)
	}
	rights := batch.NewGrant(classic, found.GetArchived(), found.GetHasIssues())
	scopes := strings.FieldsFunc(strings.Join(header, ","), func(r rune) bool { return r == ',' || r == ' ' })
	scoped := slices.Contains(scopes, "repo") || slices.Contains(scopes, "public_repo") && !found.GetPrivate()
	if classic && !scoped {
		rights.Deny("give the token the repo scope (public_repo is enough for a public repository)", &rights.FileIssues, &rights.Label, &rights.Push)
	}
	if !app && !found.GetPermissions()["push"] {
		rights.Deny("give the token's account the Write role: without it GitHub drops the labels of a new issue", &rights.Label, &rights.Push)
	}
	return rights.Rights, nil
}
