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

// Issue implements forge.Reader.
func (s *Source) Issue(ctx context.Context, repo forge.Repo, number int) (forge.Issue, error) {
	found, err := s.OneIssue.All(ctx, forge.IssueRef{Path: repo.Path, Number: number})
	if err != nil {
		return forge.Issue{}, transport.Describe(err, "reading %s#%d", repo.Path, number)
	}
	return found[0], nil
}

// Thread implements forge.Reader.
func (s *Source) Thread(ctx context.Context, repo forge.Repo, number int) (forge.Thread, error) {
	newest := &CommentList{Key: forge.IssueRef{Path: repo.Path, Number: number}}
	var group sync.WaitGroup
	group.Go(func() { s.NewestComments.step(ctx, newest) })
	issue, err := s.Issue(ctx, repo, number)
	group.Wait()
	if err != nil {
		return forge.Thread{}, err
	}
	comments, err := s.AllComments(ctx, newest)
	if err != nil {
		return forge.Thread{}, transport.Describe(err, "reading %s#%d", repo.Path, number)
	}
	return forge.Thread{Issue: issue, Comments: comments}, nil
}

// AllComments completes a list that is read newest first, and returns its comments oldest first.
// Each page needs the cursor of the one before, so after the first it reads from both ends until they meet.
func (s *Source) AllComments(ctx context.Context, newest *CommentList) ([]forge.Comment, error) {
	oldest := &CommentList{Key: newest.Key}
	for !newest.done {
		var group sync.WaitGroup
		if newest.pages > 0 {
			group.Go(func() { s.OldestComments.step(ctx, oldest) })
		}
		s.NewestComments.step(ctx, newest)
		group.Wait()
		meet(newest, oldest, func(comment forge.Comment) string { return comment.ID })
	}
	slices.Reverse(newest.Items)
	return newest.Items, newest.Err
}
