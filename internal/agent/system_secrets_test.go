package agent_test

import (
	"os"
	"path/filepath"
	"testing"

	"tatara/internal/agent"
)

// Docker's socket is in /run. On Debian and Ubuntu, any user can plant a file in /run/lock.
func TestSandboxHidesTheSystemsSecrets(t *testing.T) {
	inBothSandboxes(t, func(f *fixture) {
		t := f.T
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
		refusals := map[agent.Confinement]string{agent.Sandboxed: "No such file", agent.Landlocked: "Permission denied"}
		wantText(t, f.shell(command), refusals[f.confinement])
		f.neverSent("PRIVATE")
	})
}
