package workspace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"tatara/internal/fault"
	"tatara/internal/files"
)

// recentCommits is about how much history the agent's git has.
const recentCommits = 50

// checkout is a folder of files, with tatara's own record of how they were written.
type checkout struct {
	store *store
	dir   string
	// base is the commit or the tree that the files came from.
	base string
	// merge, when set, is the merge whose tree base is.
	merge *automatic
	// private is a folder for index files, out of the agent's reach.
	private string
	// settled holds what the installation of dependencies left untracked.
	settled settledPaths
	// submodules are by path. One that is missing here is an empty folder so far.
	submodules map[string]*checkout
}

// Checkout puts a repository's files beneath Dir, once, and returns their folder.
func (w *Workspace) Checkout(ctx context.Context, source Source) (string, error) {
	s, err := w.open(ctx, source)
	if err != nil {
		return "", err
	}
	defer s.mu.Unlock()
	if err := w.checkOutOnce(ctx, s); err != nil {
		return "", err
	}
	return s.checkout.dir, nil
}

// CheckoutForEditing also gives the checkout a .git of its own with the recent
// history, so that the agent can use git. tatara never runs git on that one again.
// A checkout of the repository at another commit is replaced.
func (w *Workspace) CheckoutForEditing(ctx context.Context, source Source) error {
	s, err := w.open(ctx, source)
	if err != nil {
		return err
	}
	defer s.mu.Unlock()
	if err := s.fetchRecent(ctx, recentCommits); err != nil {
		return err
	}
	if s.checkout != nil && s.checkout.base != source.Head {
		if err := s.discardCheckout(); err != nil {
			return err
		}
	}
	if err := w.checkOutOnce(ctx, s); err != nil {
		return err
	}
	return s.checkout.createAgentGit(ctx, source.Branch)
}

func (s *store) discardCheckout() error {
	if err := s.checkout.checkFolder(); err != nil {
		return err
	}
	dir := s.checkout.dir
	s.checkout = nil
	return files.RemoveAll(dir)
}

func (w *Workspace) checkOutOnce(ctx context.Context, s *store) error {
	if s.checkout != nil {
		return nil
	}
	if err := s.fetch(ctx, s.source.Head); err != nil {
		return err
	}
	root, err := os.OpenRoot(w.Dir())
	if err != nil {
		return err
	}
	defer root.Close()
	if err := root.MkdirAll(s.source.Folder, 0o700); err != nil {
		return err
	}
	c, err := s.newCheckout(filepath.Join(w.Dir(), s.source.Folder), s.source.Head)
	if err != nil {
		return err
	}
	if err := c.restore(ctx); err != nil {
		return err
	}
	s.checkout = c
	return nil
}

// withCheckout runs a step on a checkout that was made earlier.
func (w *Workspace) withCheckout(ctx context.Context, source Source, step func(*checkout) error) error {
	s, err := w.open(ctx, source)
	if err != nil {
		return err
	}
	defer s.mu.Unlock()
	if s.checkout == nil {
		return errors.New(source.Folder + " was not checked out")
	}
	return step(s.checkout)
}

func (s *store) newCheckout(dir, base string) (*checkout, error) {
	private, err := os.MkdirTemp(s.dir, "checkout-")
	return &checkout{store: s, dir: dir, base: base, private: private, submodules: map[string]*checkout{}}, err
}

// written is the index that knows the files as they were checked out.
func (c *checkout) written() string { return filepath.Join(c.private, "written") }

// call prepares a command on the checkout's files and one of tatara's own indexes.
func (c *checkout) call(index string, args ...string) call {
	return call{workTree: c.dir, index: index, args: args}
}

// restore writes each tracked file that is missing or was changed.
func (c *checkout) restore(ctx context.Context) error {
	if err := c.checkFolder(); err != nil {
		return err
	}
	return c.store.do(ctx, c.call(c.written(), "read-tree", "--reset", "-u", c.base))
}

// checkFolder makes sure of the checkout's folder. An agent with a shell can plant a
// link there, through which tatara would read or write outside the sandbox.
func (c *checkout) checkFolder() error {
	if resolved, err := filepath.EvalSymlinks(c.dir); err != nil || resolved != c.dir {
		return fault.Final.Errorf("the folder %s was removed, or replaced by a link", filepath.Base(c.dir))
	}
	return nil
}

// entry is what an index or a tree holds for a path.
type entry struct{ mode, id string }

const submoduleMode = "160000"

func (e entry) isFile() bool      { return strings.HasPrefix(e.mode, "100") }
func (e entry) isSubmodule() bool { return e.mode == submoduleMode }

// readIndex returns the entries of an index by path.
func (c *checkout) readIndex(ctx context.Context, index string) (map[string]entry, error) {
	lines, err := c.store.entries(ctx, c.call(index, "ls-files", "--stage", "-z"))
	entries := make(map[string]entry, len(lines))
	for _, line := range lines {
		path, _, version := parseIndexLine(line)
		entries[path] = version
	}
	return entries, err
}

// indexLine is the input with which update-index puts the entry at a path.
func (e entry) indexLine(path string, stage int) string {
	return fmt.Sprintf("%s %s %d\t%s", e.mode, e.id, stage, path)
}

// parseIndexLine reads a line of `git ls-files --stage`.
func parseIndexLine(line string) (path string, stage int, version entry) {
	meta, path, _ := strings.Cut(line, "\t")
	fields := strings.Fields(meta) // mode, id, stage
	stage, _ = strconv.Atoi(fields[2])
	return path, stage, entry{mode: fields[0], id: fields[1]}
}
