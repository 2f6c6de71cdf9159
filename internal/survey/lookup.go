package survey

import (
	"context"
	"fmt"

	"tatara/internal/forge"
)

// reachable refuses a repository that the survey missed: its visibility is
// unknown, so the privacy rule could not account for what is read from it.
func (r *Repo) reachable() error {
	if r.Account == nil {
		return fmt.Errorf("%w: this checkout has no forge", forge.ErrNotFound)
	}
	return r.Err
}

// Issue reads an issue without its comments. Like Thread, it doesn't find tatara's dashboard.
func (r *Repo) Issue(ctx context.Context, number int) (forge.Issue, error) {
	if err := r.reachable(); err != nil {
		return forge.Issue{}, err
	}
	issue, err := r.Account.Issue(ctx, r.Repo, number)
	if err == nil && r.isDashboard(issue) {
		return forge.Issue{}, r.errDashboard(number)
	}
	return issue, err
}

func (r *Repo) errDashboard(number int) error {
	return fmt.Errorf("%w: %s is tatara's dashboard, and no issue to work on", forge.ErrNotFound, r.Ref(number))
}

// Thread reads an issue and its comments.
func (r *Repo) Thread(ctx context.Context, number int) (forge.Thread, error) {
	if err := r.reachable(); err != nil {
		return forge.Thread{}, err
	}
	thread, err := r.Account.Thread(ctx, r.Repo, number)
	if err != nil {
		return forge.Thread{}, err
	}
	err = r.recogniseThread(ctx, thread)
	if r.isDashboard(thread.Issue) {
		return forge.Thread{}, r.errDashboard(number)
	}
	return thread, err
}

func (r *Repo) recogniseThread(ctx context.Context, thread forge.Thread) error {
	opening := forge.Comment{Author: thread.Author, Body: thread.Body}
	return r.Recognise(ctx, append([]forge.Comment{opening}, thread.Comments...))
}

// Change reads a PR or MR.
func (r *Repo) Change(ctx context.Context, number int) (forge.Change, error) {
	if err := r.reachable(); err != nil {
		return forge.Change{}, err
	}
	return r.Account.Change(ctx, r.Repo, number)
}

// FailedJobs reads the failing jobs of a change, or of the default branch when number is 0.
func (r *Repo) FailedJobs(ctx context.Context, number int) ([]forge.Job, error) {
	if err := r.reachable(); err != nil {
		return nil, err
	}
	return r.Account.FailedJobs(ctx, r.Repo, number)
}
