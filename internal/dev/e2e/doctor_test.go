package e2e

import (
	"testing"

	"tatara/internal/agent"
	"tatara/internal/dev/standin/forges"
	"tatara/internal/report"
)

func TestDoctorKnowsTheUsualMistakes(t *testing.T) {
	for name, c := range map[string]struct {
		mistake func(*world)
		exit    int
		want    []string
	}{
		"none": {func(*world) {}, 0, []string{"as acme-bot", "may read, file issues, label, push", agent.PinnedVersion, "✓ git", "sandbox", "A brainstorm can run"}},
		"job token": {func(w *world) {
			w.Setenv("CI_JOB_TOKEN=" + w.SignIn(w.GitLab, forges.Account{Login: "ci", Kind: forges.JobToken}).Token)
		}, 1, []string{"CI_JOB_TOKEN can't", "api scope"}},
		"Actions token on a second repository": {func(w *world) {
			w.SignIn(w.GitHub, forges.Account{Kind: forges.Actions, Repo: "acme/api"})
			w.Setenv("GITHUB_ACTIONS=true", "GITHUB_REPOSITORY=acme/api")
		}, 1, []string{"✗ acme/web: the Actions token covers only acme/api", "GitHub App"}},
		"no right to label": {func(w *world) { w.SignIn(w.GitHub, forges.Account{Login: "reader", Role: forges.Read}) },
			0, []string{"! acme/api, acme/web: the token may not label", "fix:"}},
		"read_api scope": {func(w *world) {
			w.SignIn(w.GitLab, forges.Account{Login: "ro", Kind: forges.ReadOnly, Role: forges.Write})
		},
			1, []string{"✗ acme/infra/dns: the token may not file issues", "api"}},
		"expired token": {func(w *world) { w.Setenv("GH_TOKEN=expired-token") }, 1, []string{"✗ token", "rejected"}},
		"no claude":     {func(w *world) { w.Setenv("TATARA_CLAUDE=/nonexistent") }, 1, []string{"✗ claude"}},
		"not signed in": {func(w *world) { w.Setenv("ANTHROPIC_API_KEY") }, 1, []string{"✗ claude sign-in"}},
		"a typo":        {func(w *world) { w.configure("chater: x") }, 1, []string{`"charter"`, "✓ git"}},
	} {
		t.Run(name, func(t *testing.T) {
			w := start(t)
			w.needClaude()
			w.addRepo(forges.GitHub, "api")
			w.addRepo(forges.GitHub, "web")
			w.addRepo(forges.GitLab, "dns")
			c.mistake(w)
			w.has(w.run(c.exit, "doctor").Stdout, c.want...)
			w.noWrites()
			w.modelCalls(0)
		})
	}
}

func TestDoctorCountsTheBacklogAsARunDoes(t *testing.T) {
	onEachForge(t, func(w *world, server *forges.Server, api *forges.Repo) {
		w.needClaude()
		w.configure("maxOpenProposals: 2")
		first, replaceToken := w.signInAsMachine(server, api)
		api.AddIssue(proposalBy(first.Login, "unlabelled"))
		api.AddIssue(proposalBy("eve", "forged"))
		replaceToken()
		w.lacks(w.run(0, "doctor").Stdout, "backlog")

		api.AddIssue(proposalBy(first.Login, "also-unlabelled"))
		w.has(w.run(0, "doctor").Stdout, "! backlog")
		w.expect(report.AtCap, "brainstorm")
	})
}
