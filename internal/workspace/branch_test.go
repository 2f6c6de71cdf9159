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
	for blocker, wantFree := range map[string]string{"tatara": "", branch + "/y": branch + "-2"} {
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
			blocksAll := wantFree == ""
			if free, err := w.FreeBranch(t.Context(), h.source, branch); free != wantFree || errors.Is(err, ErrBranchBlocked) != blocksAll {
				t.Errorf("FreeBranch = %q, %v", free, err)
			}
		})
	}
}

func TestFreeBranchPassesOverPeoplesCommits(t *testing.T) {
	t.Parallel()
	h := host(t, forges.RepoSpec{})
	h.repo.Push("old/tatara", forges.Commit{})
	w, commit := h.staged(t)
	for _, want := range []string{"tatara/x", "tatara/x-2", "tatara/x-3"} {
		before := must(w.FreeBranch(t.Context(), h.source, "tatara/x"))
		if err := w.Publish(t.Context(), h.source, before, commit); err != nil {
			t.Fatal(err)
		}
		if after := must(w.FreeBranch(t.Context(), h.source, "tatara/x")); before != want || after != want {
			t.Errorf("got %s, and %s once it held tatara's commit, want %s", before, after, want)
		}
		h.repo.Push(want, forges.Commit{Author: "dana"})
	}
}

// checkBranch returns ErrBranchTaken or ErrBranchBlocked when Publish would.
func (w *Workspace) checkBranch(ctx context.Context, source Source, branch string) error {
	return w.withBranches(ctx, source, func(s *store, tips branchTips) error {
		_, err := s.ownTip(ctx, tips, branch)
		return err
	})
}
