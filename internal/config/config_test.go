package config

import (
	_ "embed"
	"errors"
	"os"
	"os/exec"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/spf13/pflag"

	"tatara/internal/forge"
	"tatara/internal/machine"
)

// fresh moves to an empty folder, with an environment that holds only PATH and pairs.
func fresh(t *testing.T, pairs ...string) {
	t.Helper()
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); name != "PATH" {
			t.Setenv(name, "")
			os.Unsetenv(name)
		}
	}
	t.Chdir(t.TempDir())
	for _, pair := range append(pairs, "HOME="+t.TempDir()) {
		name, value, _ := strings.Cut(pair, "=")
		t.Setenv(name, value)
	}
}

func load(t *testing.T, file string, args ...string) (*Config, error) {
	t.Helper()
	if file != "" {
		if err := os.WriteFile(FileName, []byte(file), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.StringArray("repo", nil, "")
	for _, name := range []string{"config", "effort", "model"} {
		flags.String(name, "", "")
	}
	if err := flags.Parse(args); err != nil {
		t.Fatal(err)
	}
	return Load(t.Context(), flags, "")
}

func mustLoad(t *testing.T, file string, args ...string) *Config {
	t.Helper()
	cfg, err := load(t, file, args...)
	if err != nil {
		t.Fatal(err)
	}
	return cfg
}

// Users keep this file, so every later release must read it the same.
//
//go:embed testdata/first-release.yaml
var stored string

func TestEveryKeyIsReadHoweverTheFileWasSaved(t *testing.T) {
	fresh(t)
	for name, file := range map[string]string{
		"clean":    stored,
		"windows":  "\ufeff" + strings.ReplaceAll(stored, "\n", "\r\n"),
		"case":     strings.NewReplacer("maxOpenProposals", "MAXOPENPROPOSALS", "agent", "Agent", "high", "High", "true", "Yes", "internet", "Internet").Replace(stored),
		"document": "---\n" + stored + "---\n",
	} {
		got := mustLoad(t, file)
		want := &Config{
			Project: "platform", Charter: "No rewrites.", Internet: true, MaxOpenProposals: 4, BotLogin: "acme-app[bot]", AllowPrivateToPublic: true,
			Repos:        []Address{{forge.GitHub, "acme/api", false}, {forge.GitLab, "acme/infra/dns", false}, {forge.GitHub, "acme-labs", true}},
			Exclude:      []Pattern{{Glob: "acme-labs/old-*"}},
			Agent:        Agent{Model: "opus", Effort: "high", Timeout: 20 * time.Minute, MaxBudgetUSD: 2.5, MaxMonthlyUSD: 100, Sandbox: machine.NoSandbox},
			PullRequests: PullRequests{MaxOpen: 5}, Dashboard: Dashboard{On: true},
			Hosts: got.Hosts, File: FileName,
		}
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%s:\n got %+v\nwant %+v", name, got, want)
		}
	}
}

func TestFlagBeatsVariableBeatsFileBeatsDefault(t *testing.T) {
	fresh(t)
	cfg := mustLoad(t, "repos: acme/api\nagent:\n")
	if want := (Agent{Effort: "xhigh", Timeout: 45 * time.Minute, MaxBudgetUSD: 10, MaxMonthlyUSD: 100, Sandbox: machine.FullSandbox}); cfg.Agent != want || cfg.MaxOpenProposals != 10 {
		t.Errorf("defaults: %+v", cfg)
	}
	t.Setenv("TATARA_AGENT_EFFORT", "medium")
	t.Setenv("TATARA_REPOS", "acme/a, acme/b")
	if cfg = mustLoad(t, stored); cfg.Agent.Effort != "medium" || len(cfg.Repos) != 2 || cfg.Agent.Model != "opus" {
		t.Errorf("variables: %+v", cfg)
	}
	cfg = mustLoad(t, stored, "--effort", "low", "--repo", "acme/c", "--repo", "git@github.com:Acme/C.git")
	if cfg.Agent.Effort != "low" || !reflect.DeepEqual(cfg.Repos, []Address{{forge.GitHub, "acme/c", false}}) {
		t.Errorf("flags: %+v", cfg)
	}
	if got, want := cfg.Command("apply", "my plan.json"), "tatara apply 'my plan.json' --repo https://github.com/acme/c"; got != want {
		t.Errorf("Command = %s, want %s", got, want)
	}
}

func TestMistakesNameTheirCause(t *testing.T) {
	fresh(t)
	for file, want := range map[string]string{
		"maxOpenProposal: 3":                   `:1: unknown key "maxOpenProposal"; the nearest known one is "maxOpenProposals"`,
		"project: a\neffort: low":              `:2: unknown key "effort"; the nearest known one is "agent.effort"`,
		"agent:\n  timout:":                    `nearest known one is "agent.timeout"`,
		"agnet:\n  effort: low":                `nearest known one is "agent"`,
		"repos: a/b\nRepos: c/d":               "already set on line 1",
		"agent: {timeout: 45}":                 "with a unit",
		"agent: {sandbox: landlock}":           "not true, false or auto",
		"agent: {effort: ultra}":               "low, medium, high, xhigh, max",
		"agent: {maxBudgetUSD: '2,50'}":        "number of dollars",
		"agent: {maxBudgetUSD: .nan}":          "number of dollars",
		"agent: {model: --bare}":               "not a model name",
		"maxOpenProposals: -1":                 "whole number",
		"allowPrivateToPublic: maybe":          "neither true nor false",
		"sources: [web]":                       `"internet"`,
		"charter:\n  want: tests":              "takes one value",
		"repos:\n  - url: a/b":                 "an entry takes repo, branch and paths",
		"agent:\n\teffort: low":                "not tabs",
		"exclude:\n  - *-old":                  "put quotes",
		"```\nproject: a\n```":                 "remove the ```",
		"githubToken: abc":                     "from the environment",
		"- acme/api":                           "key: value",
		"project: a\n---\nproject: b":          "one project in a file",
		"repos: [https://git.example/a/b]":     "GITLAB_HOST",
		"repos: [acme]":                        "acme/* for all",
		"repos: [acme/infra/dns]":              "https://gitlab.com/acme/infra/dns",
		"repos: [acme/a*]":                     "not a repository",
		"charter: " + strings.Repeat("x", 3e4): "the limit is 20000",
		"# " + strings.Repeat("x", 2<<20):      "limit of 1 MiB",
	} {
		if _, err := load(t, file); !errors.As(err, &Error{}) || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want a settings error with %q", file, err, want)
		}
	}
}

func TestAMistakeNamesWhereItCameFrom(t *testing.T) {
	const file = "repos: a/b\nagent:\n  effort: bad"
	for _, c := range []struct{ variable, flag, want string }{
		{"TATARA_EFFORT=", "--effort=", `.tatara.yaml:3: agent.effort: "bad" is not`},
		{"TATARA_EFFORT=worse", "--effort=", `TATARA_EFFORT: "worse" is not`},
		{"TATARA_EFFORT=worse", "--effort=worst", `--effort: "worst" is not`},
		{"TATARA_REPOS=['']", "--effort=low", `TATARA_REPOS: "" is not`},
		{"TATARA_AGENT_MAX_BUDGET_USD=x", "--effort=low", `TATARA_AGENT_MAX_BUDGET_USD: "x" is not`},
		{"TATARA_MAX_OPEN_PROPOSALS=x", "--effort=low", `TATARA_MAX_OPEN_PROPOSALS: "x" is not`},
	} {
		fresh(t, c.variable)
		if _, err := load(t, file, c.flag); err == nil || !strings.HasPrefix(err.Error(), c.want) {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}

func TestRepositoriesAsPeopleTypeThem(t *testing.T) {
	fresh(t, "GITLAB_HOST=HTTPS://Git.Example:8443/lab/")
	hosts, err := LoadHosts()
	if err != nil {
		t.Fatal(err)
	}
	for want, texts := range map[Address][]string{
		{forge.GitHub, "acme/api", false}: {
			"acme/api", " Acme/API/ ", "acme/api.git", "acme/api/tree/main", "github.com/acme/api", "https://www.github.com/acme/api/", "HTTP://GitHub.com/acme/api.GIT",
			"https://github.com/acme/api/tree/main/src", "https://github.com/acme/api/issues/3#issuecomment-1", "https://github.com/acme/api?tab=readme",
			"git@github.com:acme/api.git", "github.com:acme/api", "ssh://git@ssh.github.com:443/acme/api.git", "https://user:password@github.com:443/acme/api",
		},
		{forge.GitLab, "acme/infra/dns", false}: {
			"https://git.example:8443/lab/acme/infra/dns", "git.example:8443/lab/acme/infra/dns.git", "https://git.example:8443/lab/acme/infra/dns/-/issues",
			"https://git.example:8443/lab/acme/infra/dns/tree/main", "git@git.example:acme/infra/dns.git", "https://git.example:8443/lab/acme/infra/dns/issues/1", "ssh://git@git.example:2222/acme/infra/dns.git",
		},
		{forge.GitHub, "acme", true}:       {"acme/*", "https://github.com/acme/*", "https://github.com/orgs/acme/*"},
		{forge.GitLab, "acme/infra", true}: {"https://git.example:8443/lab/acme/infra/*", "https://git.example:8443/lab/groups/acme/infra/*/"},
	} {
		for _, text := range texts {
			if got, err := hosts.ParseAddress(text); err != nil || !got.Same(want) {
				t.Errorf("ParseAddress(%q) = %+v, %v; want %+v", text, got, err, want)
			}
		}
	}
	for _, text := range []string{
		"https://me:hunter2@github.com.example/acme/api", "https://github.com:hunter2@other.example/acme/api", "https://me:hunter2@[/x",
		"https://git.example/lab/a/b", "https://git.example:8443/other/a/b", "https://gitlab.com/a/b", "https://github.com/orgs/acme/repositories", "../a", "acme/..", "",
	} {
		if got, err := hosts.ParseAddress(text); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("ParseAddress(%q) = %+v, %v; want an error without the password", text, got, err)
		}
	}
}

func TestExclude(t *testing.T) {
	fresh(t)
	cfg := mustLoad(t, "repos: acme/*\nexclude: [Legacy, 'acme/old-*', 'git@gitlab.com:acme/api.git', 'https://gitlab.com/acme/attic/*']")
	for address, want := range map[Address]bool{
		{Kind: forge.GitHub, Path: "acme/legacy"}: true, {Kind: forge.GitLab, Path: "acme/Old-Web"}: true,
		{Kind: forge.GitLab, Path: "acme/api"}: true, {Kind: forge.GitLab, Path: "acme/attic/deep/x"}: true,
		{Kind: forge.GitHub, Path: "acme/api"}: false, {Kind: forge.GitHub, Path: "acme/legacy-free"}: false,
	} {
		if got := cfg.Excludes(address.Kind, address.Path); got != want {
			t.Errorf("Excludes(%+v) = %t", address, got)
		}
	}
}

func TestTheCheckoutIsTheProject(t *testing.T) {
	fresh(t)
	if _, err := load(t, ""); err == nil || !strings.Contains(err.Error(), "--repo") {
		t.Errorf("outside a checkout: %v", err)
	}
	run := func(args ...string) {
		if out, err := exec.Command("git", args...).CombinedOutput(); err != nil {
			t.Fatal(err, string(out))
		}
	}
	run("init", "-q")
	run("remote", "add", "origin", "../mirror.git")
	if cfg := mustLoad(t, ""); cfg.Local == nil || len(cfg.Repos) != 0 {
		t.Errorf("with no forge: %+v", cfg)
	}
	run("remote", "set-url", "origin", "work:acme/infra/dns.git")
	bin := t.TempDir()
	if err := os.WriteFile(bin+"/ssh", []byte("#!/bin/sh\n[ \"$3\" = work ] && echo hostname gitlab.com\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
	mustLoad(t, "charter: From the root.")
	if err := os.Mkdir("sub", 0o700); err != nil {
		t.Fatal(err)
	}
	t.Chdir("sub")
	if cfg := mustLoad(t, ""); cfg.Project != "acme/infra/dns" || cfg.Repos[0].Kind != forge.GitLab || cfg.Charter != "From the root." {
		t.Errorf("from a subfolder: %+v", cfg)
	}
}

func TestTokens(t *testing.T) {
	bin := t.TempDir()
	fresh(t, "PATH="+bin, "GH_HOST=ghe.example", "GITHUB_TOKEN=second", "CI_JOB_TOKEN=job")
	hosts, _ := LoadHosts()
	check := func(kind forge.Kind, want string) {
		t.Helper()
		host, _, err := hosts.SignIn(t.Context(), kind)
		if got := host.URL + " " + host.Token; got != want && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	}
	check(forge.GitHub, "https://ghe.example second")
	t.Setenv("GH_TOKEN", "first\n")
	check(forge.GitHub, "https://ghe.example first")
	check(forge.GitLab, "CI_JOB_TOKEN can't")
	t.Setenv("GH_TOKEN", "")
	t.Setenv("GITHUB_TOKEN", "")
	check(forge.GitHub, "set GH_TOKEN")
	if err := os.WriteFile(bin+"/gh", []byte("#!/bin/sh\necho stored-for-$4\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	check(forge.GitHub, "https://ghe.example stored-for-ghe.example")
}
