package forge_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"tatara/internal/dev/standin/forges"
	"tatara/internal/forge"
)

func TestViewer(t *testing.T) {
	onBoth(t, func(f *fixture) {
		for _, account := range []*fixture{f, f.as(forges.Account{Login: "dana"})} {
			login, err := account.Viewer(f.Context())
			f.ok(err)
			same(f, "login", login, account.bot)
		}
		for _, token := range []string{"revoked-token", ""} {
			_, err := f.withToken("", token).Viewer(f.Context())
			f.fails(err, forge.ErrUnauthorized)
		}
	})
}

func TestOwned(t *testing.T) {
	onBoth(t, func(f *fixture) {
		var want []string
		for i := range 120 {
			want = append(want, f.server.AddRepo(forges.RepoSpec{Path: fmt.Sprintf("acme/r%03d", i), Empty: true}).Path)
		}
		if !f.onGitHub() {
			want = append(want, f.add("acme/sub/group/dns").Path)
		}
		f.server.AddRepo(forges.RepoSpec{Path: "acme/old", Archived: true})
		f.server.AddRepo(forges.RepoSpec{Path: "dana/notes", UserOwned: true})
		f.add("other/thing").Grant("dana", forges.Write)
		for owner, want := range map[string][]string{"acme": want, "dana": {"dana/notes"}} {
			got, err := f.Owned(f.Context(), owner)
			f.ok(err)
			same(f, owner, got, want)
		}
		_, err := f.Owned(f.Context(), "nobody")
		f.fails(err, forge.ErrNotFound, "nobody")
	})
}

func TestSurveyReadsARepository(t *testing.T) {
	onBoth(t, func(f *fixture) {
		r := f.server.AddRepo(forges.RepoSpec{Path: "acme/api", Description: "The API", Visibility: forges.Public})
		old := r.AddIssue(forges.Issue{Title: "Old", Body: "Text", Author: f.bot, Labels: []string{"bug"}, CreatedAt: day(1), UpdatedAt: day(3)})
		orphan := r.AddIssue(forges.Issue{Title: "Orphan", Author: forges.Ghost, CreatedAt: day(2)})
		change := r.AddChange(forges.Change{Title: "Faster", Body: "Unread", Author: "dana", Draft: true, CI: forges.Failed, CreatedAt: day(4)})
		r.AddChange(forges.Change{Title: "Done", State: forges.ChangeMerged})
		r.SetCI(forges.Job{Name: "test"})

		want := forge.State{
			Repo: forge.Repo{
				Kind: f.server.Kind, Path: "acme/api", URL: r.URL, Description: "The API", Visibility: forge.Public,
				IssuesEnabled: true, DefaultBranch: "main", Head: r.Head(""),
			},
			Issues: []forge.Issue{
				{Number: 2, Title: "Orphan", URL: orphan.URL, Open: true, CreatedAt: day(2), UpdatedAt: day(2)},
				{Number: 1, Title: "Old", Body: "Text", URL: old.URL, Author: f.bot, Labels: []string{"bug"}, Open: true, CreatedAt: day(1), UpdatedAt: day(3)},
			},
			Changes: []forge.Change{{
				Number: change.Number, Title: "Faster", URL: change.URL, Author: "dana", State: forge.ChangeOpen,
				Draft: true, Branch: change.Branch, Head: change.Head, CI: forge.CIFailure, CreatedAt: day(4),
			}},
			OpenChanges: 1,
			Main:        forge.CI{Status: forge.CISuccess},
		}
		if !f.onGitHub() {
			want.CIConfigPath = ".gitlab-ci.yml"
		}
		same(f, "state", f.state(r), want)
	})
}

func TestOddRepositoriesAreOrdinary(t *testing.T) {
	onBoth(t, func(f *fixture) {
		for _, spec := range []forges.RepoSpec{
			{Path: "acme/empty", Empty: true},
			{Path: "acme/archived", Archived: true, Visibility: forges.Internal},
			{Path: "acme/new.name", RenamedFrom: "acme/old.name"},
			{Path: "Acme/MixedCase"},
			{Path: "acme/quiet", IssuesOff: true},
		} {
			addIssues(f.server.AddRepo(spec), 60, forges.Issue{})
		}
		states := f.survey("acme/empty", "acme/archived", "acme/old.name", "acme/mixedcase", "acme/quiet", "acme/new.name", `acme/no"such`)
		missing := states[6]
		f.fails(missing.Err, forge.ErrNotFound, `acme/no"such`)
		same(f, "missing", missing.Repo, forge.Repo{Kind: f.server.Kind, Path: `acme/no"such`, URL: f.server.URL + `/acme/no"such`})
		f.whole(states[:6]...)
		same(f, "states", pick(states[:6], func(s forge.State) string {
			r := s.Repo
			return fmt.Sprintf("%s %s branch=%s archived=%t issues=%t,%d %s", r.Path, r.Visibility, r.DefaultBranch, r.Archived, r.IssuesEnabled, len(s.Issues), s.Main.Status)
		}), []string{
			"acme/empty private branch= archived=false issues=true,60 none",
			"acme/archived private branch=main archived=true issues=true,60 none",
			"acme/new.name private branch=main archived=false issues=true,60 none",
			"Acme/MixedCase private branch=main archived=false issues=true,60 none",
			"acme/quiet private branch=main archived=false issues=false,0 none",
			"acme/new.name private branch=main archived=false issues=true,60 none",
		})
	})
}

func TestClosedIssuesAreTheLabelledAndTheBots(t *testing.T) {
	onBoth(t, func(f *fixture) {
		r, label := f.add("acme/api"), []string{proposalLabel}
		r.AddIssue(forges.Issue{Title: "Both", Author: f.bot, Labels: label, Reason: forges.NotPlanned, ClosedAt: day(2)})
		r.AddIssue(forges.Issue{Title: "Label", Author: "dana", Labels: label, ClosedAt: day(3)})
		r.AddIssue(forges.Issue{Title: "Bot", Author: f.bot, ClosedAt: day(4)})
		r.AddIssue(forges.Issue{Title: "Second bot", Author: "helper", ClosedAt: day(5)})
		r.AddIssue(forges.Issue{Title: "Third bot", Author: "spare", ClosedAt: day(6)})
		r.AddIssue(forges.Issue{Title: "Neither", Author: "dana", ClosedAt: day(7)})
		r.AddIssue(forges.Issue{Title: "Open", Author: f.bot, Labels: label})
		state := f.Survey(f.Context(), forge.SurveyRequest{Paths: []string{r.Path}, ProposalLabel: proposalLabel, Bot: forge.Bot{f.bot, "helper", "spare"}})[0]
		f.whole(state)
		same(f, "closed", titles(state.Closed), []string{"Third bot", "Second bot", "Bot", "Label", "Both"})
		both := state.Closed[4]
		same(f, "closed at", both.ClosedAt, day(2))
		same(f, "open", both.Open, false)
		same(f, "has the reason", both.Reason == forge.NotPlanned, f.onGitHub())
	})
}

func TestAPersonsClosedIssuesAreCappedButProposalsAreNot(t *testing.T) {
	onBoth(t, func(f *fixture) {
		r := f.add("acme/api")
		addIssues(r, 320, forges.Issue{Author: f.bot, Closed: true, Labels: []string{proposalLabel}})
		addIssues(r, 2000, forges.Issue{Author: f.bot, Closed: true})
		same(f, "closed", len(f.state(r).Closed), 320+forge.ClosedByBot)
		atMost(f, "requests", len(f.server.Requests()), 8)
	})
}

func TestTheNewestChangesAreReadAndAllAreCounted(t *testing.T) {
	onBoth(t, func(f *fixture) {
		r := f.add("acme/api")
		addChanges(r, 45)
		state := f.state(r)
		same(f, "count", state.OpenChanges, 45)
		same(f, "ends", []int{state.Changes[0].Number, state.Changes[len(state.Changes)-1].Number}, []int{45, 6})
		same(f, "CI", pick(state.Changes, func(c forge.Change) forge.CIStatus { return c.CI }),
			append(slices.Repeat([]forge.CIStatus{forge.CISuccess}, 20), make([]forge.CIStatus, 20)...))
	})
}

func TestAFailedPartCostsOnlyItself(t *testing.T) {
	onBoth(t, func(f *fixture) {
		var paths []string
		for i := range 16 {
			r := f.add(fmt.Sprint("acme/r", i))
			addIssues(r, 1, forges.Issue{Labels: []string{"bug"}})
			addChanges(r, 1)
			r.SetCI(forges.Job{Name: "test"})
			paths = append(paths, r.Path)
		}
		faults := map[string]string{"issues": "issues", "labels": "issues", "mergeRequests": "changes", "pipelines": "main", "headPipeline": "change CI"}
		if f.onGitHub() {
			faults = map[string]string{"issues": "issues", "labels": "issues", "pullRequests": "changes", "statusCheckRollup": "change CI, main"}
		}
		lost := func(s forge.State) string {
			f.ok(s.Err)
			var parts []string
			for part, gone := range map[string]bool{
				"issues": s.IssuesErr != nil, "changes": s.ChangesErr != nil, "main": s.Main.Status == forge.CIUnknown,
				"change CI": len(s.Changes) > 0 && s.Changes[0].CI == forge.CIUnknown,
			} {
				if gone {
					parts = append(parts, part)
				}
			}
			slices.Sort(parts)
			return strings.Join(parts, ", ")
		}
		for field, part := range faults {
			f.always(forges.Fault{Field: field, Repo: paths[1]})
			want := make([]string, len(paths))
			want[1] = part
			same(f, field, pick(f.survey(paths...), lost), want)
		}
	})
}
