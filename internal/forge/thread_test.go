package forge_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"tatara/internal/dev/standin/forges"
	"tatara/internal/forge"
)

func TestAnIssueAloneTakesOneRequest(t *testing.T) {
	onBoth(t, func(f *fixture) {
		r := f.add("acme/api")
		r.AddIssue(forges.Issue{Title: "Long", Comments: chatter(230)})
		repo := f.repo(r)
		f.server.ResetLog()
		issue, err := f.Issue(f.Context(), repo, 1)
		f.ok(err)
		same(f, "title", issue.Title, "Long")
		same(f, "requests", len(f.server.Requests()), 1)
		f.fails(errOf(f.Issue(f.Context(), repo, 2)), forge.ErrNotFound, "acme/api#2")
	})
}

// fromOldEnd and fromNewEnd tell the requests for later pages of comments apart.
func fromOldEnd(r forges.Request) bool { return strings.Contains(r.Body, "after:") }
func fromNewEnd(r forges.Request) bool { return strings.Contains(r.Body, "before:") }

// expectComments reads an issue's activity, which must hold all its comments once each and in order.
func (f *fixture) expectComments(r *forges.Repo, number int) {
	f.Helper()
	want := pick(r.Issue(number).Comments, func(c forges.Comment) string { return c.Body })
	activity := f.Activities(f.Context(), []forge.WatchedIssue{{IssueRef: forge.IssueRef{Path: r.Path, Number: number}}})[0]
	f.ok(activity.Err)
	same(f, fmt.Sprint(len(want), " comments"), bodies(activity.Comments), want)
}

func TestLongThreadsAreReadFromBothEnds(t *testing.T) {
	onBoth(t, func(f *fixture) {
		r := f.add("acme/api")
		for _, count := range []int{0, 100, 101, 200, 201, 299, 300, 301, 2000} {
			issue := r.AddIssue(forges.Issue{Title: "Long", Comments: chatter(count)})
			f.server.ResetLog()
			f.expectComments(r, issue.Number)
			laterRounds := 0
			for _, request := range f.server.Requests() {
				if fromNewEnd(request) {
					laterRounds++
				}
			}
			atMost(f, "rounds after the first", laterRounds, (count+100)/200)
			f.server.ResetLog()
			thread, err := f.Thread(f.Context(), forge.Repo{Path: r.Path}, issue.Number)
			f.ok(err)
			same(f, "thread", bodies(thread.Comments), pick(issue.Comments, func(c forges.Comment) string { return c.Body }))
			same(f, "the thread is read from the old end too", slices.ContainsFunc(f.server.Requests(), fromOldEnd), count >= 300)
		}
	})
}

func TestOnlyTheNewEndOfAThreadMustAnswer(t *testing.T) {
	onBoth(t, func(f *fixture) {
		r := f.add("acme/api")
		r.AddIssue(forges.Issue{Title: "Long", Comments: chatter(750)})
		repo := f.repo(r)
		refuse := func(which func(forges.Request) bool) {
			f.server.OnRequest(func(request forges.Request) forges.Fault {
				if which(request) {
					return forges.Fault{Status: http.StatusForbidden}
				}
				return forges.Fault{}
			})
		}
		refuse(fromOldEnd)
		f.expectComments(r, 1)
		refuse(fromNewEnd)
		f.fails(errOf(f.Thread(f.Context(), repo, 1)), nil, "acme/api#1", "HTTP 403")
	})
}
