// Package pipeline runs an activity's definition, from the survey to the report:
//
//	survey -> resume -> gate -> for each item: admit, brief, agent turns, conclude, write back
//
// It knows no activity by name, and holds the one policy for failures.
package pipeline

import (
	"context"
	"errors"

	"tatara/internal/agent"
	"tatara/internal/plan"
	"tatara/internal/report"
	"tatara/internal/tools"
	"tatara/internal/workspace"
)

// Definition is all that is particular to one activity.
type Definition struct {
	// Activity holds the name and the allowed actions.
	plan.Activity
	// Summary and Example are for the command's help.
	Summary, Example string
	Schedule         Schedule
	// Queue, when set, makes the command take either one issue or this flag.
	Queue *Queue
	// TakesIssueOrChange lets the command name one issue or change, which it otherwise goes without.
	TakesIssueOrChange bool

	// Tools are the MCP tools beyond those that read.
	Tools []tools.Tool
	// Subagents get their instructions from the template with their name.
	Subagents []agent.Subagent
	// Edits gives the agent a shell and lets it change a checkout.
	Edits bool
	// HearsOnlyMaintainers keeps the comments of people without write access from the agent.
	HearsOnlyMaintainers bool

	// Finds is set for an activity that searches the code. It takes --focus, and leaves the last of the month's money to the others.
	Finds bool
	// Proves makes the command take --prove.
	Proves bool
	// Glances gives the gate only what tatara has open. The whole project is read once there is an item.
	Glances bool

	// Gate says what there is to do, with no model call.
	Gate func(context.Context, *Run) (Agenda, error)
}

// Schedule is when the generated CI jobs run an activity.
type Schedule struct {
	Cron, InWords string
	// Before names the activity whose job runs this one first, in place of a schedule of its own.
	Before string
}

// Queue is the flag with which an activity chooses its own issues.
type Queue struct{ Flag, Help string }

// Agenda is a gate's answer.
type Agenda struct {
	// Items are tried in order, until Limit of them have reached the model. With no
	// Limit, as many are taken as the run's money and time allow.
	Items []Item
	Limit int
	// Full, when set, is asked before each item. An answer other than "" is why no further one is taken.
	Full func() string
	// Idle is how the run ends when none does.
	Idle Idle
	// Unread is why some work could not be looked at. The rest is done, and then the run fails.
	Unread error
}

// Idle is the report of a run that had no work for the model.
type Idle struct {
	Outcome report.Outcome
	Note    string
	// Existing is the work that is done already, and Holding are the proposals that hold the cap.
	Existing []report.Action
	Holding  []report.Proposal
}

// Item is one piece of work: an issue to implement, or an area to examine.
// The pipeline calls its methods in order, and stops at the first error.
type Item interface {
	// Name is for messages.
	Name() string
	// Admit checks all that can be known before the model is paid. The workspace is the item's own.
	Admit(context.Context, *workspace.Workspace) error
	// NeedsModel reports what Admit found: whether the item takes a turn. One that does
	// gets no brief in a preflight, or when the month's money is used up.
	NeedsModel() bool
	// Brief prepares the agent's first turn. An item that needs no model does its work here, and its turn is not used.
	Brief(context.Context) (Turn, error)
	// Conclude makes the plan once that turn has ended, well or not. It may take more turns.
	Conclude(context.Context, Ending) Conclusion

	// Close is called last, whatever happened.
	Close()

	// Key stays the same for as long as another try would be the same work.
	Key() string
	// GiveUp is called after a final failure. It sees to it that the maintainers can read
	// why and that the same work is not paid for again, and returns the plan that this takes.
	GiveUp(context.Context, Failure) (plan.Plan, error)
}

// ErrNothingToDo is Admit's answer for an item that needs no work.
var ErrNothingToDo = errors.New("there is nothing to do")

// Waiting is Admit's error for an item that waits for a person. It doesn't fail the run.
type Waiting struct{ Err error }

func (w Waiting) Error() string { return w.Err.Error() }
func (w Waiting) Unwrap() error { return w.Err }

// Conclusion is what came of an item.
type Conclusion struct {
	Plan plan.Plan
	// Err is the item's failure. Its class decides what happens next.
	Err error
	// Outcome takes the place of the one that the plan would give. Note is in tatara's own words, and goes before the plan's.
	Outcome report.Outcome
	Note    string
	// Ruling is the checker's, and TurnedDown are the actions that it kept out of the plan.
	Ruling     *report.Ruling
	TurnedDown []report.Action
	// Unpublished is work that was paid for and is not to be written.
	Unpublished *Unpublished
}

// Unpublished is a change to keep for a person.
type Unpublished struct {
	Plan plan.Plan
	// PatchOnly is set when the change may hold a secret or reveal a weakness, since CI jobs upload the plans that are kept.
	PatchOnly bool
}
