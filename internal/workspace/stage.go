package workspace

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"tatara/internal/fault"
)

// ErrConflict means that a patch doesn't fit the files that it is for.
var ErrConflict = fault.Final.Errorf("the patch does not apply")

// Staged is a patch applied to a source's head.
type Staged struct {
	Tree  string
	Files []ChangedFile
}

// ChangedFile is one path that a patch adds, changes or deletes; a rename is two of them.
type ChangedFile struct {
	Path      string
	Submodule bool
	// Size is what counts against the limit given to Stage: the new content's size, or 0 where that only
	// moved here from another path. For a file over the limit, it is the size of the part that is new.
	Size int64
	// Old and New are the contents. Of a file over the limit they are loaded only when it was edited, and its Size is within the limit.
	Old, New []byte
}

// Stage applies a patch that was made on base to the source's head, merging where the head has
// moved, and returns what would then be published. It refuses with ErrConflict or ErrLFS.
func (w *Workspace) Stage(ctx context.Context, source Source, base string, patch []byte, sizeLimit int64) (Staged, error) {
	s, err := w.open(ctx, source)
	if err != nil {
		return Staged{}, err
	}
	defer s.mu.Unlock()
	return s.stagePatch(ctx, base, patch, sizeLimit)
}

func (s *store) stagePatch(ctx context.Context, base string, patch []byte, sizeLimit int64) (Staged, error) {
	head := s.source.Head
	for _, commit := range []string{head, base} {
		if err := s.fetch(ctx, commit); err != nil {
			return Staged{}, err
		}
	}
	tree, err := s.apply(ctx, head, patch)
	if errors.Is(err, ErrConflict) && base != head {
		return Staged{}, fmt.Errorf("%s has moved, and %w", s.source.Branch, err)
	}
	if err != nil {
		return Staged{}, err
	}
	if err := s.checkLFS(ctx, head, tree); err != nil {
		return Staged{}, err
	}
	changes, err := s.treeChanges(ctx, head, tree)
	if err != nil {
		return Staged{}, err
	}
	files, err := s.changedFiles(ctx, head, tree, changes, sizeLimit)
	return Staged{Tree: tree, Files: files}, err
}

// apply returns the tree that a patch makes of a commit or a tree.
func (s *store) apply(ctx context.Context, onto string, patch []byte) (string, error) {
	index, err := s.readTree(ctx, onto)
	if err != nil {
		return "", err
	}
	if len(patch) > 0 {
		err := s.do(ctx, call{index: index, stdin: patch, args: []string{"apply", "--cached", "--3way", "--whitespace=nowarn"}})
		if ctx.Err() != nil {
			return "", context.Cause(ctx)
		}
		if err != nil {
			return "", fmt.Errorf("%w: %w", ErrConflict, err)
		}
	}
	return s.line(ctx, call{index: index, args: []string{"write-tree"}})
}

// changedFiles loads and measures the changes that lead from one tree to another.
func (s *store) changedFiles(ctx context.Context, before, after string, changes []change, sizeLimit int64) ([]ChangedFile, error) {
	if len(changes) == 0 {
		return nil, nil
	}
	var ids []string
	existed := map[string]bool{}
	for _, c := range changes {
		ids = append(ids, c.old.id, c.new.id)
		existed[c.old.id] = true
	}
	blobs, err := s.smallObjects(ctx, ids, sizeLimit)
	if err != nil {
		return nil, err
	}
	files := make([]ChangedFile, len(changes))
	large := map[string]*ChangedFile{}
	for i, c := range changes {
		files[i] = ChangedFile{Path: c.path, Submodule: c.new.isSubmodule(), Old: blobs[c.old.id].content, New: blobs[c.new.id].content}
		if !existed[c.new.id] {
			files[i].Size = blobs[c.new.id].size
		}
		if files[i].Size > sizeLimit {
			large[c.path] = &files[i]
		}
	}
	return files, s.measureEdits(ctx, before, after, large, blobs, sizeLimit)
}

// measureEdits gives each large file that has an older version the size of its edit, and loads it if that is within the limit.
func (s *store) measureEdits(ctx context.Context, before, after string, large map[string]*ChangedFile, blobs map[string]object, sizeLimit int64) error {
	if len(large) == 0 {
		return nil
	}
	edits, err := s.rawDiff(ctx, call{args: []string{"diff-tree", "-r", "-z", "--find-renames", "--diff-filter=MR", before, after}})
	if err != nil {
		return err
	}
	for _, edit := range edits {
		file := large[edit.path]
		// A file that has grown by more than the limit need not be read, so a patch can't fill the memory.
		if file == nil || file.Size-blobs[edit.old.id].size > sizeLimit {
			continue
		}
		versions, err := s.objects(ctx, "--batch", []string{edit.old.id, edit.new.id})
		if err != nil {
			return err
		}
		file.Size = newBytes(versions[0].content, versions[1].content)
		if file.Size <= sizeLimit {
			file.Old = versions[0].content
			file.New = versions[1].content
		}
	}
	return nil
}

// newBytes measures an edit: between the start and the end that both versions share, the lines that only the new one has.
func newBytes(before, after []byte) int64 {
	for len(before) > 0 && len(after) > 0 && before[0] == after[0] {
		before = before[1:]
		after = after[1:]
	}
	for len(before) > 0 && len(after) > 0 && before[len(before)-1] == after[len(after)-1] {
		before = before[:len(before)-1]
		after = after[:len(after)-1]
	}
	unused := map[string]int{}
	for line := range strings.Lines(string(before)) {
		unused[line]++
	}
	var size int64
	for line := range strings.Lines(string(after)) {
		if unused[line] == 0 {
			size += int64(len(line))
			continue
		}
		unused[line]--
	}
	return size
}
