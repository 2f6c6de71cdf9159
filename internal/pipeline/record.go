package pipeline

import (
	"cmp"
	"fmt"
	"strings"

	"tatara/internal/agent"
	"tatara/internal/plan"
	"tatara/internal/report"
	"tatara/internal/state"
	"tatara/internal/writeback"
)

// record reports what became of a plan, and returns its error.
func (r *Run) record(result writeback.Result) error {
	for _, warning := range result.Warnings {
		r.Warn("%s", warning)
	}
	r.report.Actions = append(r.report.Actions, result.Actions...)
	r.report.PlanFile = cmp.Or(result.PlanFile, r.report.PlanFile)
	return result.Err
}

func (r *Run) note(text string) {
	r.report.Note = strings.TrimSpace(r.report.Note + "\n\n" + text)
}

func (r *Run) noteOn(p plan.Plan) {
	r.note(p.Note)
	if p.Skipped && p.Empty() {
		r.report.Outcome = report.Skipped
	}
}

func (r *Run) recordConclusion(c Conclusion) {
	r.note(c.Note)
	r.noteOn(c.Plan)
	r.report.Ruling = c.Ruling
	r.report.Actions = append(r.report.Actions, c.TurnedDown...)
	r.report.Outcome = cmp.Or(c.Outcome, r.report.Outcome)
}

func (r *Run) recordIdle(idle Idle) {
	if r.Resumed {
		return
	}
	r.note(idle.Note)
	r.report.Outcome = idle.Outcome
	r.report.Holding = idle.Holding
	r.report.Actions = append(r.report.Actions, idle.Existing...)
}

// recordUsage adds a turn's cost to the run's.
func (r *Run) recordUsage(result agent.Result) {
	if r.report.Agent == nil {
		r.report.Agent = &report.Usage{Model: result.Model, SignIn: result.SignIn}
	}
	usage := r.report.Agent
	usage.CostUSD += result.CostUSD
	usage.InputTokens += result.InputTokens
	usage.CachedTokens += result.CachedTokens
	usage.OutputTokens += result.OutputTokens
	usage.Estimated = usage.Estimated || result.Estimated
}

// saveOut adds a plan to the file that --out names.
func (r *Run) saveOut(p plan.Plan) error {
	if r.Out == "" || r.PrintPrompt != nil {
		return nil
	}
	if r.publicLog && p.IsSensitive() {
		p = r.sealed(p)
	}
	r.plans = append(r.plans, p)
	return r.writeOut()
}

func (r *Run) writeOut() error {
	joined := plan.Join(r.plans)
	joined.Cost = r.cost()
	joined.Job = r.job
	if err := state.SavePlan(r.Out, joined); err != nil {
		return fmt.Errorf("saving the plan: %w", err)
	}
	r.report.PlanFile = r.Out
	return nil
}
