// Package plan holds the actions that a run may take and the rules that admit
// them. It does no I/O: what a rule must look up, it asks of Facts.
package plan

import (
	"encoding/json"
	"time"
)

// Activity is the kind of run that made a plan.
type Activity string

// The three activities.
const (
	Brainstorm  Activity = "brainstorm"
	HealthCheck Activity = "health-check"
	Implement   Activity = "implement"
)

// Plan is what a run decided to write. Its JSON form is what users store.
type Plan struct {
	Version   int       `json:"version"`
	Project   string    `json:"project"`
	Activity  Activity  `json:"activity"`
	CreatedAt time.Time `json:"createdAt"`
	// NonPublic lists the non-public repositories that the run read, so that
	// the privacy rule still holds when the plan is applied to a narrower project.
	NonPublic []string `json:"nonPublic,omitempty"`
	// Note is the reason for a skip, else the agent's last words.
	Note    string `json:"note,omitempty"`
	Skipped bool   `json:"skipped,omitempty"`

	Proposals []Proposal `json:"proposals,omitempty"`
	Comments  []Comment  `json:"comments,omitempty"`
	Change    *Change    `json:"change,omitempty"`
	Decline   *Decline   `json:"decline,omitempty"`
}

// Empty reports whether the plan writes nothing.
func (p Plan) Empty() bool {
	return len(p.Proposals) == 0 && len(p.Comments) == 0 && p.Change == nil && p.Decline == nil
}

// Idea is a proposal as the agent states it.
type Idea struct {
	Repo         string     `json:"repo"`
	Title        string     `json:"title"`
	Body         string     `json:"body"`
	Evidence     []string   `json:"evidence"`
	Decisions    []Decision `json:"decisions,omitempty"`
	SystemicID   string     `json:"systemicId,omitempty"`
	DistinctFrom []Ref      `json:"distinctFrom,omitempty"`
}

// Proposal is an issue to file.
type Proposal struct {
	// ID goes into the marker. It stays the same when a person edits the text.
	ID string `json:"id,omitempty"`
	Idea
	// Commit is where the evidence was read.
	Commit string `json:"commit,omitempty"`
}

// Decision is a choice for the maintainers.
type Decision struct {
	Question    string   `json:"question"`
	Options     []Option `json:"options"`
	Recommended string   `json:"recommended"`
}

// Option is one answer to a Decision.
type Option struct {
	Name     string `json:"name"`
	Tradeoff string `json:"tradeoff"`
}

// Comment is a comment to post. The bot comments once on an issue, so the issue identifies it.
type Comment struct {
	Repo        string `json:"repo"`
	Number      int    `json:"number"`
	Body        string `json:"body"`
	DuplicateOf Ref    `json:"duplicateOf,omitempty"`
}

// Change is a patch to publish as a PR or MR for an issue.
type Change struct {
	ID     string `json:"id,omitempty"`
	Repo   string `json:"repo"`
	Number int    `json:"number"`
	// Approved is set when the approval label was the reason to take the issue.
	Approved bool     `json:"approved,omitempty"`
	Title    string   `json:"title"`
	Body     string   `json:"body"`
	Choices  []Choice `json:"choices,omitempty"`
	// Base is the commit that Patch was made on.
	Base  string `json:"base"`
	Patch Patch  `json:"patch"`
}

// Decline is a comment that says why an issue got no change.
type Decline struct {
	// ID names the approval that this answers.
	ID     string `json:"id,omitempty"`
	Repo   string `json:"repo"`
	Number int    `json:"number"`
	Reason string `json:"reason"`
}

// Ref names an issue as repo#N. A bare number, in the repository at hand, is read too.
type Ref string

// UnmarshalJSON takes a string or a number.
func (r *Ref) UnmarshalJSON(data []byte) error {
	var number json.Number
	if json.Unmarshal(data, &number) == nil && number != "" {
		*r = Ref("#" + number)
		return nil
	}
	return json.Unmarshal(data, (*string)(r))
}
