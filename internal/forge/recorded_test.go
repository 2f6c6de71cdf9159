package forge_test

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"tatara/internal/fault"
	"tatara/internal/forge"
	"tatara/internal/forge/github"
	"tatara/internal/forge/transport/clocktest"
)

// exchange is a request to github.com and its reply, as @octokit/fixtures recorded them.
type exchange struct {
	Method, Path string
	Status       int
	Headers      map[string]json.RawMessage
	Response     json.RawMessage
}

// replay is an adapter in front of one scenario's recordings.
type replay struct {
	*fixture
	repo forge.Repo
	// sent holds the bodies of the writes.
	sent chan []byte
}

func startReplay(t *testing.T, scenario string) *replay {
	const variable = "TATARA_TEST_GITHUB_FIXTURES"
	if os.Getenv(variable) == "" {
		t.Skip(variable + " is not set; `make test` installs @octokit/fixtures and sets it")
	}
	r := &replay{fixture: &fixture{T: t}, repo: forge.Repo{Path: "octokit-fixture-org/" + scenario}, sent: make(chan []byte, 10)}
	recorded, err := os.ReadFile(filepath.Join(os.Getenv(variable), scenario, "normalized-fixture.json"))
	r.ok(err)
	var exchanges []exchange
	r.ok(json.Unmarshal(recorded, &exchanges))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) { r.serve(w, req, exchanges) }))
	t.Cleanup(server.Close)
	r.Forge, err = github.NewWithClock(forge.Host{URL: server.URL, Token: "ghp_dummy"}, clocktest.New())
	r.ok(err)
	return r
}

// serve gives the first recording of a method and a path, or that of a later page. No scenario holds a GraphQL query, so one finds nothing.
func (r *replay) serve(w http.ResponseWriter, req *http.Request, exchanges []exchange) {
	path, isREST := strings.CutPrefix(req.URL.Path, "/api/v3")
	if !isREST {
		_, _ = io.WriteString(w, `{"data":{"f0":{"label":null}}}`)
		return
	}
	at := slices.IndexFunc(exchanges, func(e exchange) bool {
		recorded, query, _ := strings.Cut(e.Path, "?")
		if page := req.URL.Query().Get("page"); page != "" && page != "1" {
			// A later page was recorded under the repository's number.
			return strings.HasSuffix(query, "&page="+page)
		}
		return strings.EqualFold(e.Method, req.Method) && recorded == path
	})
	if at < 0 {
		http.NotFound(w, req)
		return
	}
	if body, _ := io.ReadAll(req.Body); len(body) > 0 {
		r.sent <- bytes.TrimSpace(body)
	}
	for name, raw := range exchanges[at].Headers {
		var value string
		if json.Unmarshal(raw, &value) == nil && name != "content-length" {
			// Redirects and links must lead back here.
			w.Header().Set(name, strings.ReplaceAll(value, "https://api.github.com", "http://"+req.Host+"/api/v3"))
		}
	}
	w.WriteHeader(exchanges[at].Status)
	_, _ = w.Write(exchanges[at].Response)
}

func TestRecordedIssueAndItsLabels(t *testing.T) {
	r := startReplay(t, "add-labels-to-issue")
	issue, err := r.CreateIssue(t.Context(), r.repo, "Issue without a label", "", nil)
	r.ok(err)
	at := time.Date(2017, time.October, 10, 16, 0, 0, 0, time.UTC)
	same(r.fixture, "issue", issue, forge.Issue{
		Number: 1, Title: "Issue without a label", Author: "octokit-fixture-user-a", Open: true, CreatedAt: at, UpdatedAt: at,
		URL: "https://github.com/" + r.repo.Path + "/issues/1",
	})
	labels, err := r.AddLabels(t.Context(), r.repo, 1, []string{"Foo", "bAr", "baZ"})
	r.ok(err)
	same(r.fixture, "labels", labels, []string{"Foo", "bAr", "baZ"})
}

func TestRecordedNewLabel(t *testing.T) {
	r := startReplay(t, "labels")
	r.ok(r.EnsureLabels(t.Context(), r.repo, []forge.Label{{Name: "test-label", Color: "663399"}}))
	same(r.fixture, "writes", len(r.sent), 1)
	same(r.fixture, "request", string(<-r.sent), `{"name":"test-label","color":"663399","description":""}`)
}

func TestRecordedRefusal(t *testing.T) {
	r := startReplay(t, "errors")
	err := r.EnsureLabels(t.Context(), r.repo, []forge.Label{{Name: "foo", Color: "invalid"}})
	r.fails(err, nil, "Validation Failed: color invalid (HTTP 422)")
	same(r.fixture, "class", fault.Of(err), fault.Final)
}

func TestRecordedRights(t *testing.T) {
	for scenario, name := range map[string]string{"get-repository": "hello-world", "rename-repository": "rename-repository"} {
		t.Run(scenario, func(t *testing.T) {
			r := startReplay(t, scenario)
			rights, err := r.Rights(t.Context(), forge.Repo{Path: "octokit-fixture-org/" + name})
			r.ok(err)
			same(r.fixture, "rights", []forge.Right{rights.FileIssues, rights.Label, rights.Push}, slices.Repeat([]forge.Right{forge.Allowed}, 3))
		})
	}
}

func TestRecordedIssuesAreNotTakenForPullRequests(t *testing.T) {
	r := startReplay(t, "paginate-issues")
	changes, err := r.ChangesBy(t.Context(), r.repo, "octokit-fixture-user-a", time.Time{})
	r.ok(err)
	same(r.fixture, "pull requests", len(changes), 0)
}
