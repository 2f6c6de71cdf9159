package github

import (
	"context"
	"fmt"

	gh "github.com/google/go-github/v62/github"

	"tatara/internal/forge"
	"tatara/internal/forge/internal/batch"
	"tatara/internal/forge/internal/gql"
	"tatara/internal/forge/transport"
)

// MarkReady implements forge.Editor.
func (c *Client) MarkReady(ctx context.Context, repo forge.Repo, number int) error {
	return transport.Describe(c.markReady(ctx, repo, number), "marking %s#%d as ready", repo.Path, number)
}

func (c *Client) markReady(ctx context.Context, repo forge.Repo, number int) error {
	type draftState struct {
		PullRequest *struct {
			ID, Title     string
			IsDraft       bool
			TimelineItems struct{ Nodes []struct{} }
		}
	}
	const fields = "id title isDraft timelineItems(first: 1, itemTypes: [CONVERT_TO_DRAFT_EVENT]) { nodes { __typename } }"
	found, err := gql.Field[draftState](ctx, c.graphql, inPull(forge.ChangeRef{Path: repo.Path, Number: number}, fields))
	if err != nil {
		return err
	}
	pull := found.Value.PullRequest
	switch {
	case pull == nil:
		return found.Errors.OrNotFound()
	case len(pull.TimelineItems.Nodes) > 0:
		return nil
	case pull.IsDraft:
		return c.publishDraft(ctx, pull.ID)
	case batch.HasDraftTitle(pull.Title):
		return c.updatePull(ctx, repo, number, &gh.PullRequest{Title: new(batch.ReadyTitle(pull.Title))})
	}
	return nil
}

// publishDraft has no equivalent in REST. The mutation may be sent twice, as any GraphQL request may.
func (c *Client) publishDraft(ctx context.Context, id string) error {
	mutation := fmt.Sprintf("mutation { markPullRequestReadyForReview(input: {pullRequestId: %s}) { clientMutationId } }", gql.String(id))
	var reply struct{ Errors gql.Errors }
	if err := c.graphql.Post(ctx, gql.Request{Query: mutation}, &reply); err != nil {
		return err
	}
	if len(reply.Errors) == 0 {
		return nil
	}
	reply.Errors[0].Message = c.graphql.Policy.Clean(reply.Errors[0].Message)
	return reply.Errors[0]
}
