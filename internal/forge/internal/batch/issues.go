package batch

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"tatara/internal/forge"
	"tatara/internal/forge/transport"
)

const lastComments = 10

// Engaged implements forge.Surveyor. With an error it still returns what it learned.
func (s *Source) Engaged(ctx context.Context, issues []forge.IssueRef, bot forge.Bot) ([]bool, error) {
	threads, err := perIssue(ctx, s.Commenters, issues, List[forge.IssueRef, string]{Until: bot.Is})
	engaged := make([]bool, len(issues))
	for i, logins := range threads {
		engaged[i] = slices.ContainsFunc(logins, bot.Is)
	}
	return engaged, err
}

// LastComments implements forge.Surveyor. With an error it still returns what it learned.
func (s *Source) LastComments(ctx context.Context, issues []forge.IssueRef) ([][]forge.Comment, error) {
	threads, err := perIssue(ctx, s.NewestComments, issues, List[forge.IssueRef, forge.Comment]{Limit: lastComments})
	for _, comments := range threads {
		slices.Reverse(comments)
	}
	return threads, err
}

// EachIssue implements forge.Surveyor.
func (s *Source) EachIssue(ctx context.Context, issues []forge.IssueRef) ([]forge.Issue, error) {
	lists, err := perIssue(ctx, s.OneIssue, issues, List[forge.IssueRef, forge.Issue]{})
	found := make([]forge.Issue, len(issues))
	for i, list := range lists {
		if len(list) > 0 {
			found[i] = list[0]
		}
	}
	return found, err
}

// perIssue reads a list like the model for each issue. One that has gone since the survey has an empty list.
func perIssue[T any](ctx context.Context, pager Pager[forge.IssueRef, T], issues []forge.IssueRef, model List[forge.IssueRef, T]) ([][]T, error) {
	lists := make([]*List[forge.IssueRef, T], len(issues))
	for i, ref := range issues {
		lists[i] = new(model)
		lists[i].Key = ref
	}
	pager.Finish(ctx, lists...)
	items := make([][]T, len(issues))
	var err error
	for i, list := range lists {
		items[i] = list.Items
		if !errors.Is(list.Err, forge.ErrNotFound) {
			err = cmp.Or(err, transport.Describe(list.Err, "reading %s#%d", list.Key.Path, list.Key.Number))
		}
	}
	return items, err
}

// IssuesBy implements forge.Reader. It also looks through the newest issues of all authors: GitHub's
// author filter has been seen to miss an App's issues, and a miss here would file one twice.
func (s *Source) IssuesBy(ctx context.Context, repo forge.Repo, login string) ([]forge.Issue, error) {
	own := &issueList{Key: IssueList{Path: repo.Path, Author: login}, Limit: PageSize}
	all := &issueList{Key: IssueList{Path: repo.Path}, Limit: PageSize}
	s.Issues.Finish(ctx, own, all)
	if err := cmp.Or(own.Err, all.Err); err != nil {
		return nil, transport.Describe(err, "listing the issues of %s", repo.Path)
	}
	issues := NewestFirst(writtenBy(slices.Concat(own.Items, all.Items), forge.Bot{login}))
	return issues[:min(len(issues), PageSize)], nil
}

// ClosedIssuesBy implements forge.Surveyor.
func (s *Source) ClosedIssuesBy(ctx context.Context, authors []forge.AuthorRef) ([][]forge.Issue, error) {
	lists := make([]*issueList, len(authors))
	for i, author := range authors {
		key := IssueList{Path: author.Path, State: Closed, Author: author.Login}
		// The first page is short until the true total is known.
		lists[i] = &issueList{Key: key, Limit: forge.ClosedByBot, Total: firstClosedPage}
	}
	pager := s.Issues
	pager.Spread.Least = pager.Spread.Most
	pager.Finish(ctx, lists...)
	issues := make([][]forge.Issue, len(lists))
	var err error
	for i, list := range lists {
		issues[i] = writtenBy(list.Items, forge.Bot{list.Key.Author})
		err = cmp.Or(err, transport.Describe(list.Err, "listing the closed issues of %s", list.Key.Path))
	}
	return issues, err
}

// LatelyClosed implements forge.Reader.
func (s *Source) LatelyClosed(ctx context.Context, repo forge.Repo) ([]forge.Issue, error) {
	closed := &issueList{Key: IssueList{Path: repo.Path, State: Closed, LastClosedFirst: true}, Limit: PageSize}
	s.Issues.Finish(ctx, closed)
	if closed.Err != nil {
		return nil, transport.Describe(closed.Err, "listing the closed issues of %s", repo.Path)
	}
	slices.SortStableFunc(closed.Items, func(a, b forge.Issue) int { return b.ClosedAt.Compare(a.ClosedAt) })
	return closed.Items, nil
}

// SortHistory puts a history's events in order, oldest first.
func SortHistory(history forge.History) forge.History {
	slices.SortStableFunc(history.Labellings, func(a, b forge.Labelling) int { return cmp.Or(a.At.Compare(b.At), cmp.Compare(a.Label, b.Label)) })
	slices.SortStableFunc(history.Edits, func(a, b forge.Event) int { return a.At.Compare(b.At) })
	slices.SortStableFunc(history.Reopenings, func(a, b forge.Event) int { return a.At.Compare(b.At) })
	return history
}
