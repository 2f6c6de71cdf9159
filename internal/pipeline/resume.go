package pipeline

import (
	"context"
	"errors"
	"slices"
	"strings"

	"tatara/internal/plan"
	"tatara/internal/report"
	"tatara/internal/state"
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
		switch {
		case r.isOver(p, inReach):
			r.leave(p)
			r.Store.Release(p)
		case !inReach:
		case !r.wants(p):
			r.leave(p)
		case p.Unscreened:
			failures = append(failures, r.screenPending(ctx, p))
		default:
			failures = append(failures, r.resumePlan(ctx, p))
		}
	}
	if r.Resumed && r.report.Agent == nil {
		r.note("Resumed the plan of an earlier run, with no model call.")
	}
	r.reopenWithheld(ctx)
	return errors.Join(failures...)
}

// isOver reports whether a pending plan is to be tried no more.
func (r *Run) isOver(p plan.Plan, inReach bool) bool {
	age := r.Started.Sub(p.CreatedAt)
	if r.waitsForRight(p) {
		return age > writeback.WithheldWindow
	}
	startsAfresh := r.Force && inReach && r.wants(p)
	return age > writeback.ResumeWindow || startsAfresh
}

func (r *Run) waitsForRight(p plan.Plan) bool {
	return slices.ContainsFunc(r.Store.Withheld(), func(note state.Withheld) bool { return note.Made.Equal(p.CreatedAt) })
}

// reopenWithheld has the area of a finding whose text is lost examined again, once that finding could be filed.
func (r *Run) reopenWithheld(ctx context.Context) {
	for _, note := range r.Store.Withheld() {
		switch {
		case slices.ContainsFunc(r.Store.Pending(), func(held state.Held) bool { return held.Plan.CreatedAt.Equal(note.Made) }):
		case !r.Definition.Finds || r.Started.Sub(note.Made) > writeback.WithheldWindow:
			r.Store.DropWithheld(note.Made)
		case writeback.MayFileNow(ctx, r.Project, note):
			r.Log.Info("A finding was withheld and not kept, so the code that it came from is due again")
			areas := r.Store.Areas(false)
			areas.Reopen(note.Made)
			r.warnIfUnsaved(r.Store.SetAreas(false, areas))
			r.Store.DropWithheld(note.Made)
		}
	}
}

func (r *Run) resumePlan(ctx context.Context, p plan.Plan) error {
	return r.inWorkspace(func(space *workspace.Workspace) error { return r.recordResumed(p, r.writer().Resume(ctx, p, space)) })
}

func (r *Run) recordResumed(p plan.Plan, result writeback.Result) error {
	// A finding that waits for the right holds up nothing. Only such a plan is tried in spite of --force.
	if !r.Force && result.Pending && (result.Err != nil || p.Change != nil) {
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
	unseen := func(name string) bool {
		repo, err := r.Project.Find(name)
		return err != nil || repo.Err != nil
	}
	return r.publicLog && !r.Config.AllowPrivateToPublic && slices.ContainsFunc(p.NonPublic, unseen)
}

// wants reports whether a pending plan is work that this run was asked for. Any run files a finding.
func (r *Run) wants(p plan.Plan) bool {
	if r.Issue == nil || p.Finding != nil {
		return true
	}
	repo, err := r.Project.Resolve(*r.Issue, nil)
	return err == nil && p.IsFor(repo.Address(), r.Issue.Number)
}
