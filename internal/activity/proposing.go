package activity

import (
	"context"
	"errors"
	"fmt"

	"tatara/internal/agent"
	"tatara/internal/plan"
	"tatara/internal/prompt"
	"tatara/internal/report"
	"tatara/internal/survey"
	"tatara/internal/tools"
)

const (
	namedAtCap    = 5
	namedWarnings = 10
	// budgetSpent follows the fingerprint of a run that ran out of money with nothing to show.
	budgetSpent = " spent"
)

// proposing is brainstorm and health-check, which differ only in prompt and tools.
type proposing struct {
	*run
	lens        prompt.Lens
	closed      []*survey.Repo
	used        int
	fingerprint string
	served      *tools.Run
}

func (p *proposing) gate(context.Context) error {
	if err := p.findClosed(); err != nil {
		return err
	}
	backlog := p.project.Backlog()
	if p.used = len(backlog); p.activity == plan.Brainstorm {
		p.lens = prompt.LensOn(p.started)
	}
	if p.PrintPrompt != nil {
		return nil
	}
	if limit := p.Config.MaxOpenProposals; p.used >= limit {
		p.stop(report.AtCap, "%d of %d proposal slots are in use. Decide on some, or raise maxOpenProposals.", p.used, limit)
		for _, slot := range backlog[:min(p.used, namedAtCap)] {
			p.report.Holding = append(p.report.Holding, report.NewProposal(slot.Members[0], p.started))
		}
		return nil
	}
	if p.DryRun {
		return nil
	}
	p.fingerprint = p.project.Fingerprint(p.Config.Digest(), p.lens.Name, p.Version)
	switch last := p.store.fingerprint(); {
	case p.Force:
	case last == p.fingerprint:
		p.stop(report.Unchanged, "Nothing has changed since the last run, which had nothing to say. --force runs it anyway.")
	case last == p.fingerprint+budgetSpent:
		return errors.New("nothing has changed since the last run, which spent its budget and had no result: " +
			"raise agent.maxBudgetUSD, lower agent.effort, or pass --force")
	}
	return nil
}

// findClosed warns of each repository in which nothing can be filed, and fails when that is all of them.
func (p *proposing) findClosed() error {
	var reasons []error
	for _, repo := range p.project.Repos {
		if err := p.draft.Writable(repo); err != nil {
			p.closed, reasons = append(p.closed, repo), append(reasons, err)
		}
	}
	if len(reasons) > namedWarnings {
		reasons = append(reasons[:namedWarnings], fmt.Errorf("nor in %s", survey.Names(p.closed[namedWarnings:])))
	}
	if len(p.closed) == len(p.project.Repos) {
		return errors.Join(reasons...)
	}
	for _, reason := range reasons {
		p.warn("%v", reason)
	}
	return nil
}

func (p *proposing) brief(ctx context.Context, in *prompt.Input) {
	in.View, in.Lens, in.Closed = p.project.View(ctx, p.started), p.lens, survey.Names(p.closed)
	in.Cap, in.FreeSlots = p.Config.MaxOpenProposals, max(0, p.Config.MaxOpenProposals-p.used)
}

func (p *proposing) equip(_ context.Context, _ *agent.Spec, served *tools.Run) error {
	p.served = served
	return nil
}

// conclude remembers a run that the same state would only repeat.
func (p *proposing) conclude(_ context.Context, _ string, agentErr error) error {
	switch {
	case p.DryRun || !p.draft.Plan("").Empty():
		return nil
	case errors.Is(agentErr, agent.ErrBudget):
		p.fingerprint += budgetSpent
	case agentErr != nil:
		return nil
	case p.served.Hampered.Load():
		p.warn("the agent could not read all that it asked for, so the next run will call the model even if nothing changes")
		return nil
	}
	if err := p.store.remember(p.fingerprint); err != nil {
		p.warn("the next run will call the model even if nothing changes: %v", err)
	}
	return nil
}
