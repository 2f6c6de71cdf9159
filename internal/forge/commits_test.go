package forge_test

import (
	"testing"

	"tatara/internal/dev/standin/forges"
	"tatara/internal/forge"
)

func TestRecentCommitsLeaveOutMerges(t *testing.T) {
	onBoth(t, func(f *fixture) {
		r := f.add("acme/api")
		r.Push("", forges.Commit{Message: "Too old"})
		r.Push("", forges.Commit{Message: "Tidy\n\nWith a reason."})
		r.Push("topic", forges.Commit{Message: "Fix", Files: map[string]string{"a": "b"}})
		r.Merge(r.AddChange(forges.Change{Title: "Fix", Branch: "topic"}).Number, forges.Maintainer)
		repo := f.repo(r)
		r.Push("", forges.Commit{Message: "After the survey"})
		commits, err := f.RecentCommits(f.Context(), repo, 3)
		f.ok(err)
		same(f, "messages", pick(commits, func(c forge.Commit) string { return c.Message }), []string{"Fix", "Tidy\n\nWith a reason."})
	})
}
