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

// carrier takes one plan to the forge, and gathers the result.
type carrier struct {
	Writer
	rules  plan.Rules
	space  *workspace.Workspace
	result Result
}

// faulty is the refusal of an action for a fault of its own.
type faulty struct{ error }

func (f faulty) Unwrap() error { return f.error }

// carry looks at the forge once more and writes, with no other run of this machine in between.
func (w Writer) carry(ctx context.Context, p plan.Plan, space *workspace.Workspace, allOrNothing bool) Result {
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
	c := carrier{Writer: w, rules: w.Rules(project, Facts{Space: space}), space: space}
	w.Log.Log(ctx, report.Stage, "Checking the plan against the project as it is now")
	c.carry(ctx, p, allOrNothing)
	return c.result
}

func (c *carrier) carry(ctx context.Context, p plan.Plan, allOrNothing bool) {
	if c.isFirstFailure(p) {
		return
	}
	writes, refusals := plan.Review(ctx, c.rules, c.Activity, p)
	refusedWhole := allOrNothing && slices.ContainsFunc(refusals, func(r plan.Refusal) bool { return plan.Faulty(r.Err) })
	if refusedWhole {
		writes = nil
	}
	for _, write := range writes {
		if err := c.checkMaxOpen(ctx, p, write); err != nil {
			refusals = append(refusals, plan.Refusal{Kind: marker.Change, Subject: write.Subject(), Title: write.Title, Err: err})
			continue
		}
		if err := c.write(ctx, p, withConventions(write, c.Config)); err != nil {
			c.settleFailedWrite(ctx, p, err)
			if write.Chained {
				break
			}
		}
	}
	for _, refusal := range refusals {
		c.settleRefusal(ctx, p, refusal)
	}
	if refusedWhole {
		c.result.Pending = false
	}
}

// checkMaxOpen holds back only the change for an approval. A person who names an issue gets its change.
func (c *carrier) checkMaxOpen(ctx context.Context, p plan.Plan, write plan.Write) error {
	if write.Marker.Kind != marker.Change || !p.Change.Approved {
		return nil
	}
	return plan.CheckMaxOpen(c.CountChanges(ctx, c.rules.Project), c.Config.PullRequests.MaxOpen)
}

// isFirstFailure holds back the answer to a failure of unknown cause, unless that has happened before.
// The job that made the plan could not tell, since it has no memory.
func (c *carrier) isFirstFailure(p plan.Plan) bool {
	key, tentative := p.Tentative()
	if !tentative || c.DryRun {
		return false
	}
	repeated, err := c.Store.Repeated(key, p.CreatedAt)
	if repeated || err != nil {
		return false
	}
	c.warn("the agent failed for an unknown cause, so the next run tries once more")
	return true
}

func (c *carrier) write(ctx context.Context, p plan.Plan, write plan.Write) error {
	action := report.Action{Kind: string(write.Marker.Kind), Subject: write.Subject(), Title: write.Title, Labels: write.Labels, Branch: write.Branch, Private: write.Private}
	if c.DryRun {
		action.Status = report.Planned
		action.Body = write.Shown()
		action.Diff = string(write.Patch)
		c.result.Actions = append(c.result.Actions, action)
		return nil
	}
	c.Log.Log(ctx, report.Stage, fmt.Sprintf("Writing the %s for %s", action.Kind, action.Subject))
	url, err := poster{Write: write, change: p.Change, config: c.Config, space: c.space, warn: c.warn}.post(ctx)
	action.Status = report.Written
	action.URL = url
	switch {
	case errors.As(err, &cannotFilePrivately{}):
		action.Status = report.NotWritten
		action.Reason = err.Error()
		c.warn("%v", err)
	case err != nil:
		fate := "was not written"
		if errors.Is(err, forge.ErrUnclear) {
			fate = "may or may not be written, which resuming will check"
		}
		action.Status = report.Broken
		action.Reason = err.Error()
		c.fail(fmt.Errorf("the %s for %s %s: %w", action.Kind, action.Subject, fate, err))
	}
	c.result.Actions = append(c.result.Actions, action)
	return err
}

// settleFailedWrite ends a plan when its failure is final and its issue has been told. Any
// other stays pending: trying it again is free, and keeps the same work from being paid for twice.
func (c *carrier) settleFailedWrite(ctx context.Context, p plan.Plan, err error) {
	if fault.Of(err) != fault.Final || !c.giveUp(ctx, p, err) {
		c.result.Pending = true
	}
}

// settleRefusal reports an action that the rules refused, and applies the policy for its class.
func (c *carrier) settleRefusal(ctx context.Context, p plan.Plan, refusal plan.Refusal) {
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
	case plan.Faulty(err):
		c.fail(faulty{err})
	default:
		c.fail(err)
	}
	c.result.Actions = append(c.result.Actions, action)

	// A stalled issue keeps its approval, and the next run tells it why it waits.
	unfit := plan.Faulty(err) && !errors.As(err, &plan.Stalled{}) && !errors.As(err, &plan.Outside{})
	switch {
	case plan.PutOff(err):
		c.result.Pending = true
	case unfit || errors.Is(err, plan.ErrNoDiff):
		c.giveUp(ctx, p, refusal.Err)
	}
}

// giveUp says where the work was asked for that it can't be published, so that no later run pays
// for it again. It reports whether there is such a place. If saying it fails too, the plan stays pending.
func (c *carrier) giveUp(ctx context.Context, p plan.Plan, cause error) bool {
	answer, ok := p.GiveUp(c.Secrets.Mask(cause.Error()), c.CI.RunURL)
	if ok {
		c.carry(ctx, answer, false)
	}
	return ok
}

func (c *carrier) fail(err error) { c.result.Err = errors.Join(c.result.Err, err) }

func (c *carrier) warn(format string, args ...any) {
	c.result.Warnings = append(c.result.Warnings, fmt.Sprintf(format, args...))
}
