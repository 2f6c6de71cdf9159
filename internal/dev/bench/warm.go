package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"tatara/internal/config"
	"tatara/internal/dev/standin/forges"
)

// cold runs tatara with an empty cache.
func (b *bench) cold(args ...string) {
	check(os.RemoveAll(b.Cache))
	b.tatara(args...)
}

// afterChange times one `context` that follows a cold one and a change.
func (b *bench) afterChange(change func()) (cold, warm time.Duration) {
	cold = timed(func() { b.cold("context") })
	change()
	return cold, timed(func() { b.tatara("context") })
}

func warmSurveys(b *bench) {
	table("`tatara context` after a change, on a GitHub unless named", "Project", "Change", "Cold", "Warm", "Speed", "Requests", "Cache")
	many := func(issues int) shape {
		return shape{name: fmt.Sprintf("1 repository, %d issues", issues), github: 1, issues: issues, bodyWords: 150}
	}
	onGitLab := shape{name: "1 repository, 5000 issues, on GitLab", gitlab: 1, issues: 5000, bodyWords: 150}
	lived := shape{name: "20 with 200 issues, 60 PRs, 150 labels and 15 past proposals", github: 10, gitlab: 10, issues: 200, changes: 60, bodyWords: 100, labels: 150, past: 15}
	talkative := shape{name: "10 with a thread of 2,000 comments", github: 5, gitlab: 5, issues: 5, bodyWords: 50, comments: 2000}
	edit := func(issues int) func(*forges.Repo) {
		return func(repo *forges.Repo) {
			for number := range issues {
				repo.EditBody(1+number, "someone", "Edited.")
			}
		}
	}
	for _, c := range []struct {
		shape  shape
		name   string
		change func(*forges.Repo)
	}{
		{many(5000), "2 edits", edit(2)}, {many(10000), "2 edits", edit(2)}, {onGitLab, "2 edits", edit(2)}, {usual, "2 edits", edit(2)}, {lived, "2 edits", edit(2)},
		{talkative, "2 edits", edit(2)},
		{many(5000), "500 edits", edit(500)},
		{many(5000), "a deletion", func(repo *forges.Repo) { repo.DeleteIssue(1) }},
	} {
		b.load(c.shape, latency)
		cold, warm := b.afterChange(func() { c.change(b.repos()[0]) })
		file := must(os.Stat(must(filepath.Glob(filepath.Join(b.Cache, "state", "*.survey-*")))[0]))
		row(c.shape.name, c.name, seconds(cold), seconds(warm), fmt.Sprintf("%.1fx", cold.Seconds()/warm.Seconds()),
			strconv.Itoa(len(b.requests())), fmt.Sprintf("%.1f MB", float64(file.Size())/1e6))
	}
}

// unchangedRuns times a brainstorm that ends at its gate. An unchanged run reads the same as
// one at the cap, but comes only once all 500 repositories were examined.
func unchangedRuns(b *bench) {
	table("A brainstorm that ends at its gate: 500 repositories", "Project", "Cold", "Its points", "Warm", "Its points", "Its requests")
	labelled := usual.spread(500, 0)
	labelled.name += ", with 20 labels each"
	labelled.labels = 20
	byOwner := usual.spread(500, 0)
	byOwner.name += ", named as `acme/*`"
	for _, s := range []shape{usual.spread(500, 0), byOwner, labelled, usual.spread(250, 250), usual.spread(0, 500)} {
		b.load(s, latency)
		check(b.Configure("maxOpenProposals: 0"))
		if s.name == byOwner.name {
			settings := "repos: [" + b.GitHub.URL + "/acme/*]\nmaxOpenProposals: 0\n"
			check(os.WriteFile(filepath.Join(b.Dir, config.FileName), []byte(settings), 0o600))
		}
		b.tatara("brainstorm") // starts the dashboard
		cold := timed(func() { b.cold("brainstorm") })
		coldPoints := b.GitHub.Points()
		warm := median(5, func() { b.tatara("brainstorm") })
		row(s.name, seconds(cold), strconv.Itoa(coldPoints), seconds(warm), strconv.Itoa(b.GitHub.Points()), strconv.Itoa(len(b.requests())))
	}
}
