// Package github is the adapter for github.com, TENANT.ghe.com and GitHub Enterprise Server.
package github

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"

	gh "github.com/google/go-github/v62/github"

	"tatara/internal/forge"
	"tatara/internal/forge/internal/batch"
	"tatara/internal/forge/internal/gql"
	"tatara/internal/forge/transport"
)

// Client is one GitHub installation.
type Client struct {
	*batch.Source
	rest    *gh.Client
	graphql gql.Client
	edition edition
}

var _ forge.Forge = (*Client)(nil)

// graphqlPath resolves to /api/graphql on Enterprise Server, and to /graphql elsewhere.
const graphqlPath = "../graphql"

// New returns a client for host. It sends no request.
func New(host forge.Host) (*Client, error) { return NewWithClock(host, transport.WallClock{}) }

// NewWithClock is New with the waiting left to clock.
func NewWithClock(host forge.Host, clock transport.Clock) (*Client, error) {
	root, err := transport.ParseRoot(host)
	if err != nil {
		return nil, err
	}
	host.Kind = forge.GitHub
	host.URL = root.String()
	api := apiRoot(root)
	policy := transport.New(transport.Config{
		API: api, Token: host.Token, WriteGap: time.Second, QueryTime: time.Minute, Clock: clock, OnWait: host.OnWait,
	})
	c := &Client{rest: gh.NewClient(&http.Client{Transport: policy}), edition: editionAt(root)}
	c.rest.BaseURL = api
	c.graphql = gql.Client{Policy: policy, Post: func(ctx context.Context, request gql.Request, reply any) error {
		return c.send(ctx, http.MethodPost, graphqlPath, request, reply)
	}}
	c.Source = &batch.Source{
		Host:           host,
		ForgeTime:      policy.ForgeTime,
		Overviews:      c.overviews,
		GlanceSize:     17,
		Issues:         gql.Pager(c.graphql, batch.Spread{Most: 5}, c.issuesField, issuesPage),
		Changes:        gql.Pager(c.graphql, batch.Spread{Least: 4, Most: 20}, changesField, changesPage),
		Labels:         gql.Pager(c.graphql, batch.Spread{Least: 10, Most: 10}, repoLabelsField, repoLabelsPage),
		OneIssue:       gql.Pager(c.graphql, batch.Spread{Least: 20, Most: 50}, oneIssueField, oneIssuePage),
		Commenters:     gql.Pager(c.graphql, batch.Spread{Least: 15, Most: 30}, commentersField, commentersPage),
		NewestComments: newestComments.Pager(c.graphql, batch.Spread{Least: 5, Most: 20}),
		OldestComments: oldestComments.Pager(c.graphql, batch.Spread{Most: 1}),
	}
	return c, nil
}

// send makes a call that the library lacks, or whose reply has a field that the library drops.
func (c *Client) send(ctx context.Context, method, path string, body, reply any) error {
	req, err := c.rest.NewRequest(method, path, body)
	if err == nil {
		_, err = c.rest.Do(ctx, req, reply)
	}
	return err
}

func split(path string) (owner, name string) {
	owner, name, _ = strings.Cut(path, "/")
	return owner, name
}

// inRepository selects fields of a repository. GitHub follows renames and ignores case here.
func inRepository(path, selection string) string {
	owner, name := split(path)
	return fmt.Sprintf("repository(owner: %s, name: %s) { %s }", gql.String(owner), gql.String(name), selection)
}

const (
	actorFields = "{ __typename login }"
	appSuffix   = "[bot]"
)

// actor is an account as GraphQL gives it; a deleted one is null.
type actor struct {
	Type  string `json:"__typename"`
	Login string
}

// login spells an App as REST does, so that a user can't pass for the App of the same name.
func (a actor) login() string {
	if a.Type == "Bot" && !strings.HasSuffix(a.Login, appSuffix) {
		return a.Login + appSuffix
	}
	return a.Login
}

// Viewer asks GraphQL, because GET /user is refused to App and Actions tokens.
func (c *Client) Viewer(ctx context.Context) (string, error) {
	viewer, err := gql.Field[actor](ctx, c.graphql, "viewer "+actorFields)
	if err != nil {
		return "", transport.Describe(err, "asking who the token is")
	}
	// The schema types every viewer as a User, so an installation token is told by its prefix.
	if c.hasPrefix("ghs_") {
		viewer.Value.Type = "Bot"
	}
	return viewer.Value.login(), nil
}

// Owned implements forge.Surveyor.
func (c *Client) Owned(ctx context.Context, owner string) ([]string, error) {
	type named struct{ NameWithOwner string }
	type account struct{ Repositories *gql.Connection[named] }
	paths, err := gql.Pager(c.graphql, batch.Spread{Most: 1}, func(ask batch.Ask[string]) string {
		return fmt.Sprintf(`repositoryOwner(login: %s) {
			repositories(%s, ownerAffiliations: [OWNER], isArchived: false, orderBy: {field: NAME, direction: ASC}) {
				totalCount %s nodes { nameWithOwner } } }`, gql.String(ask.Key), gql.First(ask), gql.Forward)
	}, func(a *account, errs gql.Errors) batch.Page[string] {
		page := gql.Whole(a.Repositories, errs.Under("repositories"), func(r *named) (string, bool) { return r.NameWithOwner, true })
		if err := batch.CheckRepoCount(page.Total); err != nil {
			return batch.Page[string]{Err: err}
		}
		return page
	}).All(ctx, owner)
	return paths, transport.Describe(err, "listing the repositories of %s", owner)
}
