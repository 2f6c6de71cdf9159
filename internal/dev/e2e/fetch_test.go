package e2e

import (
	"testing"

	"tatara/internal/dev/standin/forges"
	"tatara/internal/dev/standin/model"
	"tatara/internal/report"
)

func TestTheFetchReachesOnlyTheLocalServicesThatAreNamed(t *testing.T) {
	w := start(t)
	w.needBubblewrap()
	named := w.serve(func(string) map[string]string { return map[string]string{"/": "FETCHED"} })
	other := w.serve(func(string) map[string]string { return map[string]string{"/": "REACHED"} })
	w.addRepo(forges.GitHub, "api").Push("main", forges.Commit{Files: map[string]string{".tatara/setup": "curl -s " + named + " " + other + " >seen"}})
	w.script(model.Call("run_check", model.Input{"repo": "api", "command": "cat seen"}), skip)
	w.Setenv("TATARA_PROVE=true", "TATARA_SANDBOX_HOSTS="+named)
	w.expect(report.Skipped, "brainstorm")
	seen := w.answers("")[0].Text
	w.has(seen, "FETCHED", "name it in TATARA_SANDBOX_HOSTS")
	w.lacks(seen, "REACHED")
}
