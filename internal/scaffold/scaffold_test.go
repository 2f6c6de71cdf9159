package scaffold

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"tatara/internal/config"
	"tatara/internal/forge"
)

// enter makes dir the working folder of a process with no settings of its own.
func enter(t *testing.T, dir string) {
	path := os.Getenv("PATH")
	for _, pair := range os.Environ() {
		name, _, _ := strings.Cut(pair, "=")
		if name != "TMPDIR" {
			t.Setenv(name, "") // has it restored afterwards
			check(t, os.Unsetenv(name))
		}
	}
	t.Setenv("PATH", path)
	t.Setenv("HOME", t.TempDir())
	t.Chdir(dir)
}

func initPinned(t *testing.T) Result {
	t.Helper()
	result, err := Init(t.Context(), Origin{URL: pinned.URL, Ref: pinned.Commit}, scheduled)
	check(t, err)
	return result
}

func TestInitWritesAtTheRoot(t *testing.T) {
	for name, c := range map[string]struct{ remote, host, job, secret, path string }{
		"github":       {"git@github.com:acme/api.git", "", ".github/workflows/tatara.yml", "TATARA_GH_TOKEN", "acme/api"},
		"enterprise":   {"https://git.example/acme/api", "GH_HOST", ".github/workflows/tatara.yml", "Enterprise Server", "acme/api"},
		"gitlab":       {"https://me:hunter2@gitlab.com/acme/infra/null.git", "", gitlabJobs, "GITLAB_READ_TOKEN", "acme/infra/null"},
		"self-managed": {"ssh://git@git.example:2222/acme/dns", "GITLAB_HOST", gitlabJobs, "tatara/write", "acme/dns"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := newCheckout(t, c.remote, file{"sub/main.go", ""})
			enter(t, filepath.Join(dir, "sub"))
			if c.host != "" {
				t.Setenv(c.host, "git.example")
			}
			result := initPinned(t)

			contains(t, read(t, dir, c.job), pinned.URL, pinned.Commit)
			contains(t, result.NextSteps, "ANTHROPIC_API_KEY", c.secret)
			if strings.Contains(read(t, dir, config.FileName), "hunter2") || strings.Contains(result.NextSteps, "include") {
				t.Errorf("a password was written, or an include is asked for:\n%s", result.NextSteps)
			}
			cfg, err := config.Load(t.Context(), &pflag.FlagSet{}, "")
			check(t, err)
			if cfg.File == "" || len(cfg.Repos) != 1 || cfg.Repos[0].Path != c.path || cfg.Project != c.path {
				t.Errorf("the settings load as %+v", cfg)
			}
			if again := initPinned(t); len(again.Written) > 0 || !slices.Equal(again.Kept, result.Written) {
				t.Errorf("a second init wrote %q and kept %q", again.Written, again.Kept)
			}
		})
	}
}

func TestCommentedSettingsAreTheDefaults(t *testing.T) {
	enter(t, newCheckout(t, "git@github.com:acme/api.git"))
	initPinned(t)
	defaults, err := config.Load(t.Context(), &pflag.FlagSet{}, "")
	check(t, err)

	settings := read(t, config.FileName)
	for _, key := range []string{
		"exclude", "maxOpenProposals", "sources", "botLogin", "labels", "pullRequests", "  draft", "  signOff", "  reviewers", "  maxOpen",
		"expireAfter", "dashboard", "agent", "  model", "  effort", "  timeout", "  maxBudgetUSD", "  maxMonthlyUSD",
	} {
		contains(t, settings, "# "+key+":")
		settings = strings.Replace(settings, "# "+key+":", key+":", 1)
	}
	write(t, config.FileName, settings)
	spelled, err := config.Load(t.Context(), &pflag.FlagSet{}, "")
	check(t, err)
	if !reflect.DeepEqual(spelled, defaults) {
		t.Errorf("the comments show\n%+v\nand the defaults are\n%+v", spelled, defaults)
	}
}

func TestInitKeepsWhatIsThere(t *testing.T) {
	mine := []file{{".tatara.yml", "charter: mine\n"}, {gitlabRoot, "build: {script: [make]}\n"}}
	enter(t, newCheckout(t, "git@gitlab.com:acme/dns.git", mine...))
	result := initPinned(t)
	if !slices.Equal(result.Written, []string{gitlabJobs}) {
		t.Errorf("wrote %q", result.Written)
	}
	for _, f := range mine {
		if read(t, f.path) != f.text {
			t.Errorf("%s was changed", f.path)
		}
	}
	contains(t, result.NextSteps, "- local: "+gitlabJobs, "git mv .gitlab-ci.yml "+gitlabOwnJobs)
	for line := range strings.SplitSeq(result.NextSteps, "\n") {
		if len(line) > 80 {
			t.Errorf("over 80 columns: %s", line)
		}
	}
}

func TestInitFollowsNoLinkOutOfTheCheckout(t *testing.T) {
	outside := t.TempDir()
	enter(t, newCheckout(t, "git@github.com:acme/api.git"))
	check(t, os.Symlink(filepath.Join(outside, "settings"), config.FileName))
	check(t, os.Symlink(outside, ".github"))
	_, err := Init(t.Context(), Origin{URL: pinned.URL, Ref: pinned.Commit}, scheduled)
	if written, _ := os.ReadDir(outside); err == nil || len(written) > 0 {
		t.Errorf("the error is %v, and outside are %v", err, written)
	}
}

func TestInitPinsACommit(t *testing.T) {
	source := newCheckout(t, "")
	first := git(t, source, "rev-parse", "HEAD")
	git(t, source, "tag", "--annotate", "--message=Release", "v1.0.0")
	git(t, source, "tag", "light")
	git(t, source, "branch", "stable")
	git(t, source, "commit", "--quiet", "--allow-empty", "--message=Go on")
	git(t, source, "branch", "a/stable")
	head := git(t, source, "rev-parse", "HEAD")

	enter(t, newCheckout(t, "git@github.com:acme/api.git"))
	for ref, want := range map[string]string{
		"": head, "HEAD": head, "main": head, "v1.0.0": first, "refs/tags/v1.0.0": first, "light": first, "stable": first, strings.ToUpper(first): first,
	} {
		if result, err := Init(t.Context(), Origin{URL: "file://" + source, Ref: ref}, scheduled); err != nil || result.Source.Commit != want {
			t.Errorf("--ref %q: want %s, got %+v, %v", ref, want, result.Source, err)
		}
	}
}

func TestInitRefuses(t *testing.T) {
	const remote = "git@github.com:acme/api.git"
	source := newCheckout(t, "")
	for name, c := range map[string]struct{ remote, source, ref, want string }{
		"no source":         {remote, " ", "", "--source GIT-URL is missing"},
		"no checkout":       {"none", source, "", "in the checkout"},
		"no remote":         {"", source, "", "git remote add origin"},
		"another host":      {"https://git.example/acme/api", source, "", "GITLAB_HOST"},
		"a password":        {remote, "https://me:hunter2@git.example/tatara", pinned.Commit, "password"},
		"a token":           {remote, "https://hunter2@git.example/tatara", pinned.Commit, "password"},
		"a bare password":   {remote, "me:hunter2@git.example:tatara", pinned.Commit, "not a git URL"},
		"a query":           {remote, "https://git.example/tatara?token=hunter2", pinned.Commit, "CI file"},
		"an option":         {remote, "--upload-pack=true", pinned.Commit, "CI file"},
		"an option as host": {remote, "ssh://-v/tatara", pinned.Commit, "not a git URL"},
		"a helper":          {remote, "ext::true", pinned.Commit, "not a git URL"},
		"an expression":     {remote, "https://git.example/${{github.token}}", pinned.Commit, "CI file"},
		"two lines":         {remote, "https://git.example/a\nb: c", pinned.Commit, "CI file"},
		"a bare name":       {remote, "acme/tatara", pinned.Commit, "not a git URL"},
		"no repository":     {remote, source + "/gone", "", "can't be read"},
		"an unknown ref":    {remote, source, "abc1234", "has no abc1234"},
		"an option as ref":  {remote, source, "--all", "not a tag"},
	} {
		t.Run(name, func(t *testing.T) {
			if c.remote == "none" {
				enter(t, t.TempDir())
			} else {
				enter(t, newCheckout(t, c.remote))
			}
			_, err := Init(t.Context(), Origin{URL: c.source, Ref: c.ref}, scheduled)
			if !errors.As(err, &config.Error{}) || strings.Contains(err.Error(), "hunter2") {
				t.Fatalf("want a usage error with no password in it, got %v", err)
			}
			contains(t, err.Error(), c.want)
			if _, err := os.Stat(config.FileName); err == nil {
				t.Error("the settings were written")
			}
		})
	}
}

func TestInitReadsAnSSHAlias(t *testing.T) {
	for _, remote := range []string{"work:acme/infra/dns.git", "git@work:acme/infra/dns.git", "ssh://work/acme/infra/dns", "git@gitlab.com-work:acme/infra/dns"} {
		t.Run(remote, func(t *testing.T) {
			ssh, err := exec.LookPath("ssh")
			if err != nil {
				t.Skip("ssh is not installed")
			}
			// ssh finds its settings through the account and not through HOME, so a wrapper names them.
			bin := t.TempDir()
			write(t, bin+"/settings", "Host work gitlab.com-work\n  HostName gitlab.com\n")
			write(t, bin+"/ssh", fmt.Sprintf("#!/bin/sh\nexec %q -F %q \"$@\"\n", ssh, bin+"/settings"))
			enter(t, newCheckout(t, remote))
			t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
			initPinned(t)
			contains(t, read(t, config.FileName), `"https://gitlab.com/acme/infra/dns"`)
		})
	}
}

func TestANewActivityNeedsNoTemplate(t *testing.T) {
	tidy := Activity{Name: "tidy-up", Cron: "7 3 * * *", When: "every night", Args: []string{"--all"}, Edits: true}
	ponder := Activity{Name: "ponder", Cron: "9 4 * * *", When: "every morning", Focus: true}
	v := values{Source: pinned, Activities: activities{ponder, tidy}}
	for _, kind := range []forge.Kind{forge.GitHub, forge.GitLab} {
		text := render(string(kind)+".txt", v)
		for _, f := range jobFiles(kind, v) {
			text += f.text
		}
		contains(t, text, "args=(tidy-up --all ", tidy.Cron, ponder.When)
		for _, other := range scheduled {
			if strings.Contains(text, other.Name) {
				t.Errorf("a template for %s names %s", kind, other.Name)
			}
		}
	}
}
