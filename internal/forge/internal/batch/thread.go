package batch

import (
	"context"
	"slices"
	"sync"

	"tatara/internal/forge"
	"tatara/internal/forge/transport"
)

// CommentList is the list of an issue's comments.
type CommentList = List[forge.IssueRef, forge.Comment]

// Threads reads single issues, and their comments to the end.
type Threads struct {
	ReadIssue func(context.Context, forge.IssueRef) (forge.Issue, error)
	// NewestFirst and OldestFirst read the same comments from either end. Neither finds those of a confidential issue.
	NewestFirst, OldestFirst Pager[forge.IssueRef, forge.Comment]
}

// Issue implements forge.IssueReader.
func (t *Threads) Issue(ctx context.Context, repo forge.Repo, number int) (forge.Issue, error) {
	issue, err := t.ReadIssue(ctx, forge.IssueRef{Path: repo.Path, Number: number})
	if err != nil {
		return forge.Issue{}, transport.Describe(err, "reading %s#%d", repo.Path, number)
	}
	return issue, nil
}

// Thread implements forge.IssueReader.
func (t *Threads) Thread(ctx context.Context, repo forge.Repo, number int) (forge.Thread, error) {
	newest := &CommentList{Key: forge.IssueRef{Path: repo.Path, Number: number}}
	var group sync.WaitGroup
	group.Go(func() { t.NewestFirst.step(ctx, []*CommentList{newest}) })
	issue, err := t.Issue(ctx, repo, number)
	group.Wait()
	if err != nil {
		return forge.Thread{}, err
	}
	comments, err := t.AllComments(ctx, newest)
	if err != nil {
		return forge.Thread{}, transport.Describe(err, "reading %s#%d", repo.Path, number)
	}
	return forge.Thread{Issue: issue, Comments: comments}, nil
}

// AllComments completes a list that is read newest first, and returns its comments oldest first.
// Each page needs the cursor of the one before, so after the first it reads from both ends until they meet.
func (t *Threads) AllComments(ctx context.Context, newest *CommentList) ([]forge.Comment, error) {
	// An error at the old end doesn't matter, since the new end then reads all the way.
	oldest := &CommentList{Key: newest.Key}
	for !newest.done {
		var group sync.WaitGroup
		if newest.pages > 0 {
			group.Go(func() { t.OldestFirst.step(ctx, []*CommentList{oldest}) })
		}
		t.NewestFirst.step(ctx, []*CommentList{newest})
		group.Wait()
		if older, met := beforeOverlap(oldest.Items, newest.Items); met && !newest.done {
			return slices.Concat(older, reversed(newest.Items)), nil
		}
	}
	return reversed(newest.Items), newest.Err
}

// beforeOverlap returns the oldest comments up to the first that is among the newest, and whether there is such a one.
func beforeOverlap(oldest, newest []forge.Comment) ([]forge.Comment, bool) {
	known := make(map[string]bool, len(newest))
	for _, comment := range newest {
		known[comment.ID] = true
	}
	at := slices.IndexFunc(oldest, func(comment forge.Comment) bool { return known[comment.ID] })
	return oldest[:max(at, 0)], at >= 0
}

func reversed[T any](items []T) []T {
	items = slices.Clone(items)
	slices.Reverse(items)
	return items
}
