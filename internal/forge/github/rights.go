package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"tatara/internal/fault"
	"tatara/internal/forge"
	"tatara/internal/forge/internal/batch"
	"tatara/internal/forge/internal/gql"
	"tatara/internal/forge/internal/rights"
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
	if transport.Refusal(err, http.StatusForbidden, "") && fault.Of(err) == fault.Final {
		return false, fmt.Errorf("%w; %s", transport.Describe(err, "asking what %s may do in %s", login, repo.Path), c.roleAdvice())
	}
	can := slices.Contains([]string{"admin", "maintain", "write"}, level.GetPermission())
	return can, transport.Describe(err, "asking what %s may do in %s", login, repo.Path)
}

// roleAdvice says what a token needs in order to learn other accounts' roles.
func (c *Client) roleAdvice() string {
	if c.hasPrefix("ghs_") {
		return `the token must cover this repository and have the permission "Metadata: read"`
	}
	return "GitHub tells roles only to those who can push, so give the token's account the Write role, and a classic token the repo scope"
}

// Members lists who can be assigned an issue, which any token may ask. The list of collaborators
// takes push access, and can leave out an organisation's private members.
func (c *Client) Members(ctx context.Context, repo forge.Repo, limit int) ([]string, error) {
	members := &batch.List[string, string]{Key: repo.Path, Limit: limit}
	gql.Pager(c.graphql, batch.Spread{Most: 1}, func(ask batch.Ask[string]) string {
		return inRepository(ask.Key, fmt.Sprintf("assignableUsers(%s) { %s nodes { login } }", gql.First(ask), gql.Forward))
	}, func(r *repository, errs gql.Errors) batch.Page[string] {
		return gql.Whole(r.AssignableUsers, errs, func(a *actor) (string, bool) { return a.Login, true })
	}).Finish(ctx, members)
	return members.Items, transport.Describe(members.Err, "listing the members of %s", repo.Path)
}

// IsInstalled implements forge.Reader. An App can write under its own name only where it is installed.
func (c *Client) IsInstalled(_ context.Context, _ forge.Repo, login string) (bool, error) {
	return strings.HasSuffix(login, appSuffix), nil
}

const actionsLogin = "github-actions" + appSuffix

// token is what GitHub tells of the token. Only a classic one lists its scopes, and only the others need their login.
type token struct {
	classic bool
	scopes  []string
	login   string
}

func (t token) has(scope string) bool { return slices.Contains(t.scopes, scope) }
func (t token) isApp() bool           { return strings.HasSuffix(t.login, appSuffix) }

// hasPermissions reports whether the token is an App's or a fine-grained one, which have permissions in place of scopes.
func (c *Client) hasPermissions() bool {
	return c.hasPrefix("ghs_", "ghu_", "github_pat_")
}

func (c *Client) hasPrefix(prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(c.Host.Token, prefix) })
}

// describeToken reads the header of any REST reply. An App's can hold an empty list
// of scopes too, so that means "none" only for a token whose prefix shows it to be classic.
func (c *Client) describeToken(ctx context.Context, header http.Header) (token, error) {
	listed := header.Values("X-OAuth-Scopes")
	scopes := strings.FieldsFunc(strings.Join(listed, ","), func(r rune) bool { return r == ',' || r == ' ' })
	if len(scopes) > 0 && !c.hasPermissions() || listed != nil && c.hasPrefix("ghp_", "gho_") {
		return token{classic: true, scopes: scopes}, nil
	}
	login, err := c.Viewer(ctx)
	return token{login: login}, err
}

// Rights implements forge.Reader. An account has a role, and an App has none.
func (c *Client) Rights(ctx context.Context, repo forge.Repo) (forge.Rights, error) {
	owner, name := split(repo.Path)
	found, resp, err := c.rest.Repositories.Get(ctx, owner, name)
	if err != nil {
		return forge.Rights{}, transport.Describe(err, "asking what the token may do in %s", repo.Path)
	}
	t, err := c.describeToken(ctx, resp.Header)
	if err != nil {
		return forge.Rights{}, err
	}
	scoped := t.has("repo") || t.has("public_repo") && !found.GetPrivate()
	var lacks rights.Lacks
	lacks.Add(found.GetArchived(), rights.Archived)
	lacks.Add(!found.GetHasIssues(), rights.GitHubIssuesOff)
	lacks.Add(!t.classic, rights.GitHubScopesUntold)
	lacks.Add(t.classic && !scoped, rights.RepoScope)
	lacks.Add(!t.isApp() && !found.GetPermissions()["push"], rights.WriteRole)
	if !found.GetArchived() {
		lacks = append(lacks, c.advisoryLack(ctx, found, t))
	}
	return lacks.Rights(), nil
}
