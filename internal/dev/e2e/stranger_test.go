package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"tatara/internal/config"
	"tatara/internal/dev/standin/forges"
	"tatara/internal/dev/standin/rig"
)

func TestAStrangersSettingsStayInsideTheirRepository(t *testing.T) {
	onEachForge(t, func(w *world, server *forges.Server, api *forges.Repo) {
		theirs := server.AddRepo(forges.RepoSpec{Path: "eve/tool", Files: files, Visibility: forges.Public})
		theirs.Grant(rig.Bot, forges.NoRole)
		w.sh("git init -q . && git remote add origin " + theirs.URL + ".git")
		w.Setenv("TATARA_DASHBOARD")
		write := func(text string) {
			if err := os.WriteFile(filepath.Join(w.Dir, config.FileName), []byte(text), 0o600); err != nil {
				w.t.Fatal(err)
			}
		}
		// With no approval, this command has nothing to do once it has accepted the settings.
		run := func(exit int, more ...string) string {
			w.t.Helper()
			return w.run(exit, append([]string{"implement", "--approved", "--dry-run"}, more...)...).Stderr
		}
		for text, want := range map[string]string{
			"agent: {sandbox: false}":    "turns the sandbox off",
			"agent: {sandbox: Auto}":     "allows a weaker sandbox",
			"allowPrivateToPublic: true": "private text",
			"sources: [internet]":        "the internet",
			"repos: " + api.URL:          "another owner's repositories",
			"dashboard: " + api.URL:      "the dashboard in another owner's",
		} {
			write(text)
			w.has(run(2), want, "--config .tatara.yaml")
			run(0, "--config", config.FileName)
		}

		write("charter: Speed.\nagent: {effort: low}")
		run(0)
		write("repos: " + api.URL)
		run(0, "--repo", api.URL)
		w.run(0, "context")
		write("agent: {sandbox: false}")
		w.Setenv("TATARA_AGENT_SANDBOX=false")
		run(0)
		w.Setenv("TATARA_AGENT_SANDBOX")

		w.t.Log("A member's checkout may set anything, unless it is a fork of a stranger's.")
		w.sh("git remote set-url origin " + api.URL)
		run(0)
		w.sh("git remote add upstream " + theirs.URL)
		w.has(run(2), "turns the sandbox off")
		w.Setenv("GITLAB_CI=true", "CI_PROJECT_VISIBILITY=private")
		run(0)
	})
}
