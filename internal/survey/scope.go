package survey

import (
	"context"
	"slices"
	"strings"

	"tatara/internal/config"
	"tatara/internal/fault"
	"tatara/internal/forge"
)

// Covers reports whether a file is inside the repository's Paths.
func (r *Repo) Covers(file string) bool {
	return len(r.Paths) == 0 || slices.ContainsFunc(r.Paths, func(path string) bool { return strings.HasPrefix(file+"/", path+"/") })
}

// applyScopes gives each repository its paths, and puts the branch that the settings name in place of the default one.
func (a *Account) applyScopes(ctx context.Context, cfg *config.Config, repos []*Repo) {
	var moved []*Repo
	var branches []forge.BranchRef
	for _, r := range repos {
		scope := cfg.ScopeOf(r.Kind, slices.Concat(r.spellings, []string{r.Path})...)
		r.Paths = scope.Paths
		if r.Err == nil && scope.Branch != "" && scope.Branch != r.DefaultBranch {
			moved = append(moved, r)
			branches = append(branches, forge.BranchRef{Path: r.Path, Name: scope.Branch})
		}
	}
	if len(moved) == 0 {
		return
	}
	for i, tip := range a.BranchTips(ctx, branches) {
		moved[i].useBranch(branches[i].Name, tip)
	}
}

func (r *Repo) useBranch(name string, tip forge.BranchTip) {
	if tip.Err == nil && tip.Head == "" {
		tip.Err = fault.Final.Errorf("%s has no branch %q that the token can read: correct `branch` in its entry of repos", r.Name, name)
	}
	if tip.Err != nil {
		// A repository with an error is outside the privacy rule, so nothing that was read of it may stay.
		r.State = forge.State{Repo: forge.Repo{Kind: r.Kind, Path: r.Path, URL: r.URL}, Err: tip.Err}
		return
	}
	r.OffDefault = true
	r.DefaultBranch = name
	r.Head = tip.Head
	r.Main = tip.CI
}
