package plan

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"tatara/internal/forge"
	"tatara/internal/marker"
	"tatara/internal/secret"
	"tatara/internal/survey"
	"tatara/internal/workspace"
)

const (
	head      = "1111111111111111111111111111111111111111"
	runSecret = "the-token-of-this-run"
)

var epoch = time.Date(2027, 1, 2, 3, 4, 5, 0, time.UTC)

var (
	Brainstorm  = Activity{Name: "brainstorm", Allows: []marker.Kind{marker.Proposal}, NeedsDecision: true}
	HealthCheck = Activity{Name: "health-check", Allows: []marker.Kind{marker.Proposal, marker.Comment}}
	Implement   = Activity{Name: "implement", Allows: []marker.Kind{marker.Change, marker.Decline, marker.Notice}}
)

// world is a project of acme/api and r1 to r6 on GitHub and acme/infra/dns on GitLab, and the Facts about it.
type world struct {
	Rules
	api, dns *survey.Repo
	files    map[string]string
	comments []forge.Comment
	task     survey.Assignment
	pull     survey.Pull
	staged   []workspace.ChangedFile
}

func newWorld() *world {
	w := &world{files: map[string]string{"main.go": "a\nb\nc\n", "docs/a b(1).md": "x"}}
	w.Rules = Rules{Project: &survey.Project{Name: "platform"}, Cap: 10, Secrets: &secret.Set{}, Facts: w}
	w.Secrets.Add(runSecret)
	w.api, w.dns = w.addRepo(forge.GitHub, "acme/api"), w.addRepo(forge.GitLab, "acme/infra/dns")
	for i := range 6 {
		w.addRepo(forge.GitHub, fmt.Sprint("acme/r", i+1))
	}
	return w
}

func (w *world) addRepo(kind forge.Kind, path string) *survey.Repo {
	root := "https://" + string(kind) + ".com"
	repo := &survey.Repo{Name: path, Account: &survey.Account{Host: forge.Host{Kind: kind, URL: root}, Bot: forge.Bot{"bot"}}}
	repo.Repo = forge.Repo{Kind: kind, Path: path, URL: root + "/" + path, Head: head, IssuesEnabled: true, Visibility: forge.Private}
	w.Project.Repos = append(w.Project.Repos, repo)
	return repo
}

func addIssue(repo *survey.Repo, issue forge.Issue) {
	issue.Number = len(repo.Issues) + len(repo.Closed) + 1
	issue.URL = fmt.Sprint(repo.URL, "/issues/", issue.Number)
	if issue.Open = issue.Reason == ""; issue.Open {
		repo.Issues = append(repo.Issues, issue)
	} else {
		repo.Closed = append(repo.Closed, issue)
	}
}

// post puts a write on the forge, as the bot.
func post(w Write) {
	addIssue(w.Repo, forge.Issue{Title: w.Title, Body: w.Body, Labels: w.Labels, Author: "bot"})
}

func (w *world) draft(activity Activity) *Draft { return NewDraft(w.Rules, activity, epoch) }

func (w *world) Thread(_ context.Context, repo *survey.Repo, number int) (forge.Thread, error) {
	for _, issue := range slices.Concat(repo.Issues, repo.Closed) {
		if issue.Number == number {
			return forge.Thread{Issue: issue, Comments: w.comments}, nil
		}
	}
	return forge.Thread{}, forge.ErrNotFound
}

func (w *world) Change(_ context.Context, repo *survey.Repo, number int) (forge.Change, error) {
	if number != 31 {
		return forge.Change{}, forge.ErrNotFound
	}
	return forge.Change{URL: repo.URL + "/change/31"}, nil
}

func (w *world) Assignment(context.Context, *survey.Repo, int) (survey.Assignment, error) {
	return w.task, nil
}

func (w *world) File(_ context.Context, _ *survey.Repo, _, path string) (workspace.File, error) {
	content, ok := w.files[path]
	if !ok && path != "docs" {
		return workspace.File{}, fs.ErrNotExist
	}
	return workspace.File{Content: []byte(content), Dir: !ok}, nil
}

func (w *world) PrivatelyFiled(context.Context, *survey.Repo) ([]survey.Issue, error) {
	return nil, nil
}

func (w *world) Pull(context.Context, *survey.Repo, int) (survey.Pull, error) { return w.pull, nil }

func (w *world) InBase(_ context.Context, pull survey.Pull, commit string) (bool, error) {
	return commit == pull.BaseHead, nil
}

func (w *world) StageStep(context.Context, survey.Pull, workspace.Step) (workspace.Staged, error) {
	return workspace.Staged{Tree: "tree", Files: w.staged}, nil
}

func (w *world) Paths(context.Context, *survey.Repo) ([]string, error) {
	return slices.Sorted(maps.Keys(w.files)), nil
}

func (w *world) FreeBranch(_ context.Context, _ *survey.Repo, name string) (string, error) {
	return name, nil
}

func (w *world) Stage(context.Context, *survey.Repo, string, []byte) (workspace.Staged, error) {
	return workspace.Staged{Tree: "tree", Files: w.staged}, nil
}

func idea(repo string, edits ...func(*Proposal)) Proposal {
	p := Proposal{Idea: Idea{
		Repo: repo, Title: "Resume interrupted uploads from the last part", Body: "A dropped connection restarts the upload.", Evidence: []string{"main.go:2"},
		Decisions: []Decision{{Question: "Where is progress kept?", Recommended: "On the server", Options: []Option{
			{"On the server", "survives a restart"}, {"In memory", "needs no table"},
		}}},
	}}
	for _, edit := range edits {
		edit(&p)
	}
	return p
}

func inGroup(id string) func(*Proposal) { return func(p *Proposal) { p.SystemicID = id } }

// expect checks that err is nil when want is empty, and else that it says want.
func expect(t *testing.T, what string, err error, want string) {
	t.Helper()
	if (err == nil) != (want == "") || err != nil && (!strings.Contains(err.Error(), want) || strings.Contains(err.Error(), runSecret)) {
		t.Errorf("%s: got %v, want %q", what, err, want)
	}
}
