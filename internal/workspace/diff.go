package workspace

import (
	"bytes"
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tatara/internal/fault"
	"tatara/internal/files"
)

// Diff returns, as a git patch, what `git add --all` would stage in a checkout. It differs from git in four ways:
// a file that nobody touched never shows, an ignored file that was moved stays tracked, and nested repositories
// and what Settle found are left out. An error of the class Final, such as ErrLFS, is one that the agent can mend.
func (w *Workspace) Diff(ctx context.Context, source Source) ([]byte, error) {
	var patch []byte
	err := w.withCheckout(ctx, source, func(c *checkout) error {
		tree, err := c.stage(ctx)
		if err != nil {
			return err
		}
		if err := c.checkSubmodules(ctx, tree); err != nil {
			return err
		}
		if err := c.store.checkLFS(ctx, c.base, tree); err != nil {
			return err
		}
		patch, err = c.store.run(ctx, call{args: []string{"diff-tree", "--patch", "--binary", "--full-index", "--find-renames", c.base, tree}})
		return err
	})
	return patch, err
}

// staging is one reading of a checkout into a new index. Only plumbing that takes paths one by one is used:
// `git add` would run git in each submodule and nested repository, under settings that the agent may have written.
type staging struct {
	*checkout
	// tracked is what was checked out. agentTracks is the agent's index, or nil when it has none.
	tracked, agentTracks map[string]entry
	// ignoredTracked holds the tracked files that an ignore rule names.
	ignoredTracked map[string]bool
}

// staged is the index that the latest call of stage filled.
func (c *checkout) staged() string { return filepath.Join(c.private, "staged") }

// stage returns the tree of the checkout's present files.
func (c *checkout) stage(ctx context.Context) (string, error) {
	st, err := c.startStaging(ctx)
	if err != nil {
		return "", err
	}
	edited, deleted, err := st.touchedFiles(ctx)
	if err != nil {
		return "", err
	}
	dropped := st.droppedFromIndex(setOf(edited))
	edited = slices.DeleteFunc(edited, func(path string) bool { return dropped[path] })
	if err := c.startIndex(ctx, c.staged(), slices.Concat(deleted, slices.Collect(maps.Keys(dropped)))); err != nil {
		return "", err
	}
	added, err := st.newFiles(ctx, deleted)
	if err != nil {
		return "", err
	}
	paths := slices.Concat(edited, added)
	if err := st.carryOverMoves(ctx, paths); err != nil {
		return "", err
	}
	if err := c.addFiles(ctx, c.staged(), paths); err != nil {
		return "", err
	}
	return c.store.line(ctx, call{index: c.staged(), args: []string{"write-tree"}})
}

func (c *checkout) startStaging(ctx context.Context) (*staging, error) {
	if err := c.checkFolder(); err != nil {
		return nil, err
	}
	excludes, err := c.readAgentFile(agentExcludes)
	if err != nil {
		return nil, err
	}
	if err := os.WriteFile(c.excludes(), slices.Concat(excludes, []byte("\n"), c.settled.patterns()), 0o600); err != nil {
		return nil, err
	}
	st := &staging{checkout: c}
	if st.tracked, err = c.readIndex(ctx, c.written()); err != nil {
		return nil, err
	}
	if st.agentTracks, err = c.readAgentIndex(ctx); err != nil {
		return nil, err
	}
	ignored, err := c.listWithRules(ctx, c.written(), "--cached", "--ignored")
	st.ignoredTracked = setOf(ignored)
	return st, err
}

// excludes is the file with the ignore rules that are in no .gitignore.
func (c *checkout) excludes() string { return filepath.Join(c.private, "exclude") }

func (c *checkout) listWithRules(ctx context.Context, index string, which ...string) ([]string, error) {
	args := append([]string{"ls-files", "-z", "--exclude-standard", "--exclude-from=" + c.excludes()}, which...)
	return c.store.entries(ctx, c.call(index, args...))
}

// touchedFiles returns the tracked paths that differ from what was checked out.
func (st *staging) touchedFiles(ctx context.Context) (edited, deleted []string, err error) {
	changes, err := st.store.rawDiff(ctx, st.call(st.written(), "diff-files", "-z", "--ignore-submodules=dirty"))
	if err != nil {
		return nil, nil, err
	}
	var suspects []string
	for _, change := range changes {
		switch {
		case change.isDeletion():
			deleted = append(deleted, change.path)
		case change.old.isSubmodule() && change.new.isSubmodule():
			// checkSubmodules judges it by its files.
		case change.old.isFile() && change.old.mode == change.new.mode:
			suspects = append(suspects, change.path)
		default:
			edited = append(edited, change.path)
		}
	}
	rewritten, err := st.withOtherBytes(ctx, suspects)
	return append(edited, rewritten...), deleted, err
}

// withOtherBytes returns those of paths that a fresh checkout would write differently. git compares after it has
// converted line ends and encodings, so to git a file that was committed unconverted always looks changed.
func (c *checkout) withOtherBytes(ctx context.Context, paths []string) ([]string, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	// In an empty folder, git takes the attributes from the index, as it did the first time.
	empty, err := os.MkdirTemp(c.private, "fresh-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = files.RemoveAll(empty) }()
	const prefix = "files/"
	write := call{workTree: empty, index: c.written(), stdin: nulTerminated(paths), args: []string{"checkout-index", "--prefix=" + prefix, "-z", "--stdin"}}
	if err := c.store.do(ctx, write); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(paths, func(path string) bool {
		return sameBytes(filepath.Join(empty, prefix, path), filepath.Join(c.dir, path))
	}), nil
}

// sameBytes is false for a file that can't be read, so that git meets it and says why.
func sameBytes(fresh, present string) bool {
	want, err := os.ReadFile(fresh)
	if err != nil {
		return false
	}
	info, err := os.Lstat(present)
	if err != nil || !info.Mode().IsRegular() || info.Size() != int64(len(want)) {
		return false
	}
	got, err := files.Read(present, info.Size())
	return err == nil && bytes.Equal(got, want)
}

// droppedFromIndex returns what `git rm --cached` took out. As in git, an edited file that is not ignored
// then comes back as a new one. An untouched one is not dropped at all, so that it never shows.
func (st *staging) droppedFromIndex(edited map[string]bool) map[string]bool {
	dropped := map[string]bool{}
	if st.agentTracks == nil {
		return dropped
	}
	for path, was := range st.tracked {
		if _, kept := st.agentTracks[path]; !kept && (st.ignoredTracked[path] || was.isSubmodule() || edited[path]) {
			dropped[path] = true
		}
	}
	return dropped
}

// newFiles returns the untracked files that belong in the commit.
func (st *staging) newFiles(ctx context.Context, deleted []string) ([]string, error) {
	all, err := st.store.entries(ctx, st.call(st.staged(), "ls-files", "-z", "--others"))
	if err != nil {
		return nil, err
	}
	listed, err := st.listWithRules(ctx, st.staged(), "--others")
	if err != nil {
		return nil, err
	}
	visible := setOf(listed)
	var added, ignored []string
	for _, path := range all {
		_, staged := st.agentTracks[path]
		nestedRepository := strings.HasSuffix(path, "/")
		switch {
		case nestedRepository || st.settled.inFolder(path):
		case staged && !visible[path]:
			// Only `git add --force` and `git mv` stage an ignored file.
			added = append(added, path)
		case st.settled[path]:
		case visible[path]:
			added = append(added, path)
		default:
			ignored = append(ignored, path)
		}
	}
	moved, err := st.movedOutOfSight(ctx, deleted, added, ignored)
	return append(added, moved...), err
}

// carryOverMoves copies the entries that `git mv` made in the agent's index.
// Under text=auto, git keeps a file's CRLF only when the index already has it so.
func (st *staging) carryOverMoves(ctx context.Context, paths []string) error {
	known := map[entry]bool{}
	for _, was := range st.tracked {
		known[was] = was.isFile()
	}
	var lines []string
	for _, path := range paths {
		if staged := st.agentTracks[path]; known[staged] && staged != st.tracked[path] {
			lines = append(lines, staged.indexLine(path, 0))
		}
	}
	return st.updateIndex(ctx, st.staged(), lines, "--index-info")
}

// startIndex fills an index with the checkout's base, less some paths. It holds no file times, so git reads each file that is added.
func (c *checkout) startIndex(ctx context.Context, index string, without []string) error {
	if err := c.store.do(ctx, call{index: index, args: []string{"read-tree", c.base}}); err != nil {
		return err
	}
	return c.updateIndex(ctx, index, without, "--force-remove", "--stdin")
}

func (c *checkout) addFiles(ctx context.Context, index string, paths []string) error {
	err := c.updateIndex(ctx, index, paths, "--add", "--remove", "--replace", "--stdin")
	if err != nil && ctx.Err() == nil {
		return fault.Final.Errorf("a file can't be committed as it is: %w", err)
	}
	return err
}

func (c *checkout) updateIndex(ctx context.Context, index string, lines []string, options ...string) error {
	if len(lines) == 0 {
		return nil
	}
	update := c.call(index, append([]string{"update-index", "-z"}, options...)...)
	update.stdin = nulTerminated(lines)
	return c.store.do(ctx, update)
}

func setOf(paths []string) map[string]bool {
	set := make(map[string]bool, len(paths))
	for _, path := range paths {
		set[path] = true
	}
	return set
}
