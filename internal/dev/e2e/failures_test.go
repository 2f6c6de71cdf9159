package e2e

import (
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"tatara/internal/dev/standin/forges"
	"tatara/internal/dev/standin/model"
	"tatara/internal/dev/standin/rig"
	"tatara/internal/report"
)

// These tests hold the policy for failures: a passing one uses up nothing, a final one
// is said once and not paid for again, and an unknown one is passing once.

// comments returns an issue's comments, and expects n of them.
func (w *world) comments(repo *forges.Repo, number, n int) []forges.Comment {
	w.t.Helper()
	var comments []forges.Comment
	for _, comment := range repo.Issue(number).Comments {
		if !comment.System {
			comments = append(comments, comment)
		}
	}
	if len(comments) != n {
		w.t.Fatalf("want %d comments on #%d, got %+v", n, number, comments)
	}
	return comments
}

func (w *world) killableClaude() {
	w.needClaude()
	launcher, err := model.Killable(os.Getenv(rig.ClaudeVariable), w.t.TempDir())
	if err != nil {
		w.t.Fatal(err)
	}
	w.Setenv("TATARA_CLAUDE=" + launcher)
}

func (w *world) inActions() {
	w.write("event.json", `{"repository":{"private":true}}`)
	w.Setenv("GITHUB_ACTIONS=true", "GITHUB_EVENT_PATH=event.json", "GITHUB_SERVER_URL="+w.GitHub.URL, "GITHUB_REPOSITORY=acme/api", "GITHUB_RUN_ID=77")
}

func pushes(r forges.Request) bool { return r.Protocol == forges.GitPush }

func TestAnOverloadedModelIsRiddenOut(t *testing.T) {
	w := start(t)
	api := w.addRepo(forges.GitLab, "api")
	w.approve(api, "Uploads stall on slow links")
	w.script(edit, model.FailFor(5*time.Second, 529, summarize(prTitle)))
	w.expect(report.Implemented, "implement", "--approved")
	w.comments(api, 1, 0)
}

func TestAPassingFailureOfTheModelUsesUpNoApproval(t *testing.T) {
	for name, c := range map[string]struct {
		steps   []model.Step
		timeout string
	}{
		"usage limit":         {[]model.Step{edit, model.UsageLimit()}, "10m"},
		"silent from the off": {[]model.Step{model.Hang()}, "15s"},
	} {
		t.Run(name, func(t *testing.T) {
			w := start(t)
			api := w.addRepo(forges.GitLab, "api")
			w.approve(api, "Uploads stall on slow links")
			w.Setenv("TATARA_AGENT_TIMEOUT=" + c.timeout)
			w.script(c.steps...)
			for range 2 {
				w.expect(report.Failed, "implement", "--approved")
			}
			w.comments(api, 1, 0)

			w.Setenv("TATARA_AGENT_TIMEOUT")
			w.script(edit, summarize(prTitle))
			w.expect(report.Implemented, "implement", "--approved")
		})
	}
}

func TestAPushOutageIsResumedUnpaid(t *testing.T) {
	w := start(t)
	api := w.addRepo(forges.GitHub, "api")
	w.approve(api, "Uploads stall on slow links")
	down := outage(w.GitHub, forges.Fault{Status: 503}, pushes)
	down.Store(true)
	w.script(edit, summarize(prTitle))
	w.expect(report.Failed, "implement", "--approved")
	down.Store(false)
	w.script(edit)
	w.has(w.expect(report.Implemented, "implement", "--approved").Note, "no model call")
	w.modelCalls(0)
	w.comments(api, 1, 0)
}

func TestAKilledClaudeIsFinalTheSecondTime(t *testing.T) {
	for name, attempt := range map[string]func(w *world) report.Run{
		"one job": func(w *world) report.Run { return w.expect(report.Failed, "implement", "--approved") },
		"two jobs": func(w *world) report.Run {
			w.Setenv("TATARA_CACHE_DIR=" + w.t.TempDir()) // the agent's job has no cache
			run := w.expect(report.Failed, "implement", "--approved", "--dry-run", "--out", "plan.json")
			w.Setenv("TATARA_CACHE_DIR=" + w.Cache)
			w.run(0, "apply", "plan.json")
			w.run(0, "apply", "plan.json")
			return run
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := start(t)
			api := w.addRepo(forges.GitHub, "api")
			w.approve(api, "The build runs out of memory")
			w.killableClaude()
			w.inActions()
			w.script(edit, edit, model.Kill())
			if run := attempt(w); run.Agent.CostUSD <= 0 || !run.Agent.Estimated {
				t.Errorf("the killed run cost %+v", run.Agent)
			}
			w.comments(api, 1, 0)
			attempt(w)
			w.has(w.comments(api, 1, 1)[0].Body, "killed", "/acme/api/actions/runs/77", "add it again")

			w.approve(api, "The approval behind it")
			w.script(edit, summarize(prTitle))
			w.expect(report.Implemented, "implement", "--approved")
			w.has(w.changes(api, 1)[0].Body, "Closes #2")
		})
	}
}

func TestAKilledBrainstormIsPaidForTwiceAtMost(t *testing.T) {
	w := start(t)
	api := w.addRepo(forges.GitLab, "api")
	w.killableClaude()
	w.script(model.Call("search_issues", model.Input{"query": "x"}), model.Kill())
	for range 3 {
		w.expect(report.Failed, "brainstorm")
	}
	w.modelCalls(4)
	api.AddIssue(forges.Issue{Title: "Something new"})
	w.script(skip)
	w.expect(report.Skipped, "brainstorm")
}

func TestAPlanForADeletedRepositoryHoldsUpNothing(t *testing.T) {
	onEachForge(t, func(w *world, server *forges.Server, api *forges.Repo) {
		w.addRepo(server.Kind, "web")
		failOnce(server, forbidden, "issues")
		w.script(propose("api"))
		w.expect(report.Failed, "brainstorm")
		server.RemoveRepo(api.Path)
		w.script(propose("web"))
		w.has(w.expect(report.Failed, "brainstorm").Error, api.Path, "To resume")
		w.filed(1)
		w.script(skip)
		w.expect(report.Skipped, "brainstorm")
	})
}

func TestARepositoryThatCannotBeFetchedHoldsUpNothing(t *testing.T) {
	w := start(t)
	api, web := w.addRepo(forges.GitHub, "api"), w.addRepo(forges.GitHub, "web")
	outage(w.GitHub, forbidden, func(r forges.Request) bool {
		return r.Protocol == forges.GitFetch && strings.Contains(r.Path, "/api.git")
	}).Store(true)
	w.approve(api, "The older approval")
	w.approve(web, "The newer approval")
	w.script(shell("cd github/acme/web; echo x >>README.md"), summarize(prTitle))
	w.expect(report.Implemented, "implement", "--approved")
	w.changes(web, 1)
	w.expect(report.Failed, "implement", "--approved")
	w.has(w.comments(api, 1, 1)[0].Body, "can't start", "403")

	w.script(skip)
	w.expect(report.Skipped, "brainstorm")
	w.has(w.Model.Last("").Prompt, "Repository: acme/web")
	w.has(strings.Join(w.expect(report.Unchanged, "brainstorm").Warnings, "\n"), "acme/api can't be fetched")
}

func TestPreflightFindsAnExpiredWriteToken(t *testing.T) {
	onEachForge(t, func(w *world, server *forges.Server, api *forges.Repo) {
		writer := w.SignIn(server, forges.Account{Login: rig.Bot, Role: forges.Write})
		w.Setenv("TATARA_CLAUDE=/nonexistent")
		w.expect(report.NoOp, "implement", "--approved", "--preflight")
		w.approve(api, "Uploads stall on slow links")
		w.expect(report.Ready, "implement", "--approved", "--preflight")
		server.Revoke(writer)
		w.has(w.expect(report.Failed, "implement", "--approved", "--preflight").Error, "token")
		w.noWrites()
	})
}

func TestABranchNamedTataraIsFoundBeforeTheModel(t *testing.T) {
	onEachForge(t, func(w *world, _ *forges.Server, api *forges.Repo) {
		api.Push("tatara", forges.Commit{Message: "Try tatara", Files: map[string]string{"x": "x"}})
		w.has(w.run(0, "doctor").Stdout, "there is a branch named tatara", "rename or delete that branch")
		w.approve(api, "Uploads stall on slow links")
		w.script(edit, summarize(prTitle))
		for range 2 {
			w.has(w.expect(report.Failed, "implement", "--approved").Error, "ename")
		}
		w.has(w.comments(api, 1, 1)[0].Body, "ename")
		w.modelCalls(0)
	})
}

func TestAFinalFailureToPublishIsSaidOnce(t *testing.T) {
	for want, meanwhile := range map[string]func(*forges.Repo){
		"main has moved": func(api *forges.Repo) {
			api.Push("", forges.Commit{Message: "Conflict", Files: map[string]string{"upload/client.go": "package other\n"}})
		},
		"must name a ticket": func(api *forges.Repo) { api.RefusePushes("commits must name a ticket") },
	} {
		for _, jobs := range []string{"one job", "two jobs"} {
			t.Run(want+", "+jobs, func(t *testing.T) {
				w := start(t)
				api := w.addRepo(forges.GitLab, "api")
				w.approve(api, "Uploads stall on slow links")
				w.script(edit, summarize(prTitle), model.Do(func() { meanwhile(api) }, model.Say("Done.")))
				if jobs == "one job" {
					w.expect(report.Failed, "implement", "--approved")
				} else {
					w.expect(report.Implemented, "implement", "--approved", "--dry-run", "--out", "plan.json")
					w.expect(report.Failed, "apply", "plan.json")
					w.expect(report.Failed, "apply", "plan.json")
				}
				w.script(edit)
				w.expect(report.NoOp, "implement", "--approved")
				w.modelCalls(0)
				w.has(w.comments(api, 1, 1)[0].Body, want)
			})
		}
	}
}

func TestAnIncompleteLookIsNotRememberedAsQuiet(t *testing.T) {
	for name, step := range map[string]model.Step{
		"a log gets 503": model.Call("read_ci_failure", model.Input{"repo": "api"}),
		"a scout dies":   model.Dispatch("scout", "Find the cause"),
	} {
		t.Run(name, func(t *testing.T) {
			w := start(t)
			w.addRepo(forges.GitLab, "api").SetCI(forges.Job{Name: "test", Status: forges.Failed, Log: "FAIL"})
			outage(w.GitLab, forges.Fault{Status: 503}, func(r forges.Request) bool { return strings.HasSuffix(r.Path, "/trace") }).Store(true)
			w.play(model.Lead(step), model.Agent("Find the cause", model.Fail(400)))
			w.has(strings.Join(w.expect(report.NoOp, "health-check").Warnings, ""), "could not read")
			w.script()
			w.expect(report.NoOp, "health-check")
			w.expect(report.Unchanged, "health-check")
			w.modelCalls(1)
		})
	}
}

func TestADeadlineIsNotPaidForAgainUntilSomethingChanges(t *testing.T) {
	w := start(t)
	api := w.addRepo(forges.GitLab, "api")
	w.Setenv("TATARA_AGENT_TIMEOUT=25s", "TATARA_AGENT_MAX_BUDGET_USD=1000")
	var endless []model.Step
	for range 200 {
		endless = append(endless, model.Do(func() { time.Sleep(200 * time.Millisecond) }, model.Call("search_issues", model.Input{"query": "x"})))
	}
	w.script(endless...)
	w.has(w.expect(report.Failed, "health-check").Error, "agent.timeout")
	w.script()
	w.has(w.expect(report.Failed, "health-check").Error, "not paid for again", "agent.timeout")
	w.modelCalls(0)
	api.Push("", forges.Commit{Message: "More", Files: map[string]string{"more.go": "package more\n"}})
	w.expect(report.NoOp, "health-check")
}

func TestUnfinishedWorkIsResumedAsADraft(t *testing.T) {
	onEachForge(t, func(w *world, server *forges.Server, api *forges.Repo) {
		w.approve(api, "Uploads stall on slow links")
		w.Setenv("TATARA_AGENT_MAX_BUDGET_USD=0.5")
		costly := model.Together(model.Say(strings.Repeat("Thinking aloud. ", 20000)), model.Call("search_issues", model.Input{"query": "x"}))
		w.script(shell("echo 'func Half(' >>upload/client.go"), costly, costly, summarize(prTitle))
		result := w.run(1, "implement", "--approved")
		w.has(w.comments(api, 1, 1)[0].Body, "ran out of time or budget")
		w.changes(api, 0)

		w.sh(resumeCommand(w, result.Stderr))
		change := w.changes(api, 1)[0]
		w.has(change.Body, "unfinished")
		if !change.Draft || len(server.Effects().Closes) > 0 {
			w.t.Errorf("draft: %t, closes %v", change.Draft, server.Effects().Closes)
		}
	})
}

func TestTwoActivitiesAtOnceFillOneSlot(t *testing.T) {
	w := start(t)
	w.addRepo(forges.GitHub, "api")
	w.configure("maxOpenProposals: 1")
	var bothChecked sync.WaitGroup
	bothChecked.Add(2)
	w.play(model.Lead(propose("api")), checking(model.Do(func() { bothChecked.Done(); bothChecked.Wait() }, verdict("file", "It holds."))))
	// A slow create leaves the other run ample time to pass its own last look.
	w.GitHub.OnRequest(func(r forges.Request) forges.Fault {
		if creates(r, "issues") {
			time.Sleep(2 * time.Second)
		}
		return forges.Fault{}
	})
	first, second := rig.Launch(w.Command("brainstorm")), rig.Launch(w.Command("health-check"))
	for _, result := range []rig.Result{first(), second()} {
		if result.Exit != 0 {
			t.Error(result)
		}
	}
	w.filed(1)
}

func TestOneInvalidTokenFailsTheRunAfterItsWork(t *testing.T) {
	w := start(t)
	w.addRepo(forges.GitHub, "api")
	w.addRepo(forges.GitLab, "dns")
	w.Setenv("GH_TOKEN=expired-token-of-no-account")
	w.script(propose("dns"))
	w.has(w.expect(report.Failed, "brainstorm").Error, "GH_TOKEN")
	w.filed(1)
	w.expect(report.Failed, "implement", "--approved")
}

func TestALostBuilderUsesUpNoApproval(t *testing.T) {
	w := start(t)
	api := w.addRepo(forges.GitLab, "api")
	w.approve(api, "Uploads stall on slow links")
	w.play(model.Lead(model.Dispatch("builder", "Edit the client")), model.Agent("Edit the client", model.Fail(400)))
	w.expect(report.Failed, "implement", "--approved")
	w.comments(api, 1, 0)
	w.script(edit, summarize(prTitle))
	w.expect(report.Implemented, "implement", "--approved")
}
