package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"tatara/internal/config"
	"tatara/internal/pipeline"
)

// whole returns the environment of the project that the settings describe, when --repo names only
// a part of it. A project has one place in the cache, and one dashboard, which may be in a repository that the flag leaves out.
func (a *app) whole(cmd *cobra.Command, part *config.Config) *pipeline.Env {
	if !cmd.Flags().Changed("repo") || part.File == "" {
		return nil
	}
	flags := pflag.NewFlagSet("whole", pflag.ContinueOnError)
	flags.AddFlag(cmd.Flags().Lookup("config"))
	cfg, err := config.Load(cmd.Context(), flags, "")
	if err != nil || cfg.Local != nil || !isPartOf(part, cfg) {
		return nil // the flag's repositories are the project
	}
	env, _ := a.connect(cmd.Context(), cfg) // a missing token matters only to the dashboard, which says so
	return env
}

// isPartOf goes by the repositories too, since with no project key the name is that of the first one.
func isPartOf(part, whole *config.Config) bool {
	if slices.EqualFunc(whole.Repos, part.Repos, config.Address.Same) {
		return false
	}
	isOutside := func(repo config.Address) bool {
		return !slices.ContainsFunc(whole.Repos, func(entry config.Address) bool { return entry.Covers(repo) })
	}
	return strings.EqualFold(whole.Project, part.Project) || !slices.ContainsFunc(part.Repos, isOutside)
}
