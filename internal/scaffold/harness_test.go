package scaffold

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"tatara/internal/dev/standin/rig"
)

// projectRoot is tatara's own checkout.
var projectRoot, _ = filepath.Abs("../..")

// pinned is a source that needs no look-up.
var pinned = Source{URL: "https://git.example/tools/tatara.git", Commit: strings.Repeat("1234", 10), Ref: "v1.0.0"}

var (
	// scheduled is what the binary gives to Init.
	scheduled activities
	// ownValues render this repository's CI files, and usersValues those of any other.
	ownValues, usersValues values
)

// UseActivities is called before any test.
func UseActivities(all []Activity) {
	scheduled = all
	ownValues = values{Activities: all}
	usersValues = values{Activities: all, Source: pinned}
}

// chained are the activities for jobs that run a stand-in of tatara. They use all that a job can do.
var chained = activities{
	{Name: "brainstorm", Focus: true, Proves: true},
	{Name: "health-check", Focus: true, Proves: true},
	{Name: "implement", Args: []string{"--approved"}, Edits: true},
	{Name: "follow-up", Before: "implement", Edits: true, Proves: true},
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// tool returns the program that a variable names, or skips.
func tool(t *testing.T, variable string) string {
	t.Helper()
	if os.Getenv(variable) == "" {
		t.Skip(variable + " is not set; `make test` sets it (gitlab-ci-local needs Node 22)")
	}
	return os.Getenv(variable)
}

// execute runs a program with only PATH, an empty HOME and env.
func execute(t *testing.T, dir string, env []string, args ...string) rig.Result {
	cmd := exec.CommandContext(t.Context(), args[0], args[1:]...)
	cmd.Dir, cmd.Env = dir, append([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir()}, env...)
	return rig.Launch(cmd)()
}

func succeed(t *testing.T, result rig.Result) string {
	t.Helper()
	if result.Exit != 0 {
		t.Fatal(result)
	}
	return strings.TrimSpace(result.Stdout)
}

func git(t *testing.T, dir string, args ...string) string {
	t.Helper()
	return succeed(t, execute(t, dir, nil, append([]string{"git", "-c", "user.name=Dana", "-c", "user.email=dana@example.com"}, args...)...))
}

// newCheckout makes a repository of the files, with one commit.
func newCheckout(t *testing.T, remote string, files ...file) string {
	t.Helper()
	dir := t.TempDir()
	for _, f := range files {
		write(t, filepath.Join(dir, f.path), f.text)
	}
	git(t, dir, "init", "--quiet", "--initial-branch=main")
	if remote != "" {
		git(t, dir, "remote", "add", "origin", remote)
	}
	git(t, dir, "add", ".")
	git(t, dir, "commit", "--quiet", "--allow-empty", "--message=Start")
	return dir
}

func write(t *testing.T, path, text string) {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(path), 0o755))
	check(t, os.WriteFile(path, []byte(text), 0o755))
}

func read(t *testing.T, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	check(t, err)
	return string(data)
}

func parse[T any](t *testing.T, text string) (value T) {
	t.Helper()
	check(t, yaml.Unmarshal([]byte(text), &value))
	return value
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("want %q in:\n%s", part, text)
		}
	}
}
