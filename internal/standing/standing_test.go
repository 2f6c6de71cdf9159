package standing

import (
	"strings"
	"testing"
	"time"

	"tatara/internal/forge"
	"tatara/internal/marker"
	"tatara/internal/plan"
	"tatara/internal/survey"
)

var approvedAt = time.Date(2027, 1, 5, 0, 0, 0, 0, time.UTC)

func approved() Facts {
	repo := &survey.Repo{Name: "acme/api", Account: &survey.Account{Bot: forge.Bot{"bot"}}}
	issue := &forge.Issue{Number: 1, Open: true, Labels: []string{marker.ApprovedLabel}}
	history := forge.History{Labellings: []forge.Labelling{{Event: forge.Event{Actor: "dana", At: approvedAt}, Label: marker.ApprovedLabel}}}
	assignment := survey.Assignment{Issue: survey.Issue{Issue: issue, Repo: repo}, History: history, Writers: map[string]bool{"dana": true}}
	return Facts{Assignment: assignment, Queue: Queue{Limits: Limits{MaxOpen: 5}}}
}

func TestEachState(t *testing.T) {
	opened := func(change forge.Change) func(*Facts) { return func(f *Facts) { f.Open = &change } }
	ended := func(state forge.ChangeState, days int) func(*Facts) {
		return func(f *Facts) { f.Changes = []forge.Change{{State: state, ClosedAt: approvedAt.AddDate(0, 0, days)}} }
	}
	says := func(f *Facts, author string, m marker.Marker) {
		f.Comments = []forge.Comment{{Author: author, Body: m.String(), URL: "there", CreatedAt: approvedAt}}
	}
	declines := func(author string) func(*Facts) {
		return func(f *Facts) {
			says(f, author, marker.Marker{Kind: marker.Decline, ID: plan.ApprovalID(f.Assignment)})
		}
	}
	for i, c := range []struct {
		change func(*Facts)
		want   State
		reason string
	}{
		{func(f *Facts) { f.Labels = nil }, Waiting, ""},
		{func(*Facts) {}, Queued, "next"},
		{func(f *Facts) { f.Queue.Ahead = 2 }, Queued, "number 3"},
		{func(f *Facts) { f.Queue.OpenChanges = 5 }, Queued, "maxOpen"},
		{func(f *Facts) { f.Queue.OverBudget = true }, OverBudget, "stands"},
		{func(f *Facts) { f.Writers = nil }, Stalled, "not from someone"},
		{func(f *Facts) { f.History.Edits = []forge.Event{{Actor: "eve", At: approvedAt}} }, Stalled, "edited"},
		{func(f *Facts) { f.History.Closers = []forge.Change{{}} }, Stalled, "someone else"},
		{func(f *Facts) {
			says(f, "bot", marker.Marker{Kind: marker.Notice, ID: marker.ID(plan.ApprovalID(f.Assignment), "rights")})
		}, Stalled, "its comment"},
		{func(f *Facts) {
			says(f, "bot", marker.Marker{Kind: marker.Notice, ID: marker.ID(plan.ApprovalID(f.Assignment), "ticks")})
		}, Queued, "next"},
		{declines("bot"), Declined, "add it again"},
		{declines("eve"), Queued, "next"},
		{opened(forge.Change{CI: forge.CIPending}), Pending, ""},
		{opened(forge.Change{CI: forge.CIFailure, Draft: true}), Red, "repair"},
		{opened(forge.Change{CI: forge.CISuccess, Draft: true}), Draft, "ready"},
		{opened(forge.Change{CI: forge.CISuccess}), InReview, "green"},
		{func(f *Facts) {
			f.Open = &forge.Change{CI: forge.CIFailure}
			f.Conflicts = true
		}, Conflicting, "base"},
		{ended(forge.ChangeClosed, 1), Closed, "not merged"},
		{ended(forge.ChangeClosed, -1), Queued, "next"},
		{ended(forge.ChangeMerged, 1), Merged, "still open"},
	} {
		facts := approved()
		c.change(&facts)
		if got := Of(facts); got.State != c.want || !strings.Contains(got.Reason, c.reason) {
			t.Errorf("case %d: want %s (%s), got %s (%s)", i, c.want, c.reason, got.State, got.Reason)
		}
	}
}
