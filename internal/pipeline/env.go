package pipeline

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"tatara/internal/config"
	"tatara/internal/forge"
	"tatara/internal/report"
	"tatara/internal/secret"
	"tatara/internal/state"
	"tatara/internal/survey"
)

// Env is what every command that reads a project works with.
type Env struct {
	Config *config.Config
	// Accounts has an entry for each forge that the project is on.
	Accounts map[forge.Kind]*survey.Account
	CI       config.CI
	Secrets  *secret.Set
	Log      *slog.Logger
	Now      func() time.Time
	Version  string
	// Whole is set when --repo names a part of the project, and is the environment for all of it.
	Whole *Env

	// surveys is opened by the first survey.
	surveys *state.SurveyCache
}

// Close finishes what was left running in the background.
func (e *Env) Close() {
	if e.surveys != nil {
		e.surveys.Wait()
	}
}

// Survey reads the project. It shows nothing of it before it knows that the log may hold it.
func (e *Env) Survey(ctx context.Context) (*survey.Project, error) {
	return e.look(ctx, func(surveyor *survey.Surveyor, ctx context.Context) (*survey.Project, error) {
		return e.readChanges(ctx, surveyor)
	})
}

// readChanges builds on the last survey, and leaves this one for the next. In a public repository
// anyone's pull request can restore the CI cache, so there only a wholly public project is written to it.
func (e *Env) readChanges(ctx context.Context, surveyor *survey.Surveyor) (*survey.Project, error) {
	if e.surveys == nil {
		e.surveys = state.OpenSurveyCache(e.Config, e.Secrets)
	}
	surveyor.Earlier = e.surveys.Load()
	project, err := surveyor.Read(ctx)
	if err != nil || project.Local() {
		return project, err
	}
	mayBeExposed := len(project.NonPublic()) > 0 && e.CI.Plain && e.logVisibility(ctx, project) != forge.Private
	e.surveys.Save(project.Memory, !mayBeExposed)
	project.Memory = survey.Memory{}
	return project, nil
}

// Checkup is Survey for only what shows whether a run could work. It leaves the cache alone.
func (e *Env) Checkup(ctx context.Context) (*survey.Project, error) {
	return e.look(ctx, (*survey.Surveyor).Checkup)
}

func (e *Env) look(ctx context.Context, read func(*survey.Surveyor, context.Context) (*survey.Project, error)) (*survey.Project, error) {
	e.Log.Log(ctx, report.Stage, "Surveying the project")
	surveyor := survey.Surveyor{Config: e.Config, Accounts: e.Accounts, Progress: func(read, total int) {
		e.Log.Log(ctx, report.Tick, fmt.Sprintf("Reading repositories: %d of %d", read, total))
	}}
	project, err := read(&surveyor, ctx)
	if err != nil {
		return nil, err
	}
	return project, e.checkLog(ctx, project)
}

// Read is Survey for a command that has nothing to work on when no repository can be read.
func (e *Env) Read(ctx context.Context) (*survey.Project, error) {
	project, err := e.Survey(ctx)
	if err != nil {
		return nil, err
	}
	return project, project.Unreadable()
}

// checkLog keeps non-public repositories out of a CI log that anyone can read.
func (e *Env) checkLog(ctx context.Context, project *survey.Project) error {
	if e.CI.Kind == "" || e.Config.AllowPrivateToPublic || len(project.NonPublic()) == 0 {
		return nil
	}
	const fix = "the project has repositories that are not public: run the job in a private repository, or set allowPrivateToPublic"
	switch e.logVisibility(ctx, project) {
	case forge.Private:
		return nil
	case "":
		return config.Errorf("this CI job does not say whether its log is public, and %s", fix)
	default:
		return config.Errorf("this CI job belongs to a public repository, so its log is public, and %s", fix)
	}
}

// isLogPublic reports whether strangers may read this job's log and artifacts. A CI system
// that doesn't say is taken to be as public as the project.
func (e *Env) isLogPublic(ctx context.Context, project *survey.Project) bool {
	if !e.CI.Plain {
		return false
	}
	if visibility := e.logVisibility(ctx, project); visibility != "" {
		return visibility != forge.Private
	}
	return slices.ContainsFunc(project.Repos, (*survey.Repo).Exposed)
}

// logVisibility is that of the CI job's own repository, or empty when it can't be learned.
func (e *Env) logVisibility(ctx context.Context, project *survey.Project) forge.Visibility {
	account := e.Accounts[e.CI.Kind]
	if e.CI.Visibility != "" || e.CI.Repo == "" || account == nil {
		return e.CI.Visibility
	}
	if repo, err := project.Find(account.Host.URL + "/" + e.CI.Repo); err == nil && repo.Err == nil {
		return repo.Visibility
	}
	return account.Visibility(ctx, e.CI.Repo)
}
