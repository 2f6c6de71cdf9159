package pipeline

import (
	"context"
	"errors"

	"tatara/internal/plan"
	"tatara/internal/report"
	"tatara/internal/survey"
	"tatara/internal/workspace"
)

// Apply carries out the plan in a file, with no model call.
func Apply(ctx context.Context, env *Env, definition Definition, p plan.Plan, file string, dryRun bool) (*report.Run, error) {
	r := &Run{Env: env, Options: Options{DryRun: dryRun}, Definition: definition}
	return r.reported(ctx, func(ctx context.Context) error { return r.apply(ctx, p, file) })
}

func (r *Run) apply(ctx context.Context, p plan.Plan, file string) error {
	// The survey before the first write also serves to find the dashboard.
	surveyAndBook := func(ctx context.Context) (*survey.Project, error) {
		project, err := r.survey(ctx)
		r.bookPlan(ctx, p, project)
		return project, err
	}
	var failures []error
	for _, part := range p.Parts() {
		r.noteOn(part)
		if part.Empty() {
			continue
		}
		writer := r.writer()
		if r.Writes() {
			writer.Survey = surveyAndBook
		}
		failures = append(failures, r.inWorkspace(func(space *workspace.Workspace) error {
			return r.record(writer.Apply(ctx, r.opened(part), file, space))
		}))
	}
	r.bookPlan(ctx, p, nil)
	err := errors.Join(failures...)
	if p.Job != nil { // the agent's job can't tell the dashboard how it ended
		trouble := err
		if p.Job.Failure != "" {
			trouble = errors.New(p.Job.Failure)
		}
		r.noteTrouble(ctx, trouble)
	}
	return err
}
