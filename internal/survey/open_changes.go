package survey

import (
	"context"
	"slices"
	"time"

	"tatara/internal/forge"
)

// OwnOpenChanges returns tatara's open changes in the repository. Where the survey
// holds all that are open it sends no request, and the changes then have no Body.
func (r *Repo) OwnOpenChanges(ctx context.Context) ([]forge.Change, error) {
	changes := r.Changes
	if r.ChangesErr != nil || r.OpenChanges > len(r.Changes) {
		all, err := r.ChangesByBots(ctx, time.Time{})
		if err != nil {
			return nil, err
		}
		changes = slices.DeleteFunc(all, func(c forge.Change) bool { return c.State != forge.ChangeOpen })
	}
	return slices.DeleteFunc(slices.Clone(changes), func(c forge.Change) bool {
		return !Pull{Change: c, Repo: r}.IsOwn()
	}), nil
}

// ChangesByBots returns the changes, in any state, that any of tatara's accounts opened from a time on.
func (r *Repo) ChangesByBots(ctx context.Context, since time.Time) ([]forge.Change, error) {
	var all []forge.Change
	for _, login := range r.Bots() {
		changes, err := r.Account.ChangesBy(ctx, r.Repo, login, since)
		if err != nil {
			return nil, err
		}
		all = append(all, changes...)
	}
	return all, nil
}

// HasChangeIn reports whether one of its repository's OwnOpenChanges is for the issue.
func (i Issue) HasChangeIn(own []forge.Change) bool {
	return slices.ContainsFunc(own, func(c forge.Change) bool { return i.Repo.issueFor(c) == i.Number })
}
