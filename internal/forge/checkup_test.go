package forge_test

import (
	"slices"
	"testing"

	"tatara/internal/dev/standin/forges"
	"tatara/internal/forge"
)

func (f *fixture) checkup(paths ...string) []forge.State {
	return f.Survey(f.Context(), forge.SurveyRequest{Paths: paths, Extent: forge.Checkup, ProposalLabel: proposalLabel, Bot: forge.Bot{f.bot, "helper"}})
}

func TestACheckupReadsOnlyProposalsAndCI(t *testing.T) {
	onBoth(t, func(f *fixture) {
		r := f.add("acme/api")
		r.AddIssue(forges.Issue{Title: "Labelled", Labels: []string{proposalLabel}})
		r.AddIssue(forges.Issue{Title: "Own", Author: f.bot})
		r.AddIssue(forges.Issue{Title: "Closed", Author: f.bot, Closed: true})
		addIssues(r, 500, forges.Issue{})
		addChanges(r, 60)
		r.SetCI(forges.Job{Name: "test"})
		state := f.checkup(r.Path)[0]
		f.whole(state)
		same(f, "issues", titles(slices.Concat(state.Issues, state.Closed)), []string{"Own", "Labelled"})
		same(f, "CI", state.Main.Status, forge.CISuccess)
		same(f, "requests", len(f.server.Requests()), 1)
	})
}

func TestACheckupOfManyRepositoriesTakesThreeWaves(t *testing.T) {
	onBothWith(t, forges.Options{NoSchema: true}, func(f *fixture) {
		f.whole(f.checkup(f.addMany(500, func(*forges.Repo) {})...)...)
		same(f, "requests", len(f.server.Requests()), 24)
	})
}

func TestACheckupNoticesTooManyIssues(t *testing.T) {
	onBothWith(t, forges.Options{NoSchema: true}, func(f *fixture) {
		r := f.add("acme/api")
		addIssues(r, forge.MaxIssuesPerRepo+1, forges.Issue{})
		f.fails(f.checkup(r.Path)[0].IssuesErr, nil, "acme/api", "50001", "50000")
	})
}
