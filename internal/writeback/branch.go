package writeback

import (
	"context"
	"slices"

	"tatara/internal/forge"
	"tatara/internal/naming"
	"tatara/internal/survey"
)

// FreeBranch implements plan.Facts. A branch that any change was ever opened from is not free,
// even when it is deleted: a push there would alter that change, or keep it from being reopened.
func (f Facts) FreeBranch(ctx context.Context, repo *survey.Repo, name string) (string, error) {
	return naming.FirstFree(name, func(candidate string) (bool, error) {
		writable, err := f.Space.FreeBranch(ctx, repo.Source(), candidate)
		if err != nil || writable != candidate {
			return false, err
		}
		changes, err := repo.Account.ChangesFrom(ctx, repo.Repo, candidate)
		if err != nil {
			return false, err
		}
		return !slices.ContainsFunc(changes, func(c forge.Change) bool { return !c.Fork }), nil
	})
}
