package agent

import (
	"context"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"

	"tatara/internal/fault"
	"tatara/internal/landlock"
	"tatara/internal/machine"
)

// A Confinement is what holds the agent's shell in.
type Confinement int

const (
	// Unconfined is also for an agent that has no shell.
	Unconfined Confinement = iota
	// Sandboxed is claude's own sandbox.
	Sandboxed
	// Landlocked hides keys, files and other processes as the sandbox does, but leaves the network open.
	Landlocked
)

// Confine returns the confinement that a shell gets on this machine, or says why it can't have the one that is asked for.
func Confine(ctx context.Context, environ []string, asked machine.Sandboxing) (Confinement, error) {
	if asked == machine.NoSandbox {
		return Unconfined, nil
	}
	cause, fix := trySandbox(ctx, machine.ParseEnv(environ))
	switch {
	case ctx.Err() != nil:
		return Unconfined, context.Cause(ctx)
	case cause == "":
		return Sandboxed, nil
	case asked == machine.FullSandbox:
		return Unconfined, noSandbox(cause, fix)
	}
	if err := landlock.Available(); err != nil {
		return Unconfined, fault.Passing.Errorf("the agent's shell can't be sandboxed here: %s, and %v. %s; "+
			"or set TATARA_AGENT_SANDBOX to false for this job, whose model key and token the shell can then read", cause, err, fix)
	}
	return Landlocked, nil
}

// confine chooses the confinement of the shell, if there is one.
func (s *Spec) confine(ctx context.Context) (err error) {
	if !s.Edit {
		return nil
	}
	s.confinement, err = Confine(ctx, s.Environ, s.Sandbox)
	if s.confinement == Landlocked && s.OnEvent != nil {
		s.OnEvent(Event{Notice: "bubblewrap can't start here, so Landlock confines the shell, which leaves its network open"})
	}
	return err
}

// trySandbox runs an empty command in a sandbox. It returns no cause if that works.
func trySandbox(ctx context.Context, e env) (cause, fix string) {
	needs := []string{"bwrap", "socat"}
	fix = "Install bubblewrap and socat, and allow unprivileged user namespaces"
	trial := []string{"--ro-bind", "/", "/", "--dev", "/dev", "--unshare-user", "--unshare-pid", "--unshare-net", "--proc", "/proc"}
	if runtime.GOOS == "darwin" {
		needs = []string{"sandbox-exec"}
		fix = "Run tatara outside any other sandbox"
		trial = []string{"-p", "(version 1)(allow default)"}
	}
	for _, name := range needs {
		if _, ok := e.LookPath(name); !ok {
			return name + " is not on PATH", fix
		}
	}
	program, _ := e.LookPath(needs[0])
	if _, err := allowed(e).Ask(ctx, program, append(trial, "/bin/sh", "-c", ":")...); err != nil {
		return fmt.Sprintf("%s failed (%v)", needs[0], err), fix
	}
	return "", ""
}

func noSandbox(cause, fix string) error {
	return fault.Passing.Errorf("the agent's shell can't be sandboxed here: %s. %s; or set agent.sandbox: auto "+
		"in a job that has only a read token, and publish its plan with `tatara apply` in a second job", cause, fix)
}

// shellFiles says which files a confined shell may use. What is allowed wins within what is denied.
type shellFiles struct {
	DenyRead   []string `json:"denyRead"`
	AllowRead  []string `json:"allowRead"`
	AllowWrite []string `json:"allowWrite"`
	DenyWrite  []string `json:"denyWrite,omitempty"`
}

func newShellFiles(spec Spec, u user, temp string) shellFiles {
	files := shellFiles{
		DenyRead:   slices.Concat(u.env.PrivatePaths(), []string{spec.filesDir()}, spec.Hidden),
		AllowWrite: append([]string{spec.cacheDir()}, spec.Writable...),
		DenyWrite:  spec.Hidden,
	}
	files.AllowRead = append([]string{spec.Dir, temp}, files.AllowWrite...)
	// The shell's grep and find are the claude program itself.
	program, _ := filepath.EvalSymlinks(spec.Program)
	needed := slices.Concat(u.env.ToolchainPaths(), u.env.RegistryPaths(), []string{program})
	for _, path := range u.env.Showable(needed, append([]string{spec.filesDir()}, spec.Hidden...)) {
		if machine.WithinAny(files.DenyRead, path) && !machine.WithinAny(files.AllowRead, path) {
			files.AllowRead = append(files.AllowRead, path)
		}
	}
	return files
}
