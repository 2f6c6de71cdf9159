package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"tatara/internal/fault"
)

var (
	// ErrBranchTaken means that a branch is not tatara's to replace.
	ErrBranchTaken = fault.Final.Errorf("tatara never overwrites a person's commits")
	// ErrBranchBlocked means that another branch's name keeps a branch from being created.
	ErrBranchBlocked = fault.Final.Errorf("git can't use one name for both a branch and a folder of branches")
)

const branchPrefix = "refs/heads/"

// MayPublish reports whether Publish may write a branch: one that doesn't exist, or that holds only tatara's
// own commit. It fails when another branch is named like one of its folders, since no suffix gets round that.
func (w *Workspace) MayPublish(ctx context.Context, source Source, branch string) (may bool, err error) {
	err = w.withBranches(ctx, source, func(s *store, tips branchTips) error {
		if err := tips.checkAbove(branch); err != nil {
			return err
		}
		_, err := s.ownTip(ctx, tips, branch)
		may = err == nil
		if errors.Is(err, ErrBranchTaken) || errors.Is(err, ErrBranchBlocked) {
			return nil
		}
		return err
	})
	return may, err
}

// withBranches runs a step on the remote's branches. After a passing failure it lists them anew and repeats the step.
func (w *Workspace) withBranches(ctx context.Context, source Source, step func(*store, branchTips) error) error {
	s, err := w.open(ctx, source)
	if err != nil {
		return err
	}
	defer s.mu.Unlock()
	return retry(ctx, func() error {
		tips, err := s.branches(ctx)
		if err != nil {
			return err
		}
		return step(s, tips)
	})
}

// branchTips holds the commit at each branch of a remote.
type branchTips map[string]string

func (s *store) branches(ctx context.Context) (branchTips, error) {
	listed, err := s.run(ctx, call{remote: true, args: []string{"ls-remote", "--heads", "--", s.source.URL}})
	if err != nil {
		return nil, err
	}
	tips := branchTips{}
	for line := range strings.SplitSeq(string(listed), "\n") {
		if id, branch, found := strings.Cut(line, "\t"+branchPrefix); found {
			tips[branch] = id
		}
	}
	return tips, nil
}

// checkAbove finds a branch that is named like one of branch's folders.
func (tips branchTips) checkAbove(branch string) error {
	for folder := path.Dir(branch); folder != path.Dir(folder); folder = path.Dir(folder) {
		if tips[folder] != "" {
			return blockedError(branch, folder)
		}
	}
	return nil
}

// checkBelow finds a branch that has branch as one of its folders.
func (tips branchTips) checkBelow(branch string) error {
	for _, other := range slices.Sorted(maps.Keys(tips)) {
		if strings.HasPrefix(other, branch+"/") {
			return blockedError(branch, other)
		}
	}
	return nil
}

func blockedError(branch, blocker string) error {
	return fmt.Errorf("the branch %s blocks %s, since %w: rename or delete the branch %s", blocker, branch, ErrBranchBlocked, blocker)
}

// ownTip returns tatara's commit at a remote branch, or the zero value when the branch is yet to be made.
// It fails for a branch that tatara may not write.
func (s *store) ownTip(ctx context.Context, tips branchTips, branch string) (storedCommit, error) {
	if strings.EqualFold(branch, s.source.Branch) {
		return storedCommit{}, fmt.Errorf("%s is the default branch, and %w", branch, ErrBranchTaken)
	}
	if err := tips.checkAbove(branch); err != nil {
		return storedCommit{}, err
	}
	if tips[branch] == "" {
		return storedCommit{}, tips.checkBelow(branch)
	}
	tip, err := s.readRemoteCommit(ctx, tips[branch], 1)
	if err != nil {
		return storedCommit{}, err
	}
	replaceable, err := s.isLoneOwnCommit(ctx, tip, tips)
	if err != nil {
		return storedCommit{}, err
	}
	if !replaceable {
		return storedCommit{}, fmt.Errorf("the branch %s holds someone else's work or later commits, and %w: open a change from it, or delete it", branch, ErrBranchTaken)
	}
	return tip, nil
}

// isLoneOwnCommit reports whether a branch holds nothing but the commit that Publish put there.
func (s *store) isLoneOwnCommit(ctx context.Context, tip storedCommit, tips branchTips) (bool, error) {
	if !tip.isOwn() || tip.isAppended() || len(tip.parents) != 1 {
		return false, nil
	}
	if tip.parents[0] == s.source.Head {
		return true, nil
	}
	onBase, err := s.contains(ctx, cmp.Or(tips[s.source.Branch], s.source.Head), tip.parents[0])
	return onBase, passingIfGone(err)
}
