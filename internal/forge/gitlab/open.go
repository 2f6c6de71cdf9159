package gitlab

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"

	gl "gitlab.com/gitlab-org/api/client-go"

	"tatara/internal/fault"
	"tatara/internal/forge"
	"tatara/internal/forge/internal/batch"
	"tatara/internal/forge/transport"
)

// CreateChange implements forge.Writer.
func (c *Client) CreateChange(ctx context.Context, repo forge.Repo, change forge.NewChange) (forge.Change, []string, error) {
	options := &gl.CreateMergeRequestOptions{
		Title: &change.Title, Description: &change.Body, SourceBranch: &change.Branch, TargetBranch: &repo.DefaultBranch,
		Labels: labelOptions(change.Labels),
	}
	if change.Draft {
		options.Title = new(batch.DraftTitle(change.Title))
	}
	logins, ids, warnings := c.findReviewers(ctx, change.Reviewers)
	if len(ids) > 0 {
		options.ReviewerIDs = &ids
	}
	made, err := c.openMergeRequest(ctx, repo, options)
	if err != nil {
		return forge.Change{}, nil, transport.Describe(err, "opening a merge request in %s", repo.Path)
	}
	var asked []string
	for _, reviewer := range made.Reviewers {
		asked = append(asked, valueOf(reviewer).Username)
	}
	warnings = append(warnings, batch.Dropped("label", change.Labels, made.Labels, "GitLab dropped it")...)
	warnings = append(warnings, batch.Dropped("reviewer", logins, asked, "GitLab takes only those who can read the project, and on its Free tier only one")...)
	return convertChange(made.BasicMergeRequest), warnings, nil
}

// findReviewers returns the logins and ids of the reviewers that exist, and a warning for each of the others.
func (c *Client) findReviewers(ctx context.Context, reviewers []string) (logins []string, ids []int64, warnings []string) {
	for _, reviewer := range reviewers {
		login := strings.TrimPrefix(reviewer, "@")
		id, err := c.userID(ctx, login)
		if err != nil {
			warnings = append(warnings, batch.NotAdded("reviewer", login, transport.Describe(err, "looking up the account").Error()))
			continue
		}
		logins = append(logins, login)
		ids = append(ids, id)
	}
	return logins, ids, warnings
}

// openMergeRequest waits for about a minute for a branch that was just pushed, which GitLab can be slow to see.
func (c *Client) openMergeRequest(ctx context.Context, repo forge.Repo, options *gl.CreateMergeRequestOptions) (gl.MergeRequest, error) {
	const longestWait = 32 * time.Second
	for wait := time.Second; ; wait *= 2 {
		made, err := decoding(func() (gl.MergeRequest, error) {
			return one(c.rest.MergeRequests.CreateMergeRequest(repo.Path, options, gl.WithContext(ctx)))
		})
		if !transport.Refusal(err, http.StatusBadRequest, "source_branch does not exist") {
			return made, transport.Confirm(err, made.IID != 0)
		}
		if wait > longestWait {
			return made, fault.Passing.Errorf("GitLab still doesn't see the branch %s after a minute; try again later", *options.SourceBranch)
		}
		if c.Host.OnWait != nil {
			c.Host.OnWait(fmt.Sprintf("%s: GitLab doesn't see the branch %s yet; trying again in %s", repo.Path, *options.SourceBranch, wait))
		}
		if err := c.graphql.Policy.Clock.Sleep(ctx, wait); err != nil {
			return made, fault.Passing.Mark(err)
		}
	}
}
