package gitlab

import (
	"context"
	"slices"
	"strings"

	gl "gitlab.com/gitlab-org/api/client-go"

	"tatara/internal/forge"
	"tatara/internal/forge/internal/batch"
	"tatara/internal/forge/transport"
)

// markedAsDraft starts the system note that GitLab leaves when an open merge request becomes a draft.
const markedAsDraft = "marked this merge request as **draft**"

// MarkReady implements forge.Editor. On GitLab the title alone makes a draft.
func (c *Client) MarkReady(ctx context.Context, repo forge.Repo, number int) error {
	change, err := c.Change(ctx, repo, number)
	if err != nil || !batch.HasDraftTitle(change.Title) {
		return err
	}
	notes := batch.List[forge.ChangeRef, note]{Key: forge.ChangeRef{Path: repo.Path, Number: number}}
	changeList(notesSelection, notesPage).Finish(ctx, c.graphql, &notes)
	err = notes.Err
	if err == nil && !slices.ContainsFunc(notes.Items, func(n note) bool { return n.System && strings.HasPrefix(n.Body, markedAsDraft) }) {
		err = c.updateChange(ctx, repo, number, &gl.UpdateMergeRequestOptions{Title: new(batch.ReadyTitle(change.Title))})
	}
	return transport.Describe(err, "marking %s!%d as ready", repo.Path, number)
}
