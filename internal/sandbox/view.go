package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"tatara/internal/machine"
)

// systemPaths are the patterns of all that a sandbox shows of any machine. Most
// of /etc is left out, since root reads its keys and passwords with no privilege.
var systemPaths = []string{
	"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store", "/sys/devices/system/cpu",
	"/home/linuxbrew/.linuxbrew/Cellar", "/home/linuxbrew/.linuxbrew/opt",
	"/etc/alternatives", "/etc/ld.so.*", "/etc/ld-musl-*", "/etc/passwd", "/etc/group", "/etc/os-release", "/etc/debian_version",
	"/etc/hosts", "/etc/resolv.conf", "/etc/nsswitch.conf", "/etc/protocols", "/etc/services", "/etc/mime.types",
	"/etc/localtime", "/etc/timezone", "/etc/fonts", "/etc/java*", "/etc/maven/m2.conf", "/etc/maven/logging", "/etc/python3*",
	"/etc/ssl/certs", "/etc/ssl/cert.pem", "/etc/ssl/openssl.cnf", "/etc/ca-certificates", "/etc/crypto-policies",
	"/etc/pki/ca-trust", "/etc/pki/java", "/etc/pki/tls/certs", "/etc/pki/tls/cert.pem",
}

// A view is the files that a sandbox shows. It starts from nothing, so a
// socket or a secret in a place that nobody thought of is not in it.
type view struct {
	// args are bubblewrap's, in the order in which it mounts.
	args []string
	// sealed are the folders that turn read-only once all is mounted.
	sealed []string
	// scratch are the throwaway folders, which lie in memory.
	scratch []string
	// pinned holds what must be found at a path. The agent can put a link in the
	// place of a folder of its own, and bubblewrap would mount the link's target.
	pinned []pin
	// blank is an empty file. A mounted /dev/null can't be opened, which some tools take for an error.
	blank string
}

type pin struct {
	path string
	info os.FileInfo
}

// newView shows the system without the private paths, and then the tools.
func newView(tools, private []string, blank string, limits Limits) view {
	system := machine.Glob(systemPaths)
	v := view{args: []string{"--proc", "/proc", "--dev", "/dev"}, sealed: []string{"/dev", "/"}, blank: blank}
	v.addScratch("/tmp", limits.Disk)
	v.addScratch("/dev/shm", limits.Disk)

	shown := v.addReadOnly(machine.Resolved(system), nil)
	var masked []string
	for _, path := range machine.Resolved(private) {
		if machine.WithinAny(shown, path) && !machine.WithinAny(masked, path) {
			v.addMask(path)
			masked = append(masked, path)
		}
	}
	missing := slices.DeleteFunc(machine.Resolved(tools), func(path string) bool {
		return machine.WithinAny(shown, path) && !machine.WithinAny(masked, path)
	})
	v.addLinks(machine.Existing(slices.Concat(system, tools)), v.addReadOnly(missing, shown))
	return v
}

func (v view) clone() view {
	return view{args: slices.Clone(v.args), sealed: slices.Clone(v.sealed), scratch: slices.Clone(v.scratch), pinned: slices.Clone(v.pinned), blank: v.blank}
}

// addReadOnly mounts the outermost of the sorted paths, and returns them after shown.
func (v *view) addReadOnly(paths, shown []string) []string {
	var added []string
	for _, path := range paths {
		if !machine.WithinAny(added, path) {
			v.args = append(v.args, "--ro-bind-try", path, path)
			added = append(added, path)
		}
	}
	return slices.Concat(shown, added)
}

// addLinks makes each of the sorted paths lead where it does on the machine,
// unless it came with a folder that is shown.
func (v *view) addLinks(paths, shown []string) {
	for _, path := range paths {
		target, err := filepath.EvalSymlinks(path)
		if err == nil && target != path && !machine.WithinAny(shown, path) {
			v.args = append(v.args, "--symlink", target, path)
			shown = append(shown, path)
		}
	}
}

// addMask covers a path with an empty file or folder.
func (v *view) addMask(path string) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		v.args = append(v.args, "--tmpfs", path)
		v.sealed = append(v.sealed, path)
	} else if err == nil {
		v.args = append(v.args, "--ro-bind", v.blank, path)
	}
}

func (v *view) addScratch(path string, size int64) {
	v.args = append(v.args, "--size", strconv.FormatInt(size, 10), "--tmpfs", path)
	v.scratch = append(v.scratch, path)
}

// addFolder mounts the folder name of root, under the path that it has on the
// machine. The flag is --bind or --ro-bind.
func (v *view) addFolder(flag string, root *os.Root, name string, hidden []string) error {
	info, err := root.Lstat(name)
	if err != nil {
		return err
	}
	path := filepath.Join(root.Name(), name)
	v.args = append(v.args, flag, path, path)
	v.pinned = append(v.pinned, pin{path, info})
	for _, inner := range hidden {
		if machine.Within(path, inner) {
			v.addMask(inner)
		}
	}
	return nil
}

// arguments returns bubblewrap's arguments for the whole view.
func (v view) arguments() []string {
	args := slices.Clone(v.args)
	for _, path := range v.sealed {
		args = append(args, "--remount-ro", path)
	}
	return args
}
