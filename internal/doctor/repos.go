package doctor

import (
	"context"
	"strings"
	"sync"

	"tatara/internal/forge"
	"tatara/internal/pipeline"
	"tatara/internal/plan"
	"tatara/internal/report"
	"tatara/internal/survey"
	"tatara/internal/writeback"
)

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
		findings[repo] = checkOpen(env, draft, repo)
		if findings[repo] == nil {
			open = append(open, repo)
			asked = append(asked, repo.Repo)
		}
	}
	if len(open) == 0 {
		return merge(repos, findings)
	}
	account := open[0].Account
	var standings []forge.Standing
	var group sync.WaitGroup
	group.Go(func() { standings = account.Standings(ctx, asked, sampleBranch()) })
	signsOff := make([]bool, len(open))
	if !env.Config.PullRequests.SignOff {
		for i, repo := range asked[:min(len(asked), sampledRepos)] {
			group.Go(func() { signsOff[i] = mostlySignsOff(ctx, account, repo) })
		}
	}
	commit, commitErr := writeback.NewCommit(ctx, env.Config, open[0], "")
	group.Wait()
	for i, repo := range open {
		if err := standings[i].Err; err != nil {
			findings[repo] = []report.Check{{Verdict: report.Warn, Detail: "the token's rights could not be read: " + err.Error()}}
			continue
		}
		findings[repo] = judgeRights(repo, standings[i].Rights)
		if commitErr == nil {
			findings[repo] = append(findings[repo], judgeRules(repo, commit, standings[i])...)
		}
		if signsOff[i] {
			findings[repo] = append(findings[repo], signOffHabit)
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

// judgeRights says what the token may do in a repository, and warns of what it may not.
func judgeRights(repo *survey.Repo, rights forge.Rights) []report.Check {
	var findings []report.Check
	allowed := []string{"read"}
	var untold []string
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
