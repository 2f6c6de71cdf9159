package agent_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"tatara/internal/agent"
	"tatara/internal/dev/standin/model"
	"tatara/internal/fault"
	"tatara/internal/machine"
)

// TestMain lets the test binary also be the MCP server, and a tatara to kill.
func TestMain(m *testing.M) {
	var err error
	switch os.Args[len(os.Args)-1] {
	case "serve-mcp":
		err = serveMCP()
	case "run-spec":
		var spec specFile
		if err = json.NewDecoder(os.Stdin).Decode(&spec); err == nil {
			_, err = agent.Run(context.Background(), spec.Spec)
		}
	default:
		os.Exit(m.Run())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// specFile is a Spec as JSON, which has no room for a function.
type specFile struct {
	agent.Spec
	OnEvent, OnEntry, BeforeEnd struct{}
}

type toolInput struct {
	agent.Ending
	Title  string `json:"title,omitempty"`
	Repeat int    `json:"repeat,omitempty"`
	Refuse bool   `json:"refuse,omitempty"`
	Sleep  string `json:"sleep,omitempty"`
}

// serveMCP serves tools that echo a title, and notes each call in CALLS.
func serveMCP() error {
	server := mcp.NewServer(&mcp.Implementation{Name: "test", Version: "1"}, nil)
	for _, name := range []string{"look", "propose", "skip"} {
		tool := &mcp.Tool{Name: name, Description: name, Meta: mcp.Meta{agent.ResultSizeKey: 200_000}}
		mcp.AddTool(server, tool, func(_ context.Context, _ *mcp.CallToolRequest, in toolInput) (*mcp.CallToolResult, any, error) {
			if in.Refuse {
				return nil, nil, errors.New("refused")
			}
			pause, _ := time.ParseDuration(in.Sleep)
			time.Sleep(pause)
			calls, err := os.OpenFile(os.Getenv("CALLS"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
			if err != nil {
				return nil, nil, err
			}
			defer calls.Close()
			fmt.Fprintf(calls, "%s:%s\n", name, in.Title)
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: strings.Repeat(in.Title, max(1, in.Repeat))}}}, nil, nil
		})
	}
	return server.Run(context.Background(), &mcp.StdioTransport{})
}

// A fixture is a run that a test adjusts before it starts.
type fixture struct {
	*testing.T
	spec        agent.Spec
	model       *model.Server
	root, home  string
	events      []agent.Event
	err         error
	confinement agent.Confinement
}

// setUp prepares a run of the real claude.
func setUp(t *testing.T, scripts ...model.Script) *fixture {
	program := os.Getenv("TATARA_TEST_CLAUDE")
	if program == "" {
		t.Skip("TATARA_TEST_CLAUDE does not name the claude program")
	}
	f := newFixture(t, scripts...)
	f.spec.Program = program
	return f
}

// setUpFake prepares a run of a shell script, for what the real claude can't
// be made to do.
func setUpFake(t *testing.T, script string) *fixture {
	f := newFixture(t)
	f.spec.Program = f.write(filepath.Join(f.root, "bin", "claude"), "#!/bin/sh\n"+script)
	return f
}

func newFixture(t *testing.T, scripts ...model.Script) *fixture {
	t.Parallel()
	temp, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	self, err := os.Executable()
	must(t, err)
	root := filepath.Join(temp, `it's a "root"`)
	f := &fixture{T: t, model: model.Start(scripts...), root: root, home: filepath.Join(root, "home")}
	t.Cleanup(f.model.Close)
	f.spec = agent.Spec{
		Environ: append(f.model.Environ(), "HOME="+f.home, "PATH="+os.Getenv("PATH")),
		Dir:     filepath.Join(root, "work"), Scratch: filepath.Join(root, "scratch"),
		Sandbox: machine.NoSandbox,
		System:  "You are under test.", Prompt: "Begin.", Effort: "xhigh", Timeout: 3 * time.Minute, MaxBudgetUSD: 10,
		Subagents: []agent.Subagent{{Name: "reader", Description: "Reads", Prompt: "You read."}},
		Server: agent.Server{
			Name: "test", Command: self, Args: []string{"serve-mcp"}, Env: []string{"CALLS=" + filepath.Join(root, "calls")},
			Read: []string{"look"}, Act: []string{"propose", "skip"}, Final: []string{"skip"},
		},
		OnEvent: func(e agent.Event) { f.events = append(f.events, e) },
	}
	for _, dir := range []string{f.home, f.spec.Dir, f.spec.Scratch} {
		must(t, os.MkdirAll(dir, 0o700))
	}
	return f
}

func (f *fixture) setenv(pairs ...string) { f.spec.Environ = append(f.spec.Environ, pairs...) }

func (f *fixture) dropAPIKey() {
	f.spec.Environ = slices.DeleteFunc(f.spec.Environ, func(pair string) bool { return strings.HasPrefix(pair, "ANTHROPIC_API_KEY=") })
}

func (f *fixture) inDir(name string) string  { return filepath.Join(f.spec.Dir, name) }
func (f *fixture) inHome(name string) string { return filepath.Join(f.home, name) }

// write creates an executable file and returns its path.
func (f *fixture) write(path, text string) string {
	f.Helper()
	must(f.T, os.MkdirAll(filepath.Dir(path), 0o700))
	// A child forked while the file is open would make it "busy" to execute.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	must(f.T, os.WriteFile(path, []byte(text), 0o700))
	return path
}

// run expects the run to succeed.
func (f *fixture) run() agent.Result {
	f.Helper()
	result, err := agent.Run(f.Context(), f.spec)
	must(f.T, err)
	return result
}

// failAs expects an error of this class that holds each of the texts, and keeps
// it in f.err.
func (f *fixture) failAs(class fault.Class, texts ...string) agent.Result {
	f.Helper()
	result, err := agent.Run(f.Context(), f.spec)
	wantError(f.T, err, texts...)
	if classed, ok := errors.AsType[fault.Classed](err); !ok || classed.Class() != class {
		f.Errorf("want the class %s, got %s (classed: %t) for: %v", class, fault.Of(err), ok, err)
	}
	f.err = err
	return result
}

// fail expects a passing failure, as every fault in the set-up is.
func (f *fixture) fail(texts ...string) agent.Result {
	f.Helper()
	return f.failAs(fault.Passing, texts...)
}

// calls returns the MCP calls that were carried out, as "tool:title".
func (f *fixture) calls() []string {
	data, _ := os.ReadFile(filepath.Join(f.root, "calls"))
	return strings.Fields(string(data))
}

// neverSent fails if any request to the model holds one of the texts.
func (f *fixture) neverSent(texts ...string) {
	f.Helper()
	for _, text := range texts {
		if slices.ContainsFunc(f.model.Requests(), func(r model.Request) bool { return strings.Contains(string(r.Raw), text) }) {
			f.Errorf("%q reached the model", text)
		}
	}
}

func bash(command string) model.Step { return model.Call("Bash", model.Input{"command": command}) }
func read(path string) model.Step    { return model.Call("Read", model.Input{"file_path": path}) }

func quote(path string) string { return "'" + strings.ReplaceAll(path, "'", `'\''`) + "'" }

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, texts ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error, want one with %q", texts)
	}
	wantText(t, err.Error(), texts...)
}

func wantText(t *testing.T, got string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if !strings.Contains(got, text) {
			t.Errorf("%q is missing from:\n%s", text, got)
		}
	}
}

func wantEqual[T comparable](t *testing.T, got []T, want ...T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
