package survey

import (
	"context"
	"fmt"

	"tatara/internal/forge"
)

// Issue reads an issue without its comments. Like Thread, it doesn't find tatara's dashboard.
func (r *Repo) Issue(ctx context.Context, number int) (forge.Issue, error) {
	if err := r.reachable(); err != nil {
		return forge.Issue{}, err
	}
	issue, err := r.Account.Issue(ctx, r.Repo, number)
	if err == nil && r.isDashboard(issue) {
		return forge.Issue{}, r.errDashboard(number)
	}
	return issue, err
}

func (r *Repo) errDashboard(number int) error {
	return fmt.Errorf("%w: %s is tatara's dashboard, and no issue to work on", forge.ErrNotFound, r.Ref(number))
}
