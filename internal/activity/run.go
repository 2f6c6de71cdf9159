package activity

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"tatara/internal/agent"
	"tatara/internal/config"
	"tatara/internal/plan"
	"tatara/internal/prompt"
	"tatara/internal/report"
	"tatara/internal/survey"
	"tatara/internal/tools"
	"tatara/internal/workspace"
)

// Options are the flags of an activity.
type Options struct {
	DryRun, Force bool
	// PrintPrompt, when set, is given all the text for the model, and the run stops there.
	PrintPrompt func(text string)
	// Out is where to save the plan.
	Out string
	// Issue is the one to implement; nil means the oldest that is approved.
	Issue *survey.Reference
}

// steps is what an activity adds to the pipeline.
type steps interface {
	// gate ends the run before the model, by setting the report's outcome, when there is nothing to do.
	gate(ctx context.Context) error
	// brief fills in the activity's part of the prompt.
	brief(ctx context.Context, in *prompt.Input)
	// equip gives the agent what it needs beyond reading.
	equip(ctx context.Context, spec *agent.Spec, served *tools.Run) error
	// conclude completes the plan once the agent has ended, well or with agentErr.
	conclude(ctx context.Context, lastWords string, agentErr error) error
}

// run is one pass through the pipeline.
type run struct {
	*Env
	Options
	activity plan.Activity
	started  time.Time
	report   *report.Run
	store    *store
	space    *workspace.Workspace
	project  *survey.Project
	draft    *plan.Draft
}

// Run runs an activity. The report is there even when it fails.
func Run(ctx context.Context, env *Env, activity plan.Activity, options Options) (*report.Run, error) {
	r := &run{Env: env, Options: options, activity: activity}
	return r.reported(ctx, r.pipeline)
}

// reported does a run's work under its lock, then cleans up and completes the report.
func (r *run) reported(ctx context.Context, work func(context.Context) error) (_ *report.Run, err error) {
	r.started = r.Now()
	r.report = &report.Run{Project: r.Config.Project, Activity: string(r.activity), DryRun: r.DryRun}
	defer func() { r.report.Finish(err, r.Now().Sub(r.started)) }()
	if r.Config.Local != nil && !r.DryRun && r.PrintPrompt == nil {
		return r.report, config.Errorf("this checkout has no GitHub or GitLab remote, so there is nowhere to write: add --dry-run, or name a repository with --repo")
	}
	if r.PrintPrompt == nil {
		if r.store, err = openStore(ctx, r.Config, r.activity, r.Log); err != nil {
			return r.report, err
		}
		defer r.store.close()
	}
	if err := r.renewWorkspace(); err != nil {
		return r.report, err
	}
	defer r.closeWorkspace()
	return r.report, work(ctx)
}

func (r *run) renewWorkspace() (err error) {
	r.closeWorkspace()
	r.space, err = workspace.New()
	return err
}

func (r *run) closeWorkspace() {
	if r.space == nil {
		return
	}
	if err := r.space.Close(); err != nil {
		r.warn("temporary files were left behind: %v", err)
	}
}

func (r *run) pipeline(ctx context.Context) error {
	if err := r.survey(ctx); err != nil {
		return err
	}
	r.Log.Info(report.Surveyed(r.project))
	if r.PrintPrompt == nil && !r.DryRun {
		if resumed, err := r.resume(ctx); resumed {
			return err
		}
	}
	var activity steps = &proposing{run: r}
	known := facts{space: r.space}
	if r.activity == plan.Implement {
		implement := &implementing{run: r}
		activity, known.task = implement, &implement.task
	}
	r.draft = plan.NewDraft(r.rules(known), r.activity, r.started)
	if err := activity.gate(ctx); err != nil {
		return err
	}
	if r.report.Outcome != "" {
		// A job that applies the plan then has a file to find, with nothing in it to do.
		return r.saveOut(r.draft.Plan(r.report.Note))
	}
	if r.PrintPrompt == nil {
		go r.draft.Warm()
	}
	in := prompt.Input{View: survey.View{Project: r.project.Name}, Charter: r.Config.Charter, Internet: r.Config.Internet, Effort: r.Config.Agent.Effort}
	activity.brief(ctx, &in)
	text, err := prompt.Build(r.activity, in)
	if err != nil {
		return err
	}
	if r.PrintPrompt != nil {
		return r.printPrompt(text)
	}
	lastWords, agentErr := r.think(ctx, activity, text)
	if r.report.Agent == nil {
		return agentErr
	}
	concludeErr := activity.conclude(ctx, lastWords, agentErr)
	return errors.Join(agentErr, concludeErr, r.deliver(ctx, r.draft.Plan(lastWords)))
}

func (r *run) survey(ctx context.Context) (err error) {
	if r.project, err = r.Read(ctx); err != nil {
		return err
	}
	for _, warning := range r.project.Warnings {
		r.warn("%s", warning)
	}
	return nil
}

func (r *run) rules(known facts) plan.Rules {
	jobRepo := r.CI.Repo
	if r.DryRun {
		jobRepo = "" // another token may apply the plan
	}
	return plan.Rules{
		JobRepo: jobRepo,
		Project: r.project, Cap: r.Config.MaxOpenProposals, AllowPrivateToPublic: r.Config.AllowPrivateToPublic,
		Secrets: r.Secrets, Facts: known,
	}
}

// stop ends the run before the model.
func (r *run) stop(outcome report.Outcome, format string, args ...any) {
	r.report.Outcome, r.report.Note = outcome, fmt.Sprintf(format, args...)
}

func (r *run) warn(format string, args ...any) {
	if warning := fmt.Sprintf(format, args...); !slices.Contains(r.report.Warnings, warning) {
		r.report.Warnings = append(r.report.Warnings, warning)
		r.Log.Warn(warning)
	}
}
