package workspace

import (
	"context"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
)

// movedOutOfSight returns the ignored files that are deleted files under a new name. After a plain `mv`,
// git would commit only the deletion. Two kinds count: a file that was tracked although it was ignored,
// and one that went, under its own name, to a folder that gets other new files too.
func (st *staging) movedOutOfSight(ctx context.Context, deleted, added, ignored []string) ([]string, error) {
	if len(deleted) == 0 || len(ignored) == 0 {
		return nil, nil
	}
	growingFolders := map[string]bool{}
	for _, name := range added {
		growingFolders[path.Dir(name)] = true
	}
	candidates, err := st.moveCandidates(ctx, deleted, ignored, growingFolders)
	if err != nil || len(candidates) == 0 {
		return nil, err
	}
	// A file that moved in plain sight must not be paired with a copy of it in the build's output.
	inSight, err := st.renames(ctx, deleted, added)
	if err != nil {
		return nil, err
	}
	missing := setOf(deleted)
	for _, rename := range inSight {
		delete(missing, rename.from)
	}
	renames, err := st.renames(ctx, slices.Collect(maps.Keys(missing)), candidates)
	var moved []string
	for _, rename := range renames {
		if st.ignoredTracked[rename.from] || path.Base(rename.from) == path.Base(rename.path) && growingFolders[path.Dir(rename.path)] {
			moved = append(moved, rename.path)
		}
	}
	return moved, err
}

// renames has git pair deleted files with new ones by their content.
func (c *checkout) renames(ctx context.Context, deleted, added []string) ([]change, error) {
	index := filepath.Join(c.private, "renames")
	if err := c.startIndex(ctx, index, deleted); err != nil {
		return nil, err
	}
	if err := c.addFiles(ctx, index, added); err != nil {
		return nil, err
	}
	return c.store.rawDiff(ctx, call{index: index, args: []string{"diff-index", "-z", "--cached", "--find-renames", "--diff-filter=R", c.base}})
}

// moveCandidates narrows down the ignored files, of which there can be very many, before any is read.
func (st *staging) moveCandidates(ctx context.Context, deleted, ignored []string, growingFolders map[string]bool) ([]string, error) {
	names := map[string]bool{}
	// These describe the deleted files that were ignored.
	ignoredNames := map[string]bool{}
	ignoredFolders := map[string]bool{}
	ignoredSizes := map[int64]bool{}
	var ids []string
	for _, name := range deleted {
		names[path.Base(name)] = true
		if st.ignoredTracked[name] {
			ignoredNames[path.Base(name)] = true
			ignoredFolders[path.Dir(name)] = true
			ids = append(ids, st.tracked[name].id)
		}
	}
	blobs, err := st.store.objects(ctx, "--batch-check", ids)
	for _, blob := range blobs {
		ignoredSizes[blob.size] = true
	}
	// All empty files are alike, so only its name can tell that one has moved.
	fitsBySizeOrFolder := func(name string) bool {
		info, err := os.Lstat(filepath.Join(st.dir, name))
		return err == nil && info.Size() > 0 && (ignoredFolders[path.Dir(name)] || ignoredSizes[info.Size()])
	}
	return slices.DeleteFunc(ignored, func(name string) bool {
		_, wasTracked := st.tracked[name]
		fitsByName := ignoredNames[path.Base(name)] || names[path.Base(name)] && growingFolders[path.Dir(name)]
		fits := fitsByName || len(ids) > 0 && fitsBySizeOrFolder(name)
		return wasTracked || !fits
	}), err
}
