// Package config resolves a project's settings, its forge hosts and their tokens.
package config

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"tatara/internal/forge"
	"tatara/internal/machine"
)

// Config is one project's settings after flags, variables, file and defaults are merged.
type Config struct {
	Project              string
	Repos                []Address
	Scopes               []ScopedAddress
	Exclude              []Pattern
	Charter              string
	Internet             bool
	MaxOpenProposals     int
	BotLogin             string
	AllowPrivateToPublic bool
	// Labels go on every proposal and PR.
	Labels       []string
	PullRequests PullRequests
	// ExpireAfter is how long a proposal may go untouched by any person. At 0 none expires.
	ExpireAfter time.Duration
	Dashboard   Dashboard
	Agent       Agent

	// SigningKey is the SSH key that signs commits, as it was pasted. Only the environment can give it.
	SigningKey []byte

	Hosts Hosts
	// File is the settings file that was read, if any.
	File string
	// Local is the checkout that stands for the project when it has no forge.
	Local *Checkout
	// naming holds the flags that select this project again.
	naming []string
}

// Agent holds the settings for claude.
type Agent struct {
	Model   string
	Effort  string
	Timeout time.Duration
	// MaxBudgetUSD limits one run, and MaxMonthlyUSD a calendar month. At 0 there is no limit.
	MaxBudgetUSD  float64
	MaxMonthlyUSD float64
	Sandbox       machine.Sandboxing
}

// Error is a mistake in the settings or on the command line. It makes tatara exit 2.
type Error struct{ error }

func (e Error) Unwrap() error { return e.error }

// Errorf builds an Error.
func Errorf(format string, args ...any) error { return Error{fmt.Errorf(format, args...)} }

// Load merges the settings. With no repositories among them, the project is the
// checkout's origin; failing that it is fallback, a repository that an argument named.
func Load(ctx context.Context, flags *pflag.FlagSet, fallback string) (*Config, error) {
	hosts, err := LoadHosts()
	if err != nil {
		return nil, err
	}
	cfg := &Config{Hosts: hosts}
	if cfg.File, err = findFile(flags); err != nil {
		return nil, err
	}
	file, err := cfg.readFile()
	if err != nil {
		return nil, err
	}
	if err := cfg.decode(flags, file); err != nil {
		return nil, err
	}
	if err := cfg.loadSigningKey(); err != nil {
		return nil, err
	}
	if named, _ := flags.GetString("config"); named != "" {
		cfg.naming = []string{"--config", named}
	}
	if flags.Changed("repo") {
		if len(cfg.Repos) == 0 {
			return nil, Errorf("--repo is empty: give a URL or owner/name")
		}
		cfg.nameRepos()
	}
	if len(cfg.Repos) == 0 {
		if err := cfg.useCheckout(ctx, fallback); err != nil {
			return nil, err
		}
	}
	if err := cfg.checkLabelLengths(); err != nil {
		return nil, err
	}
	switch {
	case cfg.Project != "":
	case cfg.Local != nil:
		cfg.Project = filepath.Base(cfg.Local.Root)
	default:
		cfg.Project = cfg.Repos[0].Path
	}
	return cfg, nil
}

func (c *Config) useCheckout(ctx context.Context, fallback string) error {
	checkout, err := FindCheckout(ctx)
	if checkout.Remote != "" {
		var address Address
		address, err = c.Hosts.ParseRemote(ctx, checkout.Remote)
		if err == nil {
			c.Repos = []Address{address}
			return nil
		}
	}
	switch {
	case fallback != "":
		address, err := c.Hosts.ParseAddress(fallback)
		if err != nil {
			return Error{err}
		}
		c.Repos = []Address{address}
		c.nameRepos()
	case checkout.Remote != "":
		return Errorf("%w; or name the repository with --repo", err)
	case err != nil:
		return Errorf("no project: pass --repo or --config, or run tatara in a git checkout (%w)", err)
	default:
		c.Local = &checkout
	}
	return nil
}

// Forges returns the forges that the project is on.
func (c *Config) Forges() []forge.Kind {
	return slices.DeleteFunc([]forge.Kind{forge.GitHub, forge.GitLab}, func(kind forge.Kind) bool {
		return !slices.ContainsFunc(c.Repos, func(a Address) bool { return a.Kind == kind })
	})
}

// nameRepos uses the parsed addresses, since what the user typed can hold a password.
func (c *Config) nameRepos() {
	for _, address := range c.Repos {
		url := c.Hosts.URL(address)
		if address.All {
			url += "/*"
		}
		c.naming = append(c.naming, "--repo", url)
	}
}

// RepoURLs returns the entries of repos in a form that depends on neither their order nor their letter case.
func (c *Config) RepoURLs() []string {
	var urls []string
	for _, address := range c.Repos {
		urls = append(urls, strings.ToLower(c.Hosts.URL(address)))
	}
	slices.Sort(urls)
	return urls
}

// reposAreNamed reports whether the command line gave the repositories.
func (c *Config) reposAreNamed() bool { return slices.Contains(c.naming, "--repo") }

var shellSafe = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// Command spells a tatara command for this project, ready to paste into a shell.
func (c *Config) Command(args ...string) string {
	words := slices.Concat([]string{"tatara"}, args, c.naming)
	for i, word := range words {
		if !shellSafe.MatchString(word) {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}

// Digest is the same text for the same settings, wherever they came from. It leaves out those
// that can't change the agent's answer, so that editing one of them pays for no new run.
func (c *Config) Digest() string {
	agent := c.Agent
	agent.MaxMonthlyUSD = 0
	// Repos and Exclude are left out too, since the survey shows what they select.
	return fmt.Sprintf("%+v", Config{
		Project: c.Project, Scopes: c.Scopes, Charter: c.Charter, Internet: c.Internet, MaxOpenProposals: c.MaxOpenProposals,
		BotLogin: c.BotLogin, AllowPrivateToPublic: c.AllowPrivateToPublic, Agent: agent, Hosts: c.Hosts,
	})
}

// CacheDir is the folder for fingerprints, locks and kept plans.
func CacheDir() (string, error) {
	if dir := os.Getenv("TATARA_CACHE_DIR"); dir != "" {
		return filepath.Abs(dir)
	}
	dir, err := os.UserCacheDir()
	if err != nil {
		return "", Errorf("no cache folder (%w): set TATARA_CACHE_DIR", err)
	}
	return filepath.Join(dir, "tatara"), nil
}
