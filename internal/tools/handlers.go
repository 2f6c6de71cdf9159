package tools

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"strings"
	"sync/atomic"

	"tatara/internal/plan"
	"tatara/internal/prompt"
	"tatara/internal/secret"
	"tatara/internal/survey"
	"tatara/internal/workspace"
)

// Run is the run that calls are served from.
type Run struct {
	Project  *survey.Project
	Draft    *plan.Draft
	Secrets  *secret.Set
	Log      *slog.Logger
	Checkout func(context.Context, *survey.Repo) (folder string, err error)
	// Task is set in an implement run.
	Task Task
	// Hampered is set once a call fails for something that could not be read.
	Hampered atomic.Bool
}

// Task is the issue that is being implemented.
type Task interface {
	Summarize(ctx context.Context, title, body string) (paths []string, err error)
	Decline(ctx context.Context, reason string) error
}

type (
	reasonInput struct {
		Reason string `json:"reason"`
	}
	summaryInput struct {
		Title string `json:"pr_title"`
		Body  string `json:"pr_body"`
	}
	repoInput struct {
		Repo string `json:"repo"`
	}
	queryInput struct {
		Query string `json:"query"`
	}
	issueInput struct {
		repoInput
		Number int `json:"number"`
	}
	failureInput struct {
		repoInput
		Number int `json:"number,omitempty"`
	}
)

func (r *Run) propose(ctx context.Context, idea plan.Idea) (string, error) {
	return "Accepted. It is filed when you end your turn.", r.Draft.Propose(ctx, plan.Proposal{Idea: idea})
}

func (r *Run) skip(_ context.Context, in reasonInput) (string, error) {
	return "Skipped.", r.Draft.Skip(in.Reason)
}

func (r *Run) comment(ctx context.Context, comment plan.Comment) (string, error) {
	return "Accepted. It is posted when you end your turn.", r.Draft.Comment(ctx, comment)
}

func (r *Run) summarize(ctx context.Context, in summaryInput) (string, error) {
	paths, err := r.Task.Summarize(ctx, in.Title, in.Body)
	return "Accepted. The checkout is published as it stands when you end your turn. " + prompt.Changed(paths), err
}

func (r *Run) decline(ctx context.Context, in reasonInput) (string, error) {
	return "Declined.", r.Task.Decline(ctx, in.Reason)
}

func (r *Run) checkout(ctx context.Context, in repoInput) (string, error) {
	repo, err := r.Project.Find(in.Repo)
	if err != nil {
		return "", err
	}
	folder, err := r.Checkout(ctx, repo)
	if err != nil && !errors.Is(err, workspace.ErrNoCode) {
		r.Hampered.Store(true)
	}
	return folder, cmp.Or(repo.Err, err)
}

func (r *Run) search(_ context.Context, in queryInput) (string, error) {
	if strings.TrimSpace(in.Query) == "" {
		return "", errors.New("query is blank: describe the idea in a sentence")
	}
	return prompt.Matches(r.Draft.Search(in.Query)), nil
}

func (r *Run) readIssue(ctx context.Context, in issueInput) (string, error) {
	repo, err := r.Project.Find(in.Repo)
	if err != nil {
		return "", err
	}
	thread, err := repo.Thread(ctx, in.Number)
	if err != nil {
		return "", err
	}
	comments := thread.Comments
	if r.Task != nil {
		// An agent that can edit code hears only from those who could edit it themselves.
		writers, err := repo.Writers(ctx, survey.Authors(comments))
		if err != nil {
			return "", err
		}
		comments = repo.FromMaintainers(comments, writers)
	}
	return prompt.Thread(survey.Issue{Issue: &thread.Issue, Repo: repo}, comments, len(thread.Comments)-len(comments)), nil
}

func (r *Run) readFailure(ctx context.Context, in failureInput) (string, error) {
	repo, err := r.Project.Find(in.Repo)
	if err != nil {
		return "", err
	}
	subject := "the default branch of " + repo.Name
	if in.Number != 0 {
		subject = repo.ChangeRef(in.Number)
	}
	jobs, err := repo.FailedJobs(ctx, in.Number)
	for i := range jobs {
		jobs[i].Log = r.Secrets.Mask(jobs[i].Log) // before the log is cut, which could halve a secret
	}
	return prompt.Failures(subject, jobs), err
}
