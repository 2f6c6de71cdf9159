package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http/httptest"
	"os"
	"os/exec"
	"syscall"

	"tatara/internal/agent"
	"tatara/internal/dev/standin/forges"
	"tatara/internal/dev/standin/model"
	"tatara/internal/dev/standin/rig"
)

// playedLimits give players two weeks. The money is only the stand-in's estimate.
var playedLimits = []string{
	"API_TIMEOUT_MS=1209600000",
	"TATARA_AGENT_TIMEOUT=336h",
	"TATARA_AGENT_MAX_BUDGET_USD=100000",
	"TATARA_AGENT_MAX_MONTHLY_USD=none",
}

type options struct {
	folder  folder
	sources []source
	// flags are passed on to tatara, or to claude in a baseline.
	flags []string
	live  bool
}

// A trial is one method at work on one project.
type trial struct {
	options
	rig *rig.Rig
	log io.Writer
}

// A method is a way to get proposals for a project. It fills the result's Method, Outcome and Proposals.
type method func(context.Context, trial) (result, error)

// runTrial runs a method to its end, and leaves its result in the folder, also when it fails.
func runTrial(ctx context.Context, opts options, use method, out io.Writer) error {
	release, err := opts.folder.claim()
	if err != nil {
		return err
	}
	defer release()
	log, err := os.Create(opts.folder.path(logFile))
	if err != nil {
		return err
	}
	defer log.Close()
	fmt.Fprintf(out, "The trial runs in %s, as process %d.\n", opts.folder, os.Getpid())

	desk := newDesk(opts.folder)
	found, err := trial{options: opts, log: log}.run(ctx, use, desk)
	found.Roles = desk.sent()
	for _, s := range opts.sources {
		found.Repos = append(found.Repos, s.name)
	}
	if err != nil && ctx.Err() != nil {
		err = errors.New("it was stopped")
	}
	if err != nil {
		found.Error = err.Error()
	} else {
		fmt.Fprintf(out, "It ended, %s.\n", found.summary())
	}
	return errors.Join(err, writeJSON(opts.folder.path(resultFile), found))
}

// run builds the environment, and uses the method in it.
func (t trial) run(ctx context.Context, use method, desk *desk) (result, error) {
	claude, err := agent.Find([]string{"PATH=" + os.Getenv("PATH"), "TATARA_CLAUDE=" + os.Getenv(rig.ClaudeVariable)})
	if err != nil {
		return result{}, fmt.Errorf("set %s to claude's path, as `make trial` does: %w", rig.ClaudeVariable, err)
	}
	t.rig, err = rig.Start("", forges.Options{NoSchema: true}, forges.Options{NoSchema: true})
	if err != nil {
		return result{}, err
	}
	defer t.rig.Close()
	t.rig.Setenv("TATARA_CLAUDE=" + claude)
	if t.live {
		t.rig.UseOwnLogin()
		return use(ctx, t)
	}

	ctx, cancel := context.WithCancel(ctx)
	relay := httptest.NewServer(model.Relay(func(q model.Question) (model.Turn, error) { return desk.ask(ctx, q) }))
	defer relay.Close()
	defer cancel()
	t.rig.Setenv("ANTHROPIC_BASE_URL=" + relay.URL)
	t.rig.Setenv(playedLimits...)
	t.rig.Setenv(toolchainEnv(ctx)...)
	return use(ctx, t)
}

// command prepares a program in the trial's environment. When ctx ends, it is asked to clean up and stop.
func (t trial) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = t.rig.Dir
	cmd.Env = t.rig.Env
	cmd.Stdout = t.log
	cmd.Stderr = t.log
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	return cmd
}

// failed points at the log, which holds the program's own account of an error.
func (t trial) failed(program string, err error) error {
	return fmt.Errorf("%s failed (%w): see %s", program, err, t.folder.path(logFile))
}
