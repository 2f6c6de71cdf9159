package workspace

import (
	"context"
	"errors"
	"strings"
	"testing"

	"tatara/internal/dev/standin/forges"
	"tatara/internal/fault"
)

func TestABranchThatBlocksIsFound(t *testing.T) {
	const branch = "tatara/fix-1-x"
	for blocker, blocksAll := range map[string]bool{"tatara": true, branch + "/y": false} {
		t.Run(blocker, func(t *testing.T) {
			t.Parallel()
			h := host(t, forges.RepoSpec{})
			h.repo.Push(blocker, forges.Commit{})
			w, commit := h.staged(t)
			for _, err := range []error{w.checkBranch(t.Context(), h.source, branch), w.Publish(t.Context(), h.source, branch, commit)} {
				if !errors.Is(err, ErrBranchBlocked) || fault.Of(err) != fault.Final || !strings.HasSuffix(err.Error(), "delete the branch "+blocker) {
					t.Errorf("got %v", err)
				}
			}
			for name, want := range map[string]bool{branch: false, branch + "-2": !blocksAll} {
				if may, err := w.MayPublish(t.Context(), h.source, name); may != want || errors.Is(err, ErrBranchBlocked) != blocksAll {
					t.Errorf("MayPublish(%s) = %t, %v", name, may, err)
				}
			}
		})
	}
}

func TestABranchMayBePublishedUntilAPersonPushesToIt(t *testing.T) {
	t.Parallel()
	const branch = "tatara/x"
	h := host(t, forges.RepoSpec{})
	h.repo.Push("old/tatara", forges.Commit{})
	w, commit := h.staged(t)
	for range 2 {
		if !must(w.MayPublish(t.Context(), h.source, branch)) {
			t.Fatal("a branch that is new, or holds only tatara's commit, may not be published")
		}
		if err := w.Publish(t.Context(), h.source, branch, commit); err != nil {
			t.Fatal(err)
		}
	}
	h.repo.Push(branch, forges.Commit{Author: "dana"})
	if must(w.MayPublish(t.Context(), h.source, branch)) {
		t.Error("a person's commit may be overwritten")
	}
}

// checkBranch returns ErrBranchTaken or ErrBranchBlocked when Publish would.
func (w *Workspace) checkBranch(ctx context.Context, source Source, branch string) error {
	return w.withBranches(ctx, source, func(s *store, tips branchTips) error {
		_, err := s.ownTip(ctx, tips, branch)
		return err
	})
}
