package writeback

import (
	"context"
	"errors"
	"fmt"

	"tatara/internal/plan"
	"tatara/internal/report"
)

// keepUnwritten keeps a plan of which something was paid for and not written.
func (w Writer) keepUnwritten(p plan.Plan, result Result) Result {
	if result.Err != nil || result.has(report.NotWritten) {
		result.PlanFile, result.Err = w.Keep(p, result.Err)
	}
	return result
}

// Keep saves a plan for a person to apply. It returns the file, and adds to cause, if there is one, how to resume.
func (w Writer) Keep(p plan.Plan, cause error) (file string, err error) {
	if w.PublicLog && p.IsSensitive() {
		return "", cause // CI jobs upload the plans that are kept
	}
	file, err = w.Store.Keep(p)
	switch {
	case err != nil:
		return "", errors.Join(cause, fmt.Errorf("keeping the plan: %w", err))
	case cause == nil:
		return file, nil
	case p.Change != nil:
		cause = w.KeepPatch(p, cause)
	}
	return file, w.resumable(cause, file)
}

// SetAside keeps a plan for which the screen gave no verdict, so that the next run pays only for the screen. It adds the plan's fate to cause.
func (w Writer) SetAside(ctx context.Context, p plan.Plan, cause error) error {
	p.Unscreened = true
	if w.DryRun || w.stoppedByPerson(ctx) {
		_, err := w.Keep(p, cause)
		return err
	}
	if err := w.Store.Hold(p); err != nil {
		return fmt.Errorf("%w; the work could not be kept: %w", cause, err)
	}
	return fmt.Errorf("%w; the work is set aside, and the next run pays only for the screen", cause)
}

// KeepPatch saves the patch of a plan's change, and adds where to cause.
func (w Writer) KeepPatch(p plan.Plan, cause error) error {
	file, err := w.Store.KeepPatch(p)
	if err != nil {
		return errors.Join(cause, fmt.Errorf("keeping the patch: %w", err))
	}
	return fmt.Errorf("%w\nThe patch is kept at %s", cause, file)
}

func (w Writer) resumable(cause error, file string) error {
	args := []string{"apply", file}
	if w.DryRun {
		args = append(args, "--dry-run")
	}
	return fmt.Errorf("%w\nThe plan is saved. To resume, run: %s", cause, w.Config.Command(args...))
}
