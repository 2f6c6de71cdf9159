package e2e

import (
	"strings"
	"testing"

	"tatara/internal/dev/standin/forges"
	"tatara/internal/plan"
	"tatara/internal/report"
)

// settings writes a settings file with the dashboard at its default, and has the next runs use it with an empty cache.
func (w *world) settings(file, name string, repos ...*forges.Repo) {
	text := "repos:\n"
	for _, repo := range repos {
		text += "  - " + repo.URL + "\n"
	}
	if name != "" {
		text += "project: " + name + "\n"
	}
	w.write(file, text)
	w.Setenv("TATARA_DASHBOARD", "TATARA_CONFIG="+file)
	w.forget()
}

// spendAs is spend for a project of any name.
func (w *world) spendAs(project, id string, usd float64) {
	w.t.Helper()
	file := w.costPlan(id, usd)
	w.write(file, strings.Replace(w.read(file), "platform", project, 1))
	w.expect(report.NoOp, "apply", file)
}

func TestAProjectKeepsItsDashboardWhenItsNameChanges(t *testing.T) {
	w := start(t)
	api := w.addRepo(forges.GitLab, "api")
	web := w.addRepo(forges.GitLab, "web")
	docs := w.addRepo(forges.GitLab, "docs")
	w.sh("git init -q; git remote add origin " + api.URL + "; rm .tatara.yaml")
	w.Setenv("TATARA_DASHBOARD")
	w.spendAs(api.Path, "with-no-file", 1)

	w.settings(".tatara.yaml", "", web, api)
	w.spendAs(web.Path, "one-in-front", 2)
	w.settings(".tatara.yaml", "", docs, api, web)
	w.spendAs(docs.Path, "reordered", 4)

	// Another checkout of the same repository, in another folder.
	w.Dir = t.TempDir()
	w.sh("git init -q; git remote add origin " + api.URL + ".git")
	w.settings(".tatara.yaml", "shop", docs, api, web)
	w.spendAs("shop", "renamed", 8)
	w.spent(15)
	w.has(w.dashboard().Title, "shop")

	// A copy of the settings that is in no checkout.
	w.Dir = t.TempDir()
	w.settings("copy.yaml", "shop", web, api)
	w.spent(15)
}

func TestReposInAnotherOrderOnTheCommandLineKeepTheDashboard(t *testing.T) {
	w := start(t)
	api := w.addRepo(forges.GitLab, "api")
	web := w.addRepo(forges.GitLab, "web")
	w.sh("rm .tatara.yaml")
	w.Setenv("TATARA_DASHBOARD", "TATARA_REPOS="+api.URL+","+web.URL)
	w.spendAs(api.Path, "first", 1)
	w.Setenv("TATARA_REPOS=" + web.URL + "," + api.URL)
	w.spendAs(web.Path, "second", 2)
	w.spent(3)
	w.dashboard()
}

func TestProjectsThatShareARepositoryKeepTheirDashboardsApart(t *testing.T) {
	w := start(t)
	api := w.addRepo(forges.GitLab, "api")
	web := w.addRepo(forges.GitLab, "web")
	docs := w.addRepo(forges.GitLab, "docs")
	w.settings("a.yaml", "", api, web)
	w.spendAs(api.Path, "a", 1)
	w.settings("b.yaml", "", api, docs)
	w.spendAs(api.Path, "b", 2)
	w.Setenv("TATARA_REPOS=" + api.URL)
	w.forget()
	w.expect(report.NoOp, implementing...) // it has the name of both, and must not merge them
	w.Setenv("TATARA_REPOS")
	w.settings("c.yaml", "audit", api, web)
	w.spendAs("audit", "c", 4)
	w.spent(4)
	w.settings("b.yaml", "", docs, api)
	w.spent(2)
	w.settings("a.yaml", "", web, api)
	w.spent(1)
}

func TestAnOutageStartsNoSecondDashboard(t *testing.T) {
	w := start(t)
	api := w.addRepo(forges.GitLab, "api")
	web := w.addRepo(forges.GitHub, "web")
	w.settings("a.yaml", "platform", web, api)
	w.spend("most", 99)
	w.settings("a.yaml", "platform", api, web)
	loseIssues(w.GitHub)
	w.script(skip)
	w.has(w.expect(report.Failed, "brainstorm").Error, "spending is unknown", web.Path)
	w.modelCalls(0)
	w.dashboard()
}

func TestAJobThatFailsBeforeTheModelFreesItsMoneyAndIsOnTheDashboard(t *testing.T) {
	w := start(t)
	api := w.addRepo(forges.GitLab, "api")
	w.configure(dashboardOn)
	w.Setenv("GITLAB_CI=true", "CI_PROJECT_VISIBILITY=private")
	w.savePlan(idea("api"))
	w.expect(report.Proposed, "apply", "plan.json")
	api.Comment(1, forges.Maintainer, "Why?")
	ready := w.preflight(report.Ready, 1, followingUp)
	w.spent(10)

	w.GitLab.OnRequest(func(forges.Request) forges.Fault { return forges.Fault{Status: 401} })
	w.inAgentsJob(w.GitLab, ready, report.Failed, followingUp)
	w.GitLab.OnRequest(nil)
	if cost := decode[plan.Plan](t, w.read("follow-up.json")).Cost; cost != nil {
		t.Fatalf("the job was to fail before it saw its offer: %+v", cost)
	}
	w.expect(report.NoOp, "apply", "follow-up.json")
	w.spent(0)
	ready = w.preflight(report.Ready, 1, followingUp)
	w.has(w.dashboard().Body, "`follow-up` has been failing")

	w.script(reply("", "Because."))
	w.inAgentsJob(w.GitLab, ready, report.FollowedUp, followingUp)
	w.expect(report.FollowedUp, "apply", "follow-up.json")
	w.lacks(w.dashboard().Body, "failing")
}
