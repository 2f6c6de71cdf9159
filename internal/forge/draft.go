package forge

import "context"

// Drafter ends a change's time as a draft.
type Drafter interface {
	// MarkReady marks a PR or MR as ready for review, unless someone turned it into a draft
	// after it was opened. Calling it twice does no harm.
	MarkReady(ctx context.Context, repo Repo, number int) error
}
