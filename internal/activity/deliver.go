package activity

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"tatara/internal/config"
	"tatara/internal/plan"
	"tatara/internal/report"
	"tatara/internal/writeback"
)

// Apply carries out the plan in a file, with no model call.
func Apply(ctx context.Context, env *Env, p plan.Plan, file string, dryRun bool) (*report.Run, error) {
	r := &run{Env: env, Options: Options{DryRun: dryRun}, activity: p.Activity}
	return r.reported(ctx, func(ctx context.Context) error {
		if r.report.Note = p.Note; p.Empty() {
			if p.Skipped {
				r.report.Outcome = report.Skipped
			}
			return nil
		}
		if err := r.survey(ctx); err != nil {
			return r.resumable(err, file)
		}
		refused, err := r.carry(ctx, p)
		if refused {
			return err
		}
		if pending, ok := r.store.pending(); ok && err == nil && !dryRun && pending.CreatedAt.Equal(p.CreatedAt) {
			r.store.dropPending() // a person has taken this plan over, and may have edited it
		}
		return r.resumable(err, file)
	})
}

// deliver takes the agent's plan to the forge, or in a dry run to the report.
func (r *run) deliver(ctx context.Context, p plan.Plan) error {
	if r.report.Note = cmp.Or(r.report.Note, p.Note); p.Skipped {
		r.report.Outcome = report.Skipped
	}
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
	err := r.survey(ctx)
	if err == nil && p.Change != nil {
		// The git commands that hold the token run only in folders made after the agent's shell ended.
		err = r.renewWorkspace()
	}
	if err == nil {
		_, err = r.carry(ctx, p)
	}
	// After a failure the next run tries once more by itself, unless a person stopped this one.
	if err == nil || ctx.Err() != nil {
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
	r.Log.Info("Resuming the plan of a run that did not finish writing")
	_, err := r.carry(ctx, p)
	if err == nil && !slices.ContainsFunc(r.report.Actions, func(a report.Action) bool { return a.Status != report.Existing }) {
		r.store.dropPending()
		r.report.Actions = nil
		return false, nil
	}
	r.report.Note = "Resumed the plan of an earlier run, with no model call."
	err = r.keep(p, errors.Join(err, r.saveOut(p)))
	r.store.dropPending()
	return true, err
}

// carry reviews a plan against the latest survey and makes its writes. It
// reports whether the plan was refused as a whole, with nothing written.
func (r *run) carry(ctx context.Context, p plan.Plan) (refused bool, err error) {
	r.Log.Log(ctx, report.Stage, "Checking the plan against the project as it is now")
	writes, refusals := plan.Review(ctx, r.rules(facts{space: r.space}), p)
	var failures []error
	if r.DryRun {
		r.preview(writes)
		writes = nil
	}
	for _, w := range writes {
		action := describe(w)
		r.Log.Log(ctx, report.Stage, fmt.Sprintf("Writing the %s for %s", action.Kind, action.Subject))
		result := writeback.Carry(ctx, facts{space: r.space}, w)
		for _, warning := range result.Warnings {
			r.warn("%s", warning)
		}
		if action.Status, action.URL = report.Written, result.URL; result.Err != nil {
			action.Status, action.Reason = report.Broken, result.Err.Error()
			failures = append(failures, fmt.Errorf("the %s for %s was not written: %w", action.Kind, action.Subject, result.Err))
		}
		r.report.Actions = append(r.report.Actions, action)
	}
	for _, refusal := range refusals {
		failures = append(failures, r.noteRefusal(refusal))
		refused = refused || plan.Faulty(refusal.Err)
	}
	if err = errors.Join(failures...); refused {
		err = fmt.Errorf("%w\nThe plan is refused, and nothing was written", err)
	}
	if errors.As(err, &plan.Outside{}) {
		err = config.Errorf("%w", err)
	}
	return refused, err
}

// noteRefusal adds a refusal to the report, and returns it if it fails the run.
func (r *run) noteRefusal(refusal plan.Refusal) (err error) {
	action := report.Action{Kind: string(refusal.Kind), Subject: refusal.Subject, Title: refusal.Title}
	if written, ok := errors.AsType[plan.Written](refusal.Err); ok {
		action.Status, action.URL = report.Existing, written.URL
	} else if action.Status, action.Reason = report.NotWritten, refusal.Err.Error(); !errors.As(refusal.Err, &plan.Overtaken{}) {
		action.Status = report.Broken
		err = fmt.Errorf("the %s for %s: %w", action.Kind, action.Subject, refusal.Err)
	}
	r.report.Actions = append(r.report.Actions, action)
	return err
}

func describe(w plan.Write) report.Action {
	action := report.Action{Kind: string(w.Marker.Kind), Subject: w.Repo.Name, Title: w.Title, Labels: w.Labels, Branch: w.Branch}
	if w.Issue.Issue != nil {
		action.Subject = w.Issue.Ref()
	}
	return action
}

func (r *run) preview(writes []plan.Write) {
	for _, w := range writes {
		action := describe(w)
		action.Status, action.Body, action.Diff = report.Planned, w.Shown(), string(w.Patch)
		r.report.Actions = append(r.report.Actions, action)
	}
}

func (r *run) saveOut(p plan.Plan) error {
	if r.Out == "" || r.PrintPrompt != nil {
		return nil
	}
	if err := savePlan(r.Out, p); err != nil {
		return fmt.Errorf("saving the plan: %w", err)
	}
	r.report.PlanFile = r.Out
	return nil
}

// keep saves a plan of which something was paid for and not written, and adds to cause how to resume it.
func (r *run) keep(p plan.Plan, cause error) error {
	if cause == nil && !slices.ContainsFunc(r.report.Actions, func(a report.Action) bool { return a.Status == report.NotWritten }) {
		return nil
	}
	path, err := r.store.keep(p)
	if err != nil {
		return errors.Join(cause, fmt.Errorf("keeping the plan: %w", err))
	}
	if r.report.PlanFile = path; cause != nil && p.Change != nil {
		if patch, err := r.store.keepPatch(p); err == nil {
			cause = fmt.Errorf("%w\nThe patch is kept at %s", cause, patch)
		}
	}
	return r.resumable(cause, path)
}

func (r *run) resumable(cause error, file string) error {
	if cause == nil {
		return nil
	}
	return fmt.Errorf("%w\nThe plan is saved. To resume, run: %s", cause, r.Config.Command("apply", file))
}
