package survey

import (
	"testing"

	"tatara/internal/forge"
)

// Each case holds for GitHub's plain close, which says "completed", and for GitLab's, which gives no reason.
func TestFate(t *testing.T) {
	onBranch := func(state forge.ChangeState, branch string, fork bool) forge.Closing {
		return forge.Closing{Mentions: []forge.Change{{State: state, Branch: branch, Fork: fork}}}
	}
	const approved = "tatara/approved"
	merged := []forge.Change{{State: forge.ChangeMerged}}
	for _, c := range []struct {
		reason  forge.CloseReason
		label   string
		closing forge.Closing
		want    Fate
	}{
		{want: Declined},
		{label: "status: Won't Fix", want: Declined},
		{label: "tatara/duplicate", want: Duplicate},
		{label: "workflow::done", want: Accepted},
		{label: "lifecycle/stale", want: Lapsed},
		{label: "Stale", closing: forge.Closing{ByCode: true}, want: Accepted},
		{label: "tatara/fixed", closing: forge.Closing{ByBot: true}, want: Accepted},
		{closing: forge.Closing{Unknown: true}, want: Lapsed},
		{closing: forge.Closing{Closers: merged}, want: Accepted},
		{closing: onBranch(forge.ChangeMerged, "tatara/fix-7", false), want: Accepted},
		{closing: onBranch(forge.ChangeMerged, "tatara/fix-7", true), want: Declined},

		{label: approved, want: Lapsed},
		{label: approved, closing: onBranch(forge.ChangeClosed, "tatara/fix-7-it", false), want: Declined},
		{label: approved, closing: onBranch(forge.ChangeClosed, "tatara/fix-7-it", true), want: Lapsed},
		{label: approved, closing: onBranch(forge.ChangeClosed, "tatara/fix-70-it", false), want: Lapsed},
		{label: approved, closing: onBranch(forge.ChangeClosed, "tatara/task-7", false), want: Lapsed},

		{label: "tatara/fixed", closing: forge.Closing{Reopened: true}, want: Declined},
		{closing: forge.Closing{Reopened: true, Closers: merged}, want: Declined},
		{closing: forge.Closing{Reopened: true, ByCode: true}, want: Accepted},
		{label: "done", closing: forge.Closing{Reopened: true}, want: Declined},

		{reason: forge.Duplicated, want: Duplicate},
		{reason: forge.NotPlanned, label: approved, want: Declined},
		{reason: forge.NotPlanned, label: "done", want: Declined},
		{reason: forge.NotPlanned, label: "tatara/expired", want: Lapsed},
		{reason: forge.NotPlanned, closing: forge.Closing{Unknown: true}, want: Declined},
		{reason: forge.NotPlanned, closing: onBranch(forge.ChangeMerged, "tatara/fix-7", false), want: Declined},
	} {
		reasons := []forge.CloseReason{c.reason}
		if c.reason == "" {
			reasons = append(reasons, forge.Completed)
		}
		repo := &Repo{closings: map[int]forge.Closing{7: c.closing}}
		for _, reason := range reasons {
			if got := (Issue{&forge.Issue{Number: 7, Reason: reason, Labels: []string{c.label}}, repo}).Fate(); got != c.want {
				t.Errorf("%+v, closed as %q: got %s", c, reason, got)
			}
		}
	}
}
