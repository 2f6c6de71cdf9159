package doctor

import (
	"context"
	"fmt"

	"tatara/internal/forge"
	"tatara/internal/naming"
	"tatara/internal/report"
	"tatara/internal/survey"
	"tatara/internal/workspace"
	"tatara/internal/writeback"
)

// sampleBranch stands for the branches that tatara makes.
func sampleBranch() string { return naming.Branch(naming.Feat, 1, "example") }

// Looking for a habit of sign-offs takes a request, so only this many repositories of each forge are looked at.
const (
	sampledRepos   = 4
	sampledCommits = 30
)

// describeCommits says who tatara's commits on a forge are by, and how they are signed.
func describeCommits(commit workspace.Commit, err error) report.Check {
	if err != nil {
		return report.Check{Name: "commits", Verdict: report.Warn, Detail: "implement would stop: " + err.Error()}
	}
	signing := "not signed"
	if commit.Remake != nil {
		signing = "signed by GitHub"
	} else if key, err := workspace.ParseSigningKey(commit.SigningKey); err == nil {
		signing = "signed with " + key.PublicKey() + ", which the account must list as a signing key"
	}
	return verdict("commits", fmt.Sprintf("by %s <%s>, %s", commit.Name, commit.Email, signing), nil)
}

// judgeRules warns of what would keep tatara's commit out of a repository.
func judgeRules(repo *survey.Repo, commit workspace.Commit, standing forge.Standing) []report.Check {
	var findings []report.Check
	if standing.Blocked {
		findings = append(findings, report.Check{Verdict: report.Warn, Fix: "rename or delete that branch",
			Detail: "implement would stop: there is a branch named tatara, and " + workspace.ErrBranchBlocked.Error()})
	}
	for _, breach := range writeback.Breaches(commit, sampleBranch(), standing.Rules) {
		result := "implement would stop"
		if breach.AtMerge {
			result = "tatara's changes could not be merged"
		}
		if repo.Kind == forge.GitHub {
			result += " without a bypass"
		}
		findings = append(findings, report.Check{Verdict: report.Warn, Detail: result + ": " + breach.Problem, Fix: breach.Fix})
	}
	if standing.RulesErr != nil {
		findings = append(findings, report.Check{Verdict: report.Pass, Detail: "not all rules for commits could be read: " + standing.RulesErr.Error()})
	}
	return findings
}

// A commitLister reads the last commits of a repository.
type commitLister interface {
	RecentCommits(ctx context.Context, repo forge.Repo, count int) ([]forge.Commit, error)
}

var signOffHabit = report.Check{
	Verdict: report.Warn, Detail: "most recent commits have a Signed-off-by line, and tatara's would not",
	Fix: "if the project asks for one, set pullRequests.signOff to true",
}

// mostlySignsOff reports whether most of a repository's recent commits are signed off. A history that can't be read shows no habit.
func mostlySignsOff(ctx context.Context, lister commitLister, repo forge.Repo) bool {
	if repo.Head == "" {
		return false
	}
	commits, _ := lister.RecentCommits(ctx, repo, sampledCommits)
	signedOff := 0
	for _, commit := range commits {
		if (workspace.Message{Body: commit.Message}).SignedOff() {
			signedOff++
		}
	}
	return 2*signedOff > len(commits)
}
