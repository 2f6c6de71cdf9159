package e2e

import (
	"slices"
	"strings"
	"testing"

	"tatara/internal/dev/standin/forges"
	"tatara/internal/report"
)

// surveys counts the requests that read a repository's overview on GitHub.
func (w *world) surveys() int {
	return len(slices.DeleteFunc(w.GitHub.Requests(), func(r forges.Request) bool { return !strings.Contains(r.Body, "nameWithOwner description") }))
}

func TestAnIdleFollowUpMakesNoRequestForAMissingDashboard(t *testing.T) {
	w := start(t)
	w.addRepo(forges.GitHub, "api")
	w.configure(dashboardOn)
	w.expect(report.NoOp, "follow-up")
	if w.surveys() != 1 {
		t.Errorf("want one look at the repository, got %+v", w.GitHub.Requests())
	}
}

func TestAnIdleFollowUpClearsItsFailureFromADashboardOutsideTheProject(t *testing.T) {
	w := start(t)
	w.addRepo(forges.GitLab, "api")
	w.configure("dashboard: " + w.GitLab.URL + "/acme/infra/ops")
	ops := w.GitLab.AddRepo(forges.RepoSpec{Path: "acme/infra/ops"})
	w.write("failed.json", `{"version": 1, "project": "platform", "activity": "follow-up", "job": {"failure": "It broke."}}`)
	w.expect(report.NoOp, "apply", "failed.json")
	w.has(ops.Issues()[0].Body, "has been failing")
	w.forget()
	w.expect(report.NoOp, "follow-up")
	w.lacks(ops.Issues()[0].Body, "failing")
}

func TestApplyReadsBackOnlyAnEditThatHoldsNews(t *testing.T) {
	w := start(t)
	w.addRepo(forges.GitHub, "api")
	w.configure(dashboardOn)
	w.spend("first", 1)
	endsWithTheEdit := func() bool {
		requests := w.GitHub.Requests()
		return requests[len(requests)-1].Write
	}

	w.GitHub.ResetLog()
	w.savePlan(idea("api"))
	w.expect(report.Proposed, "apply", "plan.json")
	w.has(w.dashboard().Body, ideaTitle)
	if w.surveys() != 2 || !endsWithTheEdit() {
		t.Errorf("want a survey before the write, one after it, and no reading back; got %d surveys in %+v", w.surveys(), w.GitHub.Requests())
	}

	w.spend("second", 1)
	if endsWithTheEdit() {
		t.Error("a charge was not read back")
	}
}
