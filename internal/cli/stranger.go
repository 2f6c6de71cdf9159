package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"tatara/internal/config"
	"tatara/internal/forge"
	"tatara/internal/pipeline"
)

// openToAct is open for a command that calls the model or writes. It refuses a settings
// file that came with someone else's repository and reaches beyond that repository.
func (a *app) openToAct(cmd *cobra.Command, fallback string) (*pipeline.Env, error) {
	env, err := a.open(cmd, fallback)
	// Whoever can change the file in a CI job's checkout can change the job too.
	if err != nil || a.ci.Kind != "" {
		return env, err
	}
	reach := env.Config.Reach(cmd.Context(), cmd.Flags())
	if len(reach.Asks) == 0 {
		return env, nil
	}
	isMember, err := a.isMember(cmd.Context(), env, reach.Home)
	if err != nil {
		return nil, fmt.Errorf("checking whose %s this is, which --config %[1]s skips: %w", env.Config.File, err)
	}
	if !isMember {
		return nil, config.Errorf("%s comes with a repository that is not known to be yours, and it %s. "+
			"Read it, and if you agree, pass --config %[1]s", env.Config.File, strings.Join(reach.Asks, ", and "))
	}
	return env, nil
}

// isMember reports whether the token has a role in a repository that its owner must have given.
func (a *app) isMember(ctx context.Context, env *pipeline.Env, home config.Address) (bool, error) {
	if home.Kind == "" {
		return false, nil
	}
	account := env.Accounts[home.Kind]
	if account == nil {
		var err error
		if account, err = a.signIn(ctx, env.Config.Hosts, home.Kind); err != nil {
			return false, err
		}
	}
	rights, err := account.Rights(ctx, forge.Repo{Kind: home.Kind, Path: home.Path})
	if err != nil {
		return false, err
	}
	return rights.Push != forge.Denied || rights.Label == forge.Allowed, nil
}
