package workspace

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"tatara/internal/dev/standin/forges"
	"tatara/internal/fault"
)

// published puts tatara's first commit on tatara/x, and returns that branch.
func (h hosted) published(t *testing.T) Source {
	w, commit := h.staged(t)
	if err := w.Publish(t.Context(), h.source, "tatara/x", commit); err != nil {
		t.Fatal(err)
	}
	branch := h.source
	branch.Branch = "tatara/x"
	branch.Head = h.repo.Head("tatara/x")
	return branch
}

// nextStep returns a new workspace, and a commit in it for the branch.
func nextStep(t *testing.T, branch Source, merge string) (*Workspace, Commit) {
	w := fresh(t)
	staged := must(w.StageStep(t.Context(), branch, Step{Parent: branch.Head, Merge: merge, Patch: newFilePatch("step.txt", "x")}, 1<<20))
	return w, Commit{Tree: staged.Tree, Subject: "Repair it", Name: "bot", Email: "bot@example.com", Trailers: []string{"Tatara-Step: 1"}}
}

func isPush(r forges.Request) bool {
	return r.Method == http.MethodPost && strings.HasSuffix(r.Path, "git-receive-pack")
}

func TestAnAppendedCommitIsOwnAndNeverReplaced(t *testing.T) {
	t.Parallel()
	h := host(t, forges.RepoSpec{})
	branch := h.published(t)
	main := h.repo.Push("main", forges.Commit{Author: "dana"})
	w, commit := nextStep(t, branch, main)
	private, _ := keygen(t, "-N '' -t ed25519")
	commit.SigningKey = []byte(private)
	h.source.Head = h.repo.Push("main", forges.Commit{Author: "dana"})
	sha := must(w.Append(t.Context(), branch, commit, main))
	again, _ := nextStep(t, branch, main)
	if repeated := must(again.Append(t.Context(), branch, commit, main)); repeated != sha || h.repo.Head("tatara/x") != sha {
		t.Errorf("pushed %s, and then %s", sha, repeated)
	}
	stored := sh(t, t.TempDir(), "git clone -q "+h.cloneURL()+" .; git cat-file commit "+sha)
	if !strings.Contains(stored, "\ngpgsig ") || !strings.Contains(stored, "\nTatara-Step: 1\n") || !IsOwnMessage(stored) || IsOwnMessage(stored+"\nMine") {
		t.Errorf("the commit is\n%s", stored)
	}
	branch.Head = sha
	if !must(fresh(t).AllOwn(t.Context(), branch, h.source.Head)) {
		t.Error("main's commits count against the branch")
	}
	if err := fresh(t).checkBranch(t.Context(), h.source, "tatara/x"); !errors.Is(err, ErrBranchTaken) {
		t.Errorf("checkBranch: %v", err)
	}
}

func TestAPersonsCommitBeneathIsSeen(t *testing.T) {
	const own = `; git commit -q --allow-empty -m Mine -m "Tatara-Tree: $(git write-tree)"`
	for _, byPerson := range []string{"git commit -q --allow-empty -m theirs", "echo x >x; git add x; git commit -q --amend --no-edit"} {
		t.Run(byPerson, func(t *testing.T) {
			t.Parallel()
			h := host(t, forges.RepoSpec{})
			branch := h.published(t)
			branch.Head = sh(t, t.TempDir(), "git clone -qb tatara/x "+h.cloneURL()+" .; "+byPerson+own+"; git push -qf; git rev-parse HEAD")
			w, commit := h.staged(t)
			if must(w.AllOwn(t.Context(), branch, h.source.Head)) {
				t.Error("all commits count as tatara's")
			}
			if err := w.Publish(t.Context(), h.source, "tatara/x", commit); !errors.Is(err, ErrBranchTaken) {
				t.Errorf("Publish: %v", err)
			}
		})
	}
}

func TestAppendLooksAtAnUnclearPush(t *testing.T) {
	t.Parallel()
	h := host(t, forges.RepoSpec{})
	branch := h.published(t)
	w, commit := nextStep(t, branch, "")
	commit.Remake = h.remake
	var pushes atomic.Int32
	h.server.OnRequest(func(r forges.Request) forges.Fault {
		// The first two pushes set and remove the ref for Remake.
		if isPush(r) && pushes.Add(1) == 3 {
			return forges.Fault{Status: http.StatusBadGateway, After: true, Then: func() { h.repo.Push("tatara/x", forges.Commit{Author: "dana"}) }}
		}
		return forges.Fault{}
	})
	sha := must(w.Append(t.Context(), branch, commit, ""))
	commits := h.repo.Commits("tatara/x")
	if commits[0].Author != "dana" || commits[1].Author != "forge" || commits[1].SHA != sha || pushes.Load() != 3 {
		t.Errorf("after %d pushes, the branch has %+v", pushes.Load(), commits)
	}
}

func TestAppendYieldsToWhatHappensJustBeforeThePush(t *testing.T) {
	for script, want := range map[string]error{
		"git commit -q --allow-empty -m theirs; git push -q": ErrBranchMoved,
		"git push -qf origin HEAD~:tatara/x":                 ErrBranchMoved,
		"git push -q origin :tatara/x":                       ErrBranchGone,
	} {
		t.Run(script, func(t *testing.T) {
			t.Parallel()
			h := host(t, forges.RepoSpec{})
			branch := h.published(t)
			w, commit := nextStep(t, branch, "")
			var theirs string
			commit.Remake = func(ctx context.Context, message, tree string, parents []string) (string, error) {
				sh(t, t.TempDir(), "git clone -qb tatara/x "+h.cloneURL()+" .; "+script)
				theirs = h.repo.Head("tatara/x")
				return h.remake(ctx, message, tree, parents)
			}
			_, err := w.Append(t.Context(), branch, commit, "")
			if !errors.Is(err, want) || fault.Of(err) != fault.Of(want) || h.repo.Head("tatara/x") != theirs {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestAppendKeepsOffOtherBranches(t *testing.T) {
	t.Parallel()
	h := host(t, forges.RepoSpec{})
	w, commit := h.staged(t)
	if _, err := w.Append(t.Context(), h.source, commit, ""); fault.Of(err) != fault.Final || h.repo.Head("main") != h.source.Head {
		t.Errorf("got %v", err)
	}
}
