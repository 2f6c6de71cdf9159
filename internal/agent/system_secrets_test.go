package agent_test

import (
	"os"
	"path/filepath"
	"testing"
)

// Docker's socket is in /run. On Debian and Ubuntu, any user can plant a file in /run/lock.
func TestSandboxHidesTheSystemsSecrets(t *testing.T) {
	f := setUpShell(t, true)
	command := ""
	for _, parent := range []string{"/run/lock", "/run"} {
		dir, err := os.MkdirTemp(parent, "tatara-test-")
		if err != nil {
			continue
		}
		defer os.RemoveAll(dir)
		command += "cat " + quote(f.write(filepath.Join(dir, "key"), "PRIVATE")) + "\n"
	}
	if command == "" {
		t.Skip("no system folder can be written")
	}
	wantText(t, f.shell(command), "No such file")
	f.neverSent("PRIVATE")
}
