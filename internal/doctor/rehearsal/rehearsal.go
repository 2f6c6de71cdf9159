// Package rehearsal makes each kind of write on a scratch repository, with no model,
// and checks that it reads back as the runs expect. It is `tatara doctor --write`.
package rehearsal

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"

	"tatara/internal/forge"
	"tatara/internal/marker"
	"tatara/internal/naming"
	"tatara/internal/pipeline"
	"tatara/internal/plan"
	"tatara/internal/report"
	"tatara/internal/survey"
	"tatara/internal/workspace"
)

// rehearsal is one trial, and what it has made so far.
type rehearsal struct {
	env      *pipeline.Env
	surveyor *survey.Surveyor
	// repo is as it was before the first write.
	repo    *survey.Repo
	account *survey.Account
	space   *workspace.Workspace
	// patience is how long after lastWrite a read may still lag.
	patience  time.Duration
	lastWrite time.Time

	// id is in the name of all that the rehearsal makes, so that it can tell its own from anything else.
	id, branch, ownLabel string
	// newLabels are those that the repository lacked.
	newLabels []string

	// proposal and changeBody are the texts as they were last written.
	proposal   plan.Write
	changeBody string
	// issue and change are 0 until they are known to exist. Once they were asked for, they may exist all the same.
	issue, change                 int
	askedForIssue, askedForChange bool
	askedForBranch                bool
	// edits is how many the history showed at the last look.
	edits int
	// head is the branch's tip, commits its length, and signing how its commits are signed.
	head    string
	commits int
	signing string
	thread  string
}

// Run rehearses on the one repository of env, and cleans up even when ctx ends. It returns an
// error only when it could not start, and has then written nothing.
func Run(ctx context.Context, env *pipeline.Env, patience time.Duration) (report.Rehearsal, error) {
	r, err := prepare(ctx, env)
	if err != nil {
		return report.Rehearsal{}, err
	}
	r.patience = patience
	if r.space, err = workspace.New(); err != nil {
		return report.Rehearsal{}, err
	}
	defer r.space.Close()

	result := r.describeSetting(ctx)
	result.Steps = r.perform(ctx, r.script())
	result.Interrupted = ctx.Err() != nil
	result.Signing = r.signing
	env.Log.Info("Cleaning up")
	result.Left = r.cleanUp(context.WithoutCancel(ctx))
	result.Conclude(r.anonymiser())
	return result, nil
}

// prepare reads the repository, and which of the labels it has already.
func prepare(ctx context.Context, env *pipeline.Env) (*rehearsal, error) {
	r := &rehearsal{env: env, surveyor: &survey.Surveyor{Config: env.Config, Accounts: env.Accounts}}
	project, err := r.surveyor.Read(ctx)
	if err != nil {
		return nil, err
	}
	r.repo = project.Repos[0]
	r.account = r.repo.Account
	if err := errors.Join(r.repo.WhyNoFiling(), r.repo.BeyondToken(env.CI.Repo)); err != nil {
		return nil, fmt.Errorf("%s can't serve as the scratch repository, and nothing was written: %w", r.repo.Name, err)
	}
	r.id = marker.ID(rand.Text())[:8]
	r.ownLabel = naming.Namespace + "rehearsal-" + r.id
	// The name holds no issue's number, so without its marker the closed PR is nobody's.
	if r.branch, err = naming.TaskBranch("rehearsal-" + r.id); err != nil {
		return nil, err
	}
	for _, label := range r.labels() {
		defined, err := r.account.DefinesLabel(ctx, r.repo.Repo, label)
		if err != nil {
			return nil, fmt.Errorf("nothing was written: %w", err)
		}
		if !defined {
			r.newLabels = append(r.newLabels, label)
		}
	}
	return r, nil
}

func (r *rehearsal) labels() []string { return []string{marker.ProposalLabel, r.ownLabel} }

func (r *rehearsal) describeSetting(ctx context.Context) report.Rehearsal {
	result := report.Rehearsal{Version: r.env.Version, Forge: r.repo.Kind, Token: r.account.TokenKind()}
	if r.account.IsActionsToken() {
		result.Token = "GitHub Actions token"
	}
	// The version only adds to the report, so a forge may keep it to itself.
	if release, err := r.account.Release(ctx); err == nil {
		result.Release = strings.TrimSpace(release.Product + " " + string(release.Version))
	}
	return result
}

// look surveys the repository anew, with Surveyor.Read or Surveyor.Glance.
func look(ctx context.Context, read func(context.Context) (*survey.Project, error)) (*survey.Project, error) {
	project, err := read(ctx)
	if err != nil {
		return nil, err
	}
	return project, errors.Join(project.Unreadable(), project.Repos[0].ChangesErr)
}

// withProposalLabel asks for closed issues by their label alone, as it must be for those of an earlier account.
func (r *rehearsal) withProposalLabel(ctx context.Context) (forge.State, error) {
	state := r.account.Survey(ctx, forge.SurveyRequest{Paths: []string{r.repo.Path}, ProposalLabel: marker.ProposalLabel})[0]
	return state, errors.Join(state.Err, state.IssuesErr)
}
