package agent

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tatara/internal/landlock"
	"tatara/internal/machine"
)

// landlockGuard runs ahead of each command. claude falls back on the machine's shell if it dislikes the one that it is given.
const landlockGuard = `[ -n "$` + landlock.Variable + `" ] || { echo 'This shell is not confined, so it runs nothing.' >&2; exit 126; }` + "\n"

// landlockedHome gives the shell a home folder that it can write, as the sandbox does.
const landlockedHome = `export HOME="$TMPDIR/home"; mkdir -p "$HOME"` + "\n"

// landlockedScript takes the command that starts bash. It ends what that leaves running, as the sandbox
// does, since a later command may not signal it. claude makes each shell the leader of a process group.
const landlockedScript = `#!/bin/sh
%s "$@"
status=$?
trap '' TERM
kill -TERM -$$ 2>/dev/null
exit $status
`

// landlockedShell is the program that claude takes for bash, which it must be named.
func (s Spec) landlockedShell() string { return filepath.Join(s.filesDir(), "bash") }

// writeLandlockedShell writes a script that starts bash in Landlock.
func writeLandlockedShell(spec Spec, u user, temp string) error {
	bash, found := u.env.LookPath("bash")
	if !found {
		return errors.New("the agent's shell needs bash, which is not on PATH")
	}
	prefix, err := landlockRules(spec, u, temp).Prefix()
	if err != nil {
		return err
	}
	var words []string
	// claude asks for a login shell, whose profile would replace PATH.
	for _, word := range append(prefix, bash, "--noprofile", "--norc") {
		words = append(words, shellQuote(word))
	}
	script := fmt.Sprintf(landlockedScript, strings.Join(words, " "))
	return os.WriteFile(spec.landlockedShell(), []byte(script), 0o700)
}

func landlockRules(spec Spec, u user, temp string) landlock.Rules {
	files := newShellFiles(spec, u, temp)
	rules := landlock.Rules{
		Private:  files.DenyRead,
		Readable: machine.Resolved(files.AllowRead),
		Writable: machine.Resolved(append([]string{spec.Dir, temp}, files.AllowWrite...)),
		Fixed:    machine.Resolved(files.DenyWrite),
		Unset:    modelAccess(u.env).Names(),
	}
	for _, dir := range machine.Resolved([]string{spec.Dir}) {
		for _, name := range projectFiles {
			rules.Fixed = append(rules.Fixed, filepath.Join(dir, name))
		}
	}
	proxies := u.env.Only(machine.ProxyVariables)
	harmless := proxies.WithoutAccounts().Names()
	for _, name := range proxies.Names() {
		if !slices.Contains(harmless, name) {
			rules.Unset = append(rules.Unset, name)
		}
	}
	return rules
}
