package survey

import (
	"context"
	"regexp"
	"slices"

	"tatara/internal/forge"
	"tatara/internal/marker"
	"tatara/internal/naming"
)

// Fate is what became of a closed proposal.
type Fate string

// Only an accepted proposal may come up again. One that lapsed was neither seen to be done nor turned down.
const (
	Accepted  Fate = "accepted"
	Declined  Fate = "declined"
	Duplicate Fate = "duplicate"
	Lapsed    Fate = "lapsed"
)

// labelNamed matches a label by its last part, after any scope such as "status: " or "lifecycle/".
func labelNamed(names string) *regexp.Regexp {
	return regexp.MustCompile(`(?i)(^|[:/] ?)(` + names + `)$`)
}

var (
	declinedLabel  = labelNamed(`won'?t[ -]?(fix|do)|not[ -]planned|declined|rejected|invalid`)
	duplicateLabel = labelNamed(`duplicate`)
	doneLabel      = labelNamed(`done|fixed|implemented`)
	staleLabel     = labelNamed(`stale|rotten|inactive|expired|no-issue-activity|auto[ -]?closed`)
)

func (i Issue) labelled(name *regexp.Regexp) bool {
	return slices.ContainsFunc(i.Labels, name.MatchString)
}

// Fate judges a closed proposal. It is accepted only with evidence that the work was done, since wrongly staying
// silent costs less than repeating. GitHub's reason "completed" is no evidence: its plain close button records that.
func (i Issue) Fate() Fate {
	closing := i.Repo.closings[i.Number]
	notPlanned := i.Reason == forge.NotPlanned
	// A label or a merge may be older than a reopening, which says that the work was not done after all.
	done := closing.ByCode || !closing.Reopened && (i.labelled(doneLabel) || i.hadChange(closing, forge.ChangeMerged))
	switch {
	case i.Reason == forge.Duplicated || i.labelled(duplicateLabel):
		return Duplicate
	case i.labelled(declinedLabel):
		return Declined
	case done && !notPlanned:
		return Accepted
	case closing.ByBot || i.labelled(staleLabel):
		return Lapsed
	case notPlanned || i.hadChange(closing, forge.ChangeClosed):
		return Declined
	case closing.Unknown || marker.HasLabel(i.Labels, marker.ApprovedLabel):
		return Lapsed // it may have been done, with nothing to show that
	}
	return Declined
}

// hadChange reports whether a change for the issue is in a state. Its branch shows
// that a change was for the issue after its description has stopped saying so.
func (i Issue) hadChange(closing forge.Closing, state forge.ChangeState) bool {
	return slices.ContainsFunc(closing.Closers, func(c forge.Change) bool { return c.State == state }) ||
		slices.ContainsFunc(closing.Mentions, func(c forge.Change) bool { return c.State == state && onBranchFor(c, i.Number) })
}

// onBranchFor reports whether a change is from the repository's own branch for an issue, which takes write access to make.
func onBranchFor(c forge.Change, number int) bool {
	return !c.Fork && naming.IsBranchFor(c.Branch, number)
}

// Done reports whether a closed proposal was carried out. Only then may it come up again.
func (i Issue) Done() bool { return !i.Open && i.Fate() == Accepted }

// readClosings asks how the past proposals were closed.
func (a *Account) readClosings(ctx context.Context, repos []*Repo) {
	past := (&Project{Repos: repos}).PastProposals()
	if len(past) == 0 {
		return
	}
	for i, closing := range a.Closings(ctx, refs(past, func(i Issue) Issue { return i })) {
		r := past[i].Repo
		if r.closings == nil {
			r.closings = map[int]forge.Closing{}
		}
		r.closings[past[i].Number] = closing
	}
}
