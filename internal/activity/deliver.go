package activity

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"tatara/internal/plan"
	"tatara/internal/report"
)

// Runs retry a plan that could not be written for this long, in place of paying for a new one.
const resumeWindow = 7 * 24 * time.Hour

// Apply carries out the plan in a file, with no model call. One faulty action refuses all of it.
func Apply(ctx context.Context, env *Env, p plan.Plan, file string, dryRun bool) (*report.Run, error) {
	r := &run{Env: env, Options: Options{DryRun: dryRun}, activity: p.Activity}
	return r.reported(ctx, func(ctx context.Context) error {
		if pending, ok := r.store.pending(); ok && !dryRun && pending.CreatedAt.Equal(p.CreatedAt) {
			r.store.dropPending() // a person has taken this plan over, and may have edited it
		}
		if r.noteOn(p); p.Empty() {
			return nil
		}
		if err := r.survey(ctx); err != nil {
			return r.resumable(err, file)
		}
		v := r.review(ctx, p)
		if v.faulty() {
			v.writes = nil
			_, err := r.carry(ctx, v)
			return fmt.Errorf("%w\nThe plan %s is refused, and nothing was written", err, file)
		}
		_, err := r.carry(ctx, v)
		return r.resumable(err, file)
	})
}

func (r *run) noteOn(p plan.Plan) {
	if r.report.Note = cmp.Or(r.report.Note, p.Note); p.Skipped && p.Empty() {
		r.report.Outcome = report.Skipped
	}
}

// deliver takes the agent's plan to the forge, or in a dry run to the report.
func (r *run) deliver(ctx context.Context, p plan.Plan) error {
	r.noteOn(p)
	saveErr := r.saveOut(p)
	switch {
	case p.Empty():
		return saveErr
	case ctx.Err() != nil:
		return r.keep(p, errors.New("nothing was written"))
	case r.DryRun:
		r.preview(r.draft.Writes())
		return r.keep(p, saveErr)
	}
	if err := r.store.setPending(p); err != nil {
		r.warn("if this run is killed now, the next can't resume it: %v", err)
	}
	// The forge has moved on while the agent was thinking.
	again, err := true, r.survey(ctx)
	if err == nil && p.Change != nil {
		// The git commands that hold the token run only in folders made after the agent's shell ended.
		err = r.renewWorkspace()
	}
	if err == nil {
		again, err = r.carry(ctx, r.review(ctx, p))
	}
	// What a person stopped, the next run must not go on with; a CI job is also stopped by its clock.
	if !again || ctx.Err() != nil && !r.CI.Plain {
		r.store.dropPending()
	}
	return r.keep(p, errors.Join(saveErr, err))
}

// resume finishes the plan of a run that was killed or failed while it wrote.
// It reports whether that was this run's work.
func (r *run) resume(ctx context.Context) (bool, error) {
	p, ok := r.store.pending()
	if !ok {
		return false, nil
	}
	if r.Force || r.started.Sub(p.CreatedAt) > resumeWindow || !r.wants(p) {
		r.warn("%v", r.keep(p, errors.New("an earlier run did not finish writing its plan, and this one leaves it be")))
		r.report.PlanFile = ""
		r.store.dropPending()
		return false, nil
	}
	r.Log.Info("Resuming the plan of a run that did not finish writing")
	again, err := r.carry(ctx, r.review(ctx, p))
	// A change that a person asked for by name gets one more try, and then frees the approval queue.
	if !again || p.Change != nil && !p.Change.Approved {
		r.store.dropPending()
	} else {
		err = fmt.Errorf("%w\nThe next run tries this plan again; --force starts anew", err)
	}
	if err == nil && !slices.ContainsFunc(r.report.Actions, func(a report.Action) bool { return a.Status != report.Existing }) {
		r.report.Actions = nil
		return false, nil
	}
	r.report.Note = "Resumed the plan of an earlier run, with no model call."
	return true, r.keep(p, errors.Join(err, r.saveOut(p)))
}

// wants reports whether an unfinished plan is work that this run was asked for.
func (r *run) wants(p plan.Plan) bool {
	if r.Issue == nil {
		return true
	}
	repo, err := r.project.Resolve(*r.Issue, nil)
	return err == nil && p.Change != nil && p.Change.Repo == repo.Address() && p.Change.Number == r.Issue.Number
}
