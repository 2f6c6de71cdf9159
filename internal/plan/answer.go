package plan

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"tatara/internal/markdown"
	"tatara/internal/marker"
	"tatara/internal/survey"
)

// Decline is a comment that says why an issue got no change.
type Decline struct {
	// ID names the approval that this answers.
	ID     string `json:"id,omitempty"`
	Repo   string `json:"repo"`
	Number int    `json:"number"`
	Reason string `json:"reason"`
	// IfRepeated marks a failure of unknown cause, which is posted only when it has happened before.
	IfRepeated bool `json:"ifRepeated,omitempty"`
}

// Notice is a comment that says why an approved issue waits. The approval stands.
type Notice struct {
	Repo   string `json:"repo"`
	Number int    `json:"number"`
	// Cause is one word for the kind of obstacle. Each is named once for each approval, however Reason words it.
	Cause  string `json:"cause"`
	Reason string `json:"reason"`
}

// Decline puts the reason for making no change in the plan, or says why not.
func (d *Draft) Decline(ctx context.Context, decline Decline) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if err := d.checkText(field{"reason", decline.Reason, maxBody}); err != nil {
		return err
	}
	a, err := d.assignment(ctx, marker.Decline, decline.Repo, decline.Number)
	if err != nil {
		return err
	}
	decline.Repo = a.Repo.Address()
	decline.ID = cmp.Or(decline.ID, ApprovalID(a))
	if !actionID.MatchString(decline.ID) {
		return errBadID
	}
	w := answer(a, marker.Marker{Kind: marker.Decline, ID: decline.ID}, "tatara opened no change for this issue.", decline.Reason,
		"To have it try again, remove the label `"+marker.ApprovedLabel+"` and add it again.")
	if err := checkRendered(w); err != nil {
		return err
	}
	// The agent's verdict stands even where it need not be posted again.
	d.plan.Decline = &decline
	if err := checkUnsaid(a, w); err != nil {
		return err
	}
	if decline.ID != ApprovalID(a) {
		return overtaken("%s was approved anew after this was decided", a.Ref())
	}
	d.writes = []Write{w}
	return nil
}

// Notice puts the reason why an approved issue waits in the plan, or says why not.
func (d *Draft) Notice(ctx context.Context, notice Notice) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if err := d.checkText(field{"reason", notice.Reason, maxBody}); err != nil {
		return err
	}
	a, err := d.assignment(ctx, marker.Notice, notice.Repo, notice.Number)
	if err != nil {
		return err
	}
	if _, approved := granted(a, marker.ApprovedLabel); !approved {
		return overtaken("%s is not approved", a.Ref())
	}
	w := answer(a, marker.Marker{Kind: marker.Notice, ID: NoticeID(a, notice.Cause)}, "tatara can't start on this issue yet.", notice.Reason,
		"It looks again on every run, at no cost.")
	if err := cmp.Or(checkRendered(w), checkUnsaid(a, w)); err != nil {
		return err
	}
	notice.Repo = a.Repo.Address()
	d.plan.Notice = &notice
	d.writes = append(d.writes, w)
	return nil
}

// NoticeID is the id of the notice that tells the latest approval of a kind of obstacle.
func NoticeID(a survey.Assignment, cause string) string { return marker.ID(ApprovalID(a), cause) }

// Noticed reports whether an approval has been told of a kind of obstacle.
func Noticed(a survey.Assignment, cause string) bool {
	return a.Repo.Posted(a.Comments, NoticeID(a, cause)) != ""
}

// Explain words a failure for its issue, with a link to the CI run if there is one.
func Explain(cause, runURL string) string {
	if runURL == "" {
		return cause
	}
	return cause + "\n\n[The CI run](" + runURL + ") has the details."
}

func answer(a survey.Assignment, m marker.Marker, opening, reason, wayOn string) Write {
	reason = strings.TrimRight(markdown.Inert(reason), "\n")
	return Write{Marker: m, Repo: a.Repo, Issue: a.Issue, Body: fmt.Sprintf("%s\n\n%s\n\n%s\n\n---\n\n%s\n", m, opening, reason, wayOn)}
}

func checkUnsaid(a survey.Assignment, w Write) error {
	if url := a.Repo.Posted(a.Comments, w.Marker.ID); url != "" {
		return Written{URL: url}
	}
	return checkOpen(a.Issue)
}
