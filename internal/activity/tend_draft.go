package activity

import (
	"context"
	"maps"
	"os"
	"slices"

	"tatara/internal/fault"
	"tatara/internal/forge"
	"tatara/internal/marker"
	"tatara/internal/pipeline"
	"tatara/internal/plan"
	"tatara/internal/sandbox"
	"tatara/internal/survey"
	"tatara/internal/tools"
	"tatara/internal/workspace"
)

var markFinished = tools.Declare[struct{}]("mark_finished", tools.Acts,
	"The PR is a draft that calls itself unfinished. Call this once it does all that its issue asks, and it is marked as ready.")

// withUnheard adds to a draft's remarks the comments on its issue that the agent missed while it built the change.
func withUnheard(ctx context.Context, pull survey.Pull) (survey.Pull, error) {
	a, err := pull.Repo.Assignment(ctx, pull.Issue())
	if err != nil {
		return pull, err
	}
	var missed []forge.Remark
	for _, comment := range plan.UnheardComments(pull.Change, a) {
		missed = append(missed, forge.Remark{Comment: comment})
	}
	pull.Remarks = slices.Concat(missed, pull.Remarks)
	maps.Copy(a.Writers, pull.Writers)
	pull.Writers = a.Writers
	return pull, nil
}

// liftDue returns an item, which needs no model, if a cause that tatara gave for a draft may be gone.
func liftDue(ctx context.Context, run *pipeline.Run, pull survey.Pull) pipeline.Item {
	own := plan.OwnChange(pull)
	overruled := slices.DeleteFunc([]plan.DraftCause{plan.Unfinished, plan.Unheard}, func(c plan.DraftCause) bool { return !c.IsIn(pull.Body) })
	if events := own.Respond(marker.Happening("marked ready")); !pull.Draft && len(overruled) > 0 && !own.Saw(events.Situation) {
		events.Lift = &plan.Lift{Causes: overruled}
		return &announcement{tending{run: run, ref: pull.Ref(), events: events}}
	}
	events := own.Respond(marker.Happening("proof", pull.Head))
	if !plan.ProofFails.IsIn(pull.Body) || len(pull.Commits) < 2 || own.Saw(events.Situation) {
		return nil
	}
	if !run.Prove || sandbox.Available(ctx, os.Environ()) != nil {
		run.Warn("the draft %s has new commits; with --prove and a sandbox, follow-up would run its issue's proof again", pull.Ref())
		return nil
	}
	return &reproof{tending: tending{run: run, ref: pull.Ref(), events: events}, pull: pull}
}

// proofPasses runs the proof of a change's issue on an editor's checkout. It is false where there is no way to run it.
func proofPasses(ctx context.Context, e *editor, pull survey.Pull) (bool, error) {
	a, err := e.repo.Assignment(ctx, pull.Issue())
	if err != nil {
		return false, err
	}
	proof, ok := plan.ProofOf(a)
	if !ok || e.prover == nil {
		return false, nil
	}
	seen, err := e.prover.observe(ctx, e.repo, proof)
	return err == nil && seen.Exit == 0, err
}

// reproof runs the proof again on a draft that has new commits.
type reproof struct {
	tending
	pull   survey.Pull
	editor *editor
}

func (r *reproof) Close()           { r.editor.close() }
func (r *reproof) NeedsModel() bool { return false }

func (r *reproof) Admit(_ context.Context, space *workspace.Workspace) error {
	return r.start(space)
}

func (r *reproof) Brief(ctx context.Context) (pipeline.Turn, error) {
	if r.run.PrintPrompt != nil {
		return pipeline.Turn{}, nil
	}
	r.editor = &editor{run: r.run, space: r.space, repo: r.repo, source: r.pull.Source()}
	if err := r.editor.prepare(ctx); err != nil {
		return pipeline.Turn{}, err
	}
	passes, err := proofPasses(ctx, r.editor, r.pull)
	if passes {
		r.response.Lift = &plan.Lift{Causes: []plan.DraftCause{plan.ProofFails}, Head: r.pull.Head}
	}
	if fault.Of(err) == fault.Final {
		err = nil // a proof that had to be stopped has not passed
	}
	return pipeline.Turn{}, err
}

func (r *reproof) Conclude(_ context.Context, ending pipeline.Ending) pipeline.Conclusion {
	return r.conclusion(ending)
}

// retest runs the proof on the edits that were just accepted, if it is why the change is a draft. It returns words for the agent.
func (m *mending) retest(ctx context.Context) string {
	if !plan.ProofFails.IsIn(m.pull.Body) {
		return ""
	}
	// After an error, the next run tries the proof on the new commit.
	passes, _ := proofPasses(ctx, m.editor, m.pull)
	m.proofPassed.Store(passes)
	if passes {
		return "\nThe issue's proof now passes."
	}
	return "\nThe issue's proof does not pass yet, so the PR stays a draft."
}

func (m *mending) markFinished(context.Context, struct{}) (string, error) {
	m.finished.Store(true)
	return "Accepted. It takes effect when you end your turn.", nil
}

// lift names the causes of a draft that a turn which ended well has removed. It is nil for none.
func (m *mending) lift() *plan.Lift {
	var gone []plan.DraftCause
	if m.finished.Load() {
		gone = append(gone, plan.Unfinished)
	}
	if m.proofPassed.Load() {
		gone = append(gone, plan.ProofFails)
	}
	if m.asked() && plan.Unheard.IsIn(m.pull.Body) {
		gone = append(gone, plan.Unheard)
	}
	if gone == nil {
		return nil
	}
	return &plan.Lift{Causes: gone, Head: m.pull.Head}
}
