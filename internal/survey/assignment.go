package survey

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"tatara/internal/forge"
	"tatara/internal/marker"
)

// Assignment is all that decides whether, and how, an issue is implemented.
type Assignment struct {
	Issue
	Comments []forge.Comment
	History  forge.History
	// Changes are those that the bot opened for the issue, found by their marker.
	Changes []forge.Change
	// Writers says who, of those that touched the issue, has write access.
	Writers map[string]bool
}

// Assignment reads an issue in full.
func (r *Repo) Assignment(ctx context.Context, number int) (Assignment, error) {
	thread, err := r.Thread(ctx, number)
	if err != nil {
		return Assignment{}, err
	}
	a := Assignment{Issue: Issue{&thread.Issue, r}, Comments: thread.Comments}
	var group errgroup.Group
	group.Go(func() (err error) {
		a.Changes, err = r.ChangesFor(ctx, thread.Issue)
		return err
	})
	group.Go(func() (err error) {
		if a.History, err = r.Account.History(ctx, r.Repo, number); err != nil {
			return err
		}
		logins := Authors(a.Comments)
		for _, labelling := range a.History.Labellings {
			logins = append(logins, labelling.Actor)
		}
		for _, edit := range a.History.Edits {
			logins = append(logins, edit.Actor)
		}
		a.Writers, err = r.Writers(ctx, logins)
		return err
	})
	if err := group.Wait(); err != nil {
		return a, fmt.Errorf("reading %s: %w", a.Ref(), err)
	}
	return a, nil
}

// ChangesFor returns the changes, in any state, that the bot opened for an issue.
func (r *Repo) ChangesFor(ctx context.Context, issue forge.Issue) ([]forge.Change, error) {
	var found []forge.Change
	for _, login := range r.Account.Bot {
		changes, err := r.Account.ChangesBy(ctx, r.Repo, login, issue.CreatedAt)
		if err != nil {
			return nil, err
		}
		found = append(found, slices.DeleteFunc(changes, func(c forge.Change) bool {
			m := r.Marker(c.Author, c.Body)
			return m.Kind != marker.Change || m.Issue != issue.Number
		})...)
	}
	return found, nil
}

// Authors lists who wrote each comment.
func Authors(comments []forge.Comment) []string {
	logins := make([]string, len(comments))
	for i, comment := range comments {
		logins[i] = comment.Author
	}
	return logins
}

// Writers asks the forge which of logins have write access.
func (r *Repo) Writers(ctx context.Context, logins []string) (map[string]bool, error) {
	writers := map[string]bool{}
	var mu sync.Mutex
	var group errgroup.Group
	for _, login := range slices.Compact(slices.Sorted(slices.Values(logins))) {
		if login == "" {
			continue
		}
		group.Go(func() error {
			can, err := r.Account.CanPush(ctx, r.Repo, login)
			mu.Lock()
			defer mu.Unlock()
			writers[login] = can
			return err
		})
	}
	return writers, group.Wait()
}

// FromMaintainers keeps the comments of people with write access, and drops tatara's own.
func (r *Repo) FromMaintainers(comments []forge.Comment, writers map[string]bool) []forge.Comment {
	return slices.DeleteFunc(slices.Clone(comments), func(c forge.Comment) bool {
		return !writers[c.Author] || r.Marker(c.Author, c.Body).Kind != ""
	})
}
