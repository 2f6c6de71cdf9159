// Package workspace keeps a run's git checkouts. Each repository has a private
// store that only tatara's own git commands use, apart from the files that the agent sees.
package workspace

import (
	"context"
	"crypto/sha256"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"tatara/internal/fault"
	"tatara/internal/files"
)

// Source is a repository at the commit that the survey saw.
type Source struct {
	// Folder is where its checkout goes, relative to the workspace's Dir.
	Folder string
	URL    string
	Token  string
	Branch string
	Head   string
}

// Workspace is a temporary folder with the checkouts of one run.
type Workspace struct {
	root   string
	mu     sync.Mutex
	stores map[string]*store
}

type store struct {
	// mu is held for a whole operation, so each commit is fetched once however many ask.
	mu     sync.Mutex
	source Source
	dir    string
	// objectsDir, when set, is the folder of objects that is used in place of its own.
	objectsDir string
	// depths holds how many generations were fetched from each commit.
	depths map[string]int
	// checkout is nil until the files are checked out.
	checkout *checkout
}

func newStore(source Source) *store { return &store{source: source, depths: map[string]int{}} }

// ErrNoCode is the error for a Source with no Head.
var ErrNoCode = fault.Final.Errorf("the repository is empty, or the token may not read its code")

// New creates an empty workspace.
func New() (*Workspace, error) {
	root, err := os.MkdirTemp("", "tatara-")
	if err != nil {
		return nil, err
	}
	w := &Workspace{root: root, stores: map[string]*store{}}
	if resolved, err := filepath.EvalSymlinks(root); err == nil {
		w.root = resolved
	}
	if err := errors.Join(os.Mkdir(w.Dir(), 0o700), os.Mkdir(w.Private(), 0o700), os.Mkdir(w.Scratch(), 0o700)); err != nil {
		return nil, errors.Join(err, w.Close())
	}
	return w, nil
}

// Dir is the agent's working folder, the parent of all checkouts.
func (w *Workspace) Dir() string { return filepath.Join(w.root, "work") }

// Private is the folder that the agent must never reach.
func (w *Workspace) Private() string { return filepath.Join(w.root, "own") }

// Scratch is for claude's own settings and temporary files.
func (w *Workspace) Scratch() string { return filepath.Join(w.root, "tmp") }

// Close removes the workspace.
func (w *Workspace) Close() error { return files.RemoveAll(w.root) }

// open returns the locked store of a source.
func (w *Workspace) open(ctx context.Context, source Source) (*store, error) {
	w.mu.Lock()
	s := w.stores[source.URL]
	if s == nil {
		s = newStore(source)
		w.stores[source.URL] = s
	}
	w.mu.Unlock()
	s.mu.Lock()
	s.source = source
	if s.dir == "" {
		if err := s.create(ctx, w.Private()); err != nil {
			s.dir = ""
			s.mu.Unlock()
			return nil, err
		}
	}
	return s, nil
}

func (s *store) create(ctx context.Context, parent string) (err error) {
	if s.source.Head == "" {
		return ErrNoCode
	}
	if s.dir, err = os.MkdirTemp(parent, "git-"); err != nil {
		return err
	}
	if _, err := s.git(ctx, append(initArgs(s.source.Head), "--bare")...); err != nil {
		return err
	}
	// A patch is made and applied by its content alone. A filter needs no such care: the store's settings define none.
	return s.writeFile("info/attributes", "* !diff !merge")
}

// writeFile writes one of git's own files, which holds one line.
func (s *store) writeFile(name, line string) error {
	return files.Write(filepath.Join(s.dir, name), []byte(line+"\n"))
}

// initArgs returns the command that makes a repository which can hold this commit.
func initArgs(commit string) []string {
	args := []string{"init", "--quiet", "--template="}
	if isSHA256(commit) {
		return append(args, "--object-format=sha256")
	}
	return args
}

func isSHA256(id string) bool { return len(id) == 2*sha256.Size }

// Paths lists the files at a source's head.
func (w *Workspace) Paths(ctx context.Context, source Source) ([]string, error) {
	s, err := w.open(ctx, source)
	if err != nil {
		return nil, err
	}
	defer s.mu.Unlock()
	if err := s.fetch(ctx, source.Head); err != nil {
		return nil, err
	}
	return s.list(ctx, "ls-tree", "-r", "-z", "--name-only", source.Head)
}

// File is a file or a folder at some commit.
type File struct {
	Dir     bool
	Content []byte
}

// File reads a path at a commit. The error is fs.ErrNotExist when there is no such path.
func (w *Workspace) File(ctx context.Context, source Source, commit, path string) (File, error) {
	s, err := w.open(ctx, source)
	if err != nil {
		return File{}, err
	}
	defer s.mu.Unlock()
	if err := s.fetch(ctx, commit); err != nil {
		return File{}, err
	}
	if strings.ContainsAny(path, "\r\n\x00") {
		return File{}, fs.ErrNotExist
	}
	found, err := s.objects(ctx, "--batch", []string{commit + ":" + path})
	if err != nil {
		return File{}, err
	}
	if found[0].kind == "" {
		return File{}, fs.ErrNotExist
	}
	return File{Dir: found[0].kind != "blob", Content: found[0].content}, nil
}
