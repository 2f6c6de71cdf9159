package tools

import (
	"context"
	"errors"
	"strings"

	"tatara/internal/fault"
	"tatara/internal/forge"
	"tatara/internal/markdown"
	"tatara/internal/plan"
	"tatara/internal/prompt"
	"tatara/internal/secret"
	"tatara/internal/survey"
	"tatara/internal/workspace"
)

type (
	repoInput struct {
		Repo string `json:"repo"`
	}
	queryInput struct {
		Query string `json:"query"`
	}
	issueInput struct {
		repoInput
		Number int  `json:"number"`
		MR     bool `json:"mr,omitempty"`
	}
	failureInput struct {
		repoInput
		Number int `json:"number,omitempty"`
	}
)

var (
	checkoutRepo  = Declare[repoInput]("checkout_repo", Reads, "Clone a repository (full path, or bare name if unique); returns its folder.")
	searchIssues  = Declare[queryInput]("search_issues", Reads, "The 10 open issues and past proposals nearest to a text, best first.")
	readIssue     = Declare[issueInput]("read_issue", Reads, "An issue's or PR's text and comments. On GitLab, set mr for an MR.")
	readCIFailure = Declare[failureInput]("read_ci_failure", Reads, "Failing jobs and their logs, on main or on MR number.")
)

// Reading lists the tools that every agent has.
var Reading = []Tool{checkoutRepo.Tool, searchIssues.Tool, readIssue.Tool, readCIFailure.Tool}

// Reader answers the Reading tools.
type Reader struct {
	Project *survey.Project
	Draft   *plan.Draft
	Space   *workspace.Workspace
	Secrets *secret.Set
	// MaintainersOnly leaves out all that people without write access wrote, unless a maintainer approved it.
	MaintainersOnly bool
	// OnMiss is told when a result lacks something that a later run may be able to read.
	OnMiss func()
}

// Handlers returns the Reading tools, ready to serve.
func (r Reader) Handlers() []Handler {
	return []Handler{checkoutRepo.With(r.checkout), searchIssues.With(r.search), readIssue.With(r.readIssue), readCIFailure.With(r.readFailure)}
}

func (r Reader) checkout(ctx context.Context, in repoInput) (string, error) {
	repo, err := r.Project.Find(in.Repo)
	if err != nil {
		return "", err
	}
	if repo.Err != nil {
		return "", repo.Err
	}
	return r.Space.Checkout(ctx, repo.Source())
}

func (r Reader) search(ctx context.Context, in queryInput) (string, error) {
	if strings.TrimSpace(in.Query) == "" {
		return "", errors.New("query is blank: describe the idea in a sentence")
	}
	matches := r.Draft.Search(in.Query)
	if !r.MaintainersOnly {
		return prompt.Matches(matches), nil
	}
	issues := make([]survey.Issue, len(matches))
	for i, match := range matches {
		issues[i] = match.Issue
	}
	byMaintainer, err := survey.ByMaintainers(ctx, issues)
	if err != nil {
		return "", err
	}
	for i, issue := range issues {
		if byMaintainer[i] {
			matches[i].Issue = asShown(issue)
		} else {
			matches[i].Issue = withoutText(issue)
		}
	}
	return prompt.Matches(matches), nil
}

func (r Reader) readIssue(ctx context.Context, in issueInput) (string, error) {
	repo, err := r.Project.Find(in.Repo)
	if err != nil {
		return "", err
	}
	if in.MR {
		return r.readPull(ctx, repo, in.Number)
	}
	text, err := r.readThread(ctx, repo, in.Number)
	// On GitHub, issues and PRs share their numbers.
	if errors.Is(err, forge.ErrNotFound) && repo.Kind == forge.GitHub {
		if pull, pullErr := r.readPull(ctx, repo, in.Number); !errors.Is(pullErr, forge.ErrNotFound) {
			return pull, pullErr
		}
	}
	return text, err
}

func (r Reader) readPull(ctx context.Context, repo *survey.Repo, number int) (string, error) {
	pull, err := repo.Pull(ctx, number)
	if err != nil {
		return "", err
	}
	if !r.MaintainersOnly {
		return prompt.Pull(pull, 0, markdown.Forge(repo.Kind).Visible), nil
	}
	shown := pull.FromMaintainers()
	return prompt.Pull(shown, len(pull.Remarks)-len(shown.Remarks), prompt.HomeOf(repo, nil).Shown), nil
}

func (r Reader) readThread(ctx context.Context, repo *survey.Repo, number int) (string, error) {
	if r.MaintainersOnly {
		return readAsEditor(ctx, repo, number)
	}
	thread, err := repo.Thread(ctx, number)
	if err != nil {
		return "", err
	}
	return prompt.Thread(survey.Issue{Issue: &thread.Issue, Repo: repo}, thread.Comments, 0, markdown.Forge(repo.Kind).Visible), nil
}

func (r Reader) readFailure(ctx context.Context, in failureInput) (string, error) {
	repo, err := r.Project.Find(in.Repo)
	if err != nil {
		return "", err
	}
	subject := "the default branch of " + repo.Name
	if in.Number != 0 {
		subject = repo.ChangeRef(in.Number)
	}
	if in.Number != 0 && r.MaintainersOnly {
		if err := checkMaintainersChange(ctx, repo, in.Number); err != nil {
			return "", err
		}
	}
	jobs, err := repo.FailedJobs(ctx, in.Number)
	for i, job := range jobs {
		jobs[i].Log = r.Secrets.Mask(job.Log) // before the log is cut, which could halve a secret
		if fault.Of(job.LogErr) == fault.Passing {
			r.OnMiss()
		}
	}
	return prompt.Failures(subject, jobs), err
}
