package survey

import (
	"context"
	"slices"

	"tatara/internal/forge"
	"tatara/internal/marker"
)

// isDashboard is the one test that keeps dashboards out of every context, search, count and fingerprint.
// It takes any two of the author, the marker and the label, since each can be lost.
func (r *Repo) isDashboard(issue forge.Issue) bool {
	labelled := marker.HasLabel(issue.Labels, marker.DashboardLabel)
	byBot := r.IsBot(issue.Author)
	if !labelled && !byBot {
		return false
	}
	kind := marker.Parse(issue.Body).Kind
	return kind == marker.Dashboard || kind == "" && labelled && byBot
}

func (r *Repo) setDashboardsAside() {
	for _, issue := range r.allIssues() {
		if r.isDashboard(*issue.Issue) {
			r.Dashboards = append(r.Dashboards, *issue.Issue)
		}
	}
	r.Issues = slices.DeleteFunc(r.Issues, r.isDashboard)
	r.Closed = slices.DeleteFunc(r.Closed, r.isDashboard)
}

// DashboardHome reads one repository, which need not be in the project, for its dashboards.
// It finds closed ones by their label, whoever wrote them and however long ago.
func (a *Account) DashboardHome(ctx context.Context, path, botLogin string) *Repo {
	r := &Repo{Name: path, Account: a, earlier: &earlierBots{}}
	a.identify(ctx, botLogin)
	if a.Err != nil {
		r.Err = a.Err
		return r
	}
	r.State = a.Survey(ctx, forge.SurveyRequest{Paths: []string{path}, Extent: forge.Marked, ProposalLabel: marker.DashboardLabel, Bot: a.Bot})[0]
	recogniseProposers(ctx, []*Repo{r})
	r.setDashboardsAside()
	return r
}

// Bots returns tatara's present logins, and the earlier ones that are known in the repository.
func (r *Repo) Bots() []string { return distinct(slices.Concat(r.Account.Bot, r.earlier.list())) }
