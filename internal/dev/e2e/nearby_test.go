package e2e

import (
	"fmt"
	"strings"
	"testing"

	"tatara/internal/dev/standin/forges"
	"tatara/internal/report"
)

func TestASearchLooksUpOnlyTheIssuesThatItShows(t *testing.T) {
	w := start(t)
	w.addRepo(forges.GitLab, "red").SetCI(forges.Job{Name: "test", Status: forges.Failed})
	other := w.addRepo(forges.GitLab, "other")
	for i := range 60 {
		issue := other.AddIssue(forges.Issue{Title: fmt.Sprint("Report ", i)})
		other.Comment(issue.Number, "eve", "The same here.")
	}
	w.script()
	w.expect(report.NoOp, "health-check")
	w.has(w.prompted(), "(50 more open issues left out)")
	w.lacks(w.prompted(), "[comments unread]")
	lookedUp := 0
	for _, request := range w.GitLab.Requests() {
		lookedUp += strings.Count(request.Body, "commenters")
	}
	if lookedUp != 10 {
		t.Errorf("the commenters of %d issues were looked up, and 10 issues are shown", lookedUp)
	}
}
