package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"tatara/internal/dev/standin/forges"
	"tatara/internal/report"
)

const oldIssues = 300

func addOldIssues(repo *forges.Repo, body string) {
	for i := range oldIssues {
		repo.AddIssue(forges.Issue{Title: fmt.Sprint("Old issue ", i), Body: body, CreatedAt: time.Now().Add(-48 * time.Hour)})
	}
}

// wholeSurveys runs tatara, and returns its output and how often it read the old issues.
func (w *world) wholeSurveys(server *forges.Server, args ...string) (stdout string, times int) {
	w.t.Helper()
	server.ResetLog()
	stdout = w.run(0, args...).Stdout
	items := 0
	for _, request := range server.Requests() {
		items += request.Items
	}
	return stdout, items / oldIssues
}

func (w *world) surveyFiles() []string {
	paths, err := filepath.Glob(filepath.Join(w.Cache, "state", "*.survey-*"))
	if err != nil {
		w.t.Fatal(err)
	}
	return paths
}

func (w *world) cachedSurveys() string {
	all := ""
	for _, path := range w.surveyFiles() {
		all += w.read(path)
	}
	return all
}

func TestARunReadsOnlyWhatChangedSinceTheLast(t *testing.T) {
	onEachForge(t, func(w *world, server *forges.Server, api *forges.Repo) {
		addOldIssues(api, "Text")
		w.run(0, "context")
		api.EditTitle(oldIssues, forges.Maintainer, "A new title")
		api.Close(oldIssues-1, forges.Maintainer, forges.Completed)
		warm, times := w.wholeSurveys(server, "context")
		if times != 0 {
			w.t.Errorf("the second run read every issue")
		}
		w.has(warm, "A new title")

		w.Setenv("TATARA_CACHE_DIR=" + w.t.TempDir())
		if cold := w.run(0, "context").Stdout; cold != warm {
			w.t.Errorf("with the cache:\n%s\nwithout:\n%s", warm, cold)
		}
	})
}

func TestTheSurveysBeforeAndAfterAWriteReadOnlyWhatChanged(t *testing.T) {
	onEachForge(t, func(w *world, server *forges.Server, api *forges.Repo) {
		addOldIssues(api, "Text")
		w.configure("dashboard: true")
		w.script(propose("api"))
		// Besides, a write looks through the hundred newest issues for its own marker.
		if _, times := w.wholeSurveys(server, "brainstorm"); times > 2 {
			w.t.Errorf("a run with no cache read every issue %d times", times)
		}
		w.filed(2)
	})
}

func TestADamagedOrForeignCacheIsAColdStart(t *testing.T) {
	w := start(t)
	w.addRepo(forges.GitHub, "other")
	w.run(0, "context")
	foreign := w.cachedSurveys()
	earlier := w.surveyFiles()

	addOldIssues(w.addRepo(forges.GitHub, "api"), "Text")
	want := w.run(0, "context").Stdout
	path := slices.DeleteFunc(w.surveyFiles(), func(path string) bool { return path == earlier[0] })[0]
	good := w.read(path)
	flipped := []byte(good)
	flipped[len(flipped)/2] ^= 1
	for name, content := range map[string]string{
		"empty": "", "cut short": good[:len(good)/2], "with a flipped bit": string(flipped), "of text": "{}\n", "of another project": foreign,
	} {
		w.write(path, content)
		if got, times := w.wholeSurveys(w.GitHub, "context"); got != want || times != 1 {
			t.Errorf("with a cache %s, every issue was read %d times, for:\n%s", name, times, got)
		}
	}
	if _, times := w.wholeSurveys(w.GitHub, "context"); times != 0 {
		t.Error("the cache was not mended")
	}

	w.write("file", "")
	w.Setenv("TATARA_CACHE_DIR=" + w.path("file"))
	if got := w.run(0, "context").Stdout; got != want {
		t.Errorf("with no cache folder:\n%s", got)
	}
}

func TestACacheThatStrangersCanRestoreHoldsNoPrivateText(t *testing.T) {
	w := start(t)
	api := w.addRepo(forges.GitLab, "api", public)
	api.AddIssue(forges.Issue{Title: "For all to see"})
	hidden := api.AddIssue(forges.Issue{Title: "Soon confidential"})
	w.Setenv("GITLAB_CI=true", "CI_PROJECT_PATH="+api.Path, "CI_PROJECT_VISIBILITY=public")
	w.run(0, "context")
	w.has(w.cachedSurveys(), "For all to see", "Soon confidential")

	api.SetConfidential(hidden.Number, true)
	w.run(0, "context")
	w.lacks(w.cachedSurveys(), "Soon confidential")

	api.SetVisibility(forges.Public, forges.IssuesPart)
	w.has(w.run(2, "context").Stderr, "its log is public")
	w.lacks(w.cachedSurveys(), "For all to see")

	w.configure("allowPrivateToPublic: true", "maxOpenProposals: 0")
	w.expect(report.AtCap, "brainstorm")
	w.lacks(w.cachedSurveys(), "For all to see")

	w.Setenv("CI_PROJECT_VISIBILITY=private")
	w.run(0, "context")
	w.has(w.cachedSurveys(), "For all to see")
	if info, err := os.Stat(w.surveyFiles()[0]); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the file is %v, %v", info, err)
	}
}

func TestALongThreadIsSearchedForTheBotOnlyWhenItHasChanged(t *testing.T) {
	const comments = 1000
	w := start(t)
	api := w.addRepo(forges.GitHub, "api")
	thread := slices.Repeat([]forges.Comment{{Author: "someone", Body: "Me too"}}, comments)
	issue := api.AddIssue(forges.Issue{Title: "Popular", CreatedAt: time.Now().Add(-time.Hour), Comments: thread})
	cold, _ := w.wholeSurveys(w.GitHub, "context")
	w.lacks(cold, "bot-engaged")
	for range 2 {
		if warm, times := w.wholeSurveys(w.GitHub, "context"); warm != cold || times > 0 {
			t.Errorf("with nothing changed, over %d items were read, for:\n%s", times*oldIssues, warm)
		}
	}

	api.Comment(issue.Number, w.GitHub.Requests()[0].Login, "I have an idea")
	warm, times := w.wholeSurveys(w.GitHub, "context")
	w.has(warm, "bot-engaged")
	if times > 0 {
		t.Error("the thread was read beyond the bot's comment, which is the newest")
	}
}
