package main

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"tatara/internal/dev/standin/forges"
	"tatara/internal/dev/standin/rig"
	"tatara/internal/marker"
)

// shape is a made-up project. Every count but the first two is per repository.
type shape struct {
	name            string
	github, gitlab  int
	issues, changes int
	bodyWords       int
	// comments are on each repository's newest issue.
	comments int
	files    int
	// labels are on no issue, and past are closed proposals.
	labels, past int
}

var usual = shape{name: "50 repositories", github: 50, issues: 30, changes: 10, bodyWords: 100, comments: 3}

func (s shape) spread(github, gitlab int) shape {
	s.github = github
	s.gitlab = gitlab
	s.name = fmt.Sprintf("%d on GitHub, %d on GitLab", github, gitlab)
	return s
}

// prose is seeded text whose word frequencies fall off as a language's do.
type prose struct{ zipf *rand.Zipf }

func newProse(seed uint64) prose {
	return prose{rand.NewZipf(rand.New(rand.NewPCG(seed, 0)), 1.1, 8, 50000)}
}

func (p prose) words(n int) string {
	var b strings.Builder
	for i := range n {
		for rank := p.zipf.Uint64() + 70; rank > 0; rank /= 70 {
			b.WriteByte("bcdfgklmnprstv"[rank%14])
			b.WriteByte("aeiou"[rank/14%5])
		}
		b.WriteByte(" \n"[i%16/15])
	}
	return strings.TrimSpace(b.String())
}

func repoName(i int) string { return fmt.Sprintf("service-%03d", i) }

func sourceFile(i int) string { return fmt.Sprintf("src/%d/%d.go", i%50, i) }

func (s shape) fill(r *rig.Rig) {
	text := newProse(1)
	for i := range s.github + s.gitlab {
		server := r.GitHub
		if i >= s.github {
			server = r.GitLab
		}
		files := map[string]string{"README.md": "# Sample\n"}
		for f := range s.files {
			files[sourceFile(f)] = text.words(400)
		}
		repo := server.AddRepo(forges.RepoSpec{Path: "acme/" + repoName(i), Files: files})
		status := forges.Success
		if i%20 == 0 {
			status = forges.Failed
		}
		repo.SetCI(forges.Job{Name: "build"}, forges.Job{Name: "test", Status: status, Log: strings.Repeat("a line of the log\n", 1000)})
		for n := range s.issues {
			issue := forges.Issue{Title: text.words(7), Body: text.words(s.bodyWords), Author: "someone",
				Labels: []string{"bug", "area/core"}[:n%3], CreatedAt: time.Now().Add(time.Duration(n-s.issues) * time.Hour)}
			for c := 0; c < s.comments && n == s.issues-1; c++ {
				issue.Comments = append(issue.Comments, forges.Comment{Author: "someone", Body: text.words(60)})
			}
			repo.AddIssue(issue)
		}
		s.addHistory(repo, text)
		for range s.changes {
			repo.AddChange(forges.Change{Title: text.words(6), CI: forges.Success})
		}
	}
}

// addHistory gives a repository what a year of use leaves: labels, and closed proposals.
func (s shape) addHistory(repo *forges.Repo, text prose) {
	longAgo := time.Now().AddDate(-1, 0, 0)
	for n := range s.labels {
		repo.DefineLabel(forges.Label{Name: fmt.Sprint("area/", n)})
	}
	for range s.past {
		repo.AddIssue(forges.Issue{Title: text.words(7), Body: text.words(250), Labels: []string{marker.ProposalLabel}, ClosedAt: longAgo})
	}
}
