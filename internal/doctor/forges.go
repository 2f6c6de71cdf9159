package doctor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"tatara/internal/forge"
	"tatara/internal/pipeline"
	"tatara/internal/plan"
	"tatara/internal/report"
	"tatara/internal/survey"
	"tatara/internal/writeback"
)

func checkForges(ctx context.Context, env *pipeline.Env) []report.Check {
	project, err := env.Survey(ctx)
	var checks []report.Check
	for _, kind := range env.Config.Forges() {
		checks = append(checks, checkAccount(env.Accounts[kind]))
		checks = append(checks, checkRelease(ctx, env.Accounts[kind])...)
	}
	if err != nil {
		return append(checks, verdict("project", "", err))
	}
	for _, warning := range project.Warnings {
		checks = append(checks, report.Check{Name: "project", Verdict: report.Warn, Detail: warning})
	}
	draft := plan.NewDraft(plan.Rules{Project: project, AllowPrivateToPublic: env.Config.AllowPrivateToPublic}, plan.Activity{}, env.Now())
	results := make([][]report.Check, len(env.Config.Forges()))
	var group sync.WaitGroup
	for i, kind := range env.Config.Forges() {
		repos := slices.DeleteFunc(slices.Clone(project.Repos), func(r *survey.Repo) bool { return r.Repo.Kind != kind || r.Account.Err != nil })
		group.Go(func() { results[i] = checkRepos(ctx, env, draft, repos) })
	}
	group.Wait()
	checks = append(checks, slices.Concat(results...)...)
	checks = append(checks, checkVisibilities(project, env.Config.AllowPrivateToPublic)...)
	if used, limit := len(project.Backlog()), env.Config.MaxOpenProposals; used >= limit {
		checks = append(checks, report.Check{Name: "backlog", Verdict: report.Warn, Fix: "decide on those that `tatara status` lists, or raise maxOpenProposals",
			Detail: fmt.Sprintf("%d of %d proposal slots are in use, so brainstorm and health-check stop at once", used, limit)})
	}
	if !slices.ContainsFunc(project.Repos, func(r *survey.Repo) bool { return draft.Writable(r) == nil }) {
		checks = append(checks, report.Check{Name: "project", Verdict: report.Fail, Detail: "it has no repository in which a proposal can be filed"})
	}
	return checks
}

func checkAccount(account *survey.Account) report.Check {
	if account.Err != nil {
		check := verdict("token", "", account.Err)
		if errors.Is(account.Err, forge.ErrUnauthorized) {
			check.Fix = "check that the token is for this host and has not expired"
			if account.Host.Kind == forge.GitLab {
				check.Fix += "; it needs the api scope, which CI_JOB_TOKEN lacks"
			}
		}
		return check
	}
	detail := fmt.Sprintf("%s signs in to %s as %s", account.TokenSource, account.Host.URL, account.Login)
	if len(account.Bot) > 1 {
		detail += "; what " + account.Bot[1] + " wrote counts as the bot's too"
	}
	return verdict("token", detail, nil)
}

// merge gives repositories with the same finding one line.
func merge(repos []*survey.Repo, findings map[*survey.Repo][]report.Check) []report.Check {
	var order []report.Check
	members := map[report.Check][]*survey.Repo{}
	for _, repo := range repos {
		for _, finding := range findings[repo] {
			if members[finding] == nil {
				order = append(order, finding)
			}
			members[finding] = append(members[finding], repo)
		}
	}
	for i, finding := range order {
		order[i].Name = survey.Names(members[finding])
	}
	return order
}

// checkRepos checks the repositories of one forge.
func checkRepos(ctx context.Context, env *pipeline.Env, draft *plan.Draft, repos []*survey.Repo) []report.Check {
	findings := map[*survey.Repo][]report.Check{}
	var open []*survey.Repo
	var asked []forge.Repo
	for _, repo := range repos {
		if findings[repo] = checkOpen(env, draft, repo); findings[repo] == nil {
			open = append(open, repo)
			asked = append(asked, repo.Repo)
		}
	}
	if len(open) == 0 {
		return merge(repos, findings)
	}
	var standings []forge.Standing
	var signOffs map[*survey.Repo]report.Check
	var group sync.WaitGroup
	group.Go(func() { standings = open[0].Account.Standings(ctx, asked, sampleBranch()) })
	group.Go(func() { signOffs = findSignOffs(ctx, env.Config, open) })
	commit, commitErr := writeback.NewCommit(ctx, env.Config, open[0], "")
	group.Wait()
	for i, repo := range open {
		if err := standings[i].Err; err != nil {
			findings[repo] = []report.Check{{Verdict: report.Warn, Detail: "the token's rights could not be read: " + err.Error()}}
			continue
		}
		findings[repo] = judge(repo, standings[i].Rights)
		if commitErr == nil {
			findings[repo] = append(findings[repo], judgeRules(repo, commit, standings[i])...)
		}
		if habit, found := signOffs[repo]; found {
			findings[repo] = append(findings[repo], habit)
		}
	}
	return append(merge(repos, findings), describeCommits(commit, commitErr))
}

// checkOpen returns nil when proposals can be filed in the repository.
func checkOpen(env *pipeline.Env, draft *plan.Draft, repo *survey.Repo) []report.Check {
	if err := repo.BeyondToken(env.CI.Repo); err != nil {
		return []report.Check{verdict("", "", err)}
	}
	if err := draft.Barrier(repo); err != nil {
		finding := report.Check{Verdict: report.Warn, Detail: "nothing can be filed: " + err.Error()}
		if repo.ReadErr() != nil {
			finding.Fix = "check its entry in the settings, and give the token access to the repository and its issues"
		}
		return []report.Check{finding}
	}
	return nil
}

func judge(repo *survey.Repo, rights forge.Rights) []report.Check {
	var findings []report.Check
	allowed, untold := []string{"read"}, []string{}
	for _, need := range []struct {
		right        forge.Right
		verb, result string
		verdict      report.Verdict
	}{
		{rights.FileIssues, "file issues", "", report.Fail},
		{rights.Label, "label", ", so proposals get no labels and are known only by their marker", report.Warn},
		{rights.Push, "push", ", so implement would fail", report.Warn},
	} {
		switch need.right {
		case forge.Allowed:
			allowed = append(allowed, need.verb)
		case forge.Untold:
			untold = append(untold, need.verb)
		case forge.Denied:
			findings = append(findings, report.Check{Verdict: need.verdict, Detail: "the token may not " + need.verb + need.result, Fix: rights.Advice})
		}
	}
	detail := "the token may " + strings.Join(allowed, ", ")
	if len(untold) > 0 {
		detail += "; only a write would show whether it may " + strings.Join(untold, ", ")
	}
	if repo.Exposed() && rights.FilePrivately == forge.Denied {
		findings = append(findings, report.Check{Verdict: report.Warn, Fix: rights.PrivateAdvice,
			Detail: "the token can't file privately, so an exploitable weakness would be withheld, and the security lens is left out"})
	}
	if repo.Main.Status == forge.CIUnknown {
		findings = append(findings, report.Check{Verdict: report.Warn, Detail: "CI could not be read",
			Fix: "give the token read access to checks, commit statuses and Actions (GitLab: the Reporter role)"})
	}
	return append([]report.Check{{Verdict: report.Pass, Detail: detail}}, findings...)
}
