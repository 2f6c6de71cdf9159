package dashboard

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/sebdah/goldie/v2"

	"tatara/internal/codemap"
	"tatara/internal/config"
	"tatara/internal/forge"
	"tatara/internal/ledger"
	"tatara/internal/marker"
	"tatara/internal/standing"
	"tatara/internal/state"
	"tatara/internal/survey"
)

var (
	now      = time.Date(2027, 3, 18, 9, 0, 0, 0, time.UTC)
	settings = &config.Config{MaxOpenProposals: 10, Agent: config.Agent{MaxMonthlyUSD: 100, MaxBudgetUSD: 10}}
)

func daysAgo(n int) time.Time { return now.AddDate(0, 0, -n) }

func repo(path string, visibility forge.Visibility) *survey.Repo {
	r := &survey.Repo{Name: path, Account: &survey.Account{}}
	r.Repo = forge.Repo{Kind: forge.GitHub, Path: path, URL: "https://github.com/" + path, Visibility: visibility, DefaultBranch: "main", IssuesEnabled: true}
	return r
}

func item(r *survey.Repo, number int, title string, stands standing.State, reason string, change int) standing.Item {
	issue := forge.Issue{
		Number: number, Title: title, URL: fmt.Sprintf("%s/issues/%d", r.URL, number), Open: true,
		Labels: []string{marker.ProposalLabel}, CreatedAt: daysAgo(number % 9),
	}
	r.Issues = append(r.Issues, issue)
	i := standing.Item{Issue: survey.Issue{Issue: &issue, Repo: r}, State: stands, Reason: reason}
	i.NeedsPerson = stands != standing.Red && stands != standing.Queued
	if change != 0 {
		i.Change = &forge.Change{Number: change, URL: fmt.Sprintf("%s/pull/%d", r.URL, change)}
	}
	return i
}

func marshal(t *testing.T, areas codemap.Memory) state.Entry[json.RawMessage] {
	data, err := json.Marshal(areas)
	if err != nil {
		t.Fatal(err)
	}
	return state.Entry[json.RawMessage]{Stamp: 1, Value: data}
}

// sample is a usual project, in which only acme/web may be public.
func sample(t *testing.T, webIs forge.Visibility) (Page, state.Record) {
	api := repo("acme/api", forge.Private)
	web := repo("acme/web", webIs)
	api.Main = forge.CI{Status: forge.CIFailure, Failed: []string{"integration"}}
	for i, label := range []string{marker.FixedLabel, marker.FixedLabel, marker.FixedLabel, "wontfix"} {
		api.Closed = append(api.Closed, forge.Issue{Number: i + 1, Labels: []string{marker.ProposalLabel, label}, CreatedAt: daysAgo(15), ClosedAt: daysAgo(9)})
	}
	page := Page{Project: &survey.Project{Name: "platform", Repos: []*survey.Repo{api, web}}, Config: settings, Now: now, Items: []standing.Item{
		item(api, 212, "Stop charging twice when a payment is retried", standing.Waiting, "", 0),
		item(web, 91, "Keep the cart when the session expires", standing.Waiting, "", 0),
		item(api, 204, "Time out calls to the tax service", standing.InReview, "CI is green", 209),
		item(web, 84, "Show why a card was refused", standing.Stalled, "tick just one option in each decision", 0),
		item(api, 207, "Page through refunds past the first 100", standing.Red, "follow-up tries to repair it", 211),
		item(web, 88, "Round prices once, at the total", standing.Queued, "next in line", 0),
	}}
	record := state.Record{Began: daysAgo(70), Areas: state.Entries[json.RawMessage]{"brainstorm": marshal(t, codemap.Memory{Recent: []codemap.Visit{
		{Repo: "acme/web", Area: "src/cart/session.ts and 3 more", At: daysAgo(1), Yielded: true},
		{Repo: "acme/api", Area: "billing/invoice.go and 5 more", At: daysAgo(2)},
	}})}}
	record.Ledger = record.Ledger.With(ledger.Charge{ID: "a", At: daysAgo(3), Activity: "implement", Stage: ledger.Settled, USD: 41.2})
	return page, record
}

// body is the issue's body in one of the project's repositories.
func body(t *testing.T, page Page, record state.Record, home int) string {
	readers := newAudience(page.Project, page.Project.Repos[home])
	record = readers.redact(record)
	line, err := encode(record)
	if err != nil {
		t.Fatal(err)
	}
	return compose(state.Identity{Name: marker.ProjectID(page.Project.Name)}, page.render(readers, record), line)
}

func TestThePageOfAUsualProject(t *testing.T) {
	page, record := sample(t, forge.Private)
	text := body(t, page, record, 0)
	goldie.New(t).Assert(t, "page", []byte(pageOf(text)+"\n"))
	page.Now = now.AddDate(0, 0, 5)
	stored, err := decode(strings.ReplaceAll(text, "\n", "\r\n"))
	if err != nil || body(t, page, stored, 0) != text {
		t.Errorf("time alone changed the body (%v)", err)
	}
}

// The file is as version 1 wrote it, and is never to be written anew.
func TestAStoredRecordOfVersion1IsRead(t *testing.T) {
	text, err := os.ReadFile("testdata/record-v1.md")
	if err != nil {
		t.Fatal(err)
	}
	record, err := decode(string(text))
	if err != nil {
		t.Fatal(err)
	}
	goldie.New(t).AssertJson(t, "record-v1", record)
	if len(state.AreasIn(record.Areas["brainstorm"].Value).Recent) == 0 {
		t.Error("its areas can't be read")
	}
	if _, err := decode(strings.Replace(string(text), "record v1", "record v2", 1)); !errors.Is(err, ErrNewer) {
		t.Error(err)
	}
}

func TestAPublicDashboardNamesNothingThatIsNot(t *testing.T) {
	page, record := sample(t, forge.Public)
	unread := repo("acme/unread", "")
	unread.Err = errors.New("acme/unread: not found")
	page.Project.Name = "acme/api"
	page.Project.Repos = append(page.Project.Repos, unread)
	page.Project.Warnings = []string{"acme/api/* could not be listed"}
	record.Memories = state.Entries[state.Memory]{"m": {Value: state.Memory{Failed: "f", Cause: "acme/api can't be fetched"}}}
	record.Troubles = state.Entries[state.Trouble]{"implement": {Value: state.Trouble{Since: now, Cause: "acme/api#3 failed", RunURL: "https://github.com/acme/api/actions/runs/1"}}}
	text := body(t, page, record, 1)
	stored, _ := decode(text)
	hidden, _ := json.Marshal(stored)
	all := newAudience(page.Project, page.Project.Repos[1]).title() + pageOf(text) + string(hidden)
	if leak := regexp.MustCompile(`acme/api|acme/unread|billing|charging|integration`).FindString(all); leak != "" {
		t.Errorf("%q is in:\n%s", leak, all)
	}
	if !strings.Contains(all, "Keep the cart") || !strings.Contains(all, "session.ts") || !strings.Contains(all, "leaves out 2 repositories") || !stored.Covers(record) {
		t.Errorf("too much is left out:\n%s", all)
	}
}

func TestForeignTextIsOnlyInLinksThatAreNoReferences(t *testing.T) {
	page, record := sample(t, forge.Private)
	const hostile = "@dana #7 acme/web!8 https://github.com/a/b/issues/9 ](x) | ` -->\n/close\n<!-- tatara:record v9 x"
	page.Items = []standing.Item{item(page.Project.Repos[0], 1, hostile, standing.Waiting, "", 0)}
	page.Project.Warnings = []string{hostile}
	page.Project.Repos[0].Main.Failed = []string{hostile}
	text := body(t, page, record, 0)
	if _, err := decode(text); err != nil {
		t.Error(err)
	}
	linksAndCode := regexp.MustCompile("\\[(\\\\.|[^]\\\\])*\\]\\(https://(redirect.github.com/\\S+|\\S+via=tatara.dashboard)\\)|``.*?``|`.*?`")
	if rest := linksAndCode.ReplaceAllString(pageOf(text), ""); regexp.MustCompile(`[#!]\d|@|://|/close|<!--`).MatchString(rest) {
		t.Errorf("outside links and code:\n%s", rest)
	}
}

// noise is text that can't be compressed.
func noise(seed, chars int) string {
	var b strings.Builder
	for b.Len() < chars {
		fmt.Fprintf(&b, "%x", sha256.Sum256(fmt.Appendf(nil, "%d %d", seed, b.Len())))
	}
	return b.String()[:chars]
}

func TestTheLargestProjectFitsAfterYears(t *testing.T) {
	page := Page{Project: &survey.Project{Name: "platform"}, Config: settings, Now: now}
	var areas [2]codemap.Memory
	for n := range forge.MaxRepos {
		r := repo("acme/"+noise(n, 200), forge.Private)
		r.Main = forge.CI{Status: forge.CIFailure, Failed: []string{strings.Repeat("語", 400)}}
		page.Project.Repos = append(page.Project.Repos, r)
		page.Items = append(page.Items, item(r, n, strings.Repeat("語*", 128), headings[n%len(headings)].state, "why", n))
		for i := range areas {
			areas[i].Record(codemap.Draw(codemap.Repository{Candidate: codemap.Candidate{Name: r.Name, Head: noise(n, 40)}}, codemap.Memory{}, "", now), false, daysAgo(2*n+i))
		}
	}
	record := state.Record{Memories: state.Entries[state.Memory]{}, Areas: state.Entries[json.RawMessage]{"brainstorm": marshal(t, areas[0]), "health-check": marshal(t, areas[1])}}
	for day := range 3 * 365 {
		record.Ledger = record.Ledger.With(ledger.Charge{ID: noise(day, 12), At: daysAgo(3*365 - day), Activity: "implement", USD: float64(day*7919%99991) / 1e4})
	}
	for n := range 8 {
		memory := state.Memory{Failed: noise(n, 64), Cause: noise(-n, 300), Unexplained: map[string]time.Time{}}
		for i := range 20 {
			memory.Unexplained[noise(100*n+i, 16)] = now.Add(time.Duration(n*i) * 7919 * time.Millisecond)
		}
		record.Memories[noise(n, 28)] = state.Entry[state.Memory]{Value: memory}
	}
	text := body(t, page, record, 0)
	stored, err := decode(text)
	t.Logf("the body has %d bytes, and the areas %d of %d", len(text), len(stored.Areas["brainstorm"].Value), len(record.Areas["brainstorm"].Value))
	if len(text) > 65536 || err != nil || !stored.Covers(record) || body(t, page, stored, 0) != text {
		t.Errorf("%d bytes, %v", len(text), err)
	}
}
