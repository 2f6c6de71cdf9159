package sandbox

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"tatara/internal/files"
)

// strays are what a tool writes where the repository has none. They would end up in a pull request.
var strays = []string{".git", "go.sum", "go.work.sum", "package-lock.json", "pnpm-lock.yaml", "yarn.lock", "uv.lock", "Cargo.lock"}

// keepingFiles calls change, and then gives the checkout back the files that it
// had. Frozen lock files are not enough, since any install script can write.
func (p *Project) keepingFiles(ctx context.Context, change func() error) error {
	dir := filepath.Join(p.private, "before")
	before, err := makeFolder(dir)
	if err != nil {
		return err
	}
	defer func() { _ = files.RemoveAll(dir) }()
	defer before.Close()
	skip := func(name string) bool { return p.isHidden(name) || p.wasInstalled(name) }
	if err := copyTree(ctx, p.checkout, before, skip); err != nil {
		return err
	}
	err = change()
	// An install that was cut short must not leave its changes either.
	ctx = context.WithoutCancel(ctx)
	return errors.Join(err, p.restore(ctx, before), p.ignoreNew(ctx, before))
}

func (p *Project) isHidden(name string) bool { return slices.Contains(p.hidden, p.inCheckout(name)) }

// wasInstalled reports whether name holds the dependencies of an earlier Prepare.
func (p *Project) wasInstalled(name string) bool {
	return slices.Contains([]string{nodeModules, venv}, path.Base(name)) && isFile(p.checkout, path.Join(name, ".gitignore"))
}

// unlock gives the owner back the rights to a folder, which a script may have taken.
func (p *Project) unlock(name string) {
	if info, err := p.checkout.Lstat(name); err == nil && info.IsDir() {
		_ = p.checkout.Chmod(name, info.Mode().Perm()|0o700) // the next write reports a failure
	}
}

// restore undoes each change to what was there before.
func (p *Project) restore(ctx context.Context, before *os.Root) error {
	p.unlock(".")
	return walk(ctx, before, ".", func(name string, entry fs.DirEntry) error {
		p.unlock(name)
		if sameEntry(before, p.checkout, name) {
			return nil
		}
		if err := p.checkout.RemoveAll(name); err != nil {
			return err
		}
		return copyEntry(before, p.checkout, name, entry.Type())
	})
}

// ignoreNew keeps what the tools added out of a patch: it has git ignore each
// new folder, and removes the strays.
func (p *Project) ignoreNew(ctx context.Context, before *os.Root) error {
	return walk(ctx, p.checkout, ".", func(name string, entry fs.DirEntry) error {
		if p.isHidden(name) {
			return fs.SkipDir
		}
		if _, err := before.Lstat(name); err == nil {
			return nil
		}
		p.unlock(name)
		var err error
		if slices.Contains(strays, entry.Name()) {
			err = p.checkout.RemoveAll(name)
		} else if entry.IsDir() {
			err = files.Replace(p.checkout, path.Join(name, ".gitignore"), []byte("*\n"), 0o644)
		}
		if err != nil {
			return err
		}
		return fs.SkipDir
	})
}

func makeFolder(dir string) (*os.Root, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	return os.OpenRoot(dir)
}
