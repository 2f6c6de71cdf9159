package pipeline

import (
	"context"
	"errors"
	"slices"

	"tatara/internal/plan"
	"tatara/internal/report"
	"tatara/internal/workspace"
	"tatara/internal/writeback"
)

// resume writes the plans of runs that were killed or failed while they wrote.
// One that still can't be written holds up only its own issue or repositories.
func (r *Run) resume(ctx context.Context) error {
	if !r.Writes() {
		return nil
	}
	var failures []error
	for _, p := range r.Store.Pending() {
		switch {
		case !r.wants(p) && p.Finding == nil:
			r.leave(p)
		case r.Force || r.Started.Sub(p.CreatedAt) > writeback.ResumeWindow:
			r.leave(p)
			r.Store.Release(p)
		case p.Unscreened:
			failures = append(failures, r.inWorkspace(func(space *workspace.Workspace) error { return r.screenPending(ctx, p, space) }))
		default:
			failures = append(failures, r.inWorkspace(func(space *workspace.Workspace) error { return r.resumePlan(ctx, p, space) }))
		}
	}
	if r.Resumed && r.report.Agent == nil {
		r.note("Resumed the plan of an earlier run, with no model call.")
	}
	return errors.Join(failures...)
}

func (r *Run) resumePlan(ctx context.Context, p plan.Plan, space *workspace.Workspace) error {
	result := r.writer().Resume(ctx, p, space)
	// A finding that waits for the right to file it privately holds up nothing.
	if result.Pending && (result.Err != nil || p.Change != nil) {
		r.Pending = append(r.Pending, p)
	}
	unwritten := func(a report.Action) bool { return a.Status != report.Existing }
	if result.Err == nil && !slices.ContainsFunc(result.Actions, unwritten) {
		return nil // the earlier run had written all of it
	}
	var saveErr error
	if result.Wrote() && p.Finding == nil {
		r.Resumed = true
		saveErr = r.saveOut(p)
	}
	return errors.Join(r.record(result), saveErr)
}

// leave tells a person how to write a pending plan that this run won't.
func (r *Run) leave(p plan.Plan) {
	_, err := r.writer().Keep(p, errors.New("an earlier run did not finish writing its plan, and this one leaves it be"))
	r.Warn("%v", err)
}

// wants reports whether a pending plan is work that this run was asked for.
func (r *Run) wants(p plan.Plan) bool {
	if r.Issue == nil {
		return true
	}
	repo, err := r.Project.Resolve(*r.Issue, nil)
	return err == nil && p.IsFor(repo.Address(), r.Issue.Number)
}
