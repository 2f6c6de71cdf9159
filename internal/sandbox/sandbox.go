// Package sandbox fetches a checkout's dependencies, and runs commands on a
// throwaway copy of it, confined by bubblewrap or else by Landlock.
package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"tatara/internal/fault"
	"tatara/internal/files"
	"tatara/internal/landlock"
	"tatara/internal/machine"
)

// Options say which checkout to prepare.
type Options struct {
	// Environ is tatara's whole environment. Only an allow-list is passed on.
	Environ []string
	// Checkout gains node_modules and .venv. Cache is this repository's own
	// folder for the other dependencies, and lies outside Checkout.
	Checkout, Cache string
	// Hidden are more paths that no command may see.
	Hidden []string
	// Sandbox says what confines commands where bubblewrap can't start: Landlock, or only their short
	// environment. Only the limits on time and output hold then, and the network is the machine's.
	Sandbox machine.Sandboxing
	Limits  Limits
}

// Limits bound each command. A field that is zero takes its default.
type Limits struct {
	// Setup is the time for all that Prepare fetches, and Check the time for one check.
	Setup, Check time.Duration
	// Memory, Disk and Output are in bytes. Disk includes the copy of the checkout.
	Memory, Disk, Output int64
	Processes            int
}

func (l Limits) withDefaults() Limits {
	return Limits{
		Setup:     cmp.Or(l.Setup, 10*time.Minute),
		Check:     cmp.Or(l.Check, 5*time.Minute),
		Memory:    cmp.Or(l.Memory, 4<<30),
		Disk:      cmp.Or(l.Disk, 4<<30),
		Output:    cmp.Or(l.Output, 16<<20),
		Processes: cmp.Or(l.Processes, 512),
	}
}

// A Project is a checkout with its dependencies. The caller closes it.
type Project struct {
	// Notes say, a line each, what was installed, where its source is, and what
	// failed. A failure quotes the tool's output, which is untrusted text.
	Notes []string
	// Refusal names the addresses that the fetch asked for and may not reach. It is nil if there were none.
	Refusal error
	// Landlocked is set where Landlock stands in for bubblewrap. Commands then have no /tmp and no Unix sockets.
	Landlocked bool

	host   machine.Env
	limits Limits
	hidden []string
	// bwrap is the program's path, or empty where it can't start.
	bwrap   string
	mirrors mirrors
	// tools are the paths that builds read on the machine, and system is the view that shows them.
	tools  []string
	system view
	// checkout and cache stay open, so that a link put in their place is not followed.
	checkout, cache *os.Root
	// private is a folder of tatara's own, which the agent never reads.
	private string
	// folders are the checkout's folders that have dependencies of their own.
	folders []string
	// turn is held by the running check, so that the limits hold for the machine too.
	turn chan struct{}
}

// Available says why commands can't be confined on this machine, or returns nil.
func Available(ctx context.Context, environ []string) error {
	if runtime.GOOS != "linux" {
		return fault.Passing.Errorf("running a project's code needs Linux and bubblewrap, and this is %s", runtime.GOOS)
	}
	host := machine.ParseEnv(environ)
	bwrap, found := host.LookPath("bwrap")
	if !found {
		return fault.Passing.Errorf("running a project's code needs bubblewrap, and bwrap is not on PATH: install bubblewrap 0.8 or newer")
	}
	limits := Limits{}.withDefaults()
	trial := job{script: ":", dir: "/", timeout: time.Minute, limits: limits, view: newView(nil, nil, "", limits)}
	_, err := trial.runConfined(ctx, bwrap)
	if err != nil && ctx.Err() == nil {
		return fault.Passing.Errorf("bubblewrap does not work here (%w): install version 0.8 or newer, and allow unprivileged user namespaces", err)
	}
	return err
}

// CanDoWithout reports whether commands may run on this machine although bubblewrap is not Available.
func CanDoWithout(asked machine.Sandboxing) bool {
	return asked == machine.NoSandbox || asked == machine.BestSandbox && landlock.Available() == nil
}

// Prepare fetches the dependencies of a checkout, and leaves the files that it
// had as they were. A tool that fails or is missing is only noted in Notes.
func Prepare(ctx context.Context, options Options) (*Project, error) {
	p := &Project{host: machine.ParseEnv(options.Environ), limits: options.Limits.withDefaults(), turn: make(chan struct{}, 1)}
	switch noBubblewrap := Available(ctx, options.Environ); {
	case noBubblewrap == nil:
		p.bwrap, _ = p.host.LookPath("bwrap")
	case !CanDoWithout(options.Sandbox):
		return nil, noBubblewrap
	default:
		p.Landlocked = options.Sandbox == machine.BestSandbox
	}
	err := p.open(options)
	if err == nil {
		err = p.install(ctx)
	}
	if err != nil {
		_ = p.Close()
		return nil, fmt.Errorf("preparing the dependencies of %s: %w", options.Checkout, err)
	}
	return p, nil
}

func (p *Project) open(options Options) (err error) {
	if p.checkout, err = openFolder(options.Checkout); err != nil {
		return err
	}
	if err := os.MkdirAll(options.Cache, 0o700); err != nil {
		return err
	}
	if p.cache, err = openFolder(options.Cache); err != nil {
		return err
	}
	if machine.Within(p.checkout.Name(), p.cache.Name()) || machine.Within(p.cache.Name(), p.checkout.Name()) {
		return fault.Final.Errorf("the cache %s and the checkout must lie outside each other", options.Cache)
	}
	if p.private, err = os.MkdirTemp("", "tatara-checks-"); err != nil {
		return err
	}
	if p.private, err = filepath.EvalSymlinks(p.private); err != nil {
		return err
	}
	if err := os.WriteFile(p.blankFile(), nil, 0o400); err != nil {
		return err
	}
	p.hidden = machine.Resolved(options.Hidden)
	// A git folder's settings can hold a token, and its hooks would run outside the sandbox.
	if info, err := p.checkout.Lstat(".git"); err == nil && info.Mode().Type() != os.ModeSymlink {
		p.hidden = append(p.hidden, p.inCheckout(".git"))
	}
	p.mirrors = readMirrors(p.host)
	p.tools = slices.Concat(p.host.ToolchainPaths(), machine.Folders(p.mirrors.addresses()))
	p.system = p.viewWith(p.tools)
	return nil
}

// viewWith returns a sandbox that shows the system and what it may of paths.
func (p *Project) viewWith(paths []string) view {
	return newView(p.showable(paths), slices.Concat(p.host.PrivatePaths(), p.hidden), p.blankFile(), p.limits)
}

func (p *Project) showable(paths []string) []string {
	return p.host.Showable(paths, slices.Concat(p.hidden, p.ownFolders()))
}

func (p *Project) ownFolders() []string { return []string{p.checkout.Name(), p.cache.Name()} }

func (p *Project) newJob(script string, timeout time.Duration) job {
	return job{script: script, dir: p.checkout.Name(), timeout: timeout, limits: p.limits, aliases: p.aliases()}
}

func (p *Project) blankFile() string { return filepath.Join(p.private, "blank") }

// openFolder opens a folder under its absolute path, with no link in it.
func openFolder(path string) (*os.Root, error) {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return nil, err
	}
	path, err = filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	return os.OpenRoot(path)
}

func (p *Project) inCheckout(names ...string) string {
	return filepath.Join(p.checkout.Name(), filepath.Join(names...))
}

func (p *Project) inCache(name string) string { return filepath.Join(p.cache.Name(), name) }

// Close removes what the checks shared. It leaves the checkout and the cache.
func (p *Project) Close() error {
	var errs []error
	for _, root := range []*os.Root{p.checkout, p.cache} {
		if root != nil {
			errs = append(errs, root.Close())
		}
	}
	if p.private != "" {
		errs = append(errs, files.RemoveAll(p.private))
	}
	return errors.Join(errs...)
}
