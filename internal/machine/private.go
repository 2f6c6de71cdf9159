package machine

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// credentialPaths name files and folders that hold credentials, and that may
// lie outside the home folder.
var credentialPaths = []string{
	"CLAUDE_CONFIG_DIR", "ANTHROPIC_CONFIG_DIR", "CLAUDE_CODE_CLIENT_KEY", "*_TOKEN_FILE",
	"XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_RUNTIME_DIR", "GH_CONFIG_DIR", "GLAB_CONFIG_DIR", "GIT_CONFIG_GLOBAL", "NETRC",
	"GNUPGHOME", "DOCKER_CONFIG", "KUBECONFIG", "NPM_CONFIG_USERCONFIG", "AWS_SHARED_CREDENTIALS_FILE", "AWS_CONFIG_FILE",
	"GOOGLE_APPLICATION_CREDENTIALS", "CLOUDSDK_CONFIG", "AZURE_CONFIG_DIR", "AZURE_CLIENT_CERTIFICATE_PATH",
	// A CI job's scripts and its checkout's git config hold its tokens.
	"RUNNER_TEMP", "GITHUB_WORKSPACE", "CI_PROJECT_DIR",
}

// systemSecrets are the patterns of where a system keeps its keys, its services'
// sockets, such as Docker's, and its other users' files. A CI job often runs as root.
var systemSecrets = []string{
	"/run", "/var/run/secrets", "/root", "/home/*",
	"/etc/shadow*", "/etc/gshadow*", "/etc/ssh", "/etc/ssl/private", "/etc/pki/tls/private",
	"/etc/gitlab-runner", "/etc/kubernetes", "/etc/rancher",
	"/var/lib/cloud", "/var/lib/waagent", "/var/lib/docker", "/var/lib/kubelet",
}

// PrivatePaths returns what no sandbox may show: the user's paths and the system's secrets.
func (e Env) PrivatePaths() []string {
	system := slices.DeleteFunc(Glob(systemSecrets), func(path string) bool { return path == "/home/linuxbrew" })
	return Existing(append(e.UserPaths(), Resolved(system)...))
}

// UserPaths returns the user's and the CI job's private paths. They include the whole home
// folder, since no list of the places where programs keep their logins is ever complete.
func (e Env) UserPaths() []string {
	paths := []string{
		e.Home(), filepath.Join(e.Home(), ".claude"), accountHome(), fmt.Sprintf("/tmp/claude-%d", os.Getuid()),
		"/usr/etc/npmrc", "/usr/local/etc/npmrc",
	}
	for _, list := range e.Only(credentialPaths) {
		paths = append(paths, filepath.SplitList(list)...)
	}
	if dir := e["CI_PROJECT_DIR"]; dir != "" {
		paths = append(paths, dir+".tmp") // GitLab's file variables
	}
	if dir := e["CARGO_HOME"]; dir != "" {
		paths = append(paths, under(dir, "credentials.toml", "credentials")...)
	}
	return Existing(paths)
}

// Glob returns the paths that match one of the patterns.
func Glob(patterns []string) []string {
	var paths []string
	for _, pattern := range patterns {
		found, _ := filepath.Glob(pattern) // only a malformed pattern is an error
		paths = append(paths, found...)
	}
	return paths
}

// Existing returns the absolute paths that exist, in order and once each. It
// leaves out the root and devices, which stand for "none" in such settings.
func Existing(paths []string) []string {
	var found []string
	for _, path := range paths {
		path = filepath.Clean(path)
		if _, err := os.Stat(path); err == nil && filepath.IsAbs(path) && path != "/" && !Within("/dev", path) {
			found = append(found, path)
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// Resolved returns where the paths that exist lead, in order and once each.
func Resolved(paths []string) []string {
	var targets []string
	for _, path := range paths {
		if target, err := filepath.EvalSymlinks(path); err == nil {
			targets = append(targets, target)
		}
	}
	return Existing(targets)
}

// Within reports whether path is dir or lies beneath it.
func Within(dir, path string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}

// WithinAny reports whether path is one of dirs or lies beneath one.
func WithinAny(dirs []string, path string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return Within(dir, path) })
}

// Showable returns those of paths that a sandbox can show. Such a path may lie
// beneath a private path, but holds none, and has no part in a hidden one.
func (e Env) Showable(paths, hidden []string) []string {
	hidden = Resolved(hidden)
	// The shared folders hold other programs' files and sockets.
	closed := Resolved(slices.Concat(e.PrivatePaths(), hidden, []string{"/tmp", "/var/tmp", "/run", "/etc", e["TMPDIR"]}))
	return slices.DeleteFunc(Existing(paths), func(path string) bool {
		target, err := filepath.EvalSymlinks(path)
		exposes := slices.ContainsFunc(closed, func(private string) bool { return Within(target, private) })
		return err != nil || exposes || WithinAny(hidden, target)
	})
}

func under(dir string, names ...string) []string {
	var paths []string
	for _, name := range names {
		paths = append(paths, filepath.Join(dir, name))
	}
	return paths
}
