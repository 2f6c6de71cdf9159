package workspace

import (
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"tatara/internal/codemap"
	"tatara/internal/files"
)

const (
	// historyCommits bounds the commits that are read, whatever the repository's age.
	historyCommits = 1000
	// probeDepth is the depth of a first fetch, which shows how many commits each further level brings.
	probeDepth  = 32
	readmeBytes = 16 << 10
	// inspectedBytes bounds the file contents that are in memory at once.
	inspectedBytes = 16 << 20
)

// History returns what the code map needs of a repository at the source's head.
func (w *Workspace) History(ctx context.Context, source Source) (codemap.History, error) {
	s, err := w.open(ctx, source)
	if err != nil {
		return codemap.History{}, err
	}
	defer s.mu.Unlock()
	if err := s.fetch(ctx, source.Head); err != nil {
		return codemap.History{}, err
	}
	var history codemap.History
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		history.Commits, err = s.pastCommits(ctx, w.Private())
		return err
	})
	group.Go(func() (err error) {
		if history.Files, err = s.headFiles(ctx); err == nil {
			history.Readme, err = s.readme(ctx, history.Files)
		}
		return err
	})
	err = group.Wait()
	return history, err
}

// pastCommits fetches the latest commits without their files. They go in a store of their own
// beneath parent, so that no other operation meets a missing object or takes one to be present.
func (s *store) pastCommits(ctx context.Context, parent string) ([]codemap.Commit, error) {
	past := &store{source: s.source}
	defer func() { _ = files.RemoveAll(past.dir) }()
	if err := past.borrow(ctx, s, parent); err != nil {
		return nil, err
	}
	// One more commit is needed to tell what the oldest one changed.
	err := past.deepen(ctx, probeDepth, historyCommits+1, func(depth int) error { return past.fetchCommits(ctx, depth) })
	// A checkout that was cloned without its old trees can't give its history. Its files are still worth a map.
	if err != nil && !s.isFolder() {
		return nil, fmt.Errorf("fetching the history of %s: %w", s.source.Branch, err)
	}
	// This leaves git nowhere to ask for a file that the commits lack.
	if _, err := past.git(ctx, "config", "--remove-section", "remote.past"); err != nil {
		return nil, err
	}
	return past.commits(ctx)
}

// borrow creates a store that has the head through another store's objects, so that no server sends them again.
func (s *store) borrow(ctx context.Context, lender *store, parent string) error {
	if err := s.create(ctx, parent); err != nil {
		return err
	}
	return errors.Join(
		s.writeFile("objects/info/alternates", filepath.Join(lender.dir, "objects")),
		s.writeFile("shallow", s.source.Head),
		// git tells a server only of the commits that it has a ref for.
		s.do(ctx, call{args: []string{"update-ref", "refs/surveyed/tip", s.source.Head}}),
		s.do(ctx, call{args: []string{"config", "remote.past.url", s.source.URL}}),
	)
}

func (s *store) isFolder() bool { return filepath.IsAbs(s.source.URL) }

// fetchCommits leaves out old files where the server has filters. One without them sends the files too.
func (s *store) fetchCommits(ctx context.Context, depth int) error {
	fetch := func(options ...string) error {
		args := []string{"fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--filter=blob:none", "--depth=" + strconv.Itoa(depth)}
		return s.do(ctx, call{remote: true, args: slices.Concat(args, options, []string{"--", "past", s.source.Head})})
	}
	if s.isFolder() {
		// With no protocol allowed, a folder that is a partial clone can't ask its own remote for what it lacks.
		return fetch("--upload-pack=GIT_ALLOW_PROTOCOL=none git -c uploadpack.allowFilter=true upload-pack")
	}
	return retry(ctx, func() error { return fetch() })
}

// commits reads the latest commits. Only exact renames are asked of git, since others need the old files.
func (s *store) commits(ctx context.Context) ([]codemap.Commit, error) {
	// Without this setting, a commit whose parent is not here would seem to add every file.
	fields, err := s.list(ctx, "-c", "log.showRoot=false", "log", "-z", "--no-merges", "--date-order", "--max-count="+strconv.Itoa(historyCommits),
		"--format=@%ct %s", "--name-status", "--find-renames=100%", s.source.Head, "--")
	if err != nil {
		return nil, err
	}
	var commits []codemap.Commit
	for len(fields) > 0 {
		stamp, subject, _ := strings.Cut(strings.TrimPrefix(fields[0], "@"), " ")
		seconds, _ := strconv.ParseInt(stamp, 10, 64) // git prints nothing for a malformed date.
		commit := codemap.Commit{Subject: subject, Time: time.Unix(seconds, 0).UTC()}
		commit.Changes, fields = readChanges(fields[1:])
		commits = append(commits, commit)
	}
	return commits, nil
}

// readChanges reads one commit's statuses and paths, and returns the fields after them.
// A file that is deleted in one folder and added in another counts as moved, edited or not.
func readChanges(fields []string) (changes []codemap.Change, rest []string) {
	deleted := map[string][]string{}
	added := map[string][]int{}
	for len(fields) > 1 && !strings.HasPrefix(fields[0], "@") {
		status := strings.TrimSpace(fields[0])
		change := codemap.Change{Path: fields[1]}
		fields = fields[2:]
		name := path.Base(change.Path)
		switch {
		case status == "D":
			deleted[name] = append(deleted[name], change.Path)
			continue
		case status == "A":
			change.Added = true
			added[name] = append(added[name], len(changes))
		case strings.HasPrefix(status, "R") && len(fields) > 0:
			change = codemap.Change{From: change.Path, Path: fields[0]}
			fields = fields[1:]
		}
		changes = append(changes, change)
	}
	for name, from := range deleted {
		if len(from) == 1 && len(added[name]) == 1 {
			i := added[name][0]
			changes[i] = codemap.Change{Path: changes[i].Path, From: from[0]}
		}
	}
	return changes, fields
}

// headFiles lists the regular files at the head, without links and submodules.
func (s *store) headFiles(ctx context.Context) ([]codemap.File, error) {
	entries, err := s.list(ctx, "ls-tree", "-r", "-z", "--long", s.source.Head)
	if err != nil {
		return nil, err
	}
	var found []codemap.File
	for _, entry := range entries {
		meta, name, _ := strings.Cut(entry, "\t")
		fields := strings.Fields(meta) // mode, type, id, size
		if !strings.HasPrefix(fields[0], "100") {
			continue
		}
		size, err := strconv.ParseInt(fields[3], 10, 64)
		if err != nil {
			return nil, fmt.Errorf("git gave no size for %q: %w", name, err)
		}
		found = append(found, codemap.File{Path: name, Blob: fields[2], Size: size})
	}
	if err := s.readOrigins(ctx, found); err != nil {
		return nil, err
	}
	return found, s.inspect(ctx, found)
}

// readOrigins sets what the .gitattributes files say of each file.
func (s *store) readOrigins(ctx context.Context, found []codemap.File) error {
	if !slices.ContainsFunc(found, func(f codemap.File) bool { return path.Base(f.Path) == ".gitattributes" }) {
		return nil
	}
	var paths []string
	for _, f := range found {
		paths = append(paths, f.Path)
	}
	values, err := s.attributes(ctx, s.source.Head, paths, "linguist-generated", "linguist-vendored", "gitlab-generated")
	for i, f := range found {
		switch stated := values[f.Path]; {
		case slices.Contains(stated, "set") || slices.Contains(stated, "true"):
			found[i].Origin = codemap.Foreign
		case slices.Contains(stated, "unset") || slices.Contains(stated, "false"):
			found[i].Origin = codemap.Own
		}
	}
	return err
}

// inspect sets the traits of the files whose content matters, a batch at a time.
func (s *store) inspect(ctx context.Context, found []codemap.File) error {
	for len(found) > 0 {
		var batch []*codemap.File
		var blobs []string
		for size := int64(0); len(found) > 0 && size < inspectedBytes; found = found[1:] {
			if found[0].NeedsInspection() {
				batch = append(batch, &found[0])
				blobs = append(blobs, found[0].Blob)
				size += found[0].Size
			}
		}
		objects, err := s.objects(ctx, "--batch", blobs)
		if err != nil {
			return err
		}
		for i, f := range batch {
			f.Traits = codemap.Inspect(objects[i].content)
		}
	}
	return nil
}

func (s *store) readme(ctx context.Context, found []codemap.File) (string, error) {
	readme, exists := codemap.Readme(found)
	if !exists || readme.Size > inspectedBytes {
		return "", nil
	}
	text, err := s.git(ctx, "cat-file", "blob", readme.Blob)
	return text[:min(len(text), readmeBytes)], err
}
