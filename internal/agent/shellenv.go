package agent

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

var variableName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

// javaTemp is for a shell that can't write to /tmp, where Java puts its files whatever TMPDIR says.
const javaTemp = `export JAVA_TOOL_OPTIONS="$JAVA_TOOL_OPTIONS -Djava.io.tmpdir=$TMPDIR"` + "\n"

func (s Spec) shellEnvFile() string { return filepath.Join(s.filesDir(), "shell-env") }

func shellQuote(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }

// writeShellEnv writes the script that claude runs ahead of each shell command.
// ShellEnv stays out of claude's own environment, where a PATH with a folder
// that the agent can write would choose the programs that run unconfined.
func writeShellEnv(spec Spec) error {
	var script strings.Builder
	if spec.confinement == Landlocked {
		script.WriteString(landlockGuard + landlockedHome)
	}
	if spec.confined() {
		script.WriteString(javaTemp)
	}
	for _, pair := range spec.ShellEnv {
		name, value, ok := strings.Cut(pair, "=")
		if !ok || !variableName.MatchString(name) {
			return fmt.Errorf("the shell can't have a variable %q: write it as NAME=value", name)
		}
		fmt.Fprintf(&script, "export %s=%s\n", name, shellQuote(value))
	}
	return os.WriteFile(spec.shellEnvFile(), []byte(script.String()), 0o600)
}
