package activity

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"tatara/internal/agent"
	"tatara/internal/fault"
	"tatara/internal/markdown"
	"tatara/internal/pipeline"
	"tatara/internal/plan"
	"tatara/internal/report"
)

const noSummary = "The agent left no summary."

// errIncomplete is of unknown cause, since the agent may have had nothing to do in any case.
var errIncomplete = fault.Unknown.Errorf("the agent lost a subagent or could not read what it asked for, and then did nothing")

// Conclude gathers the agent's work, even after Ctrl-C, so that it can be kept.
func (b *build) Conclude(ctx context.Context, ending pipeline.Ending) pipeline.Conclusion {
	conclusion := b.conclude(context.WithoutCancel(ctx), ending)
	if change := conclusion.Plan.Change; change != nil {
		b.queue.made[b.task.Ref()] = change.Patch
	}
	return conclusion
}

func (b *build) conclude(ctx context.Context, ending pipeline.Ending) pipeline.Conclusion {
	soFar := b.draft.Plan(ending.LastWords)
	if soFar.Decline != nil {
		soFar.Note = soFar.Decline.Reason
		return pipeline.Conclusion{Plan: soFar, Err: ending.Err}
	}
	done, err := b.editor.result(ctx, ending.LastWords)
	change := b.summarized
	words := cmp.Or(soFar.Note, noSummary)
	if !done.summarized {
		change = b.unsummarized(done)
	}
	switch {
	case done.summarized && len(done.patch) > 0:
		// It stands however the turn ended.
	case ending.Err != nil:
		change.Unfinished = true
		return b.unpublished(ctx, soFar, change, ending.Err)
	case err != nil:
		return b.unpublished(ctx, soFar, change, refusedChange{errors.New(b.run.Secrets.Mask(err.Error()))})
	case len(done.patch) > 0:
		change.Retest = b.retest(ctx)
	}
	err = b.draft.Change(ctx, change)
	switch {
	case err == nil:
		return pipeline.Conclusion{Plan: b.draft.Plan(ending.LastWords), Err: ending.Err}
	case errors.Is(err, plan.ErrNoDiff) && ending.Incomplete:
		return pipeline.Conclusion{Plan: soFar, Err: errIncomplete}
	case errors.Is(err, plan.ErrNoDiff):
		return b.noChange(ctx, words)
	case plan.PutOff(err):
		soFar.Change = &change // the review before the writes tries the rules again
		return pipeline.Conclusion{Plan: soFar, Err: ending.Err}
	}
	return b.unpublished(ctx, soFar, change, refusedChange{err})
}

// unsummarized is the change of an agent that gave no summary. The rules give it a title.
func (b *build) unsummarized(done work) plan.Change {
	choices := slices.Clone(b.choices)
	for i := range choices {
		choices[i].Unconfirmed = b.hasWords
	}
	// As a plan's note, the words are masked and bounded.
	done.body = cmp.Or(b.draft.Plan(markdown.WithoutComments(done.body)).Note, noSummary)
	return b.change(done, choices)
}

// refusedChange is a change that the rules don't admit.
type refusedChange struct{ cause error }

func (r refusedChange) Error() string    { return "the change is refused: " + r.cause.Error() }
func (refusedChange) Class() fault.Class { return fault.Final }

// unpublished concludes with a failure, and keeps whatever work there is.
func (b *build) unpublished(ctx context.Context, soFar plan.Plan, change plan.Change, cause error) pipeline.Conclusion {
	conclusion := pipeline.Conclusion{Plan: soFar, Err: cause}
	if len(change.Patch) > 0 {
		kept := soFar.Bare()
		kept.Change = &change
		conclusion.Unpublished = &pipeline.Unpublished{Plan: kept, PatchOnly: !b.draft.Storable(ctx, b.task.Repo, change)}
	}
	if change.Unfinished && len(change.Patch) > 0 {
		conclusion.Err = fmt.Errorf("%w\nThe change is unfinished and is not published; resuming opens it as a draft", cause)
	}
	return conclusion
}

func (b *build) noChange(ctx context.Context, words string) pipeline.Conclusion {
	if b.approved {
		if _, err := b.decline(ctx, reasonInput{Reason: "The agent changed no file. " + words}); err != nil {
			b.run.Warn("%s can't be told why it got no change: %v", b.ref, err)
		}
	}
	return pipeline.Conclusion{Plan: b.draft.Plan(words), Outcome: report.NoOp, Note: "The agent changed no file, so there is no diff and no PR."}
}

// GiveUp tells an approved issue why it gets no change. A failure that was paid for also uses
// up the approval, or the next scheduled run would take the same issue and pay for it again.
func (b *build) GiveUp(ctx context.Context, failure pipeline.Failure) (plan.Plan, error) {
	if !b.approved || b.draft == nil {
		return plan.Plan{}, nil
	}
	reason := plan.Explain(b.run.Secrets.Mask(explain(failure)), b.run.CI.RunURL)
	var err error
	if failure.Paid {
		err = b.draft.Decline(ctx, plan.Decline{Repo: b.address, Number: b.number, Reason: reason, IfRepeated: failure.IfRepeated})
	} else {
		stalled, _ := errors.AsType[plan.Stalled](failure.Err)
		err = b.draft.Notice(ctx, plan.Notice{Repo: b.address, Number: b.number, Cause: cmp.Or(stalled.Cause, "checkout"), Reason: reason})
	}
	return b.draft.Plan(""), unlessWritten(err)
}

// explain words a failure for the issue. claude's own words stay in the job's log: they can name an account or a host.
func explain(failure pipeline.Failure) string {
	err := failure.Err
	switch {
	case !failure.Paid:
		return "The cause: " + err.Error() + "."
	case errors.As(err, &refusedChange{}):
		return "The agent finished, but " + err.Error() + "."
	case agent.RanOut(err):
		return "The agent ran out of time or budget. Split the issue, or raise `agent.timeout` or `agent.maxBudgetUSD`."
	case errors.Is(err, errIncomplete):
		return "In two runs, " + err.Error() + "."
	case fault.Of(err) == fault.Unknown:
		return "The agent was killed or crashed before it finished, in two runs. The runner may have too little memory for this repository's build."
	}
	return "The agent failed before it finished. The job's log has the cause."
}
