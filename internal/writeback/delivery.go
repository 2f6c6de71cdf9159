package writeback

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"tatara/internal/fault"
	"tatara/internal/forge"
	"tatara/internal/marker"
	"tatara/internal/plan"
	"tatara/internal/report"
	"tatara/internal/workspace"
)

// delivery takes one plan to the forge, and gathers the result.
type delivery struct {
	Writer
	rules  plan.Rules
	space  *workspace.Workspace
	result Result
}

// reviewAndWrite looks at the forge once more and writes, with no other run of this machine in between.
func (w Writer) reviewAndWrite(ctx context.Context, p plan.Plan, space *workspace.Workspace, allOrNothing bool) Result {
	if ctx.Err() != nil {
		return Result{Pending: true, Err: errors.New("nothing was written")}
	}
	if !w.DryRun {
		unlock, err := w.Store.LockWrites(ctx)
		if err != nil {
			return Result{Pending: true, Err: err}
		}
		defer unlock()
	}
	project, err := w.Survey(ctx)
	if err != nil {
		return Result{Pending: true, Err: err}
	}
	d := delivery{Writer: w, rules: w.Rules(project, Facts{Space: space}), space: space}
	w.Log.Log(ctx, report.Stage, "Checking the plan against the project as it is now")
	d.writePlan(ctx, p, allOrNothing)
	return d.result
}

func (d *delivery) writePlan(ctx context.Context, p plan.Plan, allOrNothing bool) {
	if d.isFirstFailure(p) {
		return
	}
	writes, refusals := plan.Review(ctx, d.rules, d.Activity, p)
	refusedWhole := allOrNothing && slices.ContainsFunc(refusals, func(r plan.Refusal) bool { return plan.Faulty(r.Err) })
	if refusedWhole {
		writes = nil
	}
	for _, write := range writes {
		if err := d.checkMaxOpen(ctx, p, write); err != nil {
			refusals = append(refusals, plan.Refusal{Kind: marker.Change, Subject: write.Subject(), Title: write.Title, Err: err})
			continue
		}
		if err := d.write(ctx, p, withConventions(write, d.Config)); err != nil {
			d.settleFailedWrite(ctx, p, err)
			if write.Chained {
				break
			}
		}
	}
	for _, refusal := range refusals {
		d.settleRefusal(ctx, p, refusal)
	}
	if refusedWhole {
		d.result.Pending = false
		d.result.refusedWhole = true
	}
}

// checkMaxOpen holds back only the change for an approval. A person who names an issue gets its change.
func (d *delivery) checkMaxOpen(ctx context.Context, p plan.Plan, write plan.Write) error {
	if write.Marker.Kind != marker.Change || !p.Change.Approved {
		return nil
	}
	return plan.CheckMaxOpen(d.CountChanges(ctx, d.rules.Project), d.Config.PullRequests.MaxOpen)
}

// isFirstFailure holds back the answer to a failure of unknown cause, unless that has happened before.
// The job that made the plan could not tell, since it has no memory.
func (d *delivery) isFirstFailure(p plan.Plan) bool {
	key, tentative := p.Tentative()
	if !tentative || d.DryRun {
		return false
	}
	repeated, err := d.Store.Repeated(key, p.CreatedAt)
	if repeated || err != nil {
		return false
	}
	d.warn("the agent failed for an unknown cause, so the next run tries once more")
	return true
}

func (d *delivery) write(ctx context.Context, p plan.Plan, write plan.Write) error {
	action := report.Action{
		Kind: string(write.Marker.Kind), Subject: write.Subject(), Title: write.Title,
		Labels: write.Labels, Branch: write.Branch, Private: write.Private,
	}
	if d.DryRun {
		action.Status = report.Planned
		action.Body = write.Shown()
		action.Diff = string(write.Patch)
		d.result.Actions = append(d.result.Actions, action)
		return nil
	}
	d.Log.Log(ctx, report.Stage, fmt.Sprintf("Writing the %s for %s", action.Kind, action.Subject))
	url, err := poster{Write: write, change: p.Change, config: d.Config, space: d.space, warn: d.warn}.post(ctx)
	action.Status = report.Written
	action.URL = url
	lack, isWithheld := errors.AsType[cannotFilePrivately](err)
	switch {
	case isWithheld:
		d.result.withheld = append(d.result.withheld, lack)
		action.Status = report.NotWritten
		action.Reason = err.Error()
		d.warn("%v", err)
	case err != nil:
		fate := "was not written"
		if errors.Is(err, forge.ErrUnclear) {
			fate = "may or may not be written, which resuming will check"
		}
		action.Status = report.Broken
		action.Reason = err.Error()
		d.fail(fmt.Errorf("the %s for %s %s: %w", action.Kind, action.Subject, fate, err))
	}
	d.result.Actions = append(d.result.Actions, action)
	return err
}

// settleFailedWrite ends a plan when its failure is final and its issue has been told. Any
// other stays pending: trying it again is free, and keeps the same work from being paid for twice.
func (d *delivery) settleFailedWrite(ctx context.Context, p plan.Plan, err error) {
	told := false
	if fault.Of(err) == fault.Final {
		told = d.giveUp(ctx, p, err)
	}
	if !told {
		d.result.Pending = true
	}
}

// settleRefusal reports an action that the rules refused, and applies the policy for its class.
func (d *delivery) settleRefusal(ctx context.Context, p plan.Plan, refusal plan.Refusal) {
	action := report.Action{Kind: string(refusal.Kind), Subject: refusal.Subject, Title: refusal.Title, Status: report.Broken, Reason: refusal.Err.Error()}
	err := fmt.Errorf("the %s for %s: %w", action.Kind, action.Subject, refusal.Err)
	written, isWritten := errors.AsType[plan.Written](refusal.Err)
	switch {
	case isWritten:
		action.Status = report.Existing
		action.URL = written.URL
		action.Reason = ""
	case errors.As(err, &plan.Overtaken{}):
		action.Status = report.NotWritten
	default:
		d.fail(err)
	}
	d.result.Actions = append(d.result.Actions, action)

	// A stalled issue keeps its approval, and the next run tells it why it waits.
	unfit := plan.Faulty(err) && !errors.As(err, &plan.Stalled{}) && !errors.As(err, &plan.Outside{})
	switch {
	case plan.PutOff(err):
		d.result.Pending = true
	case unfit || errors.Is(err, plan.ErrNoDiff):
		d.giveUp(ctx, p, refusal.Err)
	}
}

// giveUp says where the work was asked for that it can't be published, so that no later run pays
// for it again. It reports whether there is such a place. If saying it fails too, the plan stays pending.
func (d *delivery) giveUp(ctx context.Context, p plan.Plan, cause error) bool {
	answer, ok := p.GiveUp(d.Secrets.Mask(cause.Error()), d.CI.RunURL)
	if ok {
		d.writePlan(ctx, answer, false)
	}
	return ok
}

func (d *delivery) fail(err error) { d.result.Err = errors.Join(d.result.Err, err) }

func (d *delivery) warn(format string, args ...any) {
	d.result.Warnings = append(d.result.Warnings, fmt.Sprintf(format, args...))
}
