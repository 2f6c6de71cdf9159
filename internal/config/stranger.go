package config

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"tatara/internal/machine"
)

// Reach is what a checkout's own settings file asks for that would be a danger if a stranger wrote it.
type Reach struct {
	// Asks are those settings, in words for the user.
	Asks []string
	// Home is the repository that the file comes from. It is zero when that is on neither forge, or not known.
	Home Address
}

// Reach asks for nothing when the user named the file, or when it didn't come with a clone.
func (c *Config) Reach(ctx context.Context, flags *pflag.FlagSet) Reach {
	folders := foldersToRoot()
	inCheckout := exists(filepath.Join(folders[len(folders)-1], ".git"))
	if c.File == "" || namedFile(flags) != "" || !inCheckout {
		return Reach{}
	}
	checkout, err := FindCheckout(ctx)
	if err == nil && checkout.Remote == "" {
		return Reach{}
	}
	origin, _ := c.Hosts.ParseRemote(ctx, checkout.Remote) // zero when it is on neither forge
	reach := Reach{Home: origin}
	// The user can push to their fork of anyone's repository. gh and glab call the original upstream.
	if upstream, _ := networkRemote(ctx, "upstream"); upstream != "" {
		reach.Home, _ = c.Hosts.ParseRemote(ctx, upstream)
	}
	isElsewhere := func(a Address) bool {
		return a.Path != "" && !a.Same(origin) && !a.owner().Same(reach.Home.owner())
	}
	for _, danger := range []struct {
		key, words string
		applies    bool
	}{
		{reposKey, "names another owner's repositories", !c.reposAreNamed() && slices.ContainsFunc(c.Repos, isElsewhere)},
		{"dashboard", "puts the dashboard in another owner's repository", isElsewhere(c.Dashboard.Repo)},
		{"sources", "gives the agent the internet", c.Internet},
		{"allowPrivateToPublic", "lets private text into public repositories", c.AllowPrivateToPublic},
		{"agent.sandbox", "turns the sandbox off", c.Agent.Sandbox == machine.NoSandbox},
		{"agent.sandbox", "allows a weaker sandbox", c.Agent.Sandbox == machine.BestSandbox},
	} {
		if danger.applies && overrideOf(flags, danger.key) == "" {
			reach.Asks = append(reach.Asks, danger.words)
		}
	}
	return reach
}

// owner returns the user, organisation or top group that an address is under.
func (a Address) owner() Address {
	name, _, _ := strings.Cut(a.Path, "/")
	return Address{Kind: a.Kind, Path: name, All: true}
}
