package config

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// Checkout is the git checkout that tatara was started in.
type Checkout struct {
	Root string
	// Head is empty before the first commit.
	Head string
	// Remote is the URL of origin, or of the only remote; it is empty when that is not on a network.
	Remote string
}

// FindCheckout describes the checkout around the working folder.
func FindCheckout(ctx context.Context) (Checkout, error) {
	root, err := Git(ctx, "rev-parse", "--show-toplevel")
	if err != nil {
		return Checkout{}, err
	}
	checkout := Checkout{Root: root}
	checkout.Head, _ = Git(ctx, "rev-parse", "--verify", "--quiet", "HEAD")
	listed, err := Git(ctx, "remote")
	if err != nil {
		return checkout, err
	}
	name := "origin"
	if remotes := strings.Fields(listed); len(remotes) == 1 {
		name = remotes[0]
	} else if !slices.Contains(remotes, name) {
		return checkout, nil
	}
	checkout.Remote, err = networkRemote(ctx, name)
	return checkout, err
}

// networkRemote returns a remote's URL, or "" when that is not on a network.
func networkRemote(ctx context.Context, name string) (string, error) {
	remote, err := Git(ctx, "remote", "get-url", "--", name)
	host, _, hasHost := strings.Cut(remote, ":")
	if !hasHost || host == "file" || strings.Contains(host, "/") {
		return "", err
	}
	if !strings.Contains(remote, "://") && !strings.Contains(host, "@") {
		return "git@" + remote, err // a host of ~/.ssh/config needs no user
	}
	return remote, err
}

// ParseRemote reads a checkout's remote. A host that is no forge's may be an alias in the user's ssh settings.
func (h Hosts) ParseRemote(ctx context.Context, remote string) (Address, error) {
	address, err := h.ParseAddress(remote)
	if err == nil {
		return address, nil
	}
	address, err = h.ParseAddress(withoutSSHAlias(ctx, remote))
	if err != nil {
		return Address{}, fmt.Errorf("this checkout's remote: %w", err)
	}
	return address, nil
}

// withoutSSHAlias puts the real host in a remote that uses a Host of the user's ssh settings.
func withoutSSHAlias(ctx context.Context, remote string) string {
	u, err := parseRemote(remote)
	if err != nil || u.Scheme != "ssh" {
		return remote
	}
	settings, _ := exec.CommandContext(ctx, "ssh", "-G", "--", u.Hostname()).Output()
	for line := range strings.Lines(string(settings)) {
		if host, ok := strings.CutPrefix(line, "hostname "); ok {
			u.Host = strings.TrimSpace(host)
		}
	}
	return u.String()
}

// Git runs the user's own git, with their settings, in the working folder.
func Git(ctx context.Context, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Env = append(os.Environ(), "GIT_TERMINAL_PROMPT=0")
	cmd.WaitDelay = time.Second
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && len(exit.Stderr) > 0 {
		reason, _, _ := strings.Cut(string(exit.Stderr), "\n")
		err = errors.New("git: " + strings.TrimPrefix(reason, "fatal: "))
	}
	return strings.TrimSpace(string(out)), err
}
