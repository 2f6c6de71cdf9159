package config

import (
	"context"
	"errors"
	"os/exec"
	"slices"
	"strings"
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
	root, err := git(ctx, "rev-parse", "--show-toplevel")
	if err != nil {
		return Checkout{}, err
	}
	checkout := Checkout{Root: root}
	checkout.Head, _ = git(ctx, "rev-parse", "--verify", "--quiet", "HEAD")
	listed, err := git(ctx, "remote")
	if err != nil {
		return checkout, err
	}
	name := "origin"
	if remotes := strings.Fields(listed); len(remotes) == 1 {
		name = remotes[0]
	} else if !slices.Contains(remotes, name) {
		return checkout, nil
	}
	remote, err := git(ctx, "remote", "get-url", "--", name)
	if host, _, ok := strings.Cut(remote, ":"); ok && host != "file" && !strings.Contains(host, "/") {
		checkout.Remote = remote
		if !strings.Contains(remote, "://") && !strings.Contains(host, "@") {
			checkout.Remote = "git@" + remote // a host of ~/.ssh/config needs no user
		}
	}
	return checkout, err
}

func git(ctx context.Context, args ...string) (string, error) {
	out, err := exec.CommandContext(ctx, "git", args...).Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		reason, _, _ := strings.Cut(string(exit.Stderr), "\n")
		err = errors.New("git: " + strings.TrimPrefix(reason, "fatal: "))
	}
	return strings.TrimSpace(string(out)), err
}
