package sandbox_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"tatara/internal/machine"
	"tatara/internal/sandbox"
)

// wantNoProcess fails if a process of the machine has the marker in its command line.
func wantNoProcess(t *testing.T, marker string) {
	t.Helper()
	paths, err := filepath.Glob("/proc/[0-9]*/cmdline")
	must(t, err)
	for _, path := range paths {
		if line, _ := os.ReadFile(path); strings.Contains(string(line), marker) {
			t.Fatalf("%s is left: %q", path, line)
		}
	}
}

// nap returns a time to sleep for, which also marks the processes of one test.
func nap() string { return fmt.Sprint("60.", time.Now().UnixNano()) }

// Each command is bounded, and ends by itself if its limit fails.
func TestLimitsStopACheck(t *testing.T) {
	for name, tc := range map[string]struct {
		limits        sandbox.Limits
		command, want string
	}{
		"loop":         {sandbox.Limits{Check: 2 * time.Second}, `trap '' TERM; while [ $SECONDS -lt 60 ]; do :; done`, "ran for more than 2s"},
		"fork bomb":    {sandbox.Limits{Processes: 32}, `bomb() { if [ $1 -gt 0 ]; then bomb $(($1-1)) & bomb $(($1-1)) & fi; sleep NAP; }; bomb 6`, "more than 32 processes"},
		"new sessions": {sandbox.Limits{Processes: 32}, `for i in $(seq 100); do setsid sleep NAP & done; sleep NAP`, "more than 32 processes"},
		"memory hog":   {sandbox.Limits{Memory: 32 << 20}, `{ head -c 100M /dev/zero; sleep NAP; } | tail -c 100M`, "more than 32 MiB of memory"},
		"many small hogs": {sandbox.Limits{Memory: 32 << 20},
			`for i in $(seq 8); do { head -c 10M /dev/zero; sleep NAP; } | tail -c 10M & done; wait`, "more than 32 MiB of memory"},
		"flood":             {sandbox.Limits{Output: 1 << 20}, `yes | head -c 100M; sleep NAP`, "printed more than 1 MiB"},
		"large file":        {sandbox.Limits{Disk: 8 << 20}, `head -c 50M /dev/zero > big`, "more than 8 MiB of files"},
		"files in turn":     {sandbox.Limits{Disk: 8 << 20}, `for dir in . /tmp /dev/shm; do head -c 3M /dev/zero > $dir/big; done`, "more than 8 MiB of files"},
		"empty files":       {sandbox.Limits{Disk: 1 << 20}, `seq 5000 | xargs touch`, "more than 1 MiB of files"},
		"large build cache": {sandbox.Limits{Disk: 8 << 20}, `for i in 1 2 3; do head -c 3M /dev/zero > $GOCACHE/$i; done; sleep NAP`, "more than 8 MiB of files"},
	} {
		t.Run(name, func(t *testing.T) {
			f := setUp(t)
			f.options.Limits = tc.limits
			f.prepare(nil)
			marker := nap()
			result := f.run(strings.ReplaceAll(tc.command, "NAP", marker) + " # " + marker)
			wantText(t, result.Stopped, tc.want)
			if len(result.Output) > 17<<10 {
				t.Errorf("the output has %d bytes", len(result.Output))
			}
			wantNoProcess(t, marker)
			if tc.limits.Check == 0 {
				f.pass("true")
			}
		})
	}
}

func TestACheckoutOverTheLimitIsRefused(t *testing.T) {
	f := setUp(t)
	f.options.Limits.Disk = 1 << 20
	f.prepare(tree{"large": strings.Repeat("x", 2<<20)})
	_, err := f.project.Run(t.Context(), sandbox.Check{Command: "true"})
	wantText(t, fmt.Sprint(err), "no room", "1 MiB")
}

func TestNoProcessOutlivesACheck(t *testing.T) {
	f := setUp(t)
	f.prepare(nil)
	marker := nap()
	wantText(t, f.pass("setsid sleep "+marker+" & (sleep "+marker+" >/dev/null 2>&1 &); echo done"), "done")
	wantNoProcess(t, marker)
}

func TestCancellingEndsACheck(t *testing.T) {
	everyWay(t, func(f *fixture) {
		f.prepare(nil)
		// The short times end it while the sandbox is still starting.
		for _, after := range []time.Duration{time.Millisecond, 3 * time.Millisecond, 10 * time.Millisecond, 300 * time.Millisecond} {
			cause := errors.New("the run is over")
			ctx, cancel := context.WithTimeoutCause(f.Context(), after, cause)
			marker := nap()
			_, err := f.project.Run(ctx, sandbox.Check{Command: "sleep " + marker})
			cancel()
			if !errors.Is(err, cause) {
				f.Errorf("after %s: got %v", after, err)
			}
			wantNoProcess(f.T, marker)
		}
	})
}

func TestTimeAndOutputAreLimitedUnconfinedToo(t *testing.T) {
	f := setUp(t)
	f.withoutBubblewrap(machine.NoSandbox)
	f.options.Limits = sandbox.Limits{Check: 2 * time.Second, Output: 1 << 10}
	f.prepare(nil)
	wantText(t, f.run("sleep 60").Stopped, "ran for more than 2s")
	wantText(t, f.run("seq 1000; sleep 60").Stopped, "printed more than")
}
