package agent

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// sandbox configures claude's own sandbox: bubblewrap on Linux, Seatbelt on
// macOS. CLAUDE_CODE_SUBPROCESS_ENV_SCRUB is not used to hide the key, since it
// makes /home, /tmp and /var writable and leaves empty dotfiles in the home folder.
type sandbox struct {
	Enabled                  bool `json:"enabled"`
	FailIfUnavailable        bool `json:"failIfUnavailable"`
	AllowUnsandboxedCommands bool `json:"allowUnsandboxedCommands"`
	Filesystem               struct {
		DenyRead   []string `json:"denyRead"`
		AllowRead  []string `json:"allowRead"`
		AllowWrite []string `json:"allowWrite"`
		DenyWrite  []string `json:"denyWrite,omitempty"`
	} `json:"filesystem"`
	Network struct {
		AllowedDomains  []string `json:"allowedDomains"`
		StrictAllowlist bool     `json:"strictAllowlist"`
		// AllowLocalBinding lets tests listen on macOS. On Linux, each command
		// has a loopback of its own.
		AllowLocalBinding bool `json:"allowLocalBinding"`
	} `json:"network"`
	Credentials struct {
		EnvVars []deniedVariable `json:"envVars,omitempty"`
	} `json:"credentials"`
}

type deniedVariable struct {
	Name string `json:"name"`
	Mode string `json:"mode"`
}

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

func newSandbox(spec Spec, u user, temp string) (*sandbox, error) {
	s := &sandbox{Enabled: true, FailIfUnavailable: true}
	s.Network.AllowedDomains, s.Network.StrictAllowlist, s.Network.AllowLocalBinding = reachableHosts(u.env), true, true
	for _, name := range u.env.modelAccess().names() {
		s.Credentials.EnvVars = append(s.Credentials.EnvVars, deniedVariable{Name: name, Mode: "deny"})
	}

	files := &s.Filesystem
	files.DenyRead = slices.Concat(existing(privatePaths(u)), []string{spec.filesDir()}, spec.Hidden)
	files.AllowWrite = []string{spec.cacheDir()}
	// claude opens these to every sandbox.
	files.DenyWrite = append(existing([]string{"/tmp/claude", filepath.Join(u.home(), ".npm", "_logs"), u.configPath("debug")}), spec.Hidden...)
	files.AllowRead = []string{spec.Dir, temp, spec.cacheDir()}
	// The shell's grep and find are the claude program itself.
	program, _ := filepath.EvalSymlinks(spec.Program)
	for _, path := range existing(append(toolchainPaths(u), program)) {
		covered := slices.ContainsFunc(files.DenyRead, func(denied string) bool { return within(denied, path) })
		exposes := slices.ContainsFunc(files.DenyRead, func(denied string) bool { return within(path, denied) })
		hidden := slices.ContainsFunc(spec.Hidden, func(hidden string) bool { return within(hidden, path) })
		if covered && !exposes && !hidden {
			files.AllowRead = append(files.AllowRead, path)
		}
	}

	// claude would read such a path as a pattern, and so fail to hide it.
	for _, path := range files.DenyRead {
		if strings.ContainsAny(path, "*?[") {
			return nil, noSandbox(fmt.Sprintf("it can't hide %s, whose name holds *, ? or [", path), "Use another folder")
		}
	}
	return s, nil
}

// privatePaths holds the whole home folder, since no list of the places where
// programs keep their logins is ever complete.
func privatePaths(u user) []string {
	paths := []string{u.home(), u.configPath(), accountHome(), "/run/secrets", "/var/run/secrets", fmt.Sprintf("/tmp/claude-%d", os.Getuid())}
	for _, list := range u.env.only(credentialPaths) {
		paths = append(paths, filepath.SplitList(list)...)
	}
	if dir := u.env["CI_PROJECT_DIR"]; dir != "" {
		paths = append(paths, dir+".tmp") // GitLab's file variables
	}
	if dir := u.env["CARGO_HOME"]; dir != "" {
		paths = append(paths, filepath.Join(dir, "credentials.toml"), filepath.Join(dir, "credentials"))
	}
	return paths
}

// existing returns the absolute paths that exist, in order and once each. It
// leaves out the root and devices, which stand for "none" in such settings.
func existing(paths []string) []string {
	var found []string
	for _, path := range paths {
		path = filepath.Clean(path)
		if _, err := os.Stat(path); err == nil && filepath.IsAbs(path) && path != "/" && !within("/dev", path) {
			found = append(found, path)
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// within reports whether path is dir or lies beneath it.
func within(dir, path string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}

// CheckSandbox runs an empty command in a sandbox, and says why if it can't.
func CheckSandbox(ctx context.Context, environ []string) error {
	e := parseEnv(environ)
	needs, fix := []string{"bwrap", "socat"}, "Install bubblewrap and socat, and allow unprivileged user namespaces"
	trial := []string{"--ro-bind", "/", "/", "--dev", "/dev", "--unshare-user", "--unshare-pid", "--unshare-net", "--proc", "/proc"}
	if runtime.GOOS == "darwin" {
		needs, fix = []string{"sandbox-exec"}, "Run tatara outside any other sandbox"
		trial = []string{"-p", "(version 1)(allow default)"}
	}
	for _, name := range needs {
		if _, ok := e.lookPath(name); !ok {
			return noSandbox(name+" is not on PATH", fix)
		}
	}
	program, _ := e.lookPath(needs[0])
	if _, err := ask(ctx, e.allowed(), program, append(trial, "/bin/sh", "-c", ":")...); err != nil {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		return noSandbox(fmt.Sprintf("%s failed (%v)", needs[0], err), fix)
	}
	return nil
}

func noSandbox(cause, fix string) error {
	return fmt.Errorf("the agent's shell can't be sandboxed here: %s. %s; or set agent.sandbox: false "+
		"in a job that has only a read token, and publish its plan with `tatara apply` in a second job", cause, fix)
}
