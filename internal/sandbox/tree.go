package sandbox

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sync/errgroup"
)

// walk visits what lies beneath dir, each folder before its content and in the
// order of their names. It follows no link, and takes names that are not UTF-8,
// which fs.WalkDir refuses. visit returns fs.SkipDir to leave out a folder's content.
func walk(ctx context.Context, root *os.Root, dir string, visit func(name string, entry fs.DirEntry) error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	folder, err := root.OpenFile(dir, os.O_RDONLY|syscall.O_DIRECTORY, 0)
	if err != nil {
		return err
	}
	entries, err := folder.ReadDir(-1)
	folder.Close()
	if err != nil {
		return err
	}
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		err := visit(name, entry)
		if err == nil && entry.IsDir() {
			err = walk(ctx, root, name, visit)
		}
		if err != nil && !errors.Is(err, fs.SkipDir) {
			return err
		}
	}
	return nil
}

// copyTree copies what lies in from to the folder to, without the names that skip picks.
func copyTree(ctx context.Context, from, to *os.Root, skip func(name string) bool) error {
	byFolder := map[string][]fs.DirEntry{}
	err := walk(ctx, from, ".", func(name string, entry fs.DirEntry) error {
		if skip(name) {
			return fs.SkipDir
		}
		if entry.IsDir() {
			return to.MkdirAll(name, 0o755)
		}
		byFolder[path.Dir(name)] = append(byFolder[path.Dir(name)], entry)
		return nil
	})
	if err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for dir, entries := range byFolder {
		group.Go(func() error { return copyEntries(ctx, from, to, dir, entries) })
	}
	return group.Wait()
}

// copyEntries opens their folder once, since a Root goes through each part of a path at every call.
func copyEntries(ctx context.Context, from, to *os.Root, dir string, entries []fs.DirEntry) error {
	source, err := from.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := to.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer target.Close()
	for _, entry := range entries {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if err := copyEntry(source, target, entry.Name(), entry.Type()); err != nil {
			return err
		}
	}
	return nil
}

// copyEntry copies a file, a link or an empty folder. It passes over sockets, pipes and devices.
func copyEntry(from, to *os.Root, name string, kind fs.FileMode) error {
	switch kind {
	case fs.ModeDir:
		return to.MkdirAll(name, 0o755)
	case fs.ModeSymlink:
		target, err := from.Readlink(name)
		if err != nil {
			return err
		}
		return to.Symlink(target, name)
	case 0:
		return copyFile(from, to, name)
	}
	return nil
}

// copyFile keeps the file's mode, and its time, by which builds tell what is up to date.
func copyFile(from, to *os.Root, name string) error {
	source, err := from.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return err
	}
	defer source.Close()
	info, err := source.Stat()
	if err != nil {
		return err
	}
	target, err := to.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, io.LimitReader(source, info.Size())) // the limit keeps the buffer as small as the file
	return errors.Join(err, target.Chmod(info.Mode().Perm()), target.Close(), to.Chtimes(name, info.ModTime(), info.ModTime()))
}

// sameEntry reports whether name is the same file or link in both trees, or a folder in both.
func sameEntry(a, b *os.Root, name string) bool {
	infoA, errA := a.Lstat(name)
	infoB, errB := b.Lstat(name)
	switch {
	case errA != nil || errB != nil:
		return false
	case infoA.IsDir():
		return infoB.IsDir()
	case infoA.Mode() != infoB.Mode() || infoA.Size() != infoB.Size():
		return false
	}
	return bytes.Equal(digest(a, name), digest(b, name))
}

// digest stands for a link's target or a file's content.
func digest(root *os.Root, name string) []byte {
	if target, err := root.Readlink(name); err == nil {
		return []byte(target)
	}
	file, err := root.Open(name)
	if err != nil {
		return nil
	}
	defer file.Close()
	hash := sha256.New()
	_, _ = io.Copy(hash, file) // a short read gives another digest
	return hash.Sum(nil)
}

// isFolder reports whether name is a folder, with no link on the way to it.
func isFolder(root *os.Root, name string) bool {
	info, err := root.Lstat(name)
	return err == nil && info.IsDir() && (name == "." || isFolder(root, path.Dir(name)))
}

// isFile reports whether name leads to an ordinary file within root.
func isFile(root *os.Root, name string) bool {
	info, err := root.Stat(name)
	return err == nil && info.Mode().IsRegular()
}
