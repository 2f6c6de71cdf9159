package agent_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/gofrs/flock"

	"tatara/internal/agent"
	"tatara/internal/dev/standin/model"
	"tatara/internal/fault"
)

// eventually waits for a condition, with a limit that only a failure reaches.
func eventually(t *testing.T, what string, condition func() bool) {
	t.Helper()
	for limit := time.Now().Add(time.Minute); !condition(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(limit) {
			t.Fatalf("never happened: %s", what)
		}
	}
}

// wantGone checks the two processes whose ids are in the file pids.
func (f *fixture) wantGone() {
	f.Helper()
	data, err := os.ReadFile(f.inDir("pids"))
	must(f.T, err)
	pids := strings.Fields(string(data))
	if len(pids) != 2 {
		f.Fatalf("got the processes %v, want two", pids)
	}
	for _, pid := range pids {
		eventually(f.T, "the end of process "+pid, func() bool {
			state, _ := exec.Command("ps", "-o", "stat=", "-p", pid).Output()
			return len(state) == 0 || bytes.HasPrefix(bytes.TrimSpace(state), []byte("Z"))
		})
	}
}

// notePids makes the MCP server write its own id and claude's to pids.
func (f *fixture) notePids() {
	server := &f.spec.Server
	server.Command, server.Args = "sh", []string{"-c", `echo $$ $PPID >> pids; exec "$0" serve-mcp`, server.Command}
}

// stuck is a claude that heeds no signal, with a child like itself.
const stuck = "trap '' HUP INT TERM\nsleep 600 &\necho $$ $! > pids\n"

func TestDeadline(t *testing.T) {
	f := setUpFake(t, stuck+printInit+"wait")
	f.spec.Timeout = 2 * time.Second
	f.fail("after 2s", "agent.timeout")
	if !errors.Is(f.err, agent.ErrDeadline) {
		t.Errorf("%v is not ErrDeadline", f.err)
	}
	f.wantGone()
}

func TestHangAfterTheResultIsASuccess(t *testing.T) {
	f := setUpFake(t, stuck+printInit+printResult+"wait")
	wantEqual(t, []float64{f.run().CostUSD}, 0.5)
	f.wantGone()
}

func TestResultWithTasksRunningIsNotTheEnd(t *testing.T) {
	f := setUpFake(t, printInit+`echo '{"type":"system","subtype":"background_tasks_changed","tasks":[{}]}'`+"\n"+printResult+"exec sleep 600")
	f.spec.Timeout = 7 * time.Second
	f.fail("agent.timeout")
}

func TestCancelEndsEverythingAndKeepsTheCost(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	f := setUp(t, model.Lead(model.Call("look", toolInput{Title: "x"}), model.Do(cancel, model.Hang())))
	f.notePids()

	result, err := agent.Run(ctx, f.spec)

	if !errors.Is(err, context.Canceled) || fault.Of(err) != fault.Passing || result.CostUSD <= 0 {
		t.Errorf("got %v with %+v", err, result)
	}
	f.wantGone()
}

func TestShellJobsEndWithTheRun(t *testing.T) {
	withAndWithoutSandbox(t, func(f *fixture) {
		t := f.T
		need(t, "flock")
		f.write(f.inDir("repo/lock"), "")
		// A lock shows that the job lives, also in another process namespace.
		f.model.Play(model.Lead(bash("cd repo; setsid nohup flock lock sh -c 'touch held; sleep 600' >/dev/null 2>&1 &\n" +
			"until [ -e held ]; do sleep 0.05; done; echo started")))
		f.run()
		wantText(t, f.model.Last("").Result("Bash").Text, "started")
		lock := flock.New(f.inDir("repo/lock"))
		defer lock.Close()
		eventually(t, "the end of the job", func() bool { free, _ := lock.TryLock(); return free })
	})
}

func TestClaudeDoesNotSurviveItsParent(t *testing.T) {
	kill := func(f *fixture, ready func() bool) {
		spec, err := json.Marshal(specFile{Spec: f.spec})
		must(f.T, err)
		self, err := os.Executable()
		must(f.T, err)
		parent := exec.CommandContext(f.Context(), self, "run-spec")
		parent.Stdin = bytes.NewReader(spec)
		must(f.T, parent.Start())
		eventually(f.T, "claude's start", ready)
		must(f.T, parent.Process.Kill())
		_ = parent.Wait()
		f.wantGone()
	}
	t.Run("real", func(t *testing.T) {
		f := setUp(t, model.Lead(model.Hang()))
		f.notePids()
		kill(f, func() bool { return len(f.model.Requests()) > 0 })
	})
	t.Run("stuck", func(t *testing.T) {
		// The prompt's end comes when the parent has finished starting claude.
		f := setUpFake(t, stuck+"cat >/dev/null; sleep 1; touch ready; wait")
		kill(f, func() bool { return exists(f.inDir("ready")) })
	})
}
