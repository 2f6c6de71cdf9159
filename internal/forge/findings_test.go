package forge_test

import (
	"net/http"
	"strings"
	"testing"

	"tatara/internal/dev/standin/forges"
	"tatara/internal/fault"
	"tatara/internal/forge"
)

func TestLatelyClosedTakesOneRequest(t *testing.T) {
	onBoth(t, func(f *fixture) {
		r := f.add("acme/api")
		r.AddIssue(forges.Issue{Title: "Old, closed last", Author: "eve", CreatedAt: day(1), ClosedAt: day(20)})
		r.AddIssue(forges.Issue{Title: "Discussed since", CreatedAt: day(1), ClosedAt: day(19), UpdatedAt: day(25)})
		addIssues(r, 150, forges.Issue{CreatedAt: day(2), ClosedAt: day(3)})
		r.AddIssue(forges.Issue{Title: "Open"})
		if !f.onGitHub() {
			r.AddIssue(forges.Issue{Title: "Secret", Confidential: true, ClosedAt: day(21)})
		}
		repo := f.repo(r)
		f.server.ResetLog()
		closed, err := f.LatelyClosed(f.Context(), repo)
		f.ok(err)
		same(f, "first", titles(closed[:3]), []string{"Old, closed last", "Discussed since", "One of many"})
		same(f, "issues and requests", []int{len(closed), len(f.server.Requests())}, []int{100, 1})
	})
}

func TestWhatIsFiledPrivatelyShowsOnlyThere(t *testing.T) {
	onBoth(t, func(f *fixture) {
		r := f.server.AddRepo(forges.RepoSpec{Path: "acme/api", Visibility: forges.Public})
		if f.onGitHub() {
			f = f.as(forges.Account{Login: "tatara", Kind: forges.App, Advisories: true})
			r.AddAdvisory(forges.Advisory{Summary: "Dismissed", Author: f.bot, State: "closed"})
			for range 120 {
				r.AddAdvisory(forges.Advisory{Summary: "A stranger's report", Author: "eve", State: "triage"})
			}
		} else {
			r.AddIssue(forges.Issue{Title: "Dismissed", Author: f.bot, Confidential: true, Closed: true})
			addIssues(r, 120, forges.Issue{Author: "eve", Confidential: true})
		}
		r.AddIssue(forges.Issue{Title: "Public", Author: f.bot})
		repo := f.repo(r)
		made, err := f.FilePrivately(f.Context(), repo, "A path escapes", "The details", []string{proposalLabel})
		f.ok(err)
		same(f, "writes and quick actions", []int{len(f.server.Writes()), len(f.server.Effects().QuickActions)}, []int{1, 0})
		same(f, "has a number", made.Number != 0, !f.onGitHub())
		same(f, "surveyed", titles(f.state(r).Issues), []string{"Public"})

		filed, err := f.PrivatelyFiled(f.Context(), repo, forge.Bot{f.bot})
		f.ok(err)
		same(f, "filed", titles(filed), []string{"A path escapes", "Dismissed"})
		same(f, "the new one", filed[0], made)
		same(f, "state", []any{made.Body, made.Open, filed[1].Open}, []any{"The details", true, false})
		seen, err := f.as(forges.Account{Login: "visitor"}).PrivatelyFiled(f.Context(), repo, forge.Bot{f.bot})
		f.ok(err)
		same(f, "seen by a visitor", len(seen), 0)
	})
}

func TestAnAdvisoryIsCutToItsLimits(t *testing.T) {
	f := start(t, forge.GitHub).as(forges.Account{Login: "admin", Role: forges.Admin})
	r := f.add("acme/api")
	_, err := f.FilePrivately(f.Context(), f.repo(r), strings.Repeat("é", 1025), "Start"+strings.Repeat("é", 65536), nil)
	f.ok(err)
	same(f, "start", r.Advisories()[0].Description[:5], "Start")
}

func TestAnIssueThatIsNotConfidentialIsAnError(t *testing.T) {
	f := start(t, forge.GitLab)
	f.always(forges.Fault{Status: http.StatusCreated, Body: `{"id":70,"iid":1,"web_url":"the-issue","confidential":false}`})
	_, err := f.FilePrivately(f.Context(), forge.Repo{Path: "acme/api"}, "A path escapes", "The details", nil)
	f.fails(err, nil, "the-issue", "by hand")
}

func TestTheRightToFilePrivatelyAgreesWithTheForge(t *testing.T) {
	const permission = "Repository security advisories: write"
	for name, c := range map[string]struct {
		kind    forge.Kind
		account forges.Account
		noAPI   bool
		want    forge.Right
		advice  string
		works   bool
	}{
		"Actions":          {forge.GitHub, forges.Account{Kind: forges.Actions, Repo: "acme/api"}, false, forge.Denied, "Actions token can't", false},
		"App":              {forge.GitHub, forges.Account{Kind: forges.App}, false, forge.Untold, permission, false},
		"permitted App":    {forge.GitHub, forges.Account{Kind: forges.App, Advisories: true}, false, forge.Untold, permission, true},
		"read-only admin":  {forge.GitHub, forges.Account{Kind: forges.ReadOnly, Role: forges.Admin}, false, forge.Untold, permission, false},
		"writer":           {forge.GitHub, forges.Account{Role: forges.Write}, false, forge.Denied, "security manager", false},
		"security manager": {forge.GitHub, forges.Account{Role: forges.Read, SecurityManager: true}, false, forge.Allowed, "", true},
		"admin":            {forge.GitHub, forges.Account{Role: forges.Admin}, false, forge.Allowed, "", true},
		"no API":           {forge.GitHub, forges.Account{Role: forges.Admin}, true, forge.Denied, "Enterprise Server", false},
		"guest":            {forge.GitLab, forges.Account{Role: forges.Read}, false, forge.Allowed, "", true},
		"read_api":         {forge.GitLab, forges.Account{Kind: forges.ReadOnly, Role: forges.Admin}, false, forge.Denied, "api scope", false},
	} {
		t.Run(name, func(t *testing.T) {
			if c.account.Kind != forges.Actions {
				c.account.Login = "dana"
			}
			f := start(t, c.kind).as(c.account)
			repo := f.repo(f.server.AddRepo(forges.RepoSpec{Path: "acme/api", Visibility: forges.Public, NoAdvisories: c.noAPI}))
			rights, err := f.Rights(f.Context(), repo)
			f.ok(err)
			if rights.FilePrivately != c.want || !strings.Contains(rights.PrivateAdvice, c.advice) || c.advice == "" && rights.PrivateAdvice != "" {
				f.Errorf("got %+v, want %s with %q", rights, c.want, c.advice)
			}
			_, err = f.FilePrivately(f.Context(), repo, "A path escapes", "The details", nil)
			same(f, "filed, and refused for good", []bool{err == nil, fault.Of(err) == fault.Final}, []bool{c.works, !c.works})
		})
	}
}

func TestATokenThatGitLabIgnoresIsRejected(t *testing.T) {
	f := start(t, forge.GitLab)
	r := f.server.AddRepo(forges.RepoSpec{Path: "acme/api", Visibility: forges.Public})
	_, err := f.withToken("", "").Rights(f.Context(), f.repo(r))
	f.fails(err, forge.ErrUnauthorized)
}

func TestAnAppsEmptyListOfScopesDeniesNothing(t *testing.T) {
	f := start(t, forge.GitHub)
	f.always(forges.Fault{Header: http.Header{"X-OAuth-Scopes": {""}}})
	f.expectRights(f.add("acme/api"), "unknown unknown unknown", "")
}
