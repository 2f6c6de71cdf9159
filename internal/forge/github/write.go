package github

import (
	"context"
	"net/http"

	gh "github.com/google/go-github/v62/github"

	"tatara/internal/forge"
	"tatara/internal/forge/internal/gql"
	"tatara/internal/forge/transport"
)

// EnsureLabels implements forge.Writer.
func (c *Client) EnsureLabels(ctx context.Context, repo forge.Repo, labels []forge.Label) error {
	owner, name := split(repo.Path)
	return gql.EnsureLabels(ctx, c.graphql, repo, labels, func(label string) string {
		return inLabel(repo.Path, label, "id")
	}, func(label forge.Label) error {
		_, _, err := c.rest.Issues.CreateLabel(ctx, owner, name, &gh.Label{Name: &label.Name, Color: &label.Color, Description: &label.Description})
		if transport.Refusal(err, http.StatusUnprocessableEntity, "already_exists") {
			return nil
		}
		return err
	})
}

// CreateIssue implements forge.Writer.
func (c *Client) CreateIssue(ctx context.Context, repo forge.Repo, title, body string, labels []string) (forge.Issue, error) {
	owner, name := split(repo.Path)
	request := &gh.IssueRequest{Title: &title, Body: &body}
	if len(labels) > 0 {
		request.Labels = &labels
	}
	made, _, err := c.rest.Issues.Create(ctx, owner, name, request)
	if err = transport.Confirm(err, made.GetNumber() != 0); err != nil {
		return forge.Issue{}, transport.Describe(err, "filing an issue in %s", repo.Path)
	}
	return forge.Issue{
		Number: made.GetNumber(), Title: made.GetTitle(), Body: made.GetBody(), URL: made.GetHTMLURL(), Open: true,
		Author: made.GetUser().GetLogin(), Labels: labelNames(made.Labels),
		CreatedAt: made.GetCreatedAt().Time, UpdatedAt: made.GetUpdatedAt().Time,
	}, nil
}

func labelNames(labels []*gh.Label) []string {
	var names []string
	for _, label := range labels {
		names = append(names, label.GetName())
	}
	return names
}

// AddLabels implements forge.Writer.
func (c *Client) AddLabels(ctx context.Context, repo forge.Repo, number int, labels []string) ([]string, error) {
	owner, name := split(repo.Path)
	all, _, err := c.rest.Issues.AddLabelsToIssue(ctx, owner, name, number, labels)
	return labelNames(all), transport.Describe(err, "labelling %s#%d", repo.Path, number)
}

// CreateComment implements forge.Writer.
func (c *Client) CreateComment(ctx context.Context, repo forge.Repo, number int, body string) (forge.Comment, error) {
	owner, name := split(repo.Path)
	made, _, err := c.rest.Issues.CreateComment(ctx, owner, name, number, &gh.IssueComment{Body: &body})
	if err = transport.Confirm(err, made.GetHTMLURL() != ""); err != nil {
		return forge.Comment{}, transport.Describe(err, "commenting on %s#%d", repo.Path, number)
	}
	return postedComment(made), nil
}

// restComment is a comment on an issue or in a review thread.
type restComment interface {
	GetUser() *gh.User
	GetBody() string
	GetHTMLURL() string
	GetAuthorAssociation() string
	GetCreatedAt() gh.Timestamp
}

func postedComment(made restComment) forge.Comment {
	posted := comment{
		Author: actor{Login: made.GetUser().GetLogin()}, Body: made.GetBody(), URL: made.GetHTMLURL(),
		AuthorAssociation: made.GetAuthorAssociation(), CreatedAt: made.GetCreatedAt().Time,
	}
	return posted.convert()
}
