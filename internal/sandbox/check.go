package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"tatara/internal/fault"
	"tatara/internal/files"
)

// A Check is a command, and the files that are written before it runs.
type Check struct {
	Files []File
	// Command is run by bash, or else sh, at the top of the checkout.
	Command string
}

// A File adds to or replaces one of the checkout's. Path is relative to its top.
type File struct{ Path, Content string }

// The folders in which a checkout holds its dependencies.
const (
	nodeModules = "node_modules"
	venv        = ".venv"
)

// nodeScratch are the folders in node_modules where test runners keep their own files.
var nodeScratch = []string{".cache", ".tmp", ".vite", ".vite-temp"}

// Run runs a check in a throwaway copy of the checkout as it is now. Checks take
// turns. A check that fails is a Result. The error is for one that could not
// run, and is final when the check itself is at fault.
func (p *Project) Run(ctx context.Context, check Check) (Result, error) {
	if err := p.validate(check); err != nil {
		return Result{}, fault.Final.Mark(err)
	}
	select {
	case p.turn <- struct{}{}:
		defer func() { <-p.turn }()
	case <-ctx.Done():
		return Result{}, context.Cause(ctx)
	}
	buildCache := filepath.Join(p.private, "go-build")
	if err := os.MkdirAll(buildCache, 0o700); err != nil {
		return Result{}, err
	}
	run := p.checkConfined
	if p.bwrap == "" {
		run = p.checkPlain
	}
	j := p.newJob(check.Command, p.limits.Check)
	j.shared = buildCache
	result, err := run(ctx, check, j)
	// The build cache counts towards the next check's limit.
	if folderSize(buildCache, p.limits.Disk) > p.limits.Disk/2 {
		err = errors.Join(err, files.RemoveAll(buildCache))
	}
	return result, err
}

// checkConfined mounts the copy where the checkout lies on the machine, since
// installed programs hold that path. Dependencies are mounted read-only, not copied.
func (p *Project) checkConfined(ctx context.Context, check Check, j job) (Result, error) {
	const buildCache = "/var/cache/go-build"
	j.env = p.checkEnv("/tmp", buildCache)
	j.view = p.system.clone()
	j.view.args = append(j.view.args, "--bind", j.shared, buildCache)
	j.view.addScratch(j.dir, p.limits.Disk)
	err := j.view.addFolder("--ro-bind", p.cache, ".", p.hidden)
	mounted := p.dependencyFolders()
	for _, name := range mounted {
		err = errors.Join(err, j.view.addFolder("--ro-bind", p.checkout, name, p.hidden))
		for _, scratch := range p.scratchIn(name) {
			j.view.addScratch(p.inCheckout(scratch), p.limits.Disk)
		}
	}
	if err != nil {
		return Result{}, err
	}
	j.fill = func(root string) error { return p.fill(ctx, check, root+j.dir, root+"/tmp", mounted) }
	return j.runConfined(ctx, p.bwrap)
}

func (p *Project) checkPlain(ctx context.Context, check Check, j job) (Result, error) {
	temp := filepath.Join(p.private, "check")
	defer func() { _ = files.RemoveAll(temp) }()
	j.dir = filepath.Join(temp, "checkout")
	j.env = p.checkEnv(temp, j.shared)
	if err := p.fill(ctx, check, j.dir, temp, nil); err != nil {
		return Result{}, err
	}
	j.aliases = append(j.aliases, alias{j.dir, "/checkout"}, alias{temp, "/tmp"})
	prefix, err := p.landlockPrefix(p.tools, temp, j.shared)
	if err != nil {
		return Result{}, err
	}
	return j.runPlain(ctx, prefix)
}

func (p *Project) dependencyFolders() []string {
	var found []string
	for _, dir := range p.folders {
		for _, name := range []string{path.Join(dir, nodeModules), path.Join(dir, venv)} {
			if isFolder(p.checkout, name) {
				found = append(found, name)
			}
		}
	}
	return found
}

// scratchIn returns the folders within a folder of dependencies that a check
// has for itself. It creates them, since a mount needs a place.
func (p *Project) scratchIn(dependencies string) []string {
	if path.Base(dependencies) != nodeModules {
		return nil
	}
	var found []string
	for _, name := range nodeScratch {
		name = path.Join(dependencies, name)
		_ = p.checkout.Mkdir(name, 0o755)
		if isFolder(p.checkout, name) {
			found = append(found, name)
		}
	}
	return found
}

// fill writes the copy of the checkout to dir, with the check's files and
// without the mounted folders, and sets up the throwaway folder temp.
func (p *Project) fill(ctx context.Context, check Check, dir, temp string, mounted []string) error {
	target, err := makeFolder(dir)
	if err != nil {
		return err
	}
	defer target.Close()
	skip := func(name string) bool { return slices.Contains(mounted, name) || p.isHidden(name) }
	err = copyTree(ctx, p.checkout, target, skip)
	if errors.Is(err, syscall.ENOSPC) {
		return fault.Final.Errorf("there is no room for a copy of the checkout: a check can have at most %s of files", size(p.limits.Disk))
	}
	if err != nil {
		return fmt.Errorf("copying the checkout: %w", err)
	}
	for _, file := range check.Files {
		mode := fs.FileMode(0o644)
		if strings.HasPrefix(file.Content, "#!") {
			mode = 0o755
		}
		if err := files.Replace(target, path.Clean(file.Path), []byte(file.Content), mode); err != nil {
			return fault.Final.Errorf("the file %q can't be written: %w", file.Path, err)
		}
	}
	return errors.Join(os.MkdirAll(filepath.Join(temp, "home"), 0o700), p.fillGradleHome(ctx, temp))
}
