package activity

import (
	"context"
	"fmt"
	"os"

	"tatara/internal/fault"
	"tatara/internal/markdown"
	"tatara/internal/marker"
	"tatara/internal/pipeline"
	"tatara/internal/plan"
	"tatara/internal/prompt"
	"tatara/internal/sandbox"
	"tatara/internal/survey"
	"tatara/internal/tools"
	"tatara/internal/workspace"
	"tatara/internal/writeback"
)

var closeProposal = tools.Declare[reasonInput]("close_proposal", tools.Ends,
	"Close the proposal as completed, because the code no longer has its fault. reason: one or two sentences, which are posted.")

// citedVersions asks, with no clone, whether the files that each proposal cites have changed.
func citedVersions(ctx context.Context, run *pipeline.Run, proposals []survey.Assignment) []survey.FileVersions {
	var queries []survey.FileQuery
	for _, a := range proposals {
		cited := plan.CitationsOf(a.Issue)
		query := survey.FileQuery{Repo: a.Repo, Commit: cited.Commit, Paths: cited.Paths()}
		if cited.Commit == "" {
			query.Commit = a.Repo.Head
		}
		queries = append(queries, query)
	}
	return run.Project.Versions(ctx, queries)
}

// retrialDue returns an item if a proposal's files are in a state that it was not yet tried against.
func retrialDue(run *pipeline.Run, a survey.Assignment, versions survey.FileVersions) pipeline.Item {
	if versions.Err != nil {
		run.Warn("whether the files of %s changed could not be read: %v", a.Ref(), versions.Err)
		return nil
	}
	own := plan.OwnProposal(a)
	events := own.Respond(marker.Situation(versions.Now))
	if versions.Then == versions.Now || own.Saw(events.Situation) {
		return nil
	}
	r := &retrial{tending: tending{run: run, ref: a.Ref(), events: events}, proposal: a, cited: plan.CitationsOf(a.Issue)}
	if proof, ok := plan.ProofOf(a); ok {
		if !run.Prove {
			run.Warn("the files of %s have changed; with --prove, follow-up would run its proof again", a.Ref())
			return nil
		}
		r.proof = &proof
	}
	return r
}

// retrial finds out whether someone has fixed what a proposal describes.
type retrial struct {
	tending
	proposal survey.Assignment
	cited    plan.Citations
	proof    *plan.Proof

	// Admit sets prover if the proof can be run, and otherwise finds the cited lines that are gone.
	prover *prover
	gone   []plan.Excerpt
}

func (r *retrial) Close() { r.prover.close() }

// Admit finds what decides: the proof where it can be run, and otherwise the cited lines.
func (r *retrial) Admit(ctx context.Context, space *workspace.Workspace) (err error) {
	if err := r.start(space); err != nil {
		return err
	}
	if r.proof != nil {
		// Nobody has approved this code, so it never runs unconfined.
		err := sandbox.Available(ctx, os.Environ())
		if err == nil {
			r.prover = &prover{run: r.run, space: space}
			return nil
		}
		r.run.Warn("the proof of %s can't be run here, so its cited lines decide: %v", r.ref, err)
	}
	r.gone, err = r.cited.Gone(ctx, writeback.Facts{Space: space}, r.repo)
	return err
}

func (r *retrial) NeedsModel() bool { return len(r.gone) > 0 }

func (r *retrial) Brief(ctx context.Context) (pipeline.Turn, error) {
	if r.prover != nil {
		return pipeline.Turn{}, r.runProof(ctx)
	}
	if !r.NeedsModel() {
		return pipeline.Turn{}, nil
	}
	if _, err := r.space.Checkout(ctx, r.repo.Source()); err != nil {
		return pipeline.Turn{}, err
	}
	text, err := prompt.Build("retrial", r.run.About(), prompt.Retrial{
		Ref: r.ref, Title: r.proposal.Title, Body: r.proposal.Body, Folder: r.repo.Source().Folder, Gone: r.gone,
	})
	served := []tools.Handler{closeProposal.With(func(ctx context.Context, in reasonInput) (string, error) {
		return "Closed.", r.closeAsFixed(ctx, in.Reason)
	})}
	return pipeline.Turn{Speaker: "agent", Prompt: text, Tools: served, Draft: r.draft, Space: r.space, Alone: true, ReadOnly: true}, err
}

// runProof closes the proposal only if its proof passes. One that fails in a new way, or no longer compiles, proves no fix.
func (r *retrial) runProof(ctx context.Context) error {
	if r.run.PrintPrompt != nil {
		return nil
	}
	seen, err := r.prover.observe(ctx, r.repo, *r.proof)
	if err != nil && fault.Of(err) != fault.Final {
		return err
	}
	if err != nil || seen.Exit != 0 {
		r.run.Log.Info("The proof of " + r.ref + " still fails")
		return nil
	}
	return r.closeAsFixed(ctx, "Its proof now passes.")
}

func (r *retrial) closeAsFixed(ctx context.Context, reason string) error {
	sha, subject, err := r.space.LastChange(ctx, r.repo.Source(), r.cited.Commit, r.cited.Paths())
	if err != nil {
		return err
	}
	words := fmt.Sprintf("This seems to be fixed by %s (%s). %s\n\nIf it isn't, reopen it, and tatara will leave it open.",
		sha, markdown.Code(r.run.Secrets.Mask(markdown.Line(subject))), reason)
	_, err = r.amend(ctx, func(response *plan.Response) {
		response.Replies = []plan.Reply{{Body: words}}
		response.Close = plan.Fixed
	})
	return err
}

// Conclude leaves a receipt on a proposal that stays open, so that the same files are not tried again.
func (r *retrial) Conclude(_ context.Context, ending pipeline.Ending) pipeline.Conclusion {
	if conclusion, ok := r.unanswered(ending); ok {
		return conclusion
	}
	return r.conclusion(ending)
}
