// Package dashboard keeps a project's dashboard issue: a page for the maintainers,
// and below it a hidden copy of the record that tatara remembers between runs.
package dashboard

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"tatara/internal/config"
	"tatara/internal/fault"
	"tatara/internal/forge"
	"tatara/internal/marker"
	"tatara/internal/state"
	"tatara/internal/survey"
)

// Board is a project's dashboard, or the place for one.
type Board struct {
	// Record is what the dashboard held when it was found.
	Record state.Record
	// Warnings are for the run's report.
	Warnings []string

	owner   state.Owner
	project *survey.Project
	home    *survey.Repo
	// issue is nil until there is a dashboard. spares are further ones, which Sync retires.
	issue  *forge.Issue
	spares []survey.Issue
	// made is the dashboard that this run has just created, until it has looked for rivals.
	made *forge.Issue
}

// Place is what decides where a dashboard goes.
type Place struct {
	Owner    state.Owner
	Config   *config.Config
	CI       config.CI
	Accounts map[forge.Kind]*survey.Account
}

// Find looks for the dashboard in every repository of a survey, so that a laptop
// and a CI job use the same one. It writes nothing.
func Find(ctx context.Context, place Place, project *survey.Project, now time.Time) (*Board, error) {
	b := &Board{owner: place.Owner, project: project}
	found, err := b.search(ctx, project.Repos)
	if err != nil {
		return nil, err
	}
	named := place.Config.Dashboard.Repo.Path != ""
	usable := func(i survey.Issue) bool {
		return i.Repo.WhyNoFiling() == nil && (!named || place.names(i.Repo))
	}
	if !slices.ContainsFunc(found, usable) {
		if b.home, err = place.home(ctx, project); err != nil {
			return nil, err
		}
		atHome, err := b.search(ctx, []*survey.Repo{b.home})
		if err != nil {
			return nil, err
		}
		found = append(found, atHome...)
		usable = func(i survey.Issue) bool { return i.Repo == b.home }
	}
	if at := slices.IndexFunc(project.Repos, isBrieflyUnread); at >= 0 && len(found) == 0 {
		return nil, fmt.Errorf("it may be in %s: %w", project.Repos[at].Name, project.Repos[at].ReadErr())
	}
	for _, issue := range found {
		if err := b.takeRecord(issue, now); err != nil {
			return nil, err
		}
	}
	b.choose(found, usable)
	return b, nil
}

// Glance returns the record of the dashboards that a survey holds, and is empty where it holds none or they can't be read.
// It makes no request for a closed or missing one, and so reads another repository only where the settings put the dashboard.
func Glance(ctx context.Context, place Place, project *survey.Project) state.Record {
	repos := project.Repos
	if place.Config.Dashboard.Repo.Path != "" && !slices.ContainsFunc(repos, place.names) {
		if home, err := place.home(ctx, project); err == nil {
			repos = []*survey.Repo{home}
		}
	}
	b := &Board{owner: place.Owner, project: project}
	found, _ := b.search(ctx, repos)
	var merged state.Record
	for _, issue := range found {
		record, _ := decode(issue.Body)
		merged = state.Merge(merged, record)
	}
	return merged
}

// isBrieflyUnread leaves out a token that can't sign in, which takes a person to mend.
func isBrieflyUnread(repo *survey.Repo) bool {
	return repo.Account.Err == nil && fault.Of(repo.ReadErr()) == fault.Passing
}

// URL is empty while there is no dashboard.
func (b *Board) URL() string {
	if b.issue == nil {
		return ""
	}
	return b.issue.URL
}

// choose takes the oldest usable dashboard, as every other run does.
func (b *Board) choose(found []survey.Issue, usable func(survey.Issue) bool) {
	slices.SortStableFunc(found, survey.OldestFirst)
	if at := slices.IndexFunc(found, usable); at >= 0 {
		b.issue = found[at].Issue
		b.home = found[at].Repo
	}
	b.spares = slices.DeleteFunc(append(b.spares, found...), func(i survey.Issue) bool { return i.URL == b.URL() || i.Repo.WhyNoFiling() != nil })
}

// takeRecord merges a dashboard's record into the board's.
func (b *Board) takeRecord(issue survey.Issue, now time.Time) error {
	record, err := decode(issue.Body)
	switch {
	case errors.Is(err, errDamaged):
		record.Damaged = now.UTC().Truncate(time.Second)
		b.warn("the record on the dashboard %s was edited or removed, so only what this machine's cache holds is remembered, and the month's spending may be higher than it shows", issue.URL)
	case err != nil:
		return fmt.Errorf("%s: %w", issue.URL, err)
	}
	b.Record = state.Merge(b.Record, record)
	return nil
}

func (b *Board) warn(format string, args ...any) {
	b.Warnings = append(b.Warnings, fmt.Sprintf(format, args...))
}

// search returns the project's dashboards that tatara wrote, or else those that it had under an earlier name.
func (b *Board) search(ctx context.Context, repos []*survey.Repo) ([]survey.Issue, error) {
	found, err := b.searchFor(ctx, repos, b.owner.Is)
	if err != nil || len(found) > 0 {
		return found, err
	}
	found, err = b.searchFor(ctx, repos, b.owner.Was)
	slices.SortStableFunc(found, survey.OldestFirst)
	return found[:min(len(found), 1)], err
}

func (b *Board) searchFor(ctx context.Context, repos []*survey.Repo, wanted func(state.Identity) bool) ([]survey.Issue, error) {
	var own, doubtful []survey.Issue
	for _, repo := range repos {
		for i, issue := range repo.Dashboards {
			candidate := survey.Issue{Issue: &repo.Dashboards[i], Repo: repo}
			switch {
			case !b.matches(issue, wanted):
			case repo.IsBot(issue.Author):
				own = append(own, candidate)
			default:
				doubtful = append(doubtful, candidate)
			}
		}
	}
	if len(own) > 0 {
		return own, nil
	}
	return inherited(ctx, doubtful)
}

// matches goes by the title where an edit has removed the marker.
func (b *Board) matches(issue forge.Issue, wanted func(state.Identity) bool) bool {
	if m := marker.Parse(issue.Body); m.Kind != "" {
		return m.Kind == marker.Dashboard && wanted(identityIn(issue.Body))
	}
	return marker.HasLabel(issue.Labels, marker.DashboardLabel) && (issue.Title == namedTitle(b.project.Name) || issue.Title == plainTitle)
}

// inherited returns the oldest labelled dashboard whose author has left, provided that nobody but tatara can have written
// what it holds now: the account is deleted, or tatara made the last edit. The label alone proves nothing, since on
// GitLab a guest can label a new issue.
func inherited(ctx context.Context, doubtful []survey.Issue) ([]survey.Issue, error) {
	const mostAsked = 3
	slices.SortStableFunc(doubtful, survey.OldestFirst)
	for _, issue := range doubtful[:min(len(doubtful), mostAsked)] {
		if issue.Author == "" {
			return []survey.Issue{issue}, nil
		}
		history, err := issue.Repo.Account.History(ctx, issue.Repo.Repo, issue.Number)
		if fault.Of(err) == fault.Passing {
			return nil, err
		}
		if edits := history.Edits; len(edits) > 0 && issue.Repo.IsBot(edits[len(edits)-1].Actor) {
			return []survey.Issue{issue}, nil
		}
	}
	return nil, nil
}

func (p Place) names(repo *survey.Repo) bool {
	return p.Config.Dashboard.Repo.Same(config.Address{Kind: repo.Kind, Path: repo.Path})
}

// home reads the repository in which a new dashboard belongs.
func (p Place) home(ctx context.Context, project *survey.Project) (*survey.Repo, error) {
	address := p.Config.Dashboard.Repo
	if address.Path == "" {
		repo := p.defaultHome(project)
		if repo == nil {
			return nil, fault.Final.Errorf("no repository of the project takes issues")
		}
		address = config.Address{Kind: repo.Kind, Path: repo.Path}
	}
	account := p.Accounts[address.Kind]
	if account == nil {
		return nil, config.Errorf("the setting dashboard names %s, on a forge that the project has no repository on", address.Path)
	}
	home := account.DashboardHome(ctx, address.Path, p.Config.BotLogin)
	if err := cmp.Or(home.WhyNoFiling(), context.Cause(ctx)); err != nil {
		return nil, fmt.Errorf("it belongs in %s, but %w", address.Path, err)
	}
	return home, nil
}

// defaultHome is the CI job's repository, or else the first. One that is unreadable for
// a passing cause keeps its place, so that an outage starts no second dashboard.
func (p Place) defaultHome(project *survey.Project) *survey.Repo {
	repos := project.Repos
	if account := p.Accounts[p.CI.Kind]; account != nil {
		if own, err := project.Find(account.Host.URL + "/" + p.CI.Repo); err == nil {
			repos = append([]*survey.Repo{own}, repos...)
		}
	}
	for _, repo := range repos {
		if repo.WhyNoFiling() == nil || repo.ReadErr() != nil && fault.Of(repo.ReadErr()) != fault.Final {
			return repo
		}
	}
	return nil
}
