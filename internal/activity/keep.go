package activity

import (
	"errors"
	"fmt"
	"slices"

	"tatara/internal/plan"
	"tatara/internal/report"
)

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
		cause = r.keepPatch(p, cause)
	}
	return r.resumable(cause, path)
}

func (r *run) keepPatch(p plan.Plan, cause error) error {
	path, err := r.store.keepPatch(p)
	if err != nil {
		return errors.Join(cause, fmt.Errorf("keeping the patch: %w", err))
	}
	return fmt.Errorf("%w\nThe patch is kept at %s", cause, path)
}

func (r *run) resumable(cause error, file string) error {
	if cause == nil {
		return nil
	}
	args := []string{"apply", file}
	if r.DryRun {
		args = append(args, "--dry-run")
	}
	return fmt.Errorf("%w\nThe plan is saved. To resume, run: %s", cause, r.Config.Command(args...))
}
