package activity

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"tatara/internal/config"
	"tatara/internal/forge"
	"tatara/internal/marker"
	"tatara/internal/plan"
	"tatara/internal/report"
	"tatara/internal/writeback"
)

// reviewed is a plan after the rules have held it against the latest survey.
type reviewed struct {
	plan     plan.Plan
	writes   []plan.Write
	refusals []plan.Refusal
}

func (r *run) review(ctx context.Context, p plan.Plan) reviewed {
	r.Log.Log(ctx, report.Stage, "Checking the plan against the project as it is now")
	writes, refusals := plan.Review(ctx, r.rules(facts{space: r.space}), p)
	return reviewed{p, writes, refusals}
}

func (v reviewed) faulty() bool {
	return slices.ContainsFunc(v.refusals, func(refusal plan.Refusal) bool { return plan.Faulty(refusal.Err) })
}

// carry makes a plan's writes and reports them. again says whether the next run should try what failed.
func (r *run) carry(ctx context.Context, v reviewed) (again bool, err error) {
	var failures []error
	if r.DryRun {
		r.preview(v.writes)
		v.writes = nil
	}
	for _, w := range v.writes {
		if err := r.write(ctx, w); err != nil {
			failures = append(failures, err)
			again = again || w.Marker.Kind != marker.Change || !r.answerFailedChange(ctx, v.plan, err)
		}
	}
	for _, refusal := range v.refusals {
		failures = append(failures, r.noteRefusal(refusal))
		again = again || errors.As(refusal.Err, &plan.Unchecked{})
	}
	if err = errors.Join(failures...); errors.As(err, &plan.Outside{}) {
		err = config.Errorf("%w", err)
	}
	return again, err
}

func (r *run) write(ctx context.Context, w plan.Write) (err error) {
	action := describe(w)
	r.Log.Log(ctx, report.Stage, fmt.Sprintf("Writing the %s for %s", action.Kind, action.Subject))
	result := writeback.Carry(ctx, facts{space: r.space}, w)
	for _, warning := range result.Warnings {
		r.warn("%s", warning)
	}
	if action.Status, action.URL = report.Written, result.URL; result.Err != nil {
		action.Status, action.Reason = report.Broken, result.Err.Error()
		fate := "was not written"
		if errors.Is(result.Err, forge.ErrUnclear) {
			fate = "may or may not be written, which resuming will check"
		}
		err = fmt.Errorf("the %s for %s %s: %w", action.Kind, action.Subject, fate, result.Err)
	}
	r.report.Actions = append(r.report.Actions, action)
	return err
}

// answerFailedChange tells an approved issue that its change could not be published, so that
// no later run pays for it again and the next approval gets its turn. It reports whether it did.
func (r *run) answerFailedChange(ctx context.Context, p plan.Plan, cause error) bool {
	change := p.Change
	if !change.Approved || ctx.Err() != nil {
		return false
	}
	p.Change, p.Decline = nil, &plan.Decline{Repo: change.Repo, Number: change.Number,
		Reason: r.Secrets.Mask(fmt.Sprintf("The change is ready, but %v\n\nThe job's log has the command that publishes it.", cause))}
	_, err := r.carry(ctx, r.review(ctx, p))
	return err == nil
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
