// Package plan holds the actions that a run may take and the rules that admit
// them. It does no I/O: what a rule must look up, it asks of Facts.
package plan

import (
	"encoding/json"
	"slices"
	"time"

	"tatara/internal/marker"
)

// Activity is what the rules know of the activity that makes a plan.
type Activity struct {
	Name string
	// Allows are the kinds of action that it may take.
	Allows []marker.Kind
	// NeedsDecision makes each of its proposals offer a choice.
	NeedsDecision bool
}

// Plan is what a run decided to write. Its JSON form is what users store.
type Plan struct {
	Version   int       `json:"version"`
	Project   string    `json:"project"`
	Activity  string    `json:"activity"`
	CreatedAt time.Time `json:"createdAt"`
	// NonPublic lists the non-public repositories that the run read, so that
	// the privacy rule still holds when the plan is applied to a narrower project.
	NonPublic []string `json:"nonPublic,omitempty"`
	// Note is the reason for a skip, else the agent's last words.
	Note    string `json:"note,omitempty"`
	Skipped bool   `json:"skipped,omitempty"`

	// Cost is what the whole run paid for the model. Applying the plan books it, once.
	Cost *Cost `json:"cost,omitempty"`

	// Job is set in the plan of a job that a preflight gave work to.
	Job *Job `json:"job,omitempty"`

	Proposals []Proposal `json:"proposals,omitempty"`
	Comments  []Comment  `json:"comments,omitempty"`
	Change    *Change    `json:"change,omitempty"`
	Decline   *Decline   `json:"decline,omitempty"`
	Notice    *Notice    `json:"notice,omitempty"`
	Response  *Response  `json:"response,omitempty"`
	Finding   *Finding   `json:"finding,omitempty"`

	// Unscreened marks a pending plan that nobody has yet read for weaknesses.
	Unscreened bool `json:"unscreened,omitempty"`

	// Further holds the plans for the run's other items. Each is reviewed and written by itself.
	Further []Plan `json:"further,omitempty"`
}

// Cost is a run's spending. Its ID and time are those of the run's entry in the project's ledger.
type Cost struct {
	ID        string    `json:"id"`
	At        time.Time `json:"at"`
	USD       float64   `json:"usd"`
	Estimated bool      `json:"estimated,omitempty"`
}

// Job is how the agent's job of the two-job form ended. That job can't tell the dashboard itself.
type Job struct {
	Failure string `json:"failure,omitempty"`
}

// IsSensitive reports whether the plan describes an exploitable weakness, or may.
func (p Plan) IsSensitive() bool {
	return p.Unscreened || p.Finding != nil || slices.ContainsFunc(p.Proposals, func(proposal Proposal) bool { return proposal.Sensitive })
}

// IsFor reports whether the plan answers an issue or a change.
func (p Plan) IsFor(repoAddress string, number int) bool {
	return p.Change != nil && p.Change.Repo == repoAddress && p.Change.Number == number ||
		p.Decline != nil && p.Decline.Repo == repoAddress && p.Decline.Number == number ||
		p.Response != nil && p.Response.Repo == repoAddress && p.Response.Number == number
}

// WritesTo reports whether the plan proposes or comments in a repository.
func (p Plan) WritesTo(repoAddress string) bool {
	return slices.ContainsFunc(p.Proposals, func(proposal Proposal) bool { return proposal.Repo == repoAddress }) ||
		slices.ContainsFunc(p.Comments, func(comment Comment) bool { return comment.Repo == repoAddress })
}

// Join puts plans into one, for a file. There must be at least one.
func Join(plans []Plan) Plan {
	first := plans[0]
	first.Further = plans[1:]
	return first
}

// Parts is the reverse of Join.
func (p Plan) Parts() []Plan {
	further := p.Further
	p.Further = nil
	parts := []Plan{p}
	for _, part := range further {
		parts = append(parts, part.Parts()...)
	}
	return parts
}

// Bare returns the plan without its actions and its note.
func (p Plan) Bare() Plan {
	return Plan{Version: p.Version, Project: p.Project, Activity: p.Activity, CreatedAt: p.CreatedAt, NonPublic: p.NonPublic}
}

// Empty reports whether the plan writes nothing.
func (p Plan) Empty() bool {
	return len(p.Proposals) == 0 && len(p.Comments) == 0 && p.Change == nil && p.Decline == nil && p.Notice == nil && p.Response == nil && p.Finding == nil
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
	Proof        *Proof     `json:"proof,omitempty"`
}

// Proposal is an issue to file.
type Proposal struct {
	// ID goes into the marker. It stays the same when a person edits the text.
	ID string `json:"id,omitempty"`
	Idea
	// Origin goes into the marker too.
	marker.Origin
	// Commit is where the evidence was read.
	Commit string `json:"commit,omitempty"`
	// Observed is how the proof ended at that commit.
	Observed *Observation `json:"observed,omitempty"`
	// Sensitive marks an exploitable weakness. In a repository that strangers can see, it is filed privately.
	Sensitive bool `json:"sensitive,omitempty"`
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
