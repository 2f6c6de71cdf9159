package github

import (
	"strings"
	"testing"

	"tatara/internal/dev/standin/forges"
	"tatara/internal/forge"
)

// startTenant returns a stand-in, an App's account there, and a client with its token.
func startTenant(t *testing.T) (*forges.Server, forges.Account, *Client) {
	server, err := forges.Start(forge.GitHub, forges.Options{Tenant: true})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Close)
	app := server.AddAccount(forges.Account{Login: "tatara", Kind: forges.App})
	c, err := New(forge.Host{URL: server.URL, Token: app.Token})
	if err != nil {
		t.Fatal(err)
	}
	// The stand-in is on loopback, so its address can't say what it is.
	c.edition = tenant
	return server, app, c
}

func TestATenantsCommitAddress(t *testing.T) {
	_, app, c := startTenant(t)
	committer, err := c.Committer(t.Context(), app.Login)
	if err != nil || !strings.HasSuffix(committer.Email, "+tatara[bot]@users.noreply.ghe.com") {
		t.Errorf("got %q and %v", committer.Email, err)
	}
}

func TestATenantFindsAnAppsIssues(t *testing.T) {
	server, app, c := startTenant(t)
	repo := server.AddRepo(forges.RepoSpec{Path: "acme/api"})
	for _, closed := range []bool{true, false} {
		repo.AddIssue(forges.Issue{Title: "The App's", Author: app.Login, Closed: closed})
		for range 110 {
			repo.AddIssue(forges.Issue{Title: "A person's", Closed: closed})
		}
	}
	expectOne := func(what string, issues []forge.Issue) {
		if len(issues) != 1 || issues[0].Author != app.Login {
			t.Errorf("%s: got %d issues, want the App's alone", what, len(issues))
		}
	}
	request := forge.SurveyRequest{Paths: []string{repo.Path}, Bot: forge.Bot{app.Login}}
	expectOne("a survey", c.Survey(t.Context(), request)[0].Closed)
	request.Extent = forge.Glance
	expectOne("a glance", c.Survey(t.Context(), request)[0].Issues)
	closed, err := c.ClosedIssuesBy(t.Context(), []forge.AuthorRef{{Path: repo.Path, Login: app.Login}})
	if err != nil {
		t.Fatal(err)
	}
	expectOne("an earlier account's", closed[0])
}
