package pipeline

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"tatara/internal/config"
	"tatara/internal/forge"
	"tatara/internal/plan"
	"tatara/internal/prompt"
	"tatara/internal/report"
	"tatara/internal/state"
	"tatara/internal/survey"
	"tatara/internal/transcript"
	"tatara/internal/workspace"
	"tatara/internal/writeback"
)

// Options are the flags of an activity.
type Options struct {
	DryRun, Force bool
	// Preflight finishes the items that need no model, and only checks and lists those that do.
	Preflight bool
	// Only, unless it is empty, keeps the run to the items that a preflight listed.
	Only Handover
	// PrintPrompt, when set, is given all the text for the model, and the run stops there.
	PrintPrompt func(text string)
	// Out is where to save the plan.
	Out string
	// Transcript, when set, is given each turn and each check. The caller closes it.
	Transcript *transcript.File
	// Focus is a question or a path for this run, and Prove lets it execute the project's code.
	Focus string
	Prove bool
	// Issue is the one that a person named; nil leaves the choice to the activity.
	Issue *survey.Reference
}

// Writes reports whether the run may write to a forge.
func (o Options) Writes() bool { return !o.DryRun && o.PrintPrompt == nil }

// Run is one pass through the pipeline, and what a definition works with.
type Run struct {
	*Env
	Options
	Definition Definition
	Started    time.Time
	// Project is the latest survey.
	Project *survey.Project
	Store   *state.Store
	// Resumed is set when this run has written the plan of an earlier one.
	Resumed bool
	// Pending are the plans of earlier runs that are still not written.
	Pending []plan.Plan

	// publicLog is set when strangers may read what the run prints and saves.
	publicLog bool
	allowance allowance
	purse     purse
	board     board
	// confirmation is set while the run's reservation is being read back.
	confirmation *confirmation
	// job is set as the agent's job of the two-job form ends.
	job    *plan.Job
	plans  []plan.Plan // for Out
	report *report.Run
}

// Execute runs an activity. The report is there even when it fails.
func Execute(ctx context.Context, env *Env, definition Definition, options Options) (*report.Run, error) {
	r := &Run{Env: env, Options: options, Definition: definition}
	return r.reported(ctx, r.execute)
}

// reported does a run's work under its lock, and completes the report.
func (r *Run) reported(ctx context.Context, work func(context.Context) error) (*report.Run, error) {
	r.Started = r.Now()
	r.publicLog = r.CI.Plain && r.CI.Visibility != forge.Private // until a survey tells
	r.allowance = allowance{limits: r.Config.Agent}
	r.report = &report.Run{Project: r.Config.Project, Activity: r.Definition.Name, DryRun: r.DryRun}
	err := r.locked(ctx, work)
	r.report.Finish(err, r.Now().Sub(r.Started))
	return r.report, err
}

func (r *Run) locked(ctx context.Context, work func(context.Context) error) (err error) {
	if r.Config.Local != nil && r.Writes() {
		return config.Errorf("this checkout has no GitHub or GitLab remote, so there is nowhere to write: add --dry-run, or name a repository with --repo")
	}
	if r.Store, err = state.Open(ctx, r.whole().Config, r.Config, r.CI, r.Definition.Name, r.Log); err != nil {
		return err
	}
	if r.PrintPrompt == nil {
		unlock, err := r.Store.LockRun(ctx)
		if err != nil {
			return err
		}
		defer unlock()
	}
	err = work(ctx)
	err = errors.Join(err, r.closeBooks(err))
	r.closeDashboard(ctx)
	return err
}

func (r *Run) execute(ctx context.Context) (err error) {
	defer func() { r.noteTrouble(ctx, err) }()
	if err := r.firstLook(ctx); err != nil {
		return err
	}
	// The rest of the project is served all the same, and then the run fails.
	signInErr := r.signInFailures()
	resumeErr := r.resume(ctx)
	agenda, err := r.Definition.Gate(ctx, r)
	if err == nil && r.Definition.Glances && len(agenda.Items) > 0 {
		err = r.fullLook(ctx)
	}
	if err == nil {
		err = r.serve(ctx, agenda)
		r.concludePreflight()
	}
	return errors.Join(signInErr, resumeErr, agenda.Unread, err)
}

func (r *Run) firstLook(ctx context.Context) error {
	if !r.Definition.Glances {
		return r.fullLook(ctx)
	}
	project, err := r.look(ctx, (*survey.Surveyor).Glance)
	if err != nil {
		return err
	}
	if err := project.Unreadable(); err != nil {
		return err
	}
	r.adopt(ctx, project)
	return nil
}

// fullLook reads the whole project, and its dashboard.
func (r *Run) fullLook(ctx context.Context) error {
	project, err := r.survey(ctx)
	if err != nil {
		return err
	}
	r.Log.Info(report.Surveyed(project))
	r.openDashboard(ctx, project)
	r.rememberCounts(project)
	r.takeOffer()
	return nil
}

func (r *Run) survey(ctx context.Context) (*survey.Project, error) {
	project, err := r.Read(ctx)
	if err == nil {
		r.adopt(ctx, project)
	}
	return project, err
}

// adopt makes a survey the run's latest.
func (r *Run) adopt(ctx context.Context, project *survey.Project) {
	for _, warning := range project.Warnings {
		r.Warn("%s", warning)
	}
	r.Project = project
	r.publicLog = r.isLogPublic(ctx, project)
	r.guardTranscript()
}

func (r *Run) signInFailures() error {
	var failures []error
	for _, kind := range r.Config.Forges() {
		failures = append(failures, r.Accounts[kind].Err)
	}
	return errors.Join(failures...)
}

// Discreet reports whether the agent's words must stay out of the log, the report and the plan file.
func (r *Run) Discreet() bool { return r.publicLog }

// NewDraft starts a plan under the rules, for the project as it was last surveyed.
func (r *Run) NewDraft(facts plan.Facts) *plan.Draft {
	return plan.NewDraft(r.rules(r.Project, facts), r.Definition.Activity, r.Now())
}

func (r *Run) rules(project *survey.Project, facts plan.Facts) plan.Rules {
	rules := plan.Rules{
		Project: project, Cap: r.Config.MaxOpenProposals, AllowPrivateToPublic: r.Config.AllowPrivateToPublic,
		Secrets: r.Secrets, Facts: facts, UnseenSlots: r.UnseenProposals(project),
	}
	if !r.DryRun { // or another token may apply the plan
		rules.JobRepo = r.CI.Repo
	}
	return rules
}

// About is what every prompt says of the project.
func (r *Run) About() prompt.Project {
	return prompt.Project{
		Name: r.Project.Name, Charter: r.Config.Charter, Focus: r.Focus, Internet: r.Config.Internet, Effort: r.Config.Agent.Effort,
		Scopes: prompt.Scopes(r.Project),
	}
}

func (r *Run) writer() writeback.Writer {
	writer := writeback.Writer{
		Activity: r.Definition.Activity, Survey: r.survey, Rules: r.rules,
		Store: r.Store, Config: r.Config, CI: r.CI, Secrets: r.Secrets, Log: r.Log, DryRun: r.DryRun, PublicLog: r.publicLog,
		CountChanges: func(ctx context.Context, project *survey.Project) int {
			_, total := r.OpenChanges(ctx, project)
			return total
		},
	}
	if project := r.Project; r.DryRun && project != nil {
		writer.Survey = func(context.Context) (*survey.Project, error) { return project, nil }
	}
	return writer
}

func (r *Run) inWorkspace(work func(*workspace.Workspace) error) error {
	space, err := workspace.New()
	if err != nil {
		return err
	}
	defer func() {
		if err := space.Close(); err != nil {
			r.Warn("temporary files were left behind: %v", err)
		}
	}()
	return work(space)
}

// Warn adds a warning to the log and the report, once.
func (r *Run) Warn(format string, args ...any) {
	if warning := fmt.Sprintf(format, args...); !slices.Contains(r.report.Warnings, warning) {
		r.report.Warnings = append(r.report.Warnings, warning)
		r.Log.Warn(warning)
	}
}
