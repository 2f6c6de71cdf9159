package pipeline

import (
	"context"

	"tatara/internal/fault"
	"tatara/internal/plan"
)

// Failure is why the pipeline gives up on an item.
type Failure struct {
	Err error
	// Paid is false when the failure was found before the model, so that looking again is free.
	Paid bool
	// IfRepeated marks a failure of unknown cause in a dry run. The job that applies
	// the plan has the memory to tell whether it is the second.
	IfRepeated bool
}

// classify gives a failure the class that it got where it arose, unless the item had no fair try.
func classify(ctx context.Context, err error, paid bool) fault.Class {
	class := fault.Of(err)
	if ctx.Err() != nil || class == fault.Unknown && !paid {
		return fault.Passing
	}
	return class
}

// settle is the one policy for failures. It returns the plan to deliver: the item's own,
// or else the one with which the item gives up.
//
//	passing  leave the item for the next run
//	final    give up on it, until something changes
//	unknown  passing once, and final the second time
func (r *Run) settle(ctx context.Context, item Item, own plan.Plan, failure Failure, class fault.Class) plan.Plan {
	switch {
	case failure.Err == nil || class == fault.Passing || !own.Empty():
		return own
	case class == fault.Unknown && r.DryRun:
		failure.IfRepeated = true
	case class == fault.Unknown:
		repeated := r.noteUnexplained(item)
		if !repeated {
			r.Warn("the cause is unknown, so the next run tries %s once more", item.Name())
			return own
		}
	}
	answer, err := item.GiveUp(ctx, failure)
	if err != nil {
		r.Warn("the next run will try %s again, since its failure could not be recorded: %v", item.Name(), err)
	}
	if answer.Empty() {
		return own
	}
	return answer
}

// noteUnexplained remembers a failure of unknown cause, and reports whether the item had one
// before. It errs towards yes: with no memory, the same failure would be paid for on every run.
func (r *Run) noteUnexplained(item Item) bool {
	repeated, err := r.Store.Repeated(item.Key(), r.Started)
	return repeated || err != nil
}
