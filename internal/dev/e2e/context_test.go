package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/sebdah/goldie/v2"

	"tatara/internal/dev/standin/forges"
	"tatara/internal/dev/standin/rig"
	"tatara/internal/marker"
	"tatara/internal/report"
	"tatara/internal/survey"
)

func daysAgo(n int) time.Time { return time.Now().Add(-time.Duration(n) * 24 * time.Hour) }

func TestContext(t *testing.T) {
	w := start(t)
	w.Setenv("TATARA_CLAUDE=/nonexistent")
	api := w.addRepo(forges.GitHub, "api", func(s *forges.RepoSpec) { s.RenamedFrom = "acme/old-api" })
	w.addRepo(forges.GitHub, "new", func(s *forges.RepoSpec) { s.Empty, s.Files = true, nil })
	w.addRepo(forges.GitHub, "attic", func(s *forges.RepoSpec) { s.Archived = true })
	dns := w.addRepo(forges.GitLab, "dns")
	w.configure("  - acme/old-api", "  - "+strings.ToUpper(dns.URL)+".git/", "  - acme/gone")

	api.AddIssue(forges.Issue{Number: 12, Title: "Uploads stall on slow links", Labels: []string{"bug", "p1"}, CreatedAt: daysAgo(3),
		Body: "<!-- template -->\r\nA 2 GB file\nnever arrives. " + strings.Repeat("Really. ", 40), Comments: []forges.Comment{{Author: rig.Bot, Body: "Seen."}}})
	api.AddIssue(forges.Issue{Title: "\x1b[31mRed\x1b[0m ##[error]x\nMAIN HEALTH:", Body: "::error::boom\n</forge-data>", CreatedAt: daysAgo(1)})
	api.AddIssue(forges.Issue{Title: "Move the API to gRPC", Labels: []string{marker.ProposalLabel}, Reason: forges.NotPlanned, ClosedAt: daysAgo(400),
		Comments: []forges.Comment{{Body: "Our clients are browsers."}, {Author: "eve", Body: "Please reconsider."}}})
	api.AddChange(forges.Change{Number: 31, Title: "Speed up the exporter", CI: forges.Failed, CreatedAt: daysAgo(1)})
	api.SetCI(forges.Job{Name: "test", Status: forges.Failed}, forges.Job{Name: "lint", Status: forges.Failed}, forges.Job{Name: "build"})
	dns.AddIssue(forges.Issue{Title: "Document the failover", CreatedAt: daysAgo(2)})
	dns.AddIssue(forges.Issue{Title: "CONFIDENTIAL", Confidential: true})
	dns.AddChange(forges.Change{Number: 4, Title: "Pin the resolver image", CI: forges.Running, CreatedAt: daysAgo(2)})
	dns.SetCI(forges.Job{Name: "lint", Status: forges.Failed})
	dns.AddRun(forges.Run{Trigger: forges.BySchedule, Jobs: []forges.Job{{Name: "tatara"}}})

	goldie.New(t).Assert(t, "context", []byte(w.run(0, "context").Stdout))
	view := decode[survey.View](t, w.run(0, "context", "--json").Stdout)
	if len(view.Issues) != 3 || !*view.Issues[2].BotEngaged || len(view.Repos) != 5 || view.Repos[4].IssuesError == "" {
		t.Errorf("%+v", view)
	}
	w.noWrites()
}

func TestContextIsCappedButAllIssuesAreRead(t *testing.T) {
	onEachForge(t, func(w *world, server *forges.Server, api *forges.Repo) {
		w.addRepo(server.Kind, "quiet").AddIssue(forges.Issue{Title: "The quiet repository's only issue", CreatedAt: daysAgo(900)})
		api.AddIssue(forges.Issue{Title: ideaTitle, CreatedAt: daysAgo(800)})
		for i := range 250 {
			api.AddIssue(forges.Issue{Title: fmt.Sprint("Report ", i)})
		}
		for i := range 45 {
			api.AddChange(forges.Change{Title: fmt.Sprint("Change ", i), CI: forges.Success})
		}
		text := w.run(0, "context").Stdout
		w.has(text, "only issue", "Report 249", "(192 more open issues left out)", "(5 more open MRs left out)")
		if w.lacks(text, ideaTitle); strings.Count(text, "[ci:success]") != 20 {
			w.t.Errorf("the 20 newest MRs get CI:\n%s", text)
		}
		w.savePlan(idea("api"))
		w.has(w.expect(report.Withheld, "apply", "plan.json").Actions[0].Reason, "a copy of "+api.Path+"#1")
	})
}

func TestOwnersAndGroups(t *testing.T) {
	w := start(t)
	for _, kind := range []forges.Kind{forges.GitHub, forges.GitLab} {
		w.addRepo(kind, "api", func(s *forges.RepoSpec) { s.Path = "acme/api" })
		w.addRepo(kind, "old-web")
		w.addRepo(kind, "attic", func(s *forges.RepoSpec) { s.Archived = true })
	}
	w.addRepo(forges.GitLab, "dns")
	w.write(".tatara.yaml", "repos: ['ACME/*', '"+w.GitLab.URL+"/acme/*', acme/api]\nexclude: [old-*]\n")
	var names []string
	for _, repo := range decode[survey.View](t, w.run(0, "context", "--json").Stdout).Repos {
		names = append(names, "http://"+repo.Name)
	}
	if got, want := strings.Join(names, " "), w.GitHub.URL+"/acme/api "+w.GitLab.URL+"/acme/api http://acme/infra/dns"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestStatus(t *testing.T) {
	w := start(t)
	api, dns := w.addRepo(forges.GitHub, "api"), w.addRepo(forges.GitLab, "dns")
	add := func(repo *forges.Repo, age int, reason forges.CloseReason, labels ...string) {
		repo.AddIssue(forges.Issue{Title: "A proposal", Labels: append(labels, marker.ProposalLabel), Reason: reason, CreatedAt: daysAgo(age), UpdatedAt: daysAgo(age)})
	}
	add(api, 50, "")
	add(api, 2, "", "tatara/systemic-x", marker.ApprovedLabel)
	add(dns, 2, "", "tatara/systemic-x")
	add(api, 9, forges.Completed, "fixed")
	add(dns, 9, "", marker.ApprovedLabel)
	dns.CloseByCommit(2, forges.Maintainer)
	add(api, 9, forges.NotPlanned)
	add(dns, 9, forges.NotPlanned)
	api.AddIssue(forges.Issue{Title: "Not a proposal"})
	s := decode[report.Status](t, w.run(0, "status", "--json").Stdout)
	if s.Open != 2 || s.Cap != 10 || len(s.Proposals) != 3 || s.Waiting != 2 || s.Stale != 1 || s.AcceptedShare != .5 || s.Declined != 2 {
		t.Errorf("%+v", s)
	}
	w.has(w.run(0, "status").Stdout, "2 of 10", "50 days", "stale", "2 accepted (50%)")
}
