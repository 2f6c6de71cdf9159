package workspace

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"tatara/internal/fault"
	"tatara/internal/naming"
)

var (
	// ErrBranchMoved means that someone pushed to a branch after its head was read.
	ErrBranchMoved = fault.Passing.Errorf("has moved, so the commit is left for the next run")
	// ErrBranchGone means that a branch was deleted.
	ErrBranchGone = fault.Final.Errorf("was deleted, and tatara doesn't bring it back")
)

// Append adds a commit on the source's head, pushes it to the source's branch, and returns its id. merge, when set,
// is its second parent. The tree comes from StageStep in this workspace. It refuses with ErrBranchMoved or ErrBranchGone.
func (w *Workspace) Append(ctx context.Context, source Source, commit Commit, merge string) (sha string, err error) {
	if !strings.HasPrefix(source.Branch, naming.Namespace) {
		return "", fault.Final.Errorf("tatara adds commits only to its own branches, and %s is not one", source.Branch)
	}
	commit.parents = []string{source.Head}
	if merge != "" {
		commit.parents = append(commit.parents, merge)
	}
	commit.Trailers = append(slices.Clone(commit.Trailers), parentTrailer+source.Head)
	moved := false
	err = w.withBranches(ctx, source, func(s *store, tips branchTips) error {
		var err error
		switch tip := tips[source.Branch]; tip {
		case "":
			return fmt.Errorf("the branch %s %w", source.Branch, ErrBranchGone)
		case source.Head:
			sha, err = s.pushOnHead(ctx, commit, sha)
			return err
		default:
			sha, err = s.findAppended(ctx, tip, commit)
			// To try again would not help, so this is no failure of the step.
			moved = err == nil && sha == ""
			return err
		}
	})
	if err != nil {
		return "", err
	}
	if moved {
		return "", fmt.Errorf("the branch %s %w", source.Branch, ErrBranchMoved)
	}
	return sha, nil
}

// pushOnHead makes the commit, unless an earlier try made it, and pushes it. It returns the id after a failed push too.
func (s *store) pushOnHead(ctx context.Context, commit Commit, made string) (string, error) {
	if made == "" {
		var err error
		if made, err = s.makeCommit(ctx, s.source.Branch, commit); err != nil {
			return "", err
		}
	}
	// The lease is on the commit's own parent, so this can only be a fast-forward. A plain
	// push would also bring back a branch that was just deleted, or commits that were just taken off it.
	return made, s.moveBranch(ctx, s.source.Branch, s.source.Head, made)
}

// findAppended returns the wanted commit if a push whose reply was lost has put it on the branch, or else "".
func (s *store) findAppended(ctx context.Context, tip string, wanted Commit) (string, error) {
	commits, err := s.commitsAfter(ctx, s.source.Head, tip)
	for _, commit := range commits {
		if commit.holds(wanted) && commit.hasMessageOf(wanted) {
			return commit.id, nil
		}
	}
	return "", passingIfGone(err)
}
