package forge

import "context"

// Editor changes what is already on a forge, under the same rule as Writer.
type Editor interface {
	// EditIssue replaces an issue's body, and its title unless title is empty.
	EditIssue(ctx context.Context, repo Repo, number int, title, body string) error
	// EditChangeBody replaces the description of a PR or MR.
	EditChangeBody(ctx context.Context, repo Repo, number int, body string) error
	// MarkReady marks a PR or MR as ready for review, unless someone turned it into a draft
	// after it was opened. Calling it twice does no harm.
	MarkReady(ctx context.Context, repo Repo, number int) error
	// CloseIssue closes an issue. Only GitHub records the reason.
	CloseIssue(ctx context.Context, repo Repo, number int, reason CloseReason) error
	// RemoveLabel takes a label off an issue. It is no error if the issue lacks the label.
	RemoveLabel(ctx context.Context, repo Repo, number int, label string) error
}
