package sandbox

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"time"

	"tatara/internal/machine"
)

// A Result is how a command ended.
type Result struct {
	// Exit is the exit status, or 128 plus the number of the signal that ended the command.
	Exit int
	// Output is the start and the end of what it printed on both streams.
	Output string
	// Stopped is empty, or says which limit ended the command, such as "it ran
	// for more than 5m0s". Exit is then not the command's own answer.
	Stopped string
}

// A job is one shell command with all that it runs in.
type job struct {
	script, dir string
	env         machine.Env
	timeout     time.Duration
	limits      Limits
	aliases     []alias

	// The rest is for bubblewrap.
	view view
	// network is nil for a job with no way out.
	network *network
	// shared is a folder of the machine whose size counts towards the limit on disk.
	shared string
	// fill writes files before the command starts. root is the sandbox's own root folder.
	fill func(root string) error
}

// pollEvery is how long a command can be over a limit before that is seen.
const pollEvery = 20 * time.Millisecond

// shell returns the command line that runs the job's script.
func (j job) shell() []string {
	if _, err := os.Stat("/bin/bash"); err == nil {
		return []string{"/bin/bash", "-c", j.script, "bash"}
	}
	return []string{"/bin/sh", "-c", j.script, "sh"}
}

// runPlain runs the job without bubblewrap, behind the words of prefix, and then ends its process group.
func (j job) runPlain(ctx context.Context, prefix []string) (Result, error) {
	cmd, out := j.command(append(prefix, j.shell()...))
	cmd.Dir = j.dir
	if err := cmd.Start(); err != nil {
		return Result{}, err
	}
	kill := func() { killGroup(cmd) }
	defer kill()
	return j.supervise(ctx, cmd, out, kill, func() string { return "" })
}

func (j job) command(args []string) (*exec.Cmd, *output) {
	out := &output{aliases: j.aliases}
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Env = j.env.List()
	cmd.Stdout = out
	cmd.Stderr = out
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.WaitDelay = time.Second // a process left in the background holds the output open
	return cmd, out
}

// supervise waits for a started command, and kills it at a limit or when ctx
// ends. excess names a limit other than time and output that it is over.
func (j job) supervise(ctx context.Context, cmd *exec.Cmd, out *output, kill func(), excess func() string) (Result, error) {
	done := make(chan error, 1)
	go func() { done <- cmd.Wait() }()
	deadline := time.Now().Add(j.timeout)
	poll := time.NewTicker(pollEvery)
	defer poll.Stop()
	stopped := ""
	for {
		select {
		case err := <-done:
			if ctx.Err() != nil {
				return Result{}, context.Cause(ctx)
			}
			if cmd.ProcessState == nil {
				return Result{}, fmt.Errorf("waiting for the command: %w", err)
			}
			return Result{Exit: exitStatus(cmd.ProcessState), Output: out.String(), Stopped: stopped}, nil
		case <-poll.C:
		}
		switch {
		case stopped != "":
		case out.total.Load() > j.limits.Output:
			stopped = "it printed more than " + size(j.limits.Output)
		case time.Now().After(deadline):
			stopped = fmt.Sprint("it ran for more than ", j.timeout.Round(time.Millisecond))
		default:
			stopped = excess()
		}
		if stopped != "" || ctx.Err() != nil {
			kill()
		}
	}
}

func killGroup(cmd *exec.Cmd) { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }

func exitStatus(state *os.ProcessState) int {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return state.ExitCode()
}

func size(bytes int64) string { return fmt.Sprintf("%d MiB", bytes>>20) }
