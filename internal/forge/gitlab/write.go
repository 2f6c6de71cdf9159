package gitlab

import (
	"context"
	"fmt"
	"net/http"

	gl "gitlab.com/gitlab-org/api/client-go"

	"tatara/internal/forge"
	"tatara/internal/forge/internal/gql"
	"tatara/internal/forge/transport"
)

// EnsureLabels implements forge.Writer. GitLab would create a label on first use, but without its color and description.
func (c *Client) EnsureLabels(ctx context.Context, repo forge.Repo, labels []forge.Label) error {
	return gql.EnsureLabels(ctx, c.graphql, repo, labels, func(name string) string {
		return inProject(repo.Path, "label(title: "+gql.String(name)+") { id }")
	}, func(label forge.Label) error {
		options := &gl.CreateLabelOptions{Name: &label.Name, Color: new("#" + label.Color), Description: &label.Description}
		_, _, err := c.rest.Labels.CreateLabel(repo.Path, options, gl.WithContext(ctx))
		if transport.Refusal(err, http.StatusConflict, "") {
			return nil
		}
		return err
	})
}

func convertIssue(i gl.Issue) forge.Issue {
	return forge.Issue{
		Number: int(i.IID), Title: i.Title, Body: i.Description, URL: i.WebURL, Author: loginOf(valueOf(i.Author).Username),
		Labels: i.Labels, Open: i.State != "closed",
		CreatedAt: valueOf(i.CreatedAt), UpdatedAt: valueOf(i.UpdatedAt), ClosedAt: valueOf(i.ClosedAt),
	}
}

// CreateIssue implements forge.Writer.
func (c *Client) CreateIssue(ctx context.Context, repo forge.Repo, title, body string, labels []string) (forge.Issue, error) {
	made, err := c.createIssue(ctx, repo, &gl.CreateIssueOptions{Title: &title, Description: &body, Labels: labelOptions(labels)})
	if err != nil {
		return forge.Issue{}, err
	}
	return convertIssue(made), nil
}

func (c *Client) createIssue(ctx context.Context, repo forge.Repo, options *gl.CreateIssueOptions) (gl.Issue, error) {
	made, err := decoding(func() (gl.Issue, error) {
		return one(c.rest.Issues.CreateIssue(repo.Path, options, gl.WithContext(ctx)))
	})
	return made, transport.Describe(transport.Confirm(err, made.IID != 0), "filing an issue in %s", repo.Path)
}

func labelOptions(labels []string) *gl.LabelOptions {
	if len(labels) == 0 {
		return nil
	}
	return new(gl.LabelOptions(labels))
}

// AddLabels implements forge.Writer.
func (c *Client) AddLabels(ctx context.Context, repo forge.Repo, number int, labels []string) ([]string, error) {
	changed, err := c.updateIssue(ctx, repo, number, &gl.UpdateIssueOptions{AddLabels: new(gl.LabelOptions(labels))})
	return changed.Labels, transport.Describe(err, "labelling %s#%d", repo.Path, number)
}

// CreateComment implements forge.Writer.
func (c *Client) CreateComment(ctx context.Context, repo forge.Repo, number int, body string) (forge.Comment, error) {
	made, err := one(c.rest.Notes.CreateIssueNote(repo.Path, int64(number), &gl.CreateIssueNoteOptions{Body: &body}, gl.WithContext(ctx)))
	if err := transport.Confirm(err, made.ID != 0); err != nil {
		return forge.Comment{}, transport.Describe(err, "commenting on %s#%d", repo.Path, number)
	}
	return postedNote(made, fmt.Sprintf("%s/%s/-/issues/%d", c.Host.URL, repo.Path, number)), nil
}

// postedNote converts a new note. REST doesn't give its address, so that is made from the page on which it shows.
func postedNote(made gl.Note, page string) forge.Comment {
	id := fmt.Sprint(notePrefix, made.ID)
	return forge.Comment{ID: id, Author: loginOf(made.Author.Username), Body: made.Body, URL: page + "#" + id, CreatedAt: valueOf(made.CreatedAt)}
}
