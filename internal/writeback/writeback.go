// Package writeback takes a plan to the forge: it reviews the plan against the project
// as it is now, makes each write once, and keeps or resumes what could not be written.
package writeback

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"tatara/internal/config"
	"tatara/internal/plan"
	"tatara/internal/report"
	"tatara/internal/secret"
	"tatara/internal/state"
	"tatara/internal/survey"
	"tatara/internal/workspace"
)

const (
	// ResumeWindow is how long runs try a pending plan again, in place of paying for a new one.
	ResumeWindow = 7 * 24 * time.Hour
	// WithheldWindow takes its place for a finding that waits for a person to give the token a right.
	WithheldWindow = 90 * 24 * time.Hour
)

// Writer writes the plans of one activity.
type Writer struct {
	Activity plan.Activity
	// Survey reads the project as it is now, and Rules says what a plan is held to there.
	Survey func(context.Context) (*survey.Project, error)
	Rules  func(*survey.Project, plan.Facts) plan.Rules
	// CountChanges says how many of tatara's changes are open in a survey.
	CountChanges func(context.Context, *survey.Project) int

	Store   *state.Store
	Config  *config.Config
	CI      config.CI
	Secrets *secret.Set
	Log     *slog.Logger
	// DryRun shows the writes and makes none.
	DryRun bool
	// PublicLog is set when strangers may read the result and the plans that are kept.
	PublicLog bool
}

// Result is what became of a plan.
type Result struct {
	Actions  []report.Action
	Warnings []string
	// PlanFile is where the plan was kept, if it was.
	PlanFile string
	// Pending is set when the next run will try the plan again.
	Pending bool
	Err     error

	withheld     []cannotFilePrivately
	refusedWhole bool
}

func (r Result) has(status report.Fate) bool {
	return slices.ContainsFunc(r.Actions, func(a report.Action) bool { return a.Status == status })
}

// Wrote reports whether anything was written.
func (r Result) Wrote() bool { return r.has(report.Written) }

// Deliver writes the plan that an agent has just made.
func (w Writer) Deliver(ctx context.Context, p plan.Plan, space *workspace.Workspace) Result {
	return w.keepUnwritten(p, w.attempt(ctx, p, space, false))
}

// Resume writes a pending plan.
func (w Writer) Resume(ctx context.Context, p plan.Plan, space *workspace.Workspace) Result {
	w.Log.Info("Resuming the plan of a run that did not finish writing")
	result := w.attempt(ctx, p, space, false)
	if result.Pending && result.Err != nil {
		result.Err = fmt.Errorf("%w\nThe next run tries this plan again; --force starts anew", result.Err)
	}
	return w.keepUnwritten(p, result)
}

// Apply writes a plan from a person's file. One faulty action refuses all of it.
func (w Writer) Apply(ctx context.Context, p plan.Plan, file string, space *workspace.Workspace) Result {
	result := w.attempt(ctx, p, space, true)
	switch {
	case errors.As(result.Err, &plan.Outside{}):
		result.Err = config.Errorf("%w\nThe plan %s is refused, and nothing of it was written", result.Err, file)
	case result.refusedWhole:
		result.Err = fmt.Errorf("%w\nThe plan %s is refused, and nothing of it was written", result.Err, file)
	case result.Err != nil:
		result.Err = w.resumable(result.Err, file)
	}
	return result
}

// stoppedByPerson reports whether the next run must not go on with this one's work. A CI job is also stopped by its clock.
func (w Writer) stoppedByPerson(ctx context.Context) bool { return ctx.Err() != nil && !w.CI.Plain }

// attempt holds a plan as pending for as long as there is something of it that a later run can write.
func (w Writer) attempt(ctx context.Context, p plan.Plan, space *workspace.Workspace, allOrNothing bool) Result {
	if w.DryRun {
		result := w.conceal(p, w.reviewAndWrite(ctx, p, space, allOrNothing))
		result.Pending = false
		return result
	}
	holdErr := w.Store.Hold(p)
	result := w.conceal(p, w.reviewAndWrite(ctx, p, space, allOrNothing))
	noteErr := w.noteWithheld(p, result)
	if err := cmp.Or(holdErr, noteErr); err != nil {
		result.Warnings = append(result.Warnings, fmt.Sprintf("the next run can't resume this plan: %v", err))
	}
	if w.stoppedByPerson(ctx) {
		result.Pending = false
	}
	if !result.Pending {
		w.Store.Release(p)
		w.Store.DropWithheld(p.CreatedAt)
	}
	return result
}
