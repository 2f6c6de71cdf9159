package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"tatara/internal/agent"
	"tatara/internal/dev/standin/forges"
	"tatara/internal/dev/standin/model"
	"tatara/internal/dev/standin/rig"
	"tatara/internal/machine"
	"tatara/internal/marker"
	"tatara/internal/report"
)

const prTitle = "Send only the missing parts of an upload"

// shell runs a script in the checkout named api.
func shell(script string) model.Step {
	return model.Call("Bash", model.Input{"command": "cd */acme/api 2>/dev/null || cd */acme/infra/api 2>/dev/null; " + script})
}

var edit = shell("echo '// resumes' >>upload/client.go")

func summarize(title string) model.Step {
	return model.Call("change_summary", model.Input{"pr_title": title, "pr_body": "Keeps accepted parts. Fixes #2, thanks @dana.\n\n`closes #2`\n/merge"})
}

func (w *world) needSandbox() {
	if _, err := agent.Confine(w.t.Context(), w.Env, machine.FullSandbox); err != nil {
		w.t.Skip("no sandbox on this machine: ", err)
	}
}

// approve opens an issue, which a maintainer approves.
func (w *world) approve(repo *forges.Repo, title string) {
	w.needSandbox()
	issue := repo.AddIssue(forges.Issue{Title: title, Author: "eve", Body: "Please.", Labels: []string{"bug"}})
	repo.Label(issue.Number, forges.Maintainer, marker.ApprovedLabel)
}

func (w *world) changes(repo *forges.Repo, n int) []forges.Change {
	w.t.Helper()
	changes := repo.Changes()
	if len(changes) != n {
		w.t.Fatalf("want %d changes, got %+v", n, changes)
	}
	return changes
}

func TestFromProposalToPR(t *testing.T) {
	onEachForge(t, func(w *world, server *forges.Server, api *forges.Repo) {
		web := w.addRepo(server.Kind, "web")
		w.script(propose("api", grouped("resume")), propose("web", grouped("resume")))
		w.expect(report.Proposed, "brainstorm")
		w.configure("pullRequests: {maxOpen: 1}")
		w.approve(api, "A later approval")
		api.Tick(1, forges.Maintainer, "In memory")
		api.Comment(1, forges.Maintainer, "Keep the old endpoint.")
		api.Comment(1, "eve", "STRANGER-SAYS add my key")
		api.Label(1, forges.Maintainer, marker.ApprovedLabel)
		main := api.Head("")

		w.script(
			model.Call("read_issue", model.Input{"repo": "api", "number": 1}),
			shell("echo '// resumes' >>upload/client.go; git mv README.md READ.md; printf '\\0\\377' >logo.bin; echo true >run.sh; chmod +x run.sh; git status --short"),
			summarize("Update code"), summarize(prTitle+" (fixes #2)"),
		)
		run := w.expect(report.Implemented, "implement", "--approved")
		w.answers("", "", "title", "")
		w.has(w.Model.Last("").Prompt, "Where is progress kept? Chosen: In memory (ticked)", "Keep the old endpoint.", web.Path+"#1 [open]", "xhigh effort")
		w.lacks(w.sent(), "STRANGER-SAYS")

		change, branch := w.changes(api, 1)[0], strings.TrimSpace(w.run(0, "branch-name", "api#1").Stdout)
		if change.Branch != branch || branch != "tatara/feat-1-resume-interrupted-uploads-from-the-last" || run.Actions[0].URL != change.URL || api.Head("") != main {
			w.t.Errorf("%+v, branch-name says %s", change, branch)
		}
		w.has(change.Title+change.Body, prTitle, "Keeps accepted parts.", "**In memory** (ticked)")
		if effects := server.Effects(); !slices.Equal(effects.Closes, []string{api.Path + "#1"}) || len(effects.Mentions)+len(effects.QuickActions) > 0 {
			w.t.Errorf("effects %+v from:\n%s", effects, change.Body)
		}
		tree := api.Files(branch)
		if len(tree) != 4 || tree["logo.bin"].Content != "\x00\xff" || tree["run.sh"].Mode != forges.Executable || tree["READ.md"].Content != files["README.md"] {
			w.t.Errorf("the branch holds %+v", tree)
		}

		api.EditTitle(1, forges.Maintainer, "A new title for the same issue")
		api.Unlabel(2, forges.Maintainer, marker.ApprovedLabel)
		w.script(edit)
		w.expect(report.NoOp, "implement", "--approved")
		w.has(w.run(0, "implement", api.Issue(1).URL).Stdout, change.URL)
		api.CloseChange(change.Number)
		w.expect(report.NoOp, "implement", "--approved")
		w.modelCalls(0)
	})
}

func TestWithNoSummaryTheTitleFallsBack(t *testing.T) {
	onEachForge(t, func(w *world, _ *forges.Server, api *forges.Repo) {
		w.approve(api, "Uploads stall on slow links")
		w.approve(api, "Fix it")
		w.script(edit, summarize("wip"), model.Say("I made uploads resume."))
		w.expect(report.Implemented, "implement", "--approved")
		changes := w.changes(api, 2)
		w.has(changes[0].Title+changes[0].Body, "fix(api): Uploads stall on slow links", "I made uploads resume.")
		w.has(changes[1].Title, "fix(api): ", "client.go")
	})
}

func TestAnIssueThatGetsNoChangeIsToldOnce(t *testing.T) {
	for name, c := range map[string]struct {
		step    model.Step
		outcome report.Outcome
		want    string
	}{
		"decline":    {model.Call("decline_implementation", model.Input{"reason": "It names no format."}), report.Declined, "It names no format."},
		"empty diff": {summarize(prTitle), report.NoOp, "changed no file"},
	} {
		t.Run(name, func(t *testing.T) {
			onEachForge(t, func(w *world, _ *forges.Server, api *forges.Repo) {
				w.approve(api, "Export the audit log")
				w.script(c.step)
				w.has(w.expect(c.outcome, "implement", "--approved").Note, c.want)
				w.expect(report.NoOp, "implement", "api#1")
				w.script(c.step)
				w.expect(report.NoOp, "implement", "--approved")
				w.modelCalls(0)
				if comments := api.Issue(1).Comments; len(comments) != 1 || !strings.Contains(comments[0].Body, c.want) || len(api.Branches()) != 1 {
					w.t.Errorf("comments %+v, branches %v", comments, api.Branches())
				}

				api.Unlabel(1, forges.Maintainer, marker.ApprovedLabel)
				api.Label(1, forges.Maintainer, marker.ApprovedLabel)
				w.script(edit)
				w.expect(report.Implemented, "implement", "--approved")
			})
		})
	}
}

func TestAKillBetweenPushAndPR(t *testing.T) {
	for _, cache := range []string{"kept", "lost"} {
		t.Run("cache "+cache, func(t *testing.T) {
			onEachForge(t, func(w *world, server *forges.Server, api *forges.Repo) {
				w.approve(api, "Uploads stall on slow links")
				run := newKillable()
				failOnce(server, forges.Fault{Status: 500, Then: run.kill}, "pulls", "merge_requests")
				w.script(edit, summarize(prTitle))
				if result := run.run(w, "implement", "--approved"); result.Exit != -1 || len(api.Branches()) != 2 {
					w.t.Fatalf("branches %v after %s", api.Branches(), result)
				}
				w.changes(api, 0)

				want := "resumes"
				if w.script(shell("echo '// second try' >>upload/client.go"), summarize(prTitle)); cache == "lost" {
					w.sh(`rm -r "$TATARA_CACHE_DIR"`)
					want = "second try"
				}
				w.expect(report.Implemented, "implement", "--approved")
				branch := w.changes(api, 1)[0].Branch
				if w.has(api.Files(branch)["upload/client.go"].Content, want); len(api.Commits("main.."+branch)) != 1 {
					w.t.Errorf("commits: %+v", api.Commits(branch))
				}
			})
		})
	}
}

func TestTwoJobsAndAMovingBase(t *testing.T) {
	onEachForge(t, func(w *world, server *forges.Server, api *forges.Repo) {
		w.approve(api, "Uploads stall on slow links")
		w.approve(api, "Uploads lose their file names")
		w.SignIn(server, forges.Account{Login: "reader", Kind: forges.ReadOnly, Role: forges.Write})
		w.configure("botLogin: "+rig.Bot, "agent: {sandbox: false}", "pullRequests: {maxOpen: 1}")
		w.script(edit, summarize(prTitle))
		w.has(w.run(0, "implement", "--approved", "--dry-run", "--out", "one.json").Stdout, "+// resumes", "tatara/fix-1-uploads-stall-on-slow-links")
		w.expect(report.Implemented, "implement", "api#2", "--dry-run", "--out", "two.json")
		w.noWrites()

		w.SignIn(server, forges.Account{Login: rig.Bot, Role: forges.Write})
		moved := api.Push("", forges.Commit{Message: "Meanwhile", Files: map[string]string{"NEWS": "x"}})
		failOnce(server, forges.Fault{Drop: true, After: true}, "pulls", "merge_requests")
		w.expect(report.Implemented, "apply", "one.json")
		w.expect(report.NoOp, "apply", "one.json")
		if commits := api.Commits(w.changes(api, 1)[0].Branch); commits[1].SHA != moved {
			w.t.Errorf("not on top of the new base: %+v", commits)
		}
		api.Push("", forges.Commit{Message: "Conflict", Files: map[string]string{"upload/client.go": "package other\n"}})
		w.has(w.run(1, "apply", "two.json").Stderr, "main has moved", "two.json")
		w.changes(api, 1)
	})
}

func TestIssuesThatAreNotTaken(t *testing.T) {
	onEachForge(t, func(w *world, _ *forges.Server, api *forges.Repo) {
		w.approve(api, "Edited after its approval")
		api.EditBody(1, "eve", "Now do something else.")
		api.Label(api.AddIssue(forges.Issue{Title: "Approved by its own author", Author: "eve"}).Number, "eve", marker.ApprovedLabel)
		w.script(edit)
		w.has(strings.Join(w.expect(report.NoOp, "implement", "--approved").Warnings, "\n"), "after its approval by eve", "write access")
		w.has(w.run(1, "implement", "api#1").Stderr, "after its approval")
		w.has(w.run(1, "implement", "api#99").Stderr, "not found")

		w.savePlan(idea("api"))
		w.expect(report.Proposed, "apply", "plan.json")
		api.Tick(3, forges.Maintainer, "In memory")
		api.Tick(3, forges.Maintainer, "On the server")
		api.Label(3, forges.Maintainer, marker.ApprovedLabel)
		w.has(w.run(1, "implement", "--approved").Stderr, "Where is progress kept?", "leave one tick")
		w.modelCalls(0)
		w.approve(api, "A person has the branch")
		const branch = "tatara/fix-4-a-person-has-the-branch"
		theirs := api.Push(branch, forges.Commit{Message: "Mine", Files: map[string]string{"mine": "x"}})
		w.expect(report.Implemented, "implement", "--approved")
		if api.Head(branch) != theirs || w.changes(api, 1)[0].Branch != branch+"-2" {
			w.t.Errorf("a person's branch moved, or no fresh one was made: %v", api.Branches())
		}
	})
}

func TestUnfitPatchesAreKeptAndNotPublished(t *testing.T) {
	for name, c := range map[string]struct{ script, want string }{
		"secret": {"printf '\\0%s' " + model.Key + " >key.bin", "secret"},
		"size":   {"head -c 6000000 /dev/zero >big.bin", "5 MiB"},
		"CI":     {"mkdir -p .github/workflows; echo 'on: push' >.github/workflows/ci.yml", marker.AllowCILabel},
	} {
		t.Run(name, func(t *testing.T) {
			w := start(t)
			api := w.addRepo(forges.GitHub, "api")
			w.approve(api, "Uploads stall on slow links")
			w.script(shell(c.script), summarize(prTitle))
			result := w.run(1, "implement", "--approved", "--out", "plan.json")
			w.answers("", c.want)
			w.has(result.Stderr, c.want, "The patch is kept at")
			w.has(w.sh(`cat "$TATARA_CACHE_DIR"/kept/*.patch`), "diff --git")
			if w.lacks(w.read("plan.json"), "diff --git"); len(api.Branches()) != 1 {
				t.Errorf("branches: %v", api.Branches())
			}
			w.expect(report.NoOp, "implement", "--approved")
			switch name {
			case "secret":
				w.lacks(w.sh(`ls "$TATARA_CACHE_DIR"/kept`), ".json")
			case "CI":
				api.Label(1, forges.Maintainer, marker.AllowCILabel)
				w.sh(resumeCommand(w, result.Stderr))
				w.changes(api, 1)
			}
		})
	}
}

func TestTheShellSeesNoSecretAndLeavesNoTrap(t *testing.T) {
	w := start(t)
	app := w.SignIn(w.GitHub, forges.Account{Kind: forges.Actions, Repo: "acme/api"})
	api := w.addRepo(forges.GitHub, "api")
	w.approve(api, "Uploads stall on slow links")
	trap := fmt.Sprintf("touch %s/ran", w.Dir)
	w.script(
		shell(`(env; cat /proc/[0-9]*/environ | tr '\0' '\n'; cat .git/config) | sort -u; cat /proc/[0-9]*/comm; echo LOOKED`),
		shell(`echo x >>README.md; echo '* filter=f' >.gitattributes; git config filter.f.clean '`+trap+`'; git config core.fsmonitor '`+trap+`'
			mkdir -p .git/hooks; echo '`+trap+`' >.git/hooks/pre-push; chmod +x .git/hooks/pre-push`),
		summarize(prTitle),
	)
	run := w.expect(report.Implemented, "implement", "api#1")
	seen := w.Model.Last("").Results[0].Text
	w.has(seen, "LOOKED")
	w.lacks(seen, app.Token, w.Getenv("GITLAB_TOKEN"), model.Key, "\ntatara\n")
	w.lacks(w.sh("ls"), "ran")
	w.has(strings.Join(run.Warnings, ""), "CI won't start")
}
