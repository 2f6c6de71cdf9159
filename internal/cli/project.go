package cli

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"tatara/internal/config"
	"tatara/internal/forge"
	"tatara/internal/forge/github"
	"tatara/internal/forge/gitlab"
	"tatara/internal/pipeline"
	"tatara/internal/report"
	"tatara/internal/survey"
)

// addProjectFlags adds the flags of every command that reads a project; config.Load reads them.
func addProjectFlags(cmd *cobra.Command) {
	cmd.Flags().String("config", "", "settings `file` (default "+config.FileName+")")
	cmd.Flags().StringArray("repo", nil, "`repository` to use, as a URL or owner/name; repeatable")
	cmd.Flags().Bool("json", false, "print the result as JSON")
	_ = cmd.MarkFlagFilename("config", "yaml", "yml")
}

// show prints a result, as JSON if that was asked for.
func show[T any](a *app, cmd *cobra.Command, result T, asText func(T)) error {
	a.progress.Clear()
	a.hasShownResult = true
	if asJSON, _ := cmd.Flags().GetBool("json"); asJSON {
		return report.JSON(a.stdout, result)
	}
	asText(result)
	return nil
}

// open loads the settings and connects to the project's forges.
// fallback is the repository to use when nothing else names one.
func (a *app) open(cmd *cobra.Command, fallback string) (*pipeline.Env, error) {
	cfg, err := config.Load(cmd.Context(), cmd.Flags(), fallback)
	if err != nil {
		return nil, err
	}
	env, failures := a.connect(cmd.Context(), cfg)
	env.Whole = a.whole(cmd, cfg)
	return env, errors.Join(failures...)
}

// connect makes a client for each forge of a project, and returns an error for each that has no token.
func (a *app) connect(ctx context.Context, cfg *config.Config) (env *pipeline.Env, failures []error) {
	env = &pipeline.Env{
		Config: cfg, Accounts: map[forge.Kind]*survey.Account{}, CI: a.ci,
		Secrets: a.secrets, Log: a.log, Now: time.Now, Version: a.version,
	}
	a.envs = append(a.envs, env)
	for _, kind := range cfg.Forges() {
		account, err := a.signIn(ctx, cfg.Hosts, kind)
		if err != nil {
			failures = append(failures, err)
			continue
		}
		env.Accounts[kind] = account
	}
	return env, failures
}

func (a *app) signIn(ctx context.Context, hosts config.Hosts, kind forge.Kind) (*survey.Account, error) {
	host, source, err := hosts.SignIn(ctx, kind)
	if err != nil {
		return nil, err
	}
	a.secrets.Add(host.Token)
	host.OnWait = func(notice string) { a.log.Info(notice) }
	account := &survey.Account{Host: host, TokenSource: source}
	if kind == forge.GitHub {
		account.Forge, err = github.New(host)
	} else {
		account.Forge, err = gitlab.New(host)
	}
	return account, err
}

// parseIssue reads an ISSUE argument. When it is a URL or owner/name#N, repo names its repository.
func parseIssue(text string) (ref survey.Reference, repo string, err error) {
	ref, repo, err = parseIssueOrChange(text)
	if ref.Change {
		return ref, "", config.Errorf("that names a PR or an MR, and ISSUE must be an issue")
	}
	return ref, repo, err
}

func parseIssueOrChange(text string) (ref survey.Reference, repo string, err error) {
	ref, ok := survey.ParseReference(text)
	if !ok {
		ref, ok = survey.ParseReference("#" + text)
	}
	if !ok {
		return ref, "", config.Errorf("ISSUE must be an issue's URL or repo#N, such as acme/api#12")
	}
	if strings.Contains(ref.Repo, "/") {
		repo = ref.Repo
	}
	return ref, repo, nil
}
