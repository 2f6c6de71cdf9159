package landlock_test

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"tatara/internal/landlock"
)

// run returns what a script prints under the rules, with the variable KEY set.
func run(t *testing.T, rules landlock.Rules, dir, script string) string {
	t.Helper()
	if err := landlock.Available(); err != nil {
		t.Skip(err)
	}
	prefix, err := rules.Prefix()
	must(t, err)
	cmd := exec.Command(prefix[0], append(prefix[1:], "sh", "-c", script+"\nexit 0")...)
	cmd.Dir = dir
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "KEY=PRIVATE"}
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return string(output)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestFiles(t *testing.T) {
	root, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	in := func(name string) string { return filepath.Join(root, name) }
	for _, dir := range []string{"open", "home", "home/tool", "home/work", "home/work/repo", "home/work/fixed"} {
		must(t, os.Mkdir(in(dir), 0o700))
		must(t, os.WriteFile(in(dir+"/file"), []byte("text"), 0o600))
	}
	must(t, os.Symlink(in("home"), in("link")))
	rules := landlock.Rules{
		Private: []string{in("link")}, Readable: []string{in("home/tool")},
		Writable: []string{in("home/work")}, Fixed: []string{in("home/work/fixed")},
	}
	for command, allowed := range map[string]bool{
		"cat open/file":        true,
		"cat home/tool/file":   true,
		"ls home":              true,
		"echo x > /dev/null":   true,
		"echo x > /dev/stderr": true,
		"cd home/work/repo; mkdir a b; touch a/x; ln a/x b/x": true,
		"cat home/file":                      false,
		"cat link/file":                      false,
		"ln home/file home/work/repo/linked": false,
		"echo x > open/file":                 false,
		"echo x > home/tool/file":            false,
		"echo x > home/work/fixed/file":      false,
		"mv home/work/fixed home/work/repo":  false,
		"rm open/file":                       false,
		": < /dev/ptmx":                      false,
	} {
		if output := run(t, rules, root, "("+command+") && echo allowed"); strings.Contains(output, "allowed") != allowed {
			t.Errorf("%s: allowed is %t: %s", command, !allowed, output)
		}
	}
}

func TestVariablesAndOtherProcessesAreHidden(t *testing.T) {
	other := exec.Command("sleep", "60")
	other.Env = []string{"KEY=PRIVATE"}
	must(t, other.Start())
	defer func() {
		must(t, other.Process.Kill())
		_ = other.Wait()
	}()
	script := fmt.Sprintf("env; cat /proc/$$/environ /proc/%d/environ; grep CapEff /proc/self/status", other.Process.Pid)
	output := run(t, landlock.Rules{Unset: []string{"KEY"}}, "/", script)
	for _, want := range []string{landlock.Variable + "=1", "Permission denied", "CapEff:\t0000000000000000"} {
		if !strings.Contains(output, want) || strings.Contains(output, "PRIVATE") {
			t.Errorf("want %q and no key in: %s", want, output)
		}
	}
}

func TestLoopbackIsOpenAndUnixSocketsAreNot(t *testing.T) {
	if _, err := exec.LookPath("curl"); err != nil {
		t.Skip("curl is not installed")
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.URL.Path) }))
	defer server.Close()
	dir, err := os.MkdirTemp("", "s") // short enough for a socket
	must(t, err)
	defer os.RemoveAll(dir)
	socket, err := net.Listen("unix", filepath.Join(dir, "s"))
	must(t, err)
	defer socket.Close()
	go func() { _ = http.Serve(socket, server.Config.Handler) }()

	script := "curl -s " + server.URL + "/tcp; curl -s --unix-socket s http://socket.test/unix"
	if output := run(t, landlock.Rules{Writable: []string{dir}}, dir, script); output != "/tcp" {
		t.Errorf("got %q", output)
	}
}
