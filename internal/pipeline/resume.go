package pipeline

import (
	"context"
	"errors"
	"slices"
	"strings"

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
	for _, held := range r.Store.Pending() {
		p, inReach := r.Within(held.Plan)
		expired := r.Started.Sub(p.CreatedAt) > writeback.ResumeWindow
		switch {
		case expired || r.Force && inReach:
			r.leave(p)
			r.Store.Release(p)
		case !inReach:
		case !r.wants(p) && p.Finding == nil:
			r.leave(p)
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
	err := errors.New("an earlier run did not finish writing its plan, and this one leaves it be")
	if !r.mustHide(p) {
		_, err = r.writer().Keep(p, err)
	}
	r.Warn("%v", err)
}

// Within returns what this run may take up of an earlier run's plan, since the project's repositories
// can have changed, and --repo can name a part of them. With false, the whole plan waits for another run.
func (r *Run) Within(p plan.Plan) (plan.Plan, bool) {
	outside := slices.DeleteFunc(p.Repos(), r.covers)
	switch {
	case r.mustHide(p):
		r.Warn("the plan of an earlier run waits for a run whose log is not public, since that run read a repository that is not")
		return p, false
	case len(outside) == 0 || r.Project.Incomplete: // the rules put off what can't be found for now
		return p, true
	case r.Whole != nil:
		return p, false
	case len(outside) == len(p.Repos()):
		r.Warn("the plan of an earlier run waits, since %s is not in the project", outside[0])
		return p, false
	}
	r.Warn("the plan of an earlier run goes on without %s, which is not in the project", strings.Join(outside, " and "))
	return p.Without(outside), true
}

func (r *Run) covers(repo string) bool {
	_, err := r.Project.Find(repo)
	return err == nil
}

// mustHide keeps from a public log what was learned in a non-public repository that the survey, and so checkLog, did not see.
func (r *Run) mustHide(p plan.Plan) bool {
	unseen := func(repo string) bool { return !r.covers(repo) }
	return r.publicLog && !r.Config.AllowPrivateToPublic && slices.ContainsFunc(p.NonPublic, unseen)
}

// wants reports whether a pending plan is work that this run was asked for.
func (r *Run) wants(p plan.Plan) bool {
	if r.Issue == nil {
		return true
	}
	repo, err := r.Project.Resolve(*r.Issue, nil)
	return err == nil && p.IsFor(repo.Address(), r.Issue.Number)
}
