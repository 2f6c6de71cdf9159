package e2e

import (
	"testing"

	"tatara/internal/dev/standin/forges"
	"tatara/internal/dev/standin/rig"
)

func startUnder(t *testing.T, subpath string) *world {
	r, err := rig.Start(binary, forges.Options{}, forges.Options{Subpath: subpath})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(r.Close)
	w := &world{Rig: r, t: t}
	w.addRepo(forges.GitLab, "api")
	return w
}

func TestASubpathThatNeedsEscapingIsRefusedBeforeAnyRequest(t *testing.T) {
	t.Parallel()
	for _, subpath := range []string{"/git%20lab", "/f%C3%BCr/gitlab", "/100%25"} {
		w := startUnder(t, subpath)
		w.has(w.run(2, "context").Stderr, "GITLAB_HOST", subpath, "percent-escaping")
		if requests := w.GitLab.Requests(); len(requests) > 0 {
			t.Errorf("under %s, %d requests were sent", subpath, len(requests))
		}
	}
}

func TestASubpathMayHoldPunctuationThatNeedsNoEscaping(t *testing.T) {
	t.Parallel()
	w := startUnder(t, "/~dev/git+lab@2")
	issue := w.GitLab.Repos()[0].AddIssue(forges.Issue{Title: "Resume uploads", Body: "Text"})
	w.has(w.run(0, "context").Stdout, issue.Title)
	w.GitLab.ResetLog()
	w.Run("doctor")
	served := 0
	for _, request := range w.GitLab.Requests() {
		if request.Protocol == forges.REST && request.Status == 200 {
			served++
		}
	}
	if problems := w.GitLab.Problems(); served == 0 || len(problems) > 0 {
		t.Errorf("%d REST calls were served, and the forge complains: %q", served, problems)
	}
}
