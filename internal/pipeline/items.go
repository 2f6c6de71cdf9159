package pipeline

import (
	"context"
	"errors"
	"fmt"

	"tatara/internal/agent"
	"tatara/internal/fault"
	"tatara/internal/plan"
	"tatara/internal/workspace"
)

// progress is how far an item got.
type progress int

const (
	passedOver progress = iota
	worked
	// halted means that no further item can be taken in this run.
	halted
)

// serve works through an agenda. An item that is passed over fails the run only when no other is taken.
func (r *Run) serve(ctx context.Context, agenda Agenda) error {
	var failures, obstacles []error
	taken := 0
	for _, item := range agenda.Items {
		if !r.mayTake(item) {
			continue
		}
		if why := r.whyNoMore(agenda); why != "" {
			agenda.Idle.Note = why
			if taken > 0 || r.Resumed {
				r.note(why)
			}
			break
		}
		reached := halted
		err := r.inWorkspace(func(space *workspace.Workspace) (err error) {
			reached, err = r.take(ctx, item, space)
			return err
		})
		if reached == passedOver {
			obstacles = append(obstacles, err)
			continue
		}
		if err != nil && len(agenda.Items) > 1 && agenda.Limit != 1 {
			err = fmt.Errorf("%s: %w", item.Name(), err)
		}
		failures = append(failures, err)
		taken++
		if reached == halted || taken == agenda.Limit {
			break
		}
	}
	if taken > 1 {
		r.report.Outcome = "" // one item's can't stand for all, so the actions decide
	}
	if taken > 0 {
		return errors.Join(failures...)
	}
	agenda.Idle = r.idle(agenda.Idle)
	r.recordIdle(agenda.Idle)
	if err := errors.Join(obstacles...); err != nil || len(r.plans) > 0 {
		return err
	}
	// A job that applies the plan then has a file to find, with nothing in it to do.
	return r.saveOut(r.NewDraft(nil).Plan(agenda.Idle.Note))
}

// whyNoMore says why the rest of an agenda waits; it is empty when another item may be taken.
func (r *Run) whyNoMore(agenda Agenda) string {
	switch {
	case !r.allowance.fitsAnother(r.Now()):
		return "Less than half of the run's budget or time is left, so any further work waits for the next run."
	case agenda.Full != nil:
		return agenda.Full()
	}
	return ""
}

// take sees one item through, from its checks to its writes.
func (r *Run) take(ctx context.Context, item Item, space *workspace.Workspace) (progress, error) {
	defer item.Close()
	if err := item.Admit(ctx, space); err != nil {
		return r.passOver(ctx, item, space, err)
	}
	if item.NeedsModel() {
		if err := r.checkMoney(ctx); err != nil {
			return unfunded(err)
		}
		if r.Preflight {
			r.handOver(item)
			return worked, nil
		}
	}
	turn, err := item.Brief(ctx)
	if err != nil {
		return r.passOver(ctx, item, space, err)
	}
	switch {
	case r.PrintPrompt == nil:
		return r.work(ctx, item, turn, space)
	case !item.NeedsModel():
		return passedOver, nil
	}
	return halted, r.printPrompt(turn)
}

// work runs an item's turn, applies the policy to how it ended, and delivers the plan.
func (r *Run) work(ctx context.Context, item Item, turn Turn, space *workspace.Workspace) (progress, error) {
	hadWholeAllowance := r.allowance.untouched()
	var ending Ending
	if item.NeedsModel() {
		if err := r.reserve(ctx); err != nil {
			return unfunded(err)
		}
		ending = r.Think(ctx, turn)
		if !ending.Started {
			return halted, ending.Err
		}
	}
	conclusion := item.Conclude(ctx, ending)
	if item.NeedsModel() {
		conclusion = r.screen(ctx, conclusion)
	}
	if r.Discreet() {
		conclusion.Plan.Note = ""
	}
	r.recordConclusion(conclusion)
	if !hadWholeAllowance && agent.RanOut(conclusion.Err) {
		// Nothing is wrong: the next run gives the item all of its own.
		r.Warn("%s had only the rest of this run's budget and time, and that ran out; what is not published waits for the next run", item.Name())
		return halted, r.deliver(ctx, conclusion.Plan, space)
	}
	failure := Failure{Err: conclusion.Err, Paid: true}
	class := classify(ctx, failure.Err, ending.Paid)
	itemErr := r.keepUnpublished(conclusion)
	answer := r.settle(ctx, item, conclusion.Plan, failure, class)
	err := errors.Join(itemErr, r.deliver(ctx, answer, space))
	if failure.Err != nil && class == fault.Passing || ctx.Err() != nil {
		return halted, err // what failed for this item would fail for the next
	}
	return worked, err
}

// passOver deals with an item that can't be given to the model.
func (r *Run) passOver(ctx context.Context, item Item, space *workspace.Workspace, cause error) (progress, error) {
	switch {
	case ctx.Err() != nil:
		return halted, cause
	case errors.Is(cause, ErrNothingToDo):
		return passedOver, nil
	}
	err := fmt.Errorf("%s is passed over: %w", item.Name(), cause)
	r.Warn("%v", err)
	if errors.As(cause, &Waiting{}) {
		err = nil
	}
	if fault.Of(cause) != fault.Final || r.PrintPrompt != nil {
		return passedOver, err
	}
	answer := r.settle(ctx, item, plan.Plan{}, Failure{Err: cause}, fault.Final)
	if answer.Empty() {
		return passedOver, err
	}
	return passedOver, errors.Join(err, r.deliver(ctx, answer, space))
}

// keepUnpublished returns a conclusion's error, with where its unpublished work was kept.
func (r *Run) keepUnpublished(c Conclusion) (err error) {
	switch {
	case c.Unpublished == nil:
		return c.Err
	case c.Unpublished.PatchOnly:
		return r.writer().KeepPatch(c.Unpublished.Plan, c.Err)
	}
	r.report.PlanFile, err = r.writer().Keep(c.Unpublished.Plan, c.Err)
	return err
}

// deliver takes a plan to the forge, or in a dry run to the report.
func (r *Run) deliver(ctx context.Context, p plan.Plan, space *workspace.Workspace) error {
	saveErr := r.saveOut(p)
	if p.Empty() {
		return saveErr
	}
	if saveErr != nil && r.DryRun {
		r.report.PlanFile, saveErr = r.writer().Keep(p, saveErr)
	}
	write := func(space *workspace.Workspace) error { return r.record(r.writer().Deliver(ctx, p, space)) }
	if r.Definition.Edits {
		// The git commands that hold the token run only in folders made after the agent's shell ended.
		return errors.Join(saveErr, r.inWorkspace(write))
	}
	return errors.Join(saveErr, write(space))
}
