package e2e

import (
	"strings"
	"testing"

	"tatara/internal/dev/standin/forges"
	"tatara/internal/landlock"
	"tatara/internal/report"
)

// moveToContainer keeps the full sandbox from starting, as a Docker runner does.
func (w *world) moveToContainer() {
	w.sh(`mkdir bin; printf '#!/bin/sh\necho "bwrap: No permissions to create new namespace" >&2; exit 1\n' | tee bin/bwrap >bin/sandbox-exec; chmod +x bin/*`)
	w.Setenv("PATH=" + w.path("bin") + ":" + w.Getenv("PATH"))
}

func TestWithNoSandboxImplementStopsAndExplains(t *testing.T) {
	w := start(t)
	w.approve(w.addRepo(forges.GitHub, "api"), "Uploads stall on slow links")
	w.moveToContainer()
	w.script(edit)
	w.has(w.run(1, "implement", "--approved").Stderr, "No permissions", "agent.sandbox: auto", "tatara apply")
	w.modelCalls(0)
}

func TestInAContainerAProofIsMendedWithNoSecretInReach(t *testing.T) {
	if err := landlock.Available(); err != nil {
		t.Skip(err)
	}
	for kind, project := range map[forges.Kind]buggy{forges.GitHub: goProject, forges.GitLab: nodeProject} {
		t.Run(project.source, func(t *testing.T) {
			w := start(t)
			api := project.file(w, kind)
			w.moveToContainer()
			w.write(w.Home+"/notes.txt", "HOME-CONTENT")
			w.Setenv("TATARA_AGENT_SANDBOX=AUTO")
			w.has(w.run(0, "doctor").Stdout, "would use Landlock")

			// The names are searched for, since tatara would mask the values.
			look := shell(`{ env; cat /proc/[0-9]*/environ ` + w.Home + `/notes.txt; } 2>/dev/null |
				grep -a -o -E '(API_KEY|GH_TOKEN|GITLAB_TOKEN|TMPDIR)=|HOME-CONTENT' | sort -u`)
			w.script(look, project.mend(), summarize(prTitle))
			w.expect(report.Implemented, "implement", "--approved")
			if seen := strings.TrimSpace(w.answers("", "", "")[0].Text); seen != "TMPDIR=" {
				t.Errorf("the shell saw %q", seen)
			}
			w.has(w.changes(api, 1)[0].Body, "Before the change it failed as the issue says", "After the change it passes", "Closes #1")
		})
	}
}

func TestInAContainerAProofThatNeedsTheFullSandboxMakesNoDraft(t *testing.T) {
	if err := landlock.Available(); err != nil {
		t.Skip(err)
	}
	w := start(t)
	project := nodeProject
	project.proof.Command = "mktemp /tmp/proof-XXXXXX && " + project.proof.Command
	api := project.file(w, forges.GitLab)
	w.moveToContainer()
	w.Setenv("TATARA_AGENT_SANDBOX=auto")
	w.script(project.mend(), summarize(prTitle))
	w.expect(report.Implemented, "implement", "--approved")
	w.lacks(w.answers("", "")[1].Text, "still fails")
	w.has(w.changes(api, 1)[0].Body, "proof was not run: it may need bubblewrap", "Closes #1")
}
