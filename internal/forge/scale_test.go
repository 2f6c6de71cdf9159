package forge_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"tatara/internal/dev/standin/forges"
	"tatara/internal/forge"
)

func (f *fixture) addMany(count int, fill func(*forges.Repo)) []string {
	paths := make([]string, count)
	for i := range paths {
		r := f.add(fmt.Sprintf("acme/service-%03d", i))
		fill(r)
		paths[i] = r.Path
	}
	return paths
}

func usual(r *forges.Repo) {
	addIssues(r, 30, forges.Issue{Labels: []string{"bug"}, Comments: []forges.Comment{{Body: "Seen"}}})
	addChanges(r, 10)
	r.SetCI(forges.Job{Name: "lint"}, forges.Job{Name: "test"})
}

func refs(paths []string, count int) []forge.IssueRef {
	refs := make([]forge.IssueRef, count)
	for i := range refs {
		refs[i] = forge.IssueRef{Path: paths[i%len(paths)], Number: 1 + i/len(paths)}
	}
	return refs
}

func TestTheUsualProjectTakesOneWave(t *testing.T) {
	onBoth(t, func(f *fixture) {
		paths := f.addMany(50, usual)
		f.whole(f.survey(paths...)...)
		sizes := pick(f.server.Requests(), func(r forges.Request) int { return r.Items })
		same(f, "survey requests", len(sizes), 8)
		atMost(f, "items in the largest reply", slices.Max(sizes), slices.Min(sizes)*7/6)

		_, err := f.Viewer(f.Context())
		f.ok(err)
		_, err = f.Engaged(f.Context(), refs(paths, 60), forge.Bot{f.bot})
		f.ok(err)
		_, err = f.LastComments(f.Context(), refs(paths, 20))
		f.ok(err)
		same(f, "all requests", len(f.server.Requests()), 17)
	})
}

func TestFiveHundredRepositoriesFitTheQuota(t *testing.T) {
	onBothWith(t, forges.Options{NoSchema: true}, func(f *fixture) {
		read := 0
		f.whole(f.Survey(f.Context(), forge.SurveyRequest{
			Paths: f.addMany(500, func(*forges.Repo) {}), ProposalLabel: proposalLabel, Bot: forge.Bot{f.bot, "helper"},
			Progress: func(repos int) { read += repos },
		})...)
		same(f, "progress", read, 500)
		same(f, "requests", len(f.server.Requests()), 56)
		atMost(f, "requests at once", f.server.PeakConcurrency(), 8)
		atMost(f, "points", f.server.Points(), 450)
	})
}

// The fixture fails the test when the forge refuses a query for its size or complexity.
func TestFullBatchesAreWithinGitLabsLimits(t *testing.T) {
	f := startWith(t, forge.GitLab, forges.Options{NoSchema: true})
	var paths []string
	for i := range 80 {
		r := f.server.AddRepo(forges.RepoSpec{Path: fmt.Sprintf("acme/%s/%d", strings.Repeat("group", 30), i), DefaultBranch: "trunk"})
		if i < 56 {
			addChanges(r, 21)
		}
		if i < 32 {
			addIssues(r, 110, forges.Issue{Closed: true, Labels: []string{proposalLabel}})
		}
		paths = append(paths, r.Path)
	}
	f.whole(f.Survey(f.Context(), forge.SurveyRequest{Paths: paths, ProposalLabel: proposalLabel, Bot: forge.Bot{f.bot, "helper"}})...)
	_, err := f.Engaged(f.Context(), refs(paths, 120), forge.Bot{f.bot})
	f.ok(err)
	_, err = f.LastComments(f.Context(), refs(paths, 56))
	f.ok(err)
	unknown := slices.ContainsFunc(f.Closings(f.Context(), refs(paths[:32], 32*40)), func(c forge.Closing) bool { return c.Unknown })
	same(f, "a closing is unknown", unknown, false)
}

func TestLongListsAreReadFromBothEnds(t *testing.T) {
	onBothWith(t, forges.Options{NoSchema: true}, func(f *fixture) {
		for _, count := range []int{50, 51, 250, 251, 450, 1234} {
			r := f.add(fmt.Sprint("acme/r", count))
			addIssues(r, count, forges.Issue{})
			f.server.ResetLog()
			issues := f.state(r).Issues
			same(f, "issues", len(issues), count)
			same(f, "ends", []int{issues[0].Number, issues[len(issues)-1].Number}, []int{count, 1})
			atMost(f, "requests", len(f.server.Requests()), count/100+3)
		}
	})
}

func TestNoIssueIsMissedWhileOthersAreClosed(t *testing.T) {
	onBothWith(t, forges.Options{NoSchema: true}, func(f *fixture) {
		r := f.add("acme/api")
		addIssues(r, 650, forges.Issue{})
		churn := sync.OnceFunc(func() {
			for number := 610; number <= 650; number++ {
				r.Close(number, "", "")
			}
			addIssues(r, 30, forges.Issue{})
		})
		f.always(forges.Fault{Then: churn})
		same(f, "issues", len(f.state(r).Issues), 650)
	})
}

func TestADamagedPageAtTheOldEndLosesNoIssue(t *testing.T) {
	f := startWith(t, forge.GitHub, forges.Options{NoSchema: true})
	r := f.add("acme/api")
	addIssues(r, 650, forges.Issue{})
	const damaged = `{"data": {"f0": {"issues": {"nodes": [null, {"number": 450, "state": "OPEN"}]}}},
		"errors": [{"type": "FORBIDDEN", "message": "no", "path": ["f0", "issues", "nodes", 0]}]}`
	f.server.OnRequest(func(request forges.Request) forges.Fault {
		if strings.Contains(request.Body, "direction: ASC") {
			return forges.Fault{Status: http.StatusOK, Body: damaged}
		}
		return forges.Fault{}
	})
	same(f, "issues", len(f.state(r).Issues), 650)
}

func TestTooManyIssuesFailAtOnce(t *testing.T) {
	onBothWith(t, forges.Options{NoSchema: true}, func(f *fixture) {
		r := f.add("acme/api")
		addIssues(r, forge.MaxIssuesPerRepo+1, forges.Issue{})
		f.fails(f.survey(r.Path)[0].IssuesErr, nil, "acme/api", "50001", "50000")
		same(f, "requests", len(f.server.Requests()), 1)
	})
}

func TestTimeoutsShrinkBatchesAndThenPages(t *testing.T) {
	// No reply of more than 45 items gets through.
	options := forges.Options{ItemLatency: time.Microsecond, TimeLimit: 45 * time.Microsecond}
	onBothWith(t, options, func(f *fixture) {
		paths := f.addMany(20, func(r *forges.Repo) { addIssues(r, 20, forges.Issue{}) })
		big := f.server.Repo(paths[3])
		addIssues(big, 300, forges.Issue{})
		addChanges(big, 45)
		states := f.survey(paths...)
		f.whole(states...)
		want := slices.Repeat([]int{20}, 20)
		want[3] = 320 + forge.ChangesPerRepo
		same(f, "read", pick(states, func(s forge.State) int { return len(s.Issues) + len(s.Changes) }), want)
		same(f, "waits", f.clock.Slept(), nil)
	})
}

func TestARepositoryThatBreaksQueriesCostsOnlyItself(t *testing.T) {
	onBoth(t, func(f *fixture) {
		paths := f.addMany(40, func(*forges.Repo) {})
		f.server.OnRequest(func(r forges.Request) forges.Fault {
			if strings.Contains(r.Body, "service-000") {
				return forges.Fault{Status: http.StatusInternalServerError}
			}
			return forges.Fault{}
		})
		states := f.survey(paths...)
		f.fails(states[0].Err, nil, paths[0], "HTTP 500")
		f.whole(states[1:]...)
	})
}

func TestAnOutageIsNoticedEarly(t *testing.T) {
	onBoth(t, func(f *fixture) {
		paths := make([]string, 500)
		for i := range paths {
			paths[i] = fmt.Sprint("acme/r", i)
		}
		for _, outage := range []func(){func() { f.always(forges.Fault{Status: http.StatusBadGateway}) }, f.server.Close} {
			outage()
			before := len(f.clock.Slept())
			for _, state := range f.survey(paths...) {
				f.fails(state.Err, nil, state.Path)
			}
			// That is two rounds of three retries in each of the eight slots.
			atMost(f, "waits", len(f.clock.Slept())-before, 48)
		}
	})
}

func TestRateLimitsAreWaitedOut(t *testing.T) {
	onBoth(t, func(f *fixture) {
		r := f.add("acme/api")
		f.server.OnRequest(func(r forges.Request) forges.Fault { return forges.Fault{RateLimit: r.Seq%2 == 1} })
		_, err := f.CreateIssue(f.Context(), f.repo(r), "Patient", "", nil)
		f.ok(err)
		same(f, "issues", len(r.Issues()), 1)
		same(f, "waits", len(f.clock.Slept()), 2)
	})
}

func TestASpentGraphQLQuotaLeavesREST(t *testing.T) {
	f := startWith(t, forge.GitHub, forges.Options{Quota: 1})
	r := f.add("acme/api")
	repo := f.repo(r)
	f.fails(f.survey(r.Path)[0].Err, nil, "acme/api", "rate limit", "resets in")
	_, err := f.CreateIssue(f.Context(), repo, "Still possible", "", nil)
	f.ok(err)
}
