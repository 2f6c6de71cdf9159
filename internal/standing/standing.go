// Package standing says where each proposal and approval really stands, and what a period yielded.
// The dashboard and `tatara status` both show its answers.
package standing

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"tatara/internal/forge"
	"tatara/internal/marker"
	"tatara/internal/plan"
	"tatara/internal/survey"
)

// State is where an open issue stands, in the word that `status --json` prints.
type State string

// The states, in the order in which an issue meets them.
const (
	Waiting     State = "waiting"
	Stalled     State = "stalled"
	OverBudget  State = "over-budget"
	Queued      State = "queued"
	Declined    State = "declined-by-tatara"
	Pending     State = "pr-pending"
	Red         State = "pr-red"
	Conflicting State = "pr-conflicting"
	Draft       State = "pr-draft"
	InReview    State = "pr-awaiting-review"
	Closed      State = "pr-closed"
	Merged      State = "merged"
	// Unknown is for an approved issue that could not be read.
	Unknown State = "unknown"
)

// Item is an open proposal, or another issue that tatara was asked to build.
type Item struct {
	survey.Issue
	State State
	// Reason says why, and the way on. It is in tatara's own words, and names no issue or account.
	Reason string
	// Change is the PR or MR that the state is about, if there is one.
	Change *forge.Change
	// NeedsPerson is set when nothing more happens until a maintainer acts.
	NeedsPerson bool
}

// personsStates are those in which an issue always waits for a maintainer.
var personsStates = []State{Waiting, Stalled, Declined, Draft, InReview, Closed, Merged}

// Facts are all that an issue's state depends on.
type Facts struct {
	// Assignment holds no more than the issue when that has neither the approval label nor an open change.
	survey.Assignment
	// Open is tatara's open change for the issue, with its CI state. Conflicts is set when that can't be merged.
	Open      *forge.Change
	Conflicts bool
	// LeftToPerson is set when follow-up does no more about that change's red CI or conflict.
	LeftToPerson bool
	Queue        Queue
}

// Limits are what holds approvals back.
type Limits struct {
	MaxOpen    int
	OverBudget bool
}

// Queue is what can keep a sound approval waiting.
type Queue struct {
	Limits
	OpenChanges int
	// Ahead counts the older approvals that wait too.
	Ahead int
}

const approveAnew = "remove the label " + marker.ApprovedLabel + " and add it again"

// Of gives an issue's real state.
func Of(f Facts) Item {
	item := Item{Issue: f.Issue, Change: f.Open}
	switch {
	case f.Open != nil:
		item.State, item.Reason = ofOpenChange(*f.Open, f.Conflicts)
	case !marker.HasLabel(f.Labels, marker.ApprovedLabel):
		item.State = Waiting
	case f.Repo.Posted(f.Comments, plan.ApprovalID(f.Assignment)) != "":
		item.State = Declined
		item.Reason = "its comment says why; close the issue, or " + approveAnew
	case plan.Settled(f.Assignment) && len(f.Changes) > 0:
		item.Change = &f.Changes[0]
		item.State, item.Reason = ofEndedChange(f.Changes[0])
	default:
		item.State, item.Reason = ofApproval(f)
	}
	if f.LeftToPerson {
		item.Reason = "follow-up has stopped; mend it, or ask in a comment there"
	}
	item.NeedsPerson = f.LeftToPerson || slices.Contains(personsStates, item.State)
	return item
}

func ofOpenChange(change forge.Change, conflicts bool) (State, string) {
	switch {
	case conflicts:
		return Conflicting, "follow-up tries to merge the base in"
	case change.CI == forge.CIFailure:
		return Red, "follow-up tries to repair it"
	case change.Draft:
		return Draft, "finish it, or mark it as ready"
	case change.CI == forge.CIPending:
		return Pending, ""
	case change.CI == forge.CISuccess:
		return InReview, "CI is green"
	}
	return InReview, "it has no CI result"
}

func ofEndedChange(change forge.Change) (State, string) {
	if change.State == forge.ChangeMerged {
		return Merged, "the issue is still open; close it, or " + approveAnew
	}
	return Closed, "it was not merged; close the issue, or " + approveAnew
}

func ofApproval(f Facts) (State, string) {
	if obstacle := obstacle(f.Assignment); obstacle != "" {
		return Stalled, obstacle
	}
	q := f.Queue
	switch {
	case q.OverBudget:
		return OverBudget, "the approval stands until there is money again"
	case q.OpenChanges >= q.MaxOpen:
		return Queued, fmt.Sprintf("%d of tatara's PRs are open, and pullRequests.maxOpen is %d", q.OpenChanges, q.MaxOpen)
	case q.Ahead > 0:
		return Queued, fmt.Sprintf("number %d in line", q.Ahead+1)
	}
	return Queued, "next in line"
}

// obstacle says what a person must put right before an approval can be taken, if anything.
func obstacle(a survey.Assignment) string {
	err := plan.CheckAssignment(a, true)
	switch {
	case errors.As(err, &plan.Tampered{}):
		return "someone without write access edited it since; read it again, and " + approveAnew
	case err != nil && len(a.History.Closers) > 0:
		return "someone else's open PR already closes it"
	case err != nil:
		return "the approval is not from someone with write access"
	}
	if _, err := plan.Choices(a.Issue); err != nil {
		return "the ticks in its decisions are unclear; leave one plain tick in each"
	}
	if wasTold(a) {
		return "tatara can't start; its comment says why"
	}
	return ""
}

// wasTold reports whether a run has left a notice, since the approval, of an obstacle that only a run can find.
func wasTold(a survey.Assignment) bool {
	var approvedAt time.Time
	for _, labelling := range a.History.Labellings {
		if strings.EqualFold(labelling.Label, marker.ApprovedLabel) {
			approvedAt = labelling.At
		}
	}
	// These two were checked above, so their notices are out of date.
	lifted := []string{plan.NoticeID(a, plan.CauseEdited), plan.NoticeID(a, plan.CauseTicks)}
	return slices.ContainsFunc(a.Comments, func(c forge.Comment) bool {
		m := a.Repo.Marker(c.Author, c.Body)
		return m.Kind == marker.Notice && !c.CreatedAt.Before(approvedAt) && !slices.Contains(lifted, m.ID)
	})
}
