// Package report shows what tatara did: in a terminal, as JSON, and in a CI job's summary.
package report

import (
	"slices"
	"strings"
	"time"
)

// Outcome is a run's result in one word. CI jobs branch on it.
type Outcome string

// The outcomes of a run. In a dry run the first five say what would have happened.
const (
	Proposed    Outcome = "proposed"
	Commented   Outcome = "commented"
	Implemented Outcome = "implemented"
	Declined    Outcome = "declined"
	FollowedUp  Outcome = "followed-up"
	Skipped     Outcome = "skipped"
	NoOp        Outcome = "no-op"
	AtCap       Outcome = "at-cap"
	Unchanged   Outcome = "unchanged"
	OverBudget  Outcome = "over-budget"
	Ready       Outcome = "ready"
	Withheld    Outcome = "withheld"
	Failed      Outcome = "failed"
)

// Run is the report of an activity or of apply.
type Run struct {
	Project  string  `json:"project"`
	Activity string  `json:"activity"`
	Outcome  Outcome `json:"outcome"`
	DryRun   bool    `json:"dryRun"`
	Note     string  `json:"note,omitempty"`
	Error    string  `json:"error,omitempty"`

	// Ready lists, as words for TATARA_ONLY, the items that a preflight leaves for the model. They stand even if it failed for others.
	Ready string `json:"ready,omitempty"`

	// Ruling is the checker's, if it gave one.
	Ruling *Ruling `json:"checker,omitempty"`

	Actions []Action `json:"actions"`
	// Holding lists the oldest proposals when the backlog is at the cap.
	Holding  []Proposal `json:"holding,omitempty"`
	Warnings []string   `json:"warnings,omitempty"`
	// PlanFile is where the plan was saved, if it was.
	PlanFile string `json:"planFile,omitempty"`
	// Unbooked is set when the plan of a dry run carries a cost, which applying it books.
	Unbooked bool `json:"unbooked,omitempty"`
	// Dashboard is the address of the dashboard, if the run looked after it.
	Dashboard string `json:"dashboard,omitempty"`
	// Agent is nil when the model was not called.
	Agent   *Usage  `json:"agent,omitempty"`
	Seconds float64 `json:"seconds"`
}

// Ruling is the checker's verdict. A public log is not given the reason for a sensitive one.
type Ruling struct {
	Verdict string `json:"verdict"`
	Reason  string `json:"reason,omitempty"`
}

// sentence is empty for no ruling.
func (r *Ruling) sentence() string {
	if r == nil {
		return ""
	}
	return strings.TrimSpace("The checker's verdict: " + r.Verdict + ". " + r.Reason)
}

// Fate is what became of an action.
type Fate string

// The fates of an action.
const (
	Written    Fate = "written"
	Planned    Fate = "planned" // in a dry run
	Existing   Fate = "existing"
	NotWritten Fate = "withheld"
	Broken     Fate = "failed"
)

// Action is one write, of any kind.
type Action struct {
	Kind   string `json:"kind"`
	Status Fate   `json:"status"`
	// Subject is the repository of a proposal, else the issue as repo#N.
	Subject string   `json:"subject"`
	Title   string   `json:"title,omitempty"`
	URL     string   `json:"url,omitempty"`
	Reason  string   `json:"reason,omitempty"`
	Labels  []string `json:"labels,omitempty"`
	Branch  string   `json:"branch,omitempty"`
	// Private is set for a confidential issue or a draft advisory.
	Private bool `json:"private,omitempty"`
	// Body and Diff are given in a dry run.
	Body string `json:"body,omitempty"`
	Diff string `json:"diff,omitempty"`
}

// Usage is what the model cost.
type Usage struct {
	Model        string  `json:"model"`
	SignIn       string  `json:"signIn"`
	InputTokens  int64   `json:"inputTokens"`
	CachedTokens int64   `json:"cachedTokens"`
	OutputTokens int64   `json:"outputTokens"`
	CostUSD      float64 `json:"costUSD"`
	// Estimated is set when the dollars are not a bill: claude was killed, or a subscription paid.
	Estimated bool `json:"estimated,omitempty"`
}

// Unstarted is the report of a run that failed before it knew its project.
func Unstarted(activity string, dryRun bool, err error) *Run {
	r := &Run{Activity: activity, DryRun: dryRun}
	r.Finish(err, 0)
	return r
}

// Finish settles the outcome, unless a gate or a skip has, and the time taken.
func (r *Run) Finish(err error, took time.Duration) {
	r.Seconds = took.Round(time.Millisecond).Seconds()
	if r.Actions == nil {
		r.Actions = []Action{}
	}
	if err != nil {
		r.Outcome = Failed
		r.Error = err.Error()
	}
	if r.Outcome != "" {
		return
	}
	r.Outcome = NoOp
	if slices.ContainsFunc(r.Actions, func(a Action) bool { return a.Status == NotWritten }) {
		r.Outcome = Withheld
	}
	// A run that does several things is named after the one that matters most.
	for _, kind := range []string{"proposal", "change", "comment", "decline", "commit", "revision", "reply", "closing"} {
		if slices.ContainsFunc(r.Actions, func(a Action) bool { return a.Kind == kind && a.goesThrough() }) {
			r.Outcome = kinds[kind].outcome
			return
		}
	}
}

// kinds has the words for each kind of action.
var kinds = map[string]struct {
	outcome       Outcome
	done, planned string
}{
	"proposal": {Proposed, "Filed in", "Would file in"},
	"comment":  {Commented, "Commented on", "Would comment on"},
	"change":   {Implemented, "Opened a PR for", "Would open a PR for"},
	"decline":  {Declined, "Declined", "Would decline"},
	"notice":   {"", "Said why it waits on", "Would say why it waits on"},
	"commit":   {FollowedUp, "Added a commit to", "Would add a commit to"},
	"revision": {FollowedUp, "Revised", "Would revise"},
	"reply":    {FollowedUp, "Replied on", "Would reply on"},
	"closing":  {FollowedUp, "Closed", "Would close"},
	"receipt":  {"", "Had nothing to add on", "Would add nothing on"},
	"finding":  {"", "Filed what was withheld in", "Would file what was withheld in"},
}

func (a Action) goesThrough() bool { return a.Status == Written || a.Status == Planned }

// heading says what became of the action.
func (a Action) heading() string {
	if a.Private && a.goesThrough() {
		a.Subject += ", privately"
	}
	noun := a.Kind
	if noun == "change" {
		noun = "PR"
	}
	switch a.Status {
	case Written:
		return kinds[a.Kind].done + " " + a.Subject
	case Planned:
		return kinds[a.Kind].planned + " " + a.Subject
	case Existing:
		return "Already there: the " + noun + " for " + a.Subject
	case NotWritten:
		return "Withheld: the " + noun + " for " + a.Subject
	default:
		return "Failed: the " + noun + " for " + a.Subject
	}
}

func (r *Run) headline() string {
	headline := strings.TrimSpace(r.Project+" "+r.Activity) + ": " + string(r.Outcome)
	if r.DryRun {
		headline += " (dry run: nothing was written)"
	}
	return headline
}
