package e2e

import (
	"errors"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/rogpeppe/go-internal/testscript"
)

func TestOfflineCommands(t *testing.T) {
	t.Parallel()
	testscript.Run(t, testscript.Params{
		Dir: "../../../testdata/script",
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", filepath.Dir(binary)+":"+env.Getenv("PATH"))
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// exits CODE ARGS... runs tatara and checks its exit code.
			"exits": func(ts *testscript.TestScript, _ bool, args []string) {
				code := 0
				var exit *exec.ExitError
				if errors.As(ts.Exec("tatara", args[1:]...), &exit) {
					code = exit.ExitCode()
				}
				if strconv.Itoa(code) != args[0] {
					ts.Fatalf("exit %d, want %s", code, args[0])
				}
			},
		},
	})
}

func TestMCPAloneListsEveryTool(t *testing.T) {
	t.Parallel()
	cmd := exec.Command(binary, "mcp")
	cmd.Env, cmd.Dir = []string{}, t.TempDir()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), &mcp.CommandTransport{Command: cmd}, nil)
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for tool, err := range session.Tools(t.Context(), nil) {
		if err != nil {
			t.Fatal(err)
		}
		names = append(names, tool.Name)
	}
	if want := []string{"change_summary", "checkout_repo", "close_proposal", "comment_on_issue", "decline_implementation", "mark_finished", "propose_issue",
		"read_ci_failure", "read_issue", "reply", "revise_proposal", "run_check", "screen", "search_issues", "skip_brainstorm", "verdict"}; !slices.Equal(names, want) {
		t.Errorf("tools: %v", names)
	}
	result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "skip_brainstorm"})
	if err != nil || !result.IsError {
		t.Fatal(result, err)
	}
	(&world{t: t}).has(result.Content[0].(*mcp.TextContent).Text, "needs a run")
	if err := session.Close(); err != nil {
		t.Errorf("it must exit 0 when its client leaves: %v", err)
	}
}
