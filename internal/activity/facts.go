package activity

import (
	"cmp"
	"context"
	"path"

	"tatara/internal/forge"
	"tatara/internal/plan"
	"tatara/internal/survey"
	"tatara/internal/workspace"
)

// facts does the I/O that the rules ask for.
type facts struct {
	space *workspace.Workspace
	// task is the issue that the agent works on, as it was when the run took it.
	// The review before the writes has none, and reads the issue anew.
	task *survey.Assignment
}

func source(repo *survey.Repo) workspace.Source {
	s := workspace.Source{
		Folder: path.Join(cmp.Or(string(repo.Repo.Kind), "local"), repo.Repo.Path),
		URL:    repo.Repo.URL, Branch: repo.Repo.DefaultBranch, Head: repo.Repo.Head,
	}
	if repo.Account != nil {
		s.URL, s.Token = s.URL+".git", repo.Account.Host.Token
	}
	return s
}

func (facts) Thread(ctx context.Context, repo *survey.Repo, number int) (forge.Thread, error) {
	return repo.Thread(ctx, number)
}

func (facts) Change(ctx context.Context, repo *survey.Repo, number int) (forge.Change, error) {
	return repo.Change(ctx, number)
}

func (f facts) Assignment(ctx context.Context, repo *survey.Repo, number int) (survey.Assignment, error) {
	if f.task != nil {
		return *f.task, nil
	}
	return repo.Assignment(ctx, number)
}

func (f facts) File(ctx context.Context, repo *survey.Repo, commit, path string) (workspace.File, error) {
	return f.space.File(ctx, source(repo), commit, path)
}

func (f facts) Paths(ctx context.Context, repo *survey.Repo) ([]string, error) {
	return f.space.Paths(ctx, source(repo))
}

func (f facts) Stage(ctx context.Context, repo *survey.Repo, base string, patch []byte) (workspace.Staged, error) {
	return f.space.Stage(ctx, source(repo), base, patch, plan.MaxFileBytes)
}

func (f facts) Publish(ctx context.Context, repo *survey.Repo, branch string, commit workspace.Commit) error {
	return f.space.Publish(ctx, source(repo), branch, commit)
}
