package workspace

import (
	"context"
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Contains reports whether a commit is the source's head or one of its ancestors.
func (w *Workspace) Contains(ctx context.Context, source Source, commit string) (bool, error) {
	s, err := w.open(ctx, source)
	if err != nil {
		return false, err
	}
	defer s.mu.Unlock()
	return s.headContains(ctx, commit)
}

// AllOwn reports whether tatara made each commit that the source's head has and
// base lacks, and nobody amended one. base is the head of the branch that is merged into.
func (w *Workspace) AllOwn(ctx context.Context, source Source, base string) (bool, error) {
	s, err := w.open(ctx, source)
	if err != nil {
		return false, err
	}
	defer s.mu.Unlock()
	commits, err := s.commitsAfter(ctx, base, source.Head)
	return err == nil && !slices.ContainsFunc(commits, func(c storedCommit) bool { return !c.isOwn() }), err
}

// commitsAfter returns the commits that tip has and base lacks.
func (s *store) commitsAfter(ctx context.Context, base, tip string) ([]storedCommit, error) {
	if err := s.fetchFork(ctx, tip, base); err != nil {
		return nil, err
	}
	ids, err := s.revList(ctx, base+".."+tip)
	if err != nil {
		return nil, err
	}
	return s.readCommits(ctx, ids...)
}

// LastChange returns the newest commit after since that touched one of the paths, which are files or folders.
// Where there is none, or the head doesn't descend from since, it returns the source's head.
func (w *Workspace) LastChange(ctx context.Context, source Source, since string, paths []string) (sha, subject string, err error) {
	s, err := w.open(ctx, source)
	if err != nil {
		return "", "", err
	}
	defer s.mu.Unlock()
	descends, err := s.headContains(ctx, since)
	if err != nil {
		return "", "", err
	}
	newest := []string{"log", "--max-count=1", "--format=%H %s"}
	paths = slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !fs.ValidPath(strings.TrimSuffix(path, "/")) })
	var line string
	if descends && len(paths) > 0 {
		args := slices.Concat(newest, []string{since + ".." + source.Head, "--"}, paths)
		line, err = s.line(ctx, call{env: []string{"GIT_LITERAL_PATHSPECS=1"}, args: args})
	}
	if err == nil && line == "" {
		line, err = s.git(ctx, append(newest, source.Head, "--")...)
	}
	sha, subject, _ = strings.Cut(line, " ")
	return sha, subject, err
}

// headContains is false too for a commit that the remote doesn't have.
func (s *store) headContains(ctx context.Context, commit string) (bool, error) {
	if err := s.fetch(ctx, s.source.Head); err != nil || !objectName.MatchString(commit) {
		return false, err
	}
	contains, err := s.contains(ctx, s.source.Head, commit)
	if errors.Is(err, errCommitGone) {
		return false, nil
	}
	return contains, err
}

func (s *store) contains(ctx context.Context, tip, commit string) (bool, error) {
	if tip == commit {
		return true, nil
	}
	if err := s.fetchFork(ctx, tip, commit); err != nil {
		return false, err
	}
	missing, err := s.revList(ctx, tip+".."+commit)
	return err == nil && len(missing) == 0, err
}

// forkDepths are tried in turn. To git, the last one means the whole history.
var forkDepths = []int{64, 512, 4096, math.MaxInt32}

// fetchFork brings in two commits, with enough history that git compares and merges them as it would in a full clone.
func (s *store) fetchFork(ctx context.Context, one, other string) error {
	if s.depths[one] > 0 && s.depths[other] > 0 {
		if whole, err := s.hasFork(ctx, one, other); err != nil || whole {
			return err
		}
	}
	for _, depth := range forkDepths {
		// In separate fetches, the end of one history could cut through the other.
		if err := retry(ctx, func() error { return s.fetchTogether(ctx, depth, one, other) }); err != nil {
			return err
		}
		if whole, err := s.hasFork(ctx, one, other); err != nil || whole {
			return err
		}
	}
	return nil
}

// hasFork reports whether the history is whole from both commits down to where they part.
func (s *store) hasFork(ctx context.Context, one, other string) (bool, error) {
	shallow, err := s.shallow()
	if err != nil {
		return false, err
	}
	cutOff := setOf(strings.Fields(string(shallow)))
	apart, err := s.revList(ctx, one+"..."+other)
	if err != nil || slices.ContainsFunc(apart, func(id string) bool { return cutOff[id] }) {
		return false, err
	}
	bases, err := s.mergeBases(ctx, one, other)
	if err != nil || len(bases) <= 1 {
		return err == nil, err
	}
	// git first merges several bases with each other, which needs their history too.
	for i, base := range bases {
		for _, earlier := range bases[:i] {
			if whole, err := s.hasFork(ctx, earlier, base); err != nil || !whole {
				return false, err
			}
		}
	}
	return true, nil
}

// mergeBases returns the newest commits that both have. Unlike merge-base, rev-parse doesn't fail when there are none.
func (s *store) mergeBases(ctx context.Context, one, other string) ([]string, error) {
	out, err := s.git(ctx, "rev-parse", one+"..."+other)
	var bases []string
	for line := range strings.FieldsSeq(out) {
		if id, excluded := strings.CutPrefix(line, "^"); excluded {
			bases = append(bases, id)
		}
	}
	return bases, err
}

func (s *store) revList(ctx context.Context, revisions ...string) ([]string, error) {
	out, err := s.git(ctx, append([]string{"rev-list"}, revisions...)...)
	return strings.Fields(out), err
}

// shallow returns git's list of the commits that were fetched without their parents.
func (s *store) shallow() ([]byte, error) {
	list, err := os.ReadFile(filepath.Join(s.dir, "shallow"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return list, err
}

// copyShallow tells a repository that has this store's objects where their history ends.
func (s *store) copyShallow(to *store) error {
	list, err := s.shallow()
	if err != nil || list == nil {
		return err
	}
	return os.WriteFile(filepath.Join(to.dir, "shallow"), list, 0o600)
}
