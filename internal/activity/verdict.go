package activity

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"tatara/internal/forge"
	"tatara/internal/markdown"
	"tatara/internal/marker"
	"tatara/internal/pipeline"
	"tatara/internal/plan"
	"tatara/internal/prompt"
	"tatara/internal/report"
	"tatara/internal/survey"
	"tatara/internal/tools"
)

// verdict is the checker's answer.
type verdict string

const (
	file      verdict = "file"
	sensitive verdict = "sensitive"
)

var verdicts = []verdict{file, "duplicate", "wrong", "minor", "too-big", sensitive}

func (v verdict) admits() bool { return v == file || v == sensitive }

type verdictInput struct {
	Verdict verdict  `json:"verdict"`
	Reason  string   `json:"reason"`
	Members []string `json:"members,omitempty"`
}

var verdictTool = tools.Declare[verdictInput]("verdict", tools.Ends,
	"Give your verdict, which ends the turn: file, duplicate, wrong, minor, too-big or sensitive. "+
		"members: where only some of a group hold up, those to file.")

const maxReasonChars = 1000

// ruling is a verdict, and the members that it lets through.
type ruling struct {
	verdict  verdict
	reason   string
	admitted []member
}

func (c *check) takeVerdict(ctx context.Context, in verdictInput) (string, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	r := ruling{verdict: verdict(strings.ToLower(strings.TrimSpace(string(in.Verdict)))), reason: markdown.Brief(in.Reason, maxReasonChars)}
	switch {
	case c.ruling != nil:
		return "", errors.New("you have given your verdict")
	case !slices.Contains(verdicts, r.verdict):
		return "", fmt.Errorf("verdict must be one of %q", verdicts)
	case r.reason == "":
		return "", errors.New("reason is blank: say in a sentence or two what decided it")
	}
	named, err := c.named(in.Members)
	if err != nil {
		return "", err
	}
	if r.verdict.admits() {
		r.admitted = named
	} else if len(named) < len(c.members) {
		return "", errors.New("this verdict turns down the whole group; to keep a part of it, answer file and name the members to keep")
	}
	if err := c.showEarlierFindings(ctx, r); err != nil {
		return "", err
	}
	c.ruling = &r
	return "Recorded.", nil
}

// named returns the members with these names, or all for none.
func (c *check) named(names []string) ([]member, error) {
	if len(names) == 0 {
		return c.members, nil
	}
	var found []member
	for _, name := range names {
		at := slices.IndexFunc(c.members, func(m member) bool { return c.isNamed(m, name) })
		if at < 0 {
			return nil, fmt.Errorf("%q is no member: name a proposal by its repository, and a comment by its issue", name)
		}
		if !slices.Contains(found, c.members[at]) {
			found = append(found, c.members[at])
		}
	}
	return found, nil
}

func (c *check) isNamed(m member, name string) bool {
	if ref, ok := survey.ParseReference(name); ok {
		repo, _ := c.run.Project.Resolve(ref, m.repo)
		return m.comment != nil && repo == m.repo && ref.Number == m.comment.Number
	}
	repo, _ := c.run.Project.Find(name)
	return m.proposal != nil && repo == m.repo
}

// showEarlierFindings refuses the first sensitive verdict if tatara has filed privately before.
// Those findings are in no survey, so only here can the checker tell a repeat.
func (c *check) showEarlierFindings(ctx context.Context, r ruling) error {
	if r.verdict != sensitive || c.sawPrivate {
		return nil
	}
	var earlier []survey.Issue
	for _, m := range r.admitted {
		if m.proposal == nil || !m.repo.Exposed() {
			continue
		}
		filed, err := m.repo.PrivatelyFiled(ctx)
		if err != nil {
			return err
		}
		earlier = append(earlier, filed[:min(len(filed), nearestIssues)]...)
		earlier = append(earlier, c.withheldIn(m.repo)...)
	}
	if len(earlier) == 0 {
		return nil
	}
	c.sawPrivate = true
	return fmt.Errorf("tatara has filed these privately before, or will. If this is one of them, answer duplicate; if not, answer sensitive again.\n%s", prompt.EarlierFindings(earlier))
}

// withheldIn returns the findings that wait to be filed privately in a repository.
func (c *check) withheldIn(repo *survey.Repo) []survey.Issue {
	var waiting []survey.Issue
	for _, held := range c.run.Store.Pending() {
		for _, proposal := range held.Plan.Proposals {
			if proposal.Sensitive && proposal.Repo == repo.Address() {
				waiting = append(waiting, survey.Issue{Issue: &forge.Issue{Title: proposal.Title, Body: proposal.Body}, Repo: repo})
			}
		}
	}
	return waiting
}

// conclude leaves in the plan what the verdict admits. The error is for a turn that gave no verdict.
func (c *check) conclude(ending pipeline.Ending) (pipeline.Conclusion, error) {
	r := c.ruling
	if r == nil {
		if ending.Err != nil {
			return pipeline.Conclusion{}, ending.Err
		}
		return pipeline.Conclusion{}, errors.New("it ended its turn without one")
	}
	conclusion := pipeline.Conclusion{Plan: c.admittedPlan(*r), Ruling: &report.Ruling{Verdict: string(r.verdict), Reason: r.reason}}
	if c.run.Discreet() && (r.verdict == sensitive || c.sawPrivate) {
		conclusion.Ruling.Reason = ""
	}
	for _, m := range c.members {
		if !slices.Contains(r.admitted, m) || m.comment != nil && r.verdict == sensitive {
			conclusion.TurnedDown = append(conclusion.TurnedDown, c.turnedDown(m))
		}
	}
	if conclusion.Plan.Empty() {
		conclusion.Plan.Skipped = true
		conclusion.Plan.Note = "The checker turned it down."
	}
	return conclusion, nil
}

func (c *check) admittedPlan(r ruling) plan.Plan {
	p := c.unchecked
	p.Proposals = nil
	p.Comments = slices.DeleteFunc(slices.Clone(p.Comments), func(comment plan.Comment) bool {
		repo, err := c.run.Project.Find(comment.Repo)
		return err != nil || repo.Exposed()
	})
	for _, m := range c.members {
		switch {
		case !slices.Contains(r.admitted, m):
		case m.proposal != nil:
			m.proposal.Sensitive = r.verdict == sensitive
			p.Proposals = append(p.Proposals, *m.proposal)
		case r.verdict == file:
			p.Comments = append(p.Comments, *m.comment)
		}
	}
	return p
}

func (c *check) turnedDown(m member) report.Action {
	action := report.Action{Kind: string(marker.Comment), Status: report.NotWritten, Subject: m.name, Reason: "the checker did not let it through"}
	if m.proposal != nil {
		action.Kind = string(marker.Proposal)
		if !c.run.Discreet() {
			action.Title = m.proposal.Title
		}
	}
	return action
}
