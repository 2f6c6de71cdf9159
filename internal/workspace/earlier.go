package workspace

import "context"

// These bound how far back the start of a branch is looked for, on the branch and on its base.
const (
	branchDepth = 30
	baseCommits = 50
)

// BranchDiff returns, for reading, what a branch changed from its first commit to its tip. The branch may
// be merged or deleted, as long as the forge keeps the commit. It uses a store of its own, so no checkout's history changes.
func (w *Workspace) BranchDiff(ctx context.Context, source Source, first, tip string) (string, error) {
	s := newStore(source)
	if err := s.create(ctx, w.Private()); err != nil {
		return "", err
	}
	if err := s.fetchRecent(ctx, baseCommits); err != nil {
		return "", err
	}
	if err := s.fetchHistory(ctx, tip, branchDepth); err != nil {
		return "", err
	}
	start, err := s.branchStart(ctx, first, tip)
	if err != nil {
		return "", err
	}
	diff, err := s.run(ctx, call{args: []string{"diff-tree", "--patch", "--find-renames", start, tip}})
	return string(diff), err
}

// branchStart is where a branch last met its base. For one that is merged,
// or whose base has moved far, the parent of its first commit stands for that.
func (s *store) branchStart(ctx context.Context, first, tip string) (string, error) {
	// With no common commit in what was fetched, merge-base fails.
	if base, err := s.git(ctx, "merge-base", s.source.Head, tip); err == nil && base != tip {
		return base, nil
	}
	return first + "^", s.fetchHistory(ctx, first, 2)
}
