package activity

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"tatara/internal/pipeline"
	"tatara/internal/plan"
	"tatara/internal/report"
	"tatara/internal/survey"
	"tatara/internal/tools"
)

const (
	namedAtCap    = 5
	namedWarnings = 10
)

// searchTools are the tools of every search, and of its checker.
var searchTools = []tools.Tool{proposeIssue.Tool, runCheck.Tool, verdictTool.Tool}

// search is how an activity looks for something to propose.
type search struct {
	usesLens bool
	// redFirst starts with a repository whose main CI fails.
	redFirst bool
	// moreTools are served beside propose_issue.
	moreTools func(*plan.Draft) []tools.Handler
}

// gate stops a run that has no room for a proposal, or that would only repeat an earlier one.
func (s search) gate(_ context.Context, run *pipeline.Run) (pipeline.Agenda, error) {
	if run.Resumed {
		return pipeline.Agenda{}, nil // a run files one proposal
	}
	closed, err := closedRepos(run)
	if err != nil {
		return pipeline.Agenda{}, err
	}
	slotsUsed := len(run.Project.Backlog()) + run.UnseenProposals(run.Project) + len(run.Pending)
	if slotsUsed >= run.Config.MaxOpenProposals && run.PrintPrompt == nil {
		return pipeline.Agenda{Idle: atCap(run, slotsUsed)}, nil
	}
	if owed := setAsideEarlier(run); owed != nil {
		return pipeline.Agenda{Items: []pipeline.Item{owed}}, nil
	}
	e := &examination{search: s, run: run, closed: closed, slotsUsed: slotsUsed, fingerprint: run.Project.Fingerprint(run.Config.Digest(), run.Version)}
	if run.Writes() && !run.Force && run.Focus == "" {
		memory := run.Store.Recall()
		if memory.Failed == e.fingerprint {
			return pipeline.Agenda{}, fmt.Errorf("the last run failed and nothing has changed since, so it is not paid for again (--force runs it anyway): %s", memory.Cause)
		}
		e.onlyDue = memory.Quiet == e.fingerprint
	}
	unchanged := pipeline.Idle{Outcome: report.Unchanged, Note: "Nothing has changed since the last run, and all the code has been examined. --force runs it anyway."}
	return pipeline.Agenda{Items: []pipeline.Item{e}, Idle: unchanged}, nil
}

func atCap(run *pipeline.Run, used int) pipeline.Idle {
	idle := pipeline.Idle{
		Outcome: report.AtCap,
		Note:    fmt.Sprintf("%d of %d proposal slots are in use. Decide on some, or raise maxOpenProposals.", used, run.Config.MaxOpenProposals),
	}
	backlog := run.Project.Backlog()
	for _, slot := range backlog[:min(len(backlog), namedAtCap)] {
		idle.Holding = append(idle.Holding, report.NewProposal(slot.Members[0], run.Started))
	}
	return idle
}

// closedRepos warns of each repository in which nothing can be filed, and fails when that is all of them.
func closedRepos(run *pipeline.Run) ([]*survey.Repo, error) {
	var closed []*survey.Repo
	var reasons []error
	draft := run.NewDraft(nil)
	for _, repo := range run.Project.Repos {
		err := draft.Writable(repo)
		if err == nil && slices.ContainsFunc(run.Pending, func(p plan.Plan) bool { return p.WritesTo(repo.Address()) }) {
			err = fmt.Errorf("nothing new is sought in %s while an earlier plan for it waits to be written", repo.Name)
		}
		if err != nil {
			closed = append(closed, repo)
			reasons = append(reasons, err)
		}
	}
	if len(reasons) > namedWarnings {
		reasons = append(reasons[:namedWarnings], fmt.Errorf("nor in %s", survey.Names(closed[namedWarnings:])))
	}
	if len(closed) == len(run.Project.Repos) {
		return nil, errors.Join(reasons...)
	}
	for _, reason := range reasons {
		run.Warn("%v", reason)
	}
	return closed, nil
}
