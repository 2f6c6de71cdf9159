package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"tatara/internal/dev/standin/forges"
	"tatara/internal/dev/standin/model"
	"tatara/internal/dev/standin/rig"
	"tatara/internal/marker"
	"tatara/internal/plan"
)

func finding(b *bench) {
	table("The code map and a check, in one repository", "Files", "`context`", "`--print-prompt`, with the fetch and the map", "`run_check`")
	for _, files := range []int{50, 5000} {
		b.load(shape{github: 1, issues: 30, bodyWords: 100, files: files}, latency)
		b.tatara("brainstorm", "--print-prompt") // has the stand-in create its git repository
		survey := median(3, func() { b.tatara("context") })
		mapped := median(3, func() { b.tatara("brainstorm", "--print-prompt") })
		var checked time.Duration
		b.duringRun([]string{"health-check", "--prove"}, func(call func(string, model.Input)) {
			checked = median(5, func() { call("run_check", model.Input{"repo": repoName(0), "command": "true"}) })
		})
		row(strconv.Itoa(files), seconds(survey), seconds(mapped), seconds(checked))
	}
}

func idleFollowUp(b *bench) {
	table("An idle `follow-up`: 10 open proposals and 5 PRs, with an empty cache", "Project", "Time", "Requests", "Clones")
	for _, s := range []shape{usual.spread(50, 0), usual.spread(0, 50), usual.spread(250, 250)} {
		b.load(s, latency)
		for i, repo := range b.repos()[:10] {
			b.leaveOpen(repo, i < 5)
		}
		b.tatara("follow-up", "--prove")
		took := median(5, func() { b.cold("follow-up", "--prove") })
		cloned := slices.ContainsFunc(b.requests(), func(r forges.Request) bool { return r.Protocol == forges.GitFetch })
		row(s.name, seconds(took), strconv.Itoa(len(b.requests())), map[bool]string{true: "yes", false: "none"}[cloned])
	}
}

// leaveOpen files a proposal, moves main on in another file, and adds a stranger's comment and perhaps a PR.
func (b *bench) leaveOpen(repo *forges.Repo, withChange bool) {
	idea := plan.Idea{Repo: repo.URL, Title: "Resume interrupted uploads from the last part", Body: "They restart.", Evidence: []string{"README.md:1"}}
	saved := plan.Plan{Version: plan.Version, Activity: "health-check", Proposals: []plan.Proposal{{Idea: idea}}}
	check(os.WriteFile(filepath.Join(b.Dir, "plan.json"), must(saved.Encode()), 0o600))
	b.Setenv("TATARA_DASHBOARD=false")
	b.tatara("apply", "plan.json", "--repo", repo.URL)
	b.Setenv("TATARA_DASHBOARD")
	issues := repo.Issues()
	number := issues[len(issues)-1].Number
	repo.Push("", forges.Commit{Message: "Elsewhere", Files: map[string]string{"NEWS": "x"}})
	repo.Comment(number, "someone", "Me too.")
	if withChange {
		repo.Label(number, forges.Maintainer, marker.ApprovedLabel)
		repo.AddChange(forges.Change{
			Title: idea.Title, Author: rig.Bot, Branch: fmt.Sprintf("tatara/feat-%d-resume", number), CI: forges.Success,
			Body: marker.Marker{Kind: marker.Change, ID: "bench", Issue: number}.String() + fmt.Sprintf("\n\nCloses #%d", number),
		})
	}
}
