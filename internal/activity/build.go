package activity

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"tatara/internal/markdown"
	"tatara/internal/pipeline"
	"tatara/internal/plan"
	"tatara/internal/prompt"
	"tatara/internal/survey"
	"tatara/internal/tools"
	"tatara/internal/workspace"
)

type summaryInput struct {
	Title    string      `json:"pr_title"`
	Body     string      `json:"pr_body"`
	Followed []departure `json:"followed,omitempty"`
}

// departure is a decision that the maintainers' words settled, and not one of its options.
type departure struct {
	Decision int    `json:"decision" jsonschema:"its number under DECISIONS"`
	Answer   string `json:"answer" jsonschema:"what you built, in a few words"`
}

var (
	changeSummary = tools.Declare[summaryInput]("change_summary", tools.Acts,
		"Give the PR's title and Markdown body once your edits are done. It also checks that they can be published.")
	declineImplementation = tools.Declare[reasonInput]("decline_implementation", tools.Ends,
		"End the run with no change. The reason is posted on the issue.")
)

// build turns one issue into a change.
type build struct {
	run          *pipeline.Run
	address, ref string
	number       int
	// approved is set when the label, and not a person's command, is the reason to take the issue.
	approved bool
	queue    *queue

	task    survey.Assignment
	choices []plan.Choice
	space   *workspace.Workspace
	facts   *taskFacts
	draft   *plan.Draft

	editor *editor
	// hasWords is set when the agent is shown anything that a maintainer wrote beyond the issue.
	hasWords bool

	// proof is the issue's, if it has one, and baseline is how it ended before the change.
	proof    *plan.Proof
	baseline plan.Retest
	// summarized is the change as of the last accepted summary.
	summarized plan.Change
}

func (b *build) Name() string { return b.ref }
func (b *build) Close()       { b.editor.close() }
func (b *build) Key() string  { return plan.ApprovalKey(b.address, plan.ApprovalID(b.task)) }

func (b *build) NeedsModel() bool { return true }

func (b *build) Brief(ctx context.Context) (pipeline.Turn, error) {
	task := b.task
	b.run.Log.Info("Implementing " + task.Ref() + ": " + task.Title)
	if proof, ok := plan.ProofOf(task); ok {
		b.proof = &proof
	}
	described, err := b.describe(ctx)
	if err != nil {
		return pipeline.Turn{}, err
	}
	b.hasWords = len(described.Comments) > 0 || described.Rejected != nil && len(described.Rejected.Remarks) > 0
	b.editor = &editor{run: b.run, space: b.space, repo: task.Repo, source: task.Repo.Source()}
	if b.run.PrintPrompt == nil {
		if err := b.editor.prepare(ctx); err != nil {
			return pipeline.Turn{}, err
		}
		b.runBaseline(ctx)
	}
	described.Dependencies = b.editor.notes
	turn := b.editor.turn(b.draft)
	turn.Tools = []tools.Handler{changeSummary.With(b.summarize), declineImplementation.With(b.decline)}
	turn.Prompt, err = prompt.Build(b.run.Definition.Name, b.run.About(), described)
	return turn, err
}

// summarize also tries the edits so far against the rules, while the agent can still mend them.
func (b *build) summarize(ctx context.Context, in summaryInput) (answer string, err error) {
	body := markdown.WithoutComments(in.Body)
	if err := b.draft.CheckSummary(in.Title, body); err != nil {
		return "", err
	}
	choices, err := withDepartures(b.choices, in.Followed)
	if err != nil {
		return "", err
	}
	err = b.editor.summarize(ctx, in.Title, body, func(offered work) error {
		change := b.change(offered, choices)
		paths, err := b.draft.TryChange(ctx, change)
		if err != nil && !errors.Is(err, plan.ErrNoDiff) {
			return err
		}
		change.Retest = b.retest(ctx)
		b.summarized = change
		answer = acceptance(paths, change.Retest)
		return nil
	})
	return answer, err
}

// withDepartures notes in a copy of the choices what the agent says that it followed.
func withDepartures(choices []plan.Choice, departures []departure) ([]plan.Choice, error) {
	const longestAnswer = 300
	choices = slices.Clone(choices)
	for _, d := range departures {
		answer := markdown.Line(d.Answer)
		switch {
		case d.Decision < 1 || d.Decision > len(choices):
			return nil, fmt.Errorf("followed names decision %d, and the issue has %d: use a number from DECISIONS, or leave followed out", d.Decision, len(choices))
		case answer == "":
			return nil, fmt.Errorf("followed has no answer for decision %d: say what you built", d.Decision)
		case !strings.EqualFold(answer, choices[d.Decision-1].Option):
			choices[d.Decision-1].Followed = markdown.Truncate(answer, longestAnswer)
		}
	}
	return choices, nil
}

func acceptance(paths []string, retest *plan.Retest) string {
	answer := "Accepted. The checkout is published as it stands now, so call this again after any further edit. " + prompt.Changed(paths)
	if retest.StillFails() {
		answer += "\nThe issue's proof still fails, so the PR would be a draft. Mend the code and call this again, or say in pr_body why the proof can't pass.\n" +
			prompt.Ran(retest.After.Exit, "", retest.After.Output)
	}
	return answer
}

func (b *build) decline(ctx context.Context, in reasonInput) (string, error) {
	// A verdict that is on the issue already stands, and is not posted a second time.
	return "Declined.", unlessWritten(b.draft.Decline(ctx, plan.Decline{Repo: b.address, Number: b.number, Reason: in.Reason}))
}

func unlessWritten(err error) error {
	if errors.As(err, &plan.Written{}) {
		return nil
	}
	return err
}

// change is the agent's work as an action of a plan.
func (b *build) change(w work, choices []plan.Choice) plan.Change {
	return plan.Change{
		Repo: b.address, Number: b.number, Approved: b.approved, Approval: plan.ApprovalID(b.task),
		Title: w.title, Body: w.body, Choices: choices, Heard: plan.Heard(b.task), Base: b.task.Repo.Head, Patch: w.patch,
	}
}
