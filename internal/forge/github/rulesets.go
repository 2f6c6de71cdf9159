package github

import (
	"context"
	"fmt"
	"net/http"
	"path"
	"regexp"
	"slices"
	"strings"

	"tatara/internal/fault"
	"tatara/internal/forge"
	"tatara/internal/forge/internal/batch"
	"tatara/internal/forge/internal/gql"
	"tatara/internal/forge/internal/rights"
	"tatara/internal/forge/transport"
)

const patternFields = "{ operator pattern negate }"

// An organisation's rulesets are among a repository's. Each ruleset holds a type of rule at most once.
const rulesetsField = `rulesets(first: 25) { nodes { databaseId name enforcement target conditions { refName { include exclude } }
	rules(first: 40) { nodes { type parameters {
		... on BranchNamePatternParameters ` + patternFields + ` ... on CommitMessagePatternParameters ` + patternFields + `
		... on CommitAuthorEmailPatternParameters ` + patternFields + ` ... on CommitterEmailPatternParameters ` + patternFields + ` } } } } }`

// guarded is a repository with what guards its branches.
type guarded struct {
	ViewerPermission string
	Rulesets         *gql.Connection[ruleset]
	DefaultBranchRef struct{ Name string }
	// Base shows its branch protection to any reader, while the list of all protections is for admins.
	Base struct {
		RefUpdateRule struct{ RequiresSignatures bool }
	}
	Above *struct{ Name string }
}

type ruleset struct {
	DatabaseID                int64
	Name, Enforcement, Target string
	Conditions                struct {
		RefName struct{ Include, Exclude []string }
	}
	Rules *gql.Connection[rule]
}

type rule struct {
	Type       string
	Parameters struct {
		Operator, Pattern string
		Negate            bool
	}
}

func guardedField(repo forge.Repo, branch string) string {
	above, _, _ := strings.Cut(branch, "/")
	return inRepository(repo.Path, fmt.Sprintf("viewerPermission defaultBranchRef { name } above: %s base: %s %s",
		inBranch(above, "name"), inBranch(repo.DefaultBranch, "refUpdateRule { requiresSignatures }"), rulesetsField))
}

// Standings implements forge.Conventions.
func (c *Client) Standings(ctx context.Context, repos []forge.Repo, branch string) []forge.Standing {
	type footing struct {
		owner, role      string
		visibility       forge.Visibility
		archived, issues bool
	}
	answers := gql.All[guarded](ctx, c.graphql, batch.Spread{Least: 10, Most: 50}, repos, func(repo forge.Repo) string { return guardedField(repo, branch) })
	standings := make([]forge.Standing, len(repos))
	footings := make([]footing, len(repos))
	for i, answer := range answers {
		repo := repos[i]
		if answer.Failure != nil {
			standings[i].Err = transport.Describe(answer.Failure, "asking what the token may do in %s", repo.Path)
			continue
		}
		standings[i] = forge.Standing{
			Rules: answer.Value.rules(repo.DefaultBranch, branch), RulesErr: answer.Errors.First(), Blocked: answer.Value.Above != nil,
		}
		owner, _ := split(repo.Path)
		footings[i] = footing{owner, answer.Value.ViewerPermission, repo.Visibility, repo.Archived, repo.IssuesEnabled}
	}
	rights.Share(ctx, repos, footings, standings, c.Rights)
	return standings
}

// CommitRules implements forge.Conventions.
func (c *Client) CommitRules(ctx context.Context, repo forge.Repo, branch string) ([]forge.CommitRule, error) {
	answer, err := gql.Field[guarded](ctx, c.graphql, guardedField(repo, branch))
	if err != nil {
		return nil, transport.Describe(err, "reading the rules of %s", repo.Path)
	}
	found := answer.Value
	for _, set := range found.Rulesets.Each() {
		if len(set.demands(found.DefaultBranchRef.Name, repo.DefaultBranch, branch)) == 0 {
			continue
		}
		bypassed, err := c.mayBypass(ctx, repo, set.DatabaseID)
		if fault.Of(err) == fault.Passing {
			return nil, err
		}
		if bypassed {
			set.Rules = nil
		}
	}
	return found.rules(repo.DefaultBranch, branch), nil
}

// mayBypass asks REST, since GraphQL shows who may bypass a ruleset only to those who can edit it.
// The library drops that field from the reply.
func (c *Client) mayBypass(ctx context.Context, repo forge.Repo, id int64) (bool, error) {
	var set struct {
		Bypass string `json:"current_user_can_bypass"`
	}
	err := c.send(ctx, http.MethodGet, fmt.Sprintf("repos/%s/rulesets/%d", repo.Path, id), nil, &set)
	return set.Bypass == "always" || set.Bypass == "exempt", transport.Describe(err, "reading a ruleset of %s", repo.Path)
}

func (g *guarded) rules(base, branch string) []forge.CommitRule {
	var rules []forge.CommitRule
	for _, set := range g.Rulesets.Each() {
		rules = append(rules, set.demands(g.DefaultBranchRef.Name, base, branch)...)
	}
	if g.Base.RefUpdateRule.RequiresSignatures {
		rules = append(rules, forge.CommitRule{Demand: forge.NeedsSignature, Source: "the protection of " + base, AtMerge: true})
	}
	return rules
}

var ruleDemands = map[string]forge.Demand{
	"REQUIRED_SIGNATURES": forge.NeedsSignature, "COMMIT_MESSAGE_PATTERN": forge.NeedsSignOff,
	"CREATION": forge.ForbidsBranch, "BRANCH_NAME_PATTERN": forge.NeedsBranchName,
	"COMMIT_AUTHOR_EMAIL_PATTERN": forge.NeedsAuthorEmail, "COMMITTER_EMAIL_PATTERN": forge.NeedsCommitterEmail,
}

// demands returns what the ruleset asks of a commit that is pushed to branch and then merged into base.
func (s *ruleset) demands(defaultBranch, base, branch string) []forge.CommitRule {
	atPush := s.covers(branch, defaultBranch)
	if s.Enforcement != "ACTIVE" || s.Target != "BRANCH" || !atPush && !s.covers(base, defaultBranch) {
		return nil
	}
	var rules []forge.CommitRule
	for _, r := range s.Rules.Each() {
		demand := ruleDemands[r.Type]
		aboutBranch := demand == forge.ForbidsBranch || demand == forge.NeedsBranchName
		otherMessageRule := demand == forge.NeedsSignOff && (r.Parameters.Negate || !batch.AsksForSignOff(r.Parameters.Pattern))
		if demand == 0 || aboutBranch && !atPush || otherMessageRule {
			continue
		}
		rules = append(rules, forge.CommitRule{
			Demand: demand, Source: fmt.Sprintf("the ruleset %q", s.Name), Pattern: r.expression(), Negate: r.Parameters.Negate, AtMerge: !atPush,
		})
	}
	return rules
}

func (r *rule) expression() string {
	literal := regexp.QuoteMeta(r.Parameters.Pattern)
	switch strings.ToLower(r.Parameters.Operator) {
	case "starts_with":
		return "^" + literal
	case "ends_with":
		return literal + "$"
	case "contains":
		return literal
	}
	return r.Parameters.Pattern
}

func (s *ruleset) covers(branch, defaultBranch string) bool {
	names := func(pattern string) bool {
		return pattern == "~ALL" || pattern == "~DEFAULT_BRANCH" && branch == defaultBranch ||
			matchesRef(strings.Split(pattern, "/"), strings.Split(branchPrefix+branch, "/"))
	}
	refs := s.Conditions.RefName
	return slices.ContainsFunc(refs.Include, names) && !slices.ContainsFunc(refs.Exclude, names)
}

// matchesRef follows Ruby's File.fnmatch with FNM_PATHNAME, as GitHub does: only **/ crosses a slash.
func matchesRef(pattern, ref []string) bool {
	if len(pattern) == 0 || len(ref) == 0 {
		return len(pattern) == len(ref)
	}
	if pattern[0] == "**" && len(pattern) > 1 {
		return matchesRef(pattern[1:], ref) || matchesRef(pattern, ref[1:])
	}
	matched, _ := path.Match(strings.ReplaceAll(pattern[0], "[!", "[^"), ref[0])
	return matched && matchesRef(pattern[1:], ref[1:])
}
