package plan

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"tatara/internal/forge"
	"tatara/internal/marker"
	"tatara/internal/survey"
)

// granted returns when a person with write access added a label that the issue
// still has. An issue form lets anyone put a label on their own issue, so who did it matters.
func granted(a survey.Assignment, label string) (at time.Time, ok bool) {
	if !marker.HasLabel(a.Labels, label) {
		return at, false
	}
	for _, labelling := range a.History.Labellings {
		if strings.EqualFold(labelling.Label, label) {
			at = labelling.At
			ok = a.Writers[labelling.Actor]
		}
	}
	return at, ok
}

// MayChangeCI reports whether a maintainer allowed the change for an issue to edit CI definitions.
func MayChangeCI(a survey.Assignment) bool {
	_, ok := granted(a, marker.AllowCILabel)
	return ok
}

// lastGrant is when a maintainer last asked for an attempt.
func lastGrant(a survey.Assignment) time.Time {
	var last time.Time
	for _, labelling := range a.History.Labellings {
		if a.Writers[labelling.Actor] && marker.HasLabel([]string{marker.ApprovedLabel, marker.AllowCILabel}, labelling.Label) {
			last = labelling.At
		}
	}
	return last
}

// CheckAssignment says why an issue must not be implemented now; it is nil when it may be.
// needsApproval is set when the label, and not a person's command, is the reason to take it.
func CheckAssignment(a survey.Assignment, needsApproval bool) error {
	if at := slices.IndexFunc(a.Changes, func(c forge.Change) bool { return c.State == forge.ChangeOpen }); at >= 0 {
		return Written{URL: a.Changes[at].URL}
	}
	if err := checkOpen(a.Issue); err != nil {
		return err
	}
	approvedAt, approved := granted(a, marker.ApprovedLabel)
	if needsApproval && !approved {
		return overtaken("%s does not have the label %s from someone with write access", a.Ref(), marker.ApprovedLabel)
	}
	if needsApproval && len(a.History.Closers) > 0 {
		return overtaken("an open change already closes %s (%s)", a.Ref(), a.History.Closers[0].URL)
	}
	for _, edit := range a.History.Edits {
		// Times have whole seconds, so an edit in the approval's own second counts as after it.
		if approved && !isTrusted(a, edit.Actor) && !edit.At.Before(approvedAt) {
			return Stalled{Cause: CauseEdited, Err: Tampered{Issue: a.Issue, Editor: cmp.Or(edit.Actor, "a deleted account")}}
		}
	}
	return nil
}

// isTrusted reports whether an account's edits leave an issue as good as the maintainers' word.
// tatara's own do: it takes the approval off before it changes anything but its hidden line.
func isTrusted(a survey.Assignment, login string) bool {
	return a.Writers[login] || a.Repo.IsBot(login)
}

// Tampered refuses an issue that is no longer the one that was approved.
type Tampered struct {
	Issue  survey.Issue
	Editor string
}

func (t Tampered) Error() string {
	return t.Issue.Ref() + " was edited after its approval by " + t.Editor + ", who has no write access: " +
		"read it again, then remove and re-add " + marker.ApprovedLabel
}

// Settled reports whether an approval has had its answer: an open change, or
// since the approval a decline or a change that was merged or closed.
func Settled(a survey.Assignment) bool {
	since := lastGrant(a)
	return a.Repo.Posted(a.Comments, ApprovalID(a)) != "" ||
		slices.ContainsFunc(a.Changes, func(c forge.Change) bool { return c.State == forge.ChangeOpen || !c.ClosedAt.Before(since) })
}

// ApprovalID names the latest approval. It is the id of every decline of it, so each is answered once.
func ApprovalID(a survey.Assignment) string {
	return marker.ID(string(marker.Decline), strconv.Itoa(a.Number), lastGrant(a).UTC().Format(time.RFC3339))
}

// ApprovalKey tells an approval from those of a project's other repositories.
func ApprovalKey(repoAddress, approvalID string) string { return repoAddress + " " + approvalID }
