package workspace

import (
	"bytes"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"fmt"
	"slices"

	"tatara/internal/fault"
)

// ErrLFS refuses a change that only git-lfs could commit rightly.
var ErrLFS = fault.Final.Errorf("tatara can't read or store files in Git LFS")

const (
	lfsPointerStart = "version https://git-lfs."
	maxLFSPointer   = 1024
)

// checkLFS refuses new content at a path under Git LFS, which would be committed raw, and a pointer
// that moves out from under LFS, which would be committed as the file. A move within LFS is fine.
func (s *store) checkLFS(ctx context.Context, before, after string) error {
	changes, err := s.treeChanges(ctx, before, after)
	if err != nil {
		return err
	}
	filters, err := s.attributes(ctx, after, changedPaths(changes), "filter")
	if err != nil {
		return err
	}
	pointers, err := s.lfsBlobs(ctx, before, changes)
	if err != nil {
		return err
	}
	for _, c := range changes {
		isLFS := slices.Contains(filters[c.path], "lfs")
		isPointer, wasLFS := pointers[c.new.id]
		switch {
		case !c.new.isFile():
		case isLFS && !wasLFS && !isEmptyBlob(c.new.id):
			return fmt.Errorf("%q is under Git LFS, and %w: undo the change to it, and say that a person must make it", c.path, ErrLFS)
		case !isLFS && isPointer:
			return fmt.Errorf("%q holds only a pointer to its content, and %w: give it the filter=lfs attribute, or move it back", c.path, ErrLFS)
		}
	}
	return nil
}

// lfsBlobs returns the old contents that were under Git LFS, and for each whether it is a pointer, as it should be.
func (s *store) lfsBlobs(ctx context.Context, before string, changes []change) (map[string]bool, error) {
	filters, err := s.attributes(ctx, before, changedPaths(changes), "filter")
	var ids []string
	for _, c := range changes {
		if c.old.isFile() && slices.Contains(filters[c.path], "lfs") {
			ids = append(ids, c.old.id)
		}
	}
	if err != nil || len(ids) == 0 {
		return nil, err
	}
	blobs, err := s.smallObjects(ctx, ids, maxLFSPointer)
	pointers := map[string]bool{}
	for id, blob := range blobs {
		pointers[id] = bytes.HasPrefix(blob.content, []byte(lfsPointerStart))
	}
	return pointers, err
}

// isEmptyBlob knows the empty file, which git-lfs commits as it is, by its id in either hash.
func isEmptyBlob(id string) bool {
	const object = "blob 0\x00"
	return id == fmt.Sprintf("%x", sha1.Sum([]byte(object))) || id == fmt.Sprintf("%x", sha256.Sum256([]byte(object)))
}
