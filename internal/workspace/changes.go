package workspace

import (
	"context"
	"strings"
)

// change is one line of git's raw diff format.
type change struct {
	// from is the old path of a rename, and equals path otherwise.
	from, path string
	old, new   entry
}

const noMode = "000000"

func (c change) isDeletion() bool { return c.new.mode == noMode }

// rawDiff runs one of git's diff commands, which must be given -z.
func (s *store) rawDiff(ctx context.Context, c call) ([]change, error) {
	fields, err := s.entries(ctx, c)
	if err != nil {
		return nil, err
	}
	var changes []change
	for len(fields) > 0 {
		meta := strings.Fields(strings.TrimPrefix(fields[0], ":")) // old mode, new mode, old id, new id, status
		paths := 1
		if strings.HasPrefix(meta[4], "R") {
			paths = 2
		}
		changes = append(changes, change{
			from: fields[1], path: fields[paths],
			old: entry{mode: meta[0], id: meta[2]}, new: entry{mode: meta[1], id: meta[3]},
		})
		fields = fields[1+paths:]
	}
	return changes, nil
}

// treeChanges compares two trees. A rename is a deletion and an addition.
func (s *store) treeChanges(ctx context.Context, before, after string) ([]change, error) {
	return s.rawDiff(ctx, call{args: []string{"diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", before, after}})
}

func changedPaths(changes []change) []string {
	var paths []string
	for _, c := range changes {
		paths = append(paths, c.path)
	}
	return paths
}

// PathsBetween lists the paths at which two of a checkout's Diffs give different results. Either may be empty.
func (w *Workspace) PathsBetween(ctx context.Context, source Source, before, after []byte) ([]string, error) {
	var paths []string
	err := w.withCheckout(ctx, source, func(c *checkout) error {
		beforeTree, err := c.store.apply(ctx, c.base, before)
		if err != nil {
			return err
		}
		afterTree, err := c.store.apply(ctx, c.base, after)
		if err != nil {
			return err
		}
		changes, err := c.store.treeChanges(ctx, beforeTree, afterTree)
		paths = changedPaths(changes)
		return err
	})
	return paths, err
}
