package workspace

import (
	"context"
	"fmt"
	"strings"

	"tatara/internal/fault"
	"tatara/internal/naming"
)

// OnBranch returns the source at a branch's present tip. Its Head is empty when the remote has no such branch.
func (w *Workspace) OnBranch(ctx context.Context, source Source, branch string) (Source, error) {
	moved := source
	moved.Branch = branch
	err := w.withBranches(ctx, source, func(_ *store, tips branchTips) error {
		moved.Head = tips[branch]
		return nil
	})
	return moved, err
}

// Withdraw deletes one of tatara's branches, if it exists. It refuses with ErrBranchTaken
// when the branch has a commit that tatara didn't make and that the source's head lacks.
func (w *Workspace) Withdraw(ctx context.Context, source Source, branch string) error {
	if !strings.HasPrefix(branch, naming.Namespace) || branch == source.Branch {
		return fault.Final.Errorf("tatara deletes only its own branches, and %s is not one", branch)
	}
	doomed, err := w.OnBranch(ctx, source, branch)
	if err != nil || doomed.Head == "" {
		return err
	}
	own, err := w.AllOwn(ctx, doomed, source.Head)
	if err != nil {
		return err
	}
	if !own {
		return fmt.Errorf("the branch %s holds someone else's work, and %w", branch, ErrBranchTaken)
	}
	return w.withBranches(ctx, source, func(s *store, tips branchTips) error {
		if tips[branch] == "" {
			return nil
		}
		return s.moveBranch(ctx, branch, doomed.Head, "")
	})
}
