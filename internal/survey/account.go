package survey

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"tatara/internal/forge"
	"tatara/internal/parallel"
)

// Account is a forge and who tatara is there.
type Account struct {
	forge.Forge
	Host forge.Host
	// TokenSource says where the token came from.
	TokenSource string
	// Login is the token's own account. Bot holds it and botLogin.
	Login string
	Bot   forge.Bot
	// Err is why signing in failed.
	Err error
	// visibilities holds, by path, what Visibility has learned since the last survey began.
	visibilities sync.Map
}

// IsActionsToken reports whether the token is the one that GitHub gives each workflow run.
func (a *Account) IsActionsToken() bool {
	return a.Host.Kind == forge.GitHub && a.Login == "github-actions[bot]"
}

// identify learns who the token is. Both that account and botLogin count as the
// bot, since a plan may be made with one token and applied with another.
func (a *Account) identify(ctx context.Context, botLogin string) {
	if a.Login != "" {
		return
	}
	login, err := a.Viewer(ctx)
	if err != nil {
		a.Err = fmt.Errorf("signing in to %s with %s: %w", a.Host.URL, a.TokenSource, err)
		return
	}
	a.Login = login
	a.Bot = forge.Bot{login}
	a.Err = nil
	app := strings.HasSuffix(strings.ToLower(botLogin), "[bot]")
	if botLogin == "" || a.Bot.Is(botLogin) || a.Bot.Is(botLogin+"[bot]") || app && a.Host.Kind != forge.GitHub {
		return
	}
	a.Bot = append(a.Bot, botLogin)
}

// eachForge groups items by their repository's forge and runs do on each group at once.
func eachForge[T any](items []T, repo func(T) *Repo, do func(*Account, []T)) {
	groups := map[*Account][]T{}
	for _, item := range items {
		account := repo(item).Account
		groups[account] = append(groups[account], item)
	}
	parallel.Each(slices.Collect(maps.Keys(groups)), func(_ int, account *Account) { do(account, groups[account]) })
}

// surveyInto adds what a survey finds to states, by the path that was asked for.
func (a *Account) surveyInto(ctx context.Context, states map[string]forge.State, request forge.SurveyRequest) {
	found := a.Survey(ctx, request)
	parallel.Each(found, func(i int, _ forge.State) { a.readWithheld(ctx, &found[i]) })
	for i, state := range found {
		states[request.Paths[i]] = state
	}
}

// Visibility says who can read a repository, which need not be in the project. It is empty when that can't be learned.
func (a *Account) Visibility(ctx context.Context, path string) forge.Visibility {
	if known, ok := a.visibilities.Load(path); ok {
		return known.(forge.Visibility)
	}
	visibility := a.Survey(ctx, forge.SurveyRequest{Paths: []string{path}, Extent: forge.FactsOnly})[0].Visibility
	if visibility != "" {
		a.visibilities.Store(path, visibility)
	}
	return visibility
}
