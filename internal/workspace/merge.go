package workspace

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tatara/internal/fault"
	"tatara/internal/files"
)

// ErrMerged means that the branch already has the commit that was to be merged.
var ErrMerged = fault.Final.Errorf("the branch already has that commit")

// Merge merges the commit base into a checkout that CheckoutForEditing just made, and returns the paths in conflict.
// The files then hold git's automatic result, with conflict markers, and Diff is against that result.
// The agent's git is in the middle of the merge. Call it before CheckoutSubmodules.
func (w *Workspace) Merge(ctx context.Context, source Source, base string) (conflicts []string, err error) {
	err = w.withCheckout(ctx, source, func(c *checkout) error {
		if c.base != source.Head {
			return fmt.Errorf("the checkout of %s is not at %s", source.Folder, source.Head)
		}
		merge, err := c.store.automaticMerge(ctx, source.Head, base)
		if err != nil {
			return err
		}
		c.base = merge.tree
		c.merge = merge
		if err := c.restore(ctx); err != nil {
			return err
		}
		conflicts = merge.paths()
		return c.createAgentGit(ctx, source.Branch)
	})
	return conflicts, err
}

// automatic is what git makes of a merge by itself.
type automatic struct {
	// ours is the branch's commit, and theirs is the one that is merged in.
	ours, theirs string
	// tree has each file as git leaves it in a checkout, so with its conflict markers.
	tree      string
	conflicts map[string]versions
}

// versions are the entries of a path in conflict, by git's stage number. One that is missing is the zero value.
type versions [4]entry

const (
	oursStage   = 2
	theirsStage = 3
)

func (m *automatic) paths() []string { return slices.Sorted(maps.Keys(m.conflicts)) }

// indexLines are the input with which update-index puts the conflicts in an index.
func (m *automatic) indexLines() []string {
	absent := entry{mode: noMode, id: strings.Repeat("0", len(m.ours))}
	var lines []string
	for _, path := range m.paths() {
		lines = append(lines, absent.indexLine(path, 0))
		for stage, version := range m.conflicts[path] {
			if version != (entry{}) {
				lines = append(lines, version.indexLine(path, stage))
			}
		}
	}
	return lines
}

// automaticMerge gives the same result in every workspace, since nothing but the two commits goes into it.
func (s *store) automaticMerge(ctx context.Context, ours, theirs string) (*automatic, error) {
	if err := s.fetch(ctx, ours); err != nil {
		return nil, err
	}
	merged, err := s.contains(ctx, ours, theirs)
	if err != nil {
		return nil, err
	}
	if merged {
		return nil, ErrMerged
	}
	// git merges without a folder of files only from 2.38 on.
	folder, err := os.MkdirTemp(s.dir, "merge-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = files.RemoveAll(folder) }()
	scratch, err := s.scratchCheckout(ctx, folder, ours)
	if err != nil {
		return nil, err
	}
	merge := &automatic{ours: ours, theirs: theirs}
	if merge.conflicts, err = scratch.runMerge(ctx, theirs); err != nil {
		return nil, err
	}
	merge.tree, err = scratch.mergedTree(ctx, merge)
	return merge, err
}

// rawAttributes outrank the repository's: files are written byte for byte, and merged by their content alone.
const rawAttributes = "* -text !eol !crlf -ident !working-tree-encoding !filter !diff !merge !conflict-marker-size"

// scratchCheckout checks a commit out in a repository beneath folder, which reads and writes this store's objects.
func (s *store) scratchCheckout(ctx context.Context, folder, commit string) (*checkout, error) {
	scratch := &store{source: s.source, objectsDir: filepath.Join(s.dir, "objects")}
	if err := scratch.create(ctx, folder); err != nil {
		return nil, err
	}
	if err := errors.Join(scratch.writeFile("info/attributes", rawAttributes), s.copyShallow(scratch)); err != nil {
		return nil, err
	}
	if _, err := scratch.git(ctx, "update-ref", "--no-deref", "HEAD", commit); err != nil {
		return nil, err
	}
	c, err := scratch.newCheckout(filepath.Join(folder, "files"), commit)
	if err != nil {
		return nil, err
	}
	if err := os.Mkdir(c.dir, 0o700); err != nil {
		return nil, err
	}
	return c, c.restore(ctx)
}

// runMerge leaves the result in the checkout's files and in its index, and returns the conflicts.
func (c *checkout) runMerge(ctx context.Context, theirs string) (map[string]versions, error) {
	merge := c.call(c.written(), "merge", "--quiet", "--no-commit", "--no-ff", theirs)
	merge.env = placeholderIdentity
	mergeErr := c.store.do(ctx, merge)
	lines, err := c.store.entries(ctx, c.call(c.written(), "ls-files", "--unmerged", "-z"))
	if err != nil {
		return nil, err
	}
	if mergeErr != nil && len(lines) == 0 {
		return nil, fault.Final.Errorf("git can't merge %s into %s, so a person must: %w", theirs, c.store.source.Branch, mergeErr)
	}
	conflicts := map[string]versions{}
	for _, line := range lines {
		path, stage, version := parseIndexLine(line)
		known := conflicts[path]
		known[stage] = version
		conflicts[path] = known
	}
	return conflicts, nil
}

// mergedTree takes each path in conflict as it is on disk. A submodule is not on disk, and stays as the branch has it.
func (c *checkout) mergedTree(ctx context.Context, merge *automatic) (string, error) {
	if err := c.updateIndex(ctx, c.written(), merge.paths(), "--force-remove", "--stdin"); err != nil {
		return "", err
	}
	var links []string
	for path, sides := range merge.conflicts {
		if ours := sides[oursStage]; ours.isSubmodule() {
			links = append(links, ours.indexLine(path, 0))
		}
	}
	if err := c.updateIndex(ctx, c.written(), links, "--index-info"); err != nil {
		return "", err
	}
	left, err := c.store.entries(ctx, c.call(c.written(), "ls-files", "-z", "--others"))
	if err != nil {
		return "", err
	}
	if err := c.addFiles(ctx, c.written(), left); err != nil {
		return "", err
	}
	// Before 2.34, git moves a file that is in a folder's way to a name that its index doesn't have.
	for _, path := range left {
		if _, known := merge.conflicts[path]; !known {
			merge.conflicts[path] = versions{}
		}
	}
	return c.store.line(ctx, call{index: c.written(), args: []string{"write-tree"}})
}
