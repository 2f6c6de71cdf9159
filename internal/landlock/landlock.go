// Package landlock confines a command where bubblewrap can't start, as in most containers.
// Linux's Landlock needs no privilege. It closes files and other processes, and not the network.
package landlock

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"tatara/internal/machine"
)

// Rules say what a command may do. It can list every folder, and read every file that is not Private.
type Rules struct {
	// Of the Private and Readable paths that hold a file, the innermost says whether it can be read. What is Writable can be read too.
	Private, Readable []string
	// Writable paths are all that can be changed, apart from the Fixed ones in them. A folder
	// that holds a Fixed path, or would if that existed, can't gain or lose entries.
	Writable, Fixed []string
	// Unset names the variables that the command doesn't get.
	Unset []string
}

// Variable is set in the environment of a confined command.
const Variable = "TATARA_LANDLOCK"

// flag has this binary confine itself, and then become the command that follows the rules.
const flag = "--enter-landlock"

// devices are those of /dev that a command may use. The terminal that claude reports on is not among them.
var devices = []string{"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/shm"}

// Prefix returns the words that, put before a command line, run it under the rules.
// A path that leads through a link by then is granted nothing.
func (r Rules) Prefix() ([]string, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	r.Private = append(machine.Resolved(r.Private), "/dev")
	r.Readable = slices.Concat(r.Readable, machine.Resolved([]string{"/etc/resolv.conf"})) // often a link into /run
	r.Writable = slices.Concat(r.Writable, devices)
	encoded, err := json.Marshal(r)
	return []string{self, flag, string(encoded)}, err
}

// This is not in main, so that it holds for each binary that can call Prefix.
func init() {
	if len(os.Args) < 4 || os.Args[1] != flag {
		return
	}
	const cannotExecute = 126
	fmt.Fprintln(os.Stderr, "tatara could not confine the command:", become(os.Args[2], os.Args[3:]))
	os.Exit(cannotExecute)
}

// become replaces this process with the confined command, and returns only if it can't.
func become(encodedRules string, command []string) error {
	var rules Rules
	if err := json.Unmarshal([]byte(encodedRules), &rules); err != nil {
		return err
	}
	program, err := exec.LookPath(command[0])
	if err != nil {
		return err
	}
	env := machine.ParseEnv(os.Environ())
	for _, name := range rules.Unset {
		delete(env, name)
	}
	env[Variable] = "1"
	return rules.exec(program, command, env.List())
}

// without returns the fewest paths that cover all that is now in roots, but none of holes.
// Landlock can only grant, so a folder with a hole in it is granted entry by entry.
func without(roots, holes []string) []string {
	var covered []string
	for _, root := range roots {
		switch {
		case slices.Contains(holes, root):
		case slices.ContainsFunc(holes, func(hole string) bool { return machine.Within(root, hole) }):
			covered = append(covered, without(entriesOf(root), holes)...)
		default:
			covered = append(covered, root)
		}
	}
	return covered
}

func entriesOf(dir string) []string {
	entries, _ := os.ReadDir(dir) // what can't be listed stays closed
	var paths []string
	for _, entry := range entries {
		paths = append(paths, filepath.Join(dir, entry.Name()))
	}
	return paths
}
