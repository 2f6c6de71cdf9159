// Package gitlab is the adapter for gitlab.com and self-managed GitLab.
package gitlab

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	gl "gitlab.com/gitlab-org/api/client-go"

	"tatara/internal/forge"
	"tatara/internal/forge/internal/batch"
	"tatara/internal/forge/internal/gql"
	"tatara/internal/forge/transport"
)

// Client is one GitLab installation.
type Client struct {
	*batch.Source
	rest    *gl.Client
	graphql gql.Client
}

var _ forge.Forge = (*Client)(nil)

// New returns a client for host. It sends no request.
func New(host forge.Host) (*Client, error) { return NewWithClock(host, transport.WallClock{}) }

// NewWithClock is New with the waiting left to clock.
func NewWithClock(host forge.Host, clock transport.Clock) (*Client, error) {
	root, err := transport.ParseRoot(host)
	if err != nil {
		return nil, err
	}
	host.Kind = forge.GitLab
	host.URL = root.String()
	policy := transport.New(transport.Config{API: root, Token: host.Token, Clock: clock, OnWait: host.OnWait})
	// The policy adds the token and does the retrying: the library would repeat a create.
	rest, err := gl.NewAuthSourceClient(gl.Unauthenticated{}, gl.WithBaseURL(host.URL),
		gl.WithHTTPClient(&http.Client{Transport: policy}), gl.WithoutRetries(), gl.WithCustomLimiter(unlimited{}))
	if err != nil {
		return nil, fmt.Errorf("setting up %s: %w", host.URL, err)
	}
	c := &Client{rest: rest}
	c.graphql = gql.Client{Policy: policy, Post: func(ctx context.Context, request gql.Request, reply any) error {
		// The library's own GraphQL call drops a subpath.
		endpoint := &url.URL{Scheme: root.Scheme, Host: root.Host, Path: root.Path + "/api/graphql"}
		req, err := rest.NewRequestToURL(http.MethodPost, endpoint, request, []gl.RequestOptionFunc{gl.WithContext(ctx)})
		if err == nil {
			_, err = rest.Do(req, reply)
		}
		return err
	}}
	// Each Most keeps its query under GitLab's complexity limit of 250.
	c.Source = &batch.Source{
		Host:           host,
		ForgeTime:      policy.ForgeTime,
		Overviews:      c.overviews,
		GlanceSize:     25,
		Issues:         gql.Pager(c.graphql, batch.Spread{Most: 4}, issuesField, issuesPage),
		Changes:        gql.Pager(c.graphql, batch.Spread{Least: 4, Most: 6}, changesField, changesPage),
		Labels:         gql.Pager(c.graphql, batch.Spread{Least: 10, Most: 10}, projectLabelsField, projectLabelsPage),
		OneIssue:       gql.Pager(c.graphql, batch.Spread{Least: 7, Most: 7}, oneIssueField, oneIssuePage),
		Commenters:     gql.Pager(c.graphql, batch.Spread{Least: 15, Most: 15}, commentersField, commentersPage),
		NewestComments: newestComments.Pager(c.graphql, batch.Spread{Least: 5, Most: 7}),
		OldestComments: oldestComments.Pager(c.graphql, batch.Spread{Most: 1}),
	}
	return c, nil
}

// unlimited replaces the library's limiter, which races on concurrent first requests.
type unlimited struct{}

func (unlimited) Wait(context.Context) error { return nil }

func inProject(path, selection string) string {
	return fmt.Sprintf("project(fullPath: %s) { %s }", gql.String(path), selection)
}

type user struct {
	Username string
	Bot      bool
}

// login is empty for the account that inherits the text of deleted ones.
func (u user) login() string {
	if u.Username == "ghost" {
		return ""
	}
	return u.Username
}

func (c *Client) userID(ctx context.Context, login string) (int64, error) {
	users, _, err := c.rest.Users.ListUsers(&gl.ListUsersOptions{Username: &login}, gl.WithContext(ctx))
	if err != nil {
		return 0, err
	}
	// With an empty name GitLab lists everyone.
	if len(users) == 0 || !strings.EqualFold(valueOf(users[0]).Username, login) {
		return 0, forge.ErrNotFound
	}
	return users[0].ID, nil
}

// Viewer implements forge.Surveyor.
func (c *Client) Viewer(ctx context.Context) (string, error) {
	viewer, err := gql.Field[user](ctx, c.graphql, "currentUser { username }")
	if errors.Is(err, forge.ErrNotFound) && !transport.Refusal(err, http.StatusNotFound, "") {
		// GraphQL can treat a token that it doesn't accept as none at all.
		err = forge.ErrUnauthorized
	}
	if err != nil {
		return "", transport.Describe(err, "asking who the token is")
	}
	return viewer.Value.Username, nil
}

// Owned uses REST, since GraphQL hides another user's namespace and doesn't follow a renamed group.
func (c *Client) Owned(ctx context.Context, owner string) ([]string, error) {
	projects, err := list(forge.MaxRepos, func(page gl.ListOptions) ([]*gl.Project, *gl.Response, error) {
		return c.rest.Groups.ListGroupProjects(owner, &gl.ListGroupProjectsOptions{
			ListOptions: page, Archived: new(false), Simple: new(true), OrderBy: new("id"), Sort: new("asc"),
			IncludeSubGroups: new(true), WithShared: new(false),
		}, gl.WithContext(ctx))
	})
	if errors.Is(err, forge.ErrNotFound) {
		projects, err = list(forge.MaxRepos, func(page gl.ListOptions) ([]*gl.Project, *gl.Response, error) {
			return c.rest.Projects.ListUserProjects(owner, &gl.ListProjectsOptions{
				ListOptions: page, Archived: new(false), Simple: new(true), OrderBy: new("id"), Sort: new("asc"),
			}, gl.WithContext(ctx))
		})
	}
	if err == nil {
		err = batch.CheckRepoCount(len(projects))
	}
	if err != nil {
		return nil, transport.Describe(err, "listing the projects of %s", owner)
	}
	paths := make([]string, len(projects))
	for i, project := range projects {
		paths[i] = project.PathWithNamespace
	}
	return paths, nil
}
