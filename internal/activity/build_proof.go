package activity

import (
	"context"

	"tatara/internal/plan"
	"tatara/internal/report"
)

// runBaseline runs the proof, if it has one, before the agent has changed anything.
func (b *build) runBaseline(ctx context.Context) {
	b.baseline.NotRun = b.editor.whyNoProver
	if b.proof == nil || b.editor.prover == nil {
		return
	}
	b.run.Log.Log(ctx, report.Stage, "Running the issue's proof")
	var err error
	if b.baseline.Before, err = b.editor.prover.observe(ctx, b.task.Repo, *b.proof); err != nil {
		b.baseline.NotRun = err.Error()
	}
	b.baseline.Showed = b.proof.Shows(b.baseline.Before)
}

// retest runs the proof on the checkout as the agent has left it. It is nil for an issue with no proof.
func (b *build) retest(ctx context.Context) *plan.Retest {
	if b.proof == nil {
		return nil
	}
	retest := b.baseline
	if retest.NotRun != "" {
		return &retest
	}
	after, err := b.editor.prover.observe(ctx, b.task.Repo, *b.proof)
	if err != nil {
		after = plan.Observation{Exit: 1, Output: err.Error()}
	}
	// The proof was made under bubblewrap, so here it can fail for a cause that no change would mend.
	failsOtherwise := func(seen plan.Observation) bool { return seen.Exit != 0 && !b.proof.Shows(seen) }
	if b.editor.prover.isLandlocked(b.task.Repo) && failsOtherwise(retest.Before) && failsOtherwise(after) {
		return &plan.Retest{NotRun: "it may need bubblewrap, which can't start in this job. Without that it fails in another way, before the change too"}
	}
	retest.After = after
	return &retest
}
