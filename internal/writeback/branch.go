package writeback

import (
	"context"
	"fmt"
	"slices"

	"tatara/internal/forge"
	"tatara/internal/survey"
)

// FreeBranch implements plan.Facts. It returns the first of name, name-2, name-3 and so on that is free.
func (f Facts) FreeBranch(ctx context.Context, repo *survey.Repo, name string) (string, error) {
	branch := name
	for number := 2; ; number++ {
		free, err := f.isFree(ctx, repo, branch)
		if err != nil {
			return "", err
		}
		if free {
			return branch, nil
		}
		branch = fmt.Sprintf("%s-%d", name, number)
	}
}

// isFree is false for a branch that any change was ever opened from, even when it is deleted:
// a push there would alter that change, or keep it from being reopened.
func (f Facts) isFree(ctx context.Context, repo *survey.Repo, branch string) (bool, error) {
	writable, err := f.Space.MayPublish(ctx, repo.Source(), branch)
	if !writable {
		return false, err
	}
	changes, err := repo.Account.ChangesFrom(ctx, repo.Repo, branch)
	return !slices.ContainsFunc(changes, func(c forge.Change) bool { return !c.Fork }), err
}
