package pipeline

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"tatara/internal/fault"
	"tatara/internal/plan"
	"tatara/internal/prompt"
	"tatara/internal/survey"
	"tatara/internal/tools"
	"tatara/internal/workspace"
)

// The screen is a short turn that reads a change, a decline or a response before strangers can, and says
// whether it reveals a weakness. Proposals and comments have the checker for that.

// clearance is the screen's verdict.
type clearance string

const (
	cleared        clearance = "public"
	sensitiveWords clearance = "sensitive-words"
	sensitiveDiff  clearance = "sensitive-diff"
)

type screenInput struct {
	Verdict clearance `json:"verdict"`
}

var screenTool = tools.Declare[screenInput]("screen", tools.Ends, "Give your verdict, which ends the turn: public, sensitive-words or sensitive-diff.")

// ScreenTool is for the Tools of an activity whose plans hold changes, declines or responses.
var ScreenTool = screenTool.Tool

// screen returns a conclusion with only what may be published, and files the rest privately.
func (r *Run) screen(ctx context.Context, c Conclusion) Conclusion {
	if kept := c.Unpublished; kept != nil && !kept.PatchOnly && r.publicLog {
		verdict, _ := r.askScreen(ctx, kept.Plan)
		kept.PatchOnly = verdict != cleared
	}
	verdict, err := r.askScreen(ctx, c.Plan)
	// A run that keeps no plan, or that has kept this one before, would only pay for the same failure again.
	mayWait := ctx.Err() != nil || fault.Of(err) == fault.Passing || r.Writes() && !c.Plan.Unscreened
	switch {
	case verdict == cleared:
		c.Plan.Unscreened = false
		return c
	case err != nil && mayWait:
		// The screen's own error is not wrapped, so that it can't pass for the item's.
		cause := fault.Passing.Errorf("nothing is published, since the screen for weaknesses gave no verdict: %s", err.Error())
		return Conclusion{Plan: c.Plan.Bare(), Err: r.writer().SetAside(ctx, c.Plan, cause)}
	case err != nil:
		r.Warn("the screen for weaknesses gave no verdict, so the agent's work is treated as sensitive: %v", err)
	default:
		r.Warn("the agent's work may reveal a weakness, so a notice is published in its place")
	}
	public, finding := c.Plan.Withhold(verdict != sensitiveWords)
	private := public.Bare()
	private.CreatedAt = private.CreatedAt.Add(time.Millisecond) // a pending plan is known by its time
	private.Finding = &finding
	filingErr := r.inWorkspace(func(space *workspace.Workspace) error { return r.deliver(ctx, private, space) })
	return Conclusion{Plan: public, Err: errors.Join(c.Err, filingErr)}
}

// askScreen returns a verdict or an error. It calls no model for a plan that puts no work of the agent's before strangers.
func (r *Run) askScreen(ctx context.Context, p plan.Plan) (clearance, error) {
	work, ok := p.Work()
	if !ok {
		return cleared, nil
	}
	repo, err := r.Project.Find(work.Repo)
	if err != nil {
		return "", err
	}
	if !repo.Exposed() {
		return cleared, nil
	}
	if ctx.Err() != nil {
		return "", context.Cause(ctx)
	}
	text, err := prompt.Build("screen", r.About(), screening(ctx, repo, work))
	if err != nil {
		return "", err
	}
	var verdict atomic.Pointer[clearance]
	take := screenTool.With(func(_ context.Context, in screenInput) (string, error) {
		known := []clearance{cleared, sensitiveWords, sensitiveDiff}
		if !slices.Contains(known, in.Verdict) {
			return "", fmt.Errorf("verdict must be one of %q", known)
		}
		verdict.CompareAndSwap(nil, &in.Verdict)
		return "Recorded.", nil
	})
	err = r.inWorkspace(func(space *workspace.Workspace) error {
		return r.Think(ctx, Turn{Speaker: "screen", Prompt: text, Tools: []tools.Handler{take}, Space: space, Alone: true, ReadOnly: true, Bare: true}).Err
	})
	switch {
	case verdict.Load() != nil:
		return *verdict.Load(), nil
	case err != nil:
		return "", err
	}
	return "", errors.New("it ended its turn without one")
}

// screening adds what the subject already says in public. Where that can't be read, the screen is only stricter.
func screening(ctx context.Context, repo *survey.Repo, work plan.Work) prompt.Screening {
	if work.OnChange {
		change, _ := repo.Change(ctx, work.Number)
		return prompt.Screening{Work: work, Title: change.Title, Body: change.Body}
	}
	issue, _ := repo.Issue(ctx, work.Number)
	return prompt.Screening{Work: work, Title: issue.Title, Body: issue.Body}
}

// screenPending gives the screen a plan that an earlier run set aside, and delivers the result.
func (r *Run) screenPending(ctx context.Context, p plan.Plan) error {
	if r.Preflight {
		r.Pending = append(r.Pending, p)
		return nil
	}
	if err := r.reserve(ctx); err != nil {
		r.Pending = append(r.Pending, p)
		_, err = unfunded(err)
		return err
	}
	conclusion := r.screen(ctx, Conclusion{Plan: p})
	if conclusion.Plan.Empty() {
		r.Pending = append(r.Pending, p)
		return conclusion.Err
	}
	return errors.Join(conclusion.Err, r.resumePlan(ctx, conclusion.Plan))
}
