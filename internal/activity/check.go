package activity

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"tatara/internal/fault"
	"tatara/internal/pipeline"
	"tatara/internal/plan"
	"tatara/internal/prompt"
	"tatara/internal/state"
	"tatara/internal/survey"
	"tatara/internal/tools"
	"tatara/internal/workspace"
)

// The checker sees this many of the issues that are most like a proposal.
const nearestIssues = 30

// check is the turn in which a fresh context tries to refute a plan.
type check struct {
	run       *pipeline.Run
	space     *workspace.Workspace
	draft     *plan.Draft
	unchecked plan.Plan
	// members are the plan's proposals, and those of its comments that anyone could read.
	members []member

	mu     sync.Mutex
	ruling *ruling
	// sawPrivate is set once the checker was shown earlier private findings, which its words may then repeat.
	sawPrivate bool
}

// member is one action under check. The checker knows a proposal by its repository, and a comment by its issue.
type member struct {
	name     string
	repo     *survey.Repo
	proposal *plan.Proposal
	comment  *plan.Comment
}

func newCheck(run *pipeline.Run, space *workspace.Workspace, draft *plan.Draft, unchecked plan.Plan) *check {
	c := &check{run: run, space: space, draft: draft, unchecked: unchecked}
	c.unchecked.Proposals = slices.Clone(unchecked.Proposals)
	c.unchecked.Comments = slices.Clone(unchecked.Comments)
	for i, proposal := range c.unchecked.Proposals {
		if repo, err := run.Project.Find(proposal.Repo); err == nil {
			c.members = append(c.members, member{name: repo.Name, repo: repo, proposal: &c.unchecked.Proposals[i]})
		}
	}
	for i, comment := range c.unchecked.Comments {
		if repo, err := run.Project.Find(comment.Repo); err == nil && repo.Exposed() {
			c.members = append(c.members, member{name: repo.Ref(comment.Number), repo: repo, comment: &c.unchecked.Comments[i]})
		}
	}
	return c
}

func (c *check) needed() bool { return len(c.members) > 0 }

func (c *check) brief(ctx context.Context) (pipeline.Turn, error) {
	var work prompt.Case
	for _, m := range c.members {
		if err := c.describe(ctx, m, &work); err != nil {
			return pipeline.Turn{}, err
		}
	}
	if err := c.addNeighbours(ctx, &work); err != nil {
		return pipeline.Turn{}, err
	}
	text, err := prompt.Build("checker", c.run.About(), work)
	served := []tools.Handler{verdictTool.With(c.takeVerdict)}
	return pipeline.Turn{Speaker: "checker", Prompt: text, Tools: served, Draft: c.draft, Space: c.space, Alone: true}, err
}

// describe adds a member to the case, with the issues that it cites.
func (c *check) describe(ctx context.Context, m member, work *prompt.Case) (err error) {
	var cited []survey.Discussion
	if m.comment != nil {
		work.Comments = append(work.Comments, prompt.Remark{Ref: m.name, Body: m.comment.Body})
		cited, err = c.draft.Commented(ctx, *m.comment)
	} else {
		claim := prompt.Claim{Proposal: *m.proposal, Name: m.name, Excerpts: c.draft.Excerpts(ctx, *m.proposal)}
		// Where this fails, the checker still has checkout_repo.
		if _, err := c.space.Checkout(ctx, m.repo.Source()); err == nil {
			claim.Folder = m.repo.Source().Folder
		}
		work.Proposals = append(work.Proposals, claim)
		cited, err = c.draft.Cited(ctx, *m.proposal)
	}
	for _, discussion := range cited {
		if !slices.ContainsFunc(work.Cited, func(other survey.Discussion) bool { return other.Ref() == discussion.Ref() }) {
			work.Cited = append(work.Cited, discussion)
		}
	}
	return err
}

// addNeighbours adds the issues and open changes that the proposals could repeat, and what was lately declined.
func (c *check) addNeighbours(ctx context.Context, work *prompt.Case) error {
	if len(work.Proposals) == 0 {
		return nil
	}
	var closed []survey.Issue
	for _, m := range c.members {
		if m.proposal == nil {
			continue
		}
		lately, err := m.repo.LatelyClosed(ctx)
		if fault.Of(err) == fault.Passing {
			return err
		}
		closed = append(closed, lately...)
		for _, change := range m.repo.Changes {
			work.Changes = append(work.Changes, survey.ChangeView{Ref: m.repo.ChangeRef(change.Number), Title: change.Title})
		}
	}
	neighbours := c.draft.Neighbours(closed)
	for _, claim := range work.Proposals {
		work.Nearest = append(work.Nearest, neighbours.Nearest(claim.Title, claim.Body, nearestIssues)...)
	}
	work.Nearest = bestMatches(work.Nearest)
	var issues []survey.Issue
	for _, match := range work.Nearest {
		issues = append(issues, match.Issue)
	}
	work.Declined = latelyDeclined(c.run.Project, issues)
	work.LastWords = survey.LastWords(ctx, slices.Concat(issues, work.Declined))
	return nil
}

// bestMatches merges the matches of a group's members.
func bestMatches(matches []plan.Match) []plan.Match {
	slices.SortStableFunc(matches, func(a, b plan.Match) int { return cmp.Compare(b.Score, a.Score) })
	var best []plan.Match
	for _, match := range matches {
		if len(best) < nearestIssues && !slices.ContainsFunc(best, func(other plan.Match) bool { return other.Ref() == match.Ref() }) {
			best = append(best, match)
		}
	}
	return best
}

var errSetAside = errors.New("the proposal is set aside, and the next run has it checked without paying for it again")

// setAside keeps a plan that has no verdict yet. Nothing of it is shown, since it may describe a weakness.
func (c *check) setAside(cause error) pipeline.Conclusion {
	fate := errSetAside
	if err := c.run.Store.SetUnchecked(c.run.DryRun, state.Held{Plan: c.unchecked, Focus: c.run.Focus}); err != nil {
		fate = fmt.Errorf("the proposal could not be kept: %w", err)
	}
	return pipeline.Conclusion{Plan: c.unchecked.Bare(), Err: fault.Passing.Errorf("the checker gave no verdict: %w; %w", cause, fate)}
}
