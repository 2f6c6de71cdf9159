package agent

import (
	"fmt"
	"path/filepath"
	"strings"

	"tatara/internal/machine"
)

// sandbox configures claude's own sandbox: bubblewrap on Linux, Seatbelt on
// macOS. CLAUDE_CODE_SUBPROCESS_ENV_SCRUB is not used to hide the key, since it
// makes /home, /tmp and /var writable and leaves empty dotfiles in the home folder.
type sandbox struct {
	Enabled                  bool       `json:"enabled"`
	FailIfUnavailable        bool       `json:"failIfUnavailable"`
	AllowUnsandboxedCommands bool       `json:"allowUnsandboxedCommands"`
	Filesystem               shellFiles `json:"filesystem"`
	Network                  struct {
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

func newSandbox(spec Spec, u user, temp string) (*sandbox, error) {
	s := &sandbox{Enabled: true, FailIfUnavailable: true}
	s.Network.AllowedDomains = u.env.ReachableHosts()
	s.Network.StrictAllowlist = true
	s.Network.AllowLocalBinding = true
	for _, name := range modelAccess(u.env).Names() {
		s.Credentials.EnvVars = append(s.Credentials.EnvVars, deniedVariable{Name: name, Mode: "deny"})
	}

	s.Filesystem = newShellFiles(spec, u, temp)
	// claude opens these to every sandbox.
	opened := machine.Existing([]string{"/tmp/claude", filepath.Join(u.env.Home(), ".npm", "_logs"), u.configPath("debug")})
	s.Filesystem.DenyWrite = append(opened, s.Filesystem.DenyWrite...)

	// claude would read such a path as a pattern, and so fail to hide it.
	for _, path := range s.Filesystem.DenyRead {
		if strings.ContainsAny(path, "*?[") {
			return nil, noSandbox(fmt.Sprintf("it can't hide %s, whose name holds *, ? or [", path), "Use another folder")
		}
	}
	return s, nil
}
