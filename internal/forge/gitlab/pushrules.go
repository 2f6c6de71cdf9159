package gitlab

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	gl "gitlab.com/gitlab-org/api/client-go"

	"tatara/internal/fault"
	"tatara/internal/forge"
	"tatara/internal/forge/internal/batch"
	"tatara/internal/forge/internal/gql"
	"tatara/internal/forge/internal/rights"
	"tatara/internal/forge/transport"
	"tatara/internal/parallel"
)

// Standings implements forge.Conventions.
func (c *Client) Standings(ctx context.Context, repos []forge.Repo, branch string) []forge.Standing {
	type footing struct {
		role             role
		label            forge.Right
		archived, issues bool
	}
	var rules []projectRules
	var group sync.WaitGroup
	group.Go(func() { rules = c.pushRules(ctx, repos) })
	above, _, _ := strings.Cut(branch, "/")
	found, failures := c.eachProject(ctx, repos, fmt.Sprintf(
		"userPermissions { createIssue pushCode } repository { branchNames(searchPattern: %s, offset: 0, limit: 100) }", gql.String(above)))
	labelling := c.labelRights(ctx, repos, func(i int) bool { return found[i] != nil && found[i].UserPermissions.PushCode })
	group.Wait()
	standings := make([]forge.Standing, len(repos))
	footings := make([]footing, len(repos))
	for i, p := range found {
		if p == nil {
			standings[i].Err = transport.Describe(failures[i], "asking what the token may do in %s", repos[i].Path)
			continue
		}
		standings[i] = forge.Standing{Rules: rules[i].rules, RulesErr: rules[i].err, Blocked: slices.Contains(p.Repository.BranchNames, above)}
		footings[i] = footing{p.UserPermissions, labelling[i], repos[i].Archived, repos[i].IssuesEnabled}
	}
	rights.Share(ctx, repos, footings, standings, c.Rights)
	return standings
}

// CommitRules implements forge.Conventions. Push rules hold for every branch and every role.
func (c *Client) CommitRules(ctx context.Context, repo forge.Repo, _ string) ([]forge.CommitRule, error) {
	found := c.pushRules(ctx, []forge.Repo{repo})[0]
	return found.rules, transport.Describe(found.err, "reading the push rules of %s", repo.Path)
}

type projectRules struct {
	rules []forge.CommitRule
	err   error
}

const pushRuleSource = "a push rule"

var errRulesHidden = fault.Final.Errorf("below the Maintainer role, GitLab shows only whether its push rules demand signing")

// pushRules has a query of its own, because the Community Edition has no push rules and refuses any query that names them.
func (c *Client) pushRules(ctx context.Context, repos []forge.Repo) []projectRules {
	found, failures := c.eachProject(ctx, repos, "userPermissions { adminProject } pushRules { rejectUnsignedCommits }")
	all := make([]projectRules, len(repos))
	parallel.Each(found, func(i int, p *project) {
		switch {
		case p == nil && fault.Of(failures[i]) != fault.Final:
			all[i].err = failures[i]
		case p == nil || p.PushRules == nil:
		case p.UserPermissions.AdminProject:
			settings, err := one(c.rest.Projects.GetProjectPushRules(repos[i].Path, gl.WithContext(ctx)))
			all[i] = projectRules{rules: demands(settings), err: err}
		default:
			all[i] = projectRules{rules: demands(gl.ProjectPushRules{RejectUnsignedCommits: p.PushRules.RejectUnsignedCommits}), err: errRulesHidden}
		}
	})
	return all
}

// demands leaves out the rules that a commit be by the account's own name and address, which always holds.
func demands(settings gl.ProjectPushRules) []forge.CommitRule {
	var rules []forge.CommitRule
	add := func(set bool, demand forge.Demand, pattern string) {
		if set {
			rules = append(rules, forge.CommitRule{Demand: demand, Source: pushRuleSource, Pattern: pattern})
		}
	}
	add(settings.RejectUnsignedCommits, forge.NeedsSignature, "")
	add(settings.RejectNonDCOCommits || batch.AsksForSignOff(settings.CommitMessageRegex), forge.NeedsSignOff, "")
	add(settings.BranchNameRegex != "", forge.NeedsBranchName, settings.BranchNameRegex)
	add(settings.AuthorEmailRegex != "", forge.NeedsAuthorEmail, settings.AuthorEmailRegex)
	return rules
}
