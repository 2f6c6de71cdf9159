package activity

import (
	"context"
	"errors"
	"fmt"
	"os"

	"tatara/internal/agent"
	"tatara/internal/fault"
	"tatara/internal/marker"
	"tatara/internal/pipeline"
	"tatara/internal/plan"
	"tatara/internal/prompt"
	"tatara/internal/sandbox"
	"tatara/internal/state"
	"tatara/internal/survey"
	"tatara/internal/tools"
	"tatara/internal/workspace"
	"tatara/internal/writeback"
)

type proposalInput struct {
	plan.Idea
	agent.Ending
}

var proposeIssue = tools.Declare[proposalInput]("propose_issue", tools.Acts, prompt.ProposalGuide).OnDemand()

// checkerReserve is the part of a run's money and time that the lead leaves for the checker.
const checkerReserve = 0.15

// examination is one look at a target, for something to propose.
type examination struct {
	search
	run       *pipeline.Run
	closed    []*survey.Repo
	slotsUsed int
	// fingerprint digests the survey. Where it is that of the last quiet run, only an area that is due is worth a turn.
	fingerprint string
	onlyDue     bool

	targeter *targeter
	target   *target // nil in a project with no code
	lens     string
	space    *workspace.Workspace
	draft    *plan.Draft
	prover   *prover // nil unless the run may execute the project's code
}

func (e *examination) Name() string { return e.run.Project.Name }
func (e *examination) Key() string  { return e.fingerprint }
func (e *examination) Close()       { e.prover.close() }

func (e *examination) Admit(ctx context.Context, space *workspace.Workspace) (err error) {
	e.space = space
	e.draft = e.run.NewDraft(writeback.Facts{Space: space})
	if _, err := workspace.GitVersion(ctx); err != nil {
		return err
	}
	e.targeter = newTargeter(e.run, e.closed, e.redFirst)
	e.target, err = e.targeter.choose(ctx, space, e.onlyDue)
	return err
}

func (e *examination) NeedsModel() bool { return true }

func (e *examination) Brief(ctx context.Context) (pipeline.Turn, error) {
	run := e.run
	limit := run.Config.MaxOpenProposals
	work := prompt.Search{
		View:   e.view(ctx),
		Closed: survey.Names(e.closed), Cap: limit, FreeSlots: max(0, limit-e.slotsUsed),
	}
	if e.usesLens {
		work.Lens = prompt.LensOn(run.Started, e.targeter.lessons.lenses, func() bool { return e.canKeepSecrets(ctx) })
		e.lens = work.Lens.Name
	}
	served := append([]tools.Handler{proposeIssue.With(e.propose)}, e.moreTools(e.draft)...)
	work.Proves = e.mayProve(ctx)
	if work.Proves {
		e.prover = &prover{run: run, space: e.space}
		served = append(served, runCheck.With(e.prover.check))
	}
	if err := e.prepareTarget(ctx, &work); err != nil {
		return pipeline.Turn{}, err
	}
	text, err := prompt.Build(run.Definition.Name, run.About(), work)
	return pipeline.Turn{Speaker: "agent", Prompt: text, Tools: served, Draft: e.draft, Space: e.space, Reserve: checkerReserve}, err
}

// view is trimmed before its comments are read, so that none is read for an issue that is not shown.
func (e *examination) view(ctx context.Context) survey.View {
	view := e.run.Project.Pick(survey.Day(e.run.Started))
	if e.target != nil {
		view = prompt.Nearby(view, e.target.Repo)
	}
	return e.run.Project.WithComments(ctx, view)
}

// canKeepSecrets reports whether a weakness in the target could be filed where strangers can't read it.
func (e *examination) canKeepSecrets(ctx context.Context) bool {
	if e.target == nil || !e.target.repo.Exposed() {
		return true
	}
	may, _ := e.target.repo.MayFilePrivately(ctx)
	return may
}

func (e *examination) mayProve(ctx context.Context) bool {
	if !e.run.Prove {
		return false
	}
	err := sandbox.Available(ctx, os.Environ())
	if err != nil {
		e.run.Warn("nothing can be proved here, so the run goes on by reading: %v", err)
	}
	return err == nil
}

// prepareTarget checks the target out with its dependencies, which spares the agent a request.
func (e *examination) prepareTarget(ctx context.Context, work *prompt.Search) error {
	if e.target == nil {
		return nil
	}
	repo := e.target.repo
	work.Map = &e.target.Map
	work.Folder = repo.Source().Folder
	if e.run.PrintPrompt != nil {
		return nil
	}
	if !e.run.Discreet() {
		e.run.Log.Info(fmt.Sprintf("Examining %s in %s", e.target.Target.Name, repo.Name))
	}
	if _, err := e.space.Checkout(ctx, repo.Source()); err != nil {
		return err
	}
	if e.prover == nil {
		return nil
	}
	project, err := e.prover.prepare(ctx, repo)
	if err != nil {
		return err
	}
	work.Dependencies = e.prover.notes(project)
	return nil
}

func (e *examination) propose(ctx context.Context, in proposalInput) (string, error) {
	idea := in.Idea
	proposal := plan.Proposal{Idea: idea, Origin: e.origin(idea)}
	if idea.Proof != nil && e.prover != nil {
		proof := idea.Proof.Tidy()
		seen, err := e.runProof(ctx, idea.Repo, proof)
		if err != nil {
			return "", err
		}
		proposal.Proof = &proof
		proposal.Observed = &seen
	}
	return "Accepted. It goes to the checker when you end your turn.", e.draft.Propose(ctx, proposal)
}

// origin gives the area only to a proposal for the target's own repository.
func (e *examination) origin(idea plan.Idea) marker.Origin {
	origin := marker.Origin{Activity: e.run.Definition.Name, Lens: e.lens}
	repo, _ := e.run.Project.Find(idea.Repo)
	if e.target != nil && e.target.repo == repo && len(e.target.Target.Files) > 0 {
		origin.Area = e.target.Target.Files[0].Path
	}
	return origin
}

func (e *examination) runProof(ctx context.Context, repoName string, proof plan.Proof) (plan.Observation, error) {
	repo, err := e.prover.find(repoName)
	if err != nil {
		return plan.Observation{}, err
	}
	if err := e.draft.CheckProof(proof); err != nil {
		return plan.Observation{}, err
	}
	return e.prover.observe(ctx, repo, proof)
}

// Conclude has the lead's plan checked, and remembers what was examined.
func (e *examination) Conclude(ctx context.Context, ending pipeline.Ending) pipeline.Conclusion {
	conclusion := e.check(ctx, e.draft.Plan(ending.LastWords), ending.Err)
	if conclusion.Err != nil && conclusion.Plan.Empty() && !errors.Is(conclusion.Err, errSetAside) {
		return conclusion
	}
	yielded := !conclusion.Plan.Empty() || conclusion.Err != nil
	if ending.Incomplete && !yielded {
		e.run.Warn("the agent could not read all that it asked for, so the next run will call the model even if nothing changes")
		e.remember(state.Memory{})
		return conclusion
	}
	// A focus is one question, and leaves the rest of its area unexamined.
	if e.run.Focus == "" {
		// Strangers may read the memory. So a sensitive finding leaves the trace of a quiet run,
		// and one that has no verdict yet marks no area as fruitful.
		quiet := !yielded || conclusion.Plan.IsSensitive()
		e.targeter.record(e.target, !quiet && !errors.Is(conclusion.Err, errSetAside))
		if quiet {
			e.remember(state.Memory{Quiet: e.fingerprint})
		}
	}
	return conclusion
}

// check runs the checker on what the lead had accepted, also when the lead failed afterwards.
func (e *examination) check(ctx context.Context, unchecked plan.Plan, leadErr error) pipeline.Conclusion {
	c := newCheck(e.run, e.space, e.draft, unchecked)
	if !c.needed() {
		return pipeline.Conclusion{Plan: unchecked, Err: leadErr}
	}
	if ctx.Err() != nil || fault.Of(leadErr) == fault.Passing {
		return c.setAside(leadErr)
	}
	turn, err := c.brief(ctx)
	if err != nil {
		return c.setAside(err)
	}
	ending := e.run.Think(ctx, turn)
	conclusion, err := c.conclude(ending)
	if err != nil {
		return c.setAside(err)
	}
	conclusion.Err = leadErr
	return conclusion
}

func (e *examination) remember(memory state.Memory) {
	if e.run.DryRun {
		return
	}
	if err := e.run.Store.Remember(func(m *state.Memory) { *m = memory }); err != nil {
		e.run.Warn("the next run will call the model even if nothing changes: %v", err)
	}
}

// GiveUp has no issue to tell, so each later run on the same state fails with the cause, for free.
func (e *examination) GiveUp(_ context.Context, failure pipeline.Failure) (plan.Plan, error) {
	if failure.Paid && e.run.Focus == "" {
		e.targeter.record(e.target, false) // or the same area would fail again after every change elsewhere
		e.remember(state.Memory{Failed: e.fingerprint, Cause: e.run.Secrets.Mask(failure.Err.Error())})
	}
	return plan.Plan{}, nil
}
