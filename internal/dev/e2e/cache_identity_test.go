package e2e

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"tatara/internal/dev/standin/forges"
	"tatara/internal/dev/standin/model"
	"tatara/internal/dev/standin/rig"
	"tatara/internal/marker"
	"tatara/internal/plan"
	"tatara/internal/report"
)

// describe writes a settings file and has the next runs use it. The cache stays as it is.
func (w *world) describe(file, name string, entries ...string) {
	text := "repos:\n  - " + strings.Join(entries, "\n  - ") + "\n"
	if name != "" {
		text += "project: " + name + "\n"
	}
	w.write(file, text)
	w.Setenv("TATARA_CONFIG=" + file)
}

// leavePending has the agent propose, and GitLab refuse each write.
func (w *world) leavePending(steps ...model.Step) {
	w.t.Helper()
	refuseEveryWrite(w.GitLab)
	w.script(steps...)
	w.expect(report.Failed, "brainstorm")
	w.GitLab.OnRequest(nil)
	w.script(skip)
}

func TestAPendingPlanOutlastsEditsOfTheSettings(t *testing.T) {
	t.Parallel()
	type settings struct{ name, repos string }
	for edit, c := range map[string]struct{ before, after settings }{
		"a repository is added":     {settings{"shop", "api"}, settings{"shop", "api web"}},
		"a repository is removed":   {settings{"shop", "api web"}, settings{"shop", "api"}},
		"the default name changes":  {settings{"", "api"}, settings{"", "web api"}},
		"a new name and a wildcard": {settings{"shop", "api"}, settings{"store", "*"}},
	} {
		t.Run(edit, func(t *testing.T) {
			w := start(t)
			w.addRepo(forges.GitLab, "api")
			w.addRepo(forges.GitLab, "web")
			use := func(s settings) {
				var entries []string
				for name := range strings.FieldsSeq(s.repos) {
					entries = append(entries, w.GitLab.URL+"/acme/infra/"+name)
				}
				w.describe("tatara.yaml", s.name, entries...)
			}
			use(c.before)
			w.leavePending(propose("api"))
			use(c.after)
			w.expect(report.Proposed, "brainstorm")
			w.modelCalls(0)
			w.filed(1)
		})
	}
}

func TestWorkThatWaitsForAVerdictOrARightOutlastsEditsOfTheSettings(t *testing.T) {
	t.Parallel()
	edit := func(w *world, api *forges.Repo) {
		web := w.Forge(forges.GitHub).AddRepo(forges.RepoSpec{Path: "acme/web", Files: files, Visibility: forges.Public})
		w.describe(".tatara.yaml", "renamed", web.URL, api.URL)
		w.script(skip)
	}
	t.Run("the checker", func(t *testing.T) {
		w, api := publicJob(t, forges.GitHub, forges.Write)
		w.play(model.Lead(propose("api")), checking(model.UsageLimit()))
		w.expect(report.Failed, "brainstorm")
		edit(w, api)
		w.expect(report.Proposed, "brainstorm")
		w.modelCalls(1)
	})
	t.Run("the screen", func(t *testing.T) {
		w, api := publicJob(t, forges.GitHub, forges.Write)
		w.approve(api, "Uploads stall on slow links")
		w.play(model.Lead(model.Call("decline_implementation", model.Input{"reason": "It is done already."})), model.Offered("screen", model.UsageLimit()))
		w.expect(report.Failed, implementing...)
		edit(w, api)
		w.run(0, implementing...)
		w.modelCalls(1)
		w.has(w.comments(api, 1, 1)[0].Body, "It is done already.")
	})
	t.Run("the right", func(t *testing.T) {
		w, api := publicJob(t, forges.GitHub, forges.Write)
		w.play(findWeakness(weaknessTitle), checking(rulesSensitive))
		w.runDiscreetly(0, "brainstorm")
		edit(w, api)
		w.SignIn(w.GitHub, forges.Account{Login: rig.Bot, Role: forges.Admin})
		w.runDiscreetly(0, "brainstorm")
		w.modelCalls(0)
		w.keptPrivate(api, 1)
	})
}

func TestAPlanWaitsForARunThatCoversItsRepositories(t *testing.T) {
	w := start(t)
	api := w.addRepo(forges.GitLab, "api")
	web := w.addRepo(forges.GitLab, "web")
	docs := w.addRepo(forges.GitLab, "docs")
	w.leavePending(propose("api", grouped("x")), propose("web", grouped("x")))
	w.expect(report.Skipped, "brainstorm", "--force", "--repo", api.URL)

	w.describe(".tatara.yaml", "platform", docs.URL)
	w.has(w.run(0, "brainstorm").Stderr, "waits, since "+api.URL+" is not in the project")
	w.filed(0)

	w.describe(".tatara.yaml", "platform", docs.URL, web.URL)
	w.script(skip)
	w.has(w.run(0, "brainstorm").Stderr, "goes on without "+api.URL)
	w.modelCalls(0)
	w.has(w.filed(1)[0].URL, web.URL)
}

func TestAPlanThatReadAPrivateRepositoryStaysOutOfAPublicJob(t *testing.T) {
	w := start(t)
	api := w.addRepo(forges.GitLab, "api", public)
	w.addRepo(forges.GitLab, "vault")
	w.leavePending(propose("vault"))
	w.sh(`rm -r "$TATARA_CACHE_DIR/kept"`)

	w.describe(".tatara.yaml", "platform", api.URL)
	w.Setenv("GITLAB_CI=true", "CI_PROJECT_VISIBILITY=public")
	shown := w.run(0, "brainstorm", "--force", "--out", "plan.json").String() + w.sh(`cat plan.json; cat "$TATARA_CACHE_DIR"/kept/* 2>/dev/null || true`)
	w.has(shown, "waits for a run whose log is not public")
	w.lacks(shown, "vault", ideaTitle)
	w.filed(0)
}

func TestAPlanThatReadARepositoryThatIsNowUnreadableStaysOutOfAPublicJob(t *testing.T) {
	w := start(t)
	w.addRepo(forges.GitLab, "api", public)
	vault := w.addRepo(forges.GitLab, "vault")
	w.leavePending(propose("vault"))
	w.GitLab.RemoveRepo(vault.Path)
	w.Setenv("GITLAB_CI=true", "CI_PROJECT_VISIBILITY=public")
	w.script(skip)
	shown := w.run(0, "brainstorm", "--out", "plan.json").String() + w.read("plan.json")
	w.has(shown, "waits for a run whose log is not public")
	w.lacks(shown, ideaTitle)
}

func TestForceOnOneIssueKeepsThePlanForAnother(t *testing.T) {
	w := start(t)
	api := w.addRepo(forges.GitHub, "api")
	w.approve(api, "Uploads stall on slow links")
	api.AddIssue(forges.Issue{Title: "Pages load slowly", Author: forges.Maintainer, Body: "Please."})
	down := outage(w.GitHub, forges.Fault{Status: 503}, pushes)
	down.Store(true)
	w.script(edit, summarize(prTitle))
	w.expect(report.Failed, "implement", "--approved")
	down.Store(false)

	w.script(edit, summarize(prTitle))
	w.expect(report.Implemented, "implement", "api#2", "--force")
	w.script(edit, summarize(prTitle))
	w.expect(report.Implemented, "implement", "--approved")
	w.modelCalls(0)
	w.changes(api, 2)
}

func TestProjectsWithOneNameShareNothingInACache(t *testing.T) {
	t.Parallel()
	for what, name := range map[string]string{"the same first repository": "", "the same name and no repository in common": "platform"} {
		t.Run(what, func(t *testing.T) {
			w := start(t)
			api := w.addRepo(forges.GitLab, "api")
			web := w.addRepo(forges.GitLab, "web")
			docs := w.addRepo(forges.GitLab, "docs")
			w.Setenv("TATARA_DASHBOARD")
			project := name
			others := []string{docs.URL}
			if name == "" {
				project = api.Path
				others = []string{api.URL, docs.URL}
			}
			w.describe("a.yaml", name, api.URL, web.URL)
			w.spendAs(project, "a", 1)
			w.describe("b.yaml", name, others...)
			w.spendAs(project, "b", 2)
			w.spent(2)

			w.Setenv("TATARA_DASHBOARD=false", "TATARA_CONFIG=a.yaml")
			w.leavePending(propose("api"))
			w.Setenv("TATARA_CONFIG=b.yaml")
			if run := w.expect(report.Skipped, "brainstorm"); len(run.Warnings) > 0 {
				t.Errorf("warnings: %q", run.Warnings)
			}
			w.Setenv("TATARA_CONFIG=a.yaml")
			w.expect(report.Proposed, "brainstorm")
		})
	}
}

func TestThePendingPlansOfEarlierReleasesAreResumed(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name, suffix string
		edited       bool
	}{
		{"the first release", ".json", false},
		{"a later release", "-20270102-030405.000.json", false},
		{"with repos edited since", ".json", true},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := start(t)
			api := w.addRepo(forges.GitLab, "api")
			name := api.Path
			if c.edited {
				name = "platform"
				w.addRepo(forges.GitLab, "web")
			} else {
				w.describe(".tatara.yaml", "", api.URL)
			}
			old := plan.Plan{Version: 1, Project: name, Activity: "brainstorm", CreatedAt: time.Now(), Proposals: []plan.Proposal{{Idea: idea(api.URL)}}}
			data, err := old.Encode()
			if err != nil {
				t.Fatal(err)
			}
			w.sh(`mkdir "$TATARA_CACHE_DIR/state"`)
			file := "brainstorm-" + marker.ID(api.URL, name) + c.suffix
			w.write(filepath.Join(w.Cache, "state", file), string(data))
			w.expect(report.Proposed, "brainstorm")
			w.modelCalls(0)
			if slices.Contains(strings.Fields(w.sh(`ls "$TATARA_CACHE_DIR/state"`)), file) {
				t.Error("the plan is still pending")
			}
		})
	}
}
