package gitlab

import (
	"context"

	gl "gitlab.com/gitlab-org/api/client-go"

	"tatara/internal/fault"
	"tatara/internal/forge"
	"tatara/internal/forge/internal/batch"
	"tatara/internal/forge/transport"
)

// FilePrivately implements forge.Writer. Whoever may create an issue may create it as
// confidential, so the issue is never public, whatever the account's role.
func (c *Client) FilePrivately(ctx context.Context, repo forge.Repo, title, body string, labels []string) (forge.Issue, error) {
	made, err := c.createIssue(ctx, repo, &gl.CreateIssueOptions{Title: &title, Description: &body, Labels: labelOptions(labels), Confidential: new(true)})
	if err != nil {
		return forge.Issue{}, err
	}
	if !made.Confidential {
		return forge.Issue{}, fault.Final.Errorf("GitLab did not make %s confidential: do that by hand now", made.WebURL)
	}
	return convertIssue(made), nil
}

// PrivatelyFiled implements forge.Reader.
func (c *Client) PrivatelyFiled(ctx context.Context, repo forge.Repo, bot forge.Bot) ([]forge.Issue, error) {
	var filed []forge.Issue
	for _, login := range bot {
		found, err := list(0, func(page gl.ListOptions) ([]*gl.Issue, *gl.Response, error) {
			options := &gl.ListProjectIssuesOptions{ListOptions: page, Confidential: new(true), AuthorUsername: &login}
			return c.rest.Issues.ListProjectIssues(repo.Path, options, gl.WithContext(ctx))
		})
		if err != nil {
			return nil, transport.Describe(err, "listing the confidential issues of %s", repo.Path)
		}
		for _, issue := range found {
			if converted := convertIssue(issue); bot.Is(converted.Author) {
				filed = append(filed, converted)
			}
		}
	}
	return batch.NewestFirst(filed), nil
}
