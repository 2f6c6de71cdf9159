package doctor

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"tatara/internal/forge"
	"tatara/internal/pipeline"
	"tatara/internal/plan"
	"tatara/internal/report"
	"tatara/internal/survey"
)

func checkForges(ctx context.Context, env *pipeline.Env) []report.Check {
	project, err := env.Checkup(ctx)
	var parts []func() []report.Check
	for _, kind := range env.Config.Forges() {
		parts = append(parts, func() []report.Check { return checkAccount(ctx, env.Accounts[kind]) })
	}
	if err != nil {
		return append(atOnce(parts...), verdict("project", "", err))
	}
	return atOnce(append(parts, func() []report.Check { return checkSurveyed(ctx, env, project) })...)
}

// checkSurveyed checks each repository, and then the project as a whole.
func checkSurveyed(ctx context.Context, env *pipeline.Env, project *survey.Project) []report.Check {
	var checks []report.Check
	for _, warning := range project.Warnings {
		checks = append(checks, report.Check{Name: "project", Verdict: report.Warn, Detail: warning})
	}
	draft := plan.NewDraft(plan.Rules{Project: project, AllowPrivateToPublic: env.Config.AllowPrivateToPublic}, plan.Activity{}, env.Now())
	var parts []func() []report.Check
	for _, kind := range env.Config.Forges() {
		repos := slices.DeleteFunc(slices.Clone(project.Repos), func(r *survey.Repo) bool { return r.Kind != kind || r.Account.Err != nil })
		parts = append(parts, func() []report.Check { return checkRepos(ctx, env, draft, repos) })
	}
	checks = append(checks, atOnce(parts...)...)
	checks = append(checks, checkVisibilities(project, env.Config.AllowPrivateToPublic)...)
	checks = append(checks, checkBacklog(len(project.Backlog()), env.Config.MaxOpenProposals)...)
	if !slices.ContainsFunc(project.Repos, func(r *survey.Repo) bool { return draft.Writable(r) == nil }) {
		checks = append(checks, report.Check{Name: "project", Verdict: report.Fail, Detail: "it has no repository in which a proposal can be filed"})
	}
	return checks
}

// checkBacklog warns only of a cap that is surely reached. A checkup of a large project can count too few.
func checkBacklog(used, limit int) []report.Check {
	if used < limit {
		return nil
	}
	return []report.Check{{
		Name: "backlog", Verdict: report.Warn, Fix: "decide on those that `tatara status` lists, or raise maxOpenProposals",
		Detail: fmt.Sprintf("all %d proposal slots are in use, so brainstorm and health-check stop at once", limit),
	}}
}

// checkAccount checks the token, and where that signs in, the server.
func checkAccount(ctx context.Context, account *survey.Account) []report.Check {
	if account.Err != nil {
		check := verdict("token", "", account.Err)
		if errors.Is(account.Err, forge.ErrUnauthorized) {
			check.Fix = "check that the token is for this host and has not expired"
			if account.Host.Kind == forge.GitLab {
				check.Fix += "; it needs the api scope, which CI_JOB_TOKEN lacks"
			}
		}
		return []report.Check{check}
	}
	detail := fmt.Sprintf("%s signs in to %s as %s", account.TokenSource, account.Host.URL, account.Login)
	if len(account.Bot) > 1 {
		detail += "; what " + account.Bot[1] + " wrote counts as the bot's too"
	}
	return append([]report.Check{verdict("token", detail, nil)}, checkRelease(ctx, account)...)
}

// checkVisibilities finds a project whose private repositories keep tatara from writing to its public ones.
func checkVisibilities(project *survey.Project, allowPrivateToPublic bool) []report.Check {
	isPublic := func(r *survey.Repo) bool { return r.ReadErr() == nil && r.Visibility == forge.Public }
	isPrivate := func(r *survey.Repo) bool { return r.ReadErr() == nil && r.Visibility != forge.Public }
	if allowPrivateToPublic || !slices.ContainsFunc(project.Repos, isPublic) || !slices.ContainsFunc(project.Repos, isPrivate) {
		return nil
	}
	return []report.Check{{
		Name: "project", Verdict: report.Warn, Detail: "it has both public and private repositories, so the public ones get no proposal and no change",
		Fix: `make it two projects, as "Public and private repositories" in tatara's docs/github.md shows for both forges`,
	}}
}
