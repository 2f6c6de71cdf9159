package activity

import (
	"context"
	"fmt"

	"tatara/internal/fault"
	"tatara/internal/pipeline"
	"tatara/internal/plan"
	"tatara/internal/workspace"
	"tatara/internal/writeback"
)

// recheck gives the checker a plan that an earlier run paid for and got no verdict on.
type recheck struct {
	run       *pipeline.Run
	unchecked plan.Plan
	check     *check
}

// setAsideEarlier returns the recheck that this run owes, if it owes one.
func setAsideEarlier(run *pipeline.Run) *recheck {
	if run.PrintPrompt != nil {
		return nil
	}
	for _, held := range run.Store.Unchecked(run.DryRun) {
		p, inReach := run.Within(held.Plan)
		wanted := inReach && (run.Focus == "" || run.Focus == held.Focus)
		stale := run.Started.Sub(p.CreatedAt) > writeback.ResumeWindow
		switch {
		case stale || wanted && (run.Force || !newCheck(run, nil, nil, p).needed()):
			run.Warn("a proposal that an earlier run could not have checked is dropped")
			run.Store.DropUnchecked(run.DryRun, p)
		case wanted:
			return &recheck{run: run, unchecked: p}
		}
	}
	return nil
}

func (r *recheck) Name() string { return "the proposal of an earlier run" }
func (r *recheck) Key() string  { return "check " + r.unchecked.CreatedAt.String() }
func (r *recheck) Close()       {}

func (r *recheck) Admit(_ context.Context, space *workspace.Workspace) error {
	r.check = newCheck(r.run, space, r.run.NewDraft(writeback.Facts{Space: space}), r.unchecked)
	return nil
}

func (r *recheck) NeedsModel() bool { return true }

func (r *recheck) Brief(ctx context.Context) (pipeline.Turn, error) {
	r.run.Log.Info("Checking the proposal that an earlier run set aside")
	return r.check.brief(ctx)
}

func (r *recheck) Conclude(_ context.Context, ending pipeline.Ending) pipeline.Conclusion {
	conclusion, err := r.check.conclude(ending)
	if err == nil {
		r.run.Store.DropUnchecked(r.run.DryRun, r.unchecked)
		return conclusion
	}
	// Whatever else went wrong, the proposal gets one more try before it is dropped.
	if fault.Of(err) != fault.Passing {
		err = fault.Unknown.Mark(err)
	}
	return pipeline.Conclusion{Plan: r.unchecked.Bare(), Err: fmt.Errorf("the checker gave no verdict: %w", err)}
}

func (r *recheck) GiveUp(context.Context, pipeline.Failure) (plan.Plan, error) {
	r.run.Warn("the checker keeps failing on this proposal, so it is dropped")
	r.run.Store.DropUnchecked(r.run.DryRun, r.unchecked)
	return plan.Plan{}, nil
}
