package forge

import "context"

// Writer changes a forge. No method repeats a request that may have taken
// effect: it returns ErrUnclear, and the caller looks before it tries again.
type Writer interface {
	// EnsureLabels creates those labels that the repository lacks.
	EnsureLabels(ctx context.Context, repo Repo, labels []Label) error
	// CreateIssue returns the issue with the labels that the forge kept.
	CreateIssue(ctx context.Context, repo Repo, title, body string, labels []string) (Issue, error)
	// FilePrivately makes a confidential issue on GitLab, and on GitHub a draft
	// security advisory, which has no Number and no labels.
	FilePrivately(ctx context.Context, repo Repo, title, body string, labels []string) (Issue, error)
	// AddLabels returns all the labels that the issue has afterwards.
	AddLabels(ctx context.Context, repo Repo, number int, labels []string) ([]string, error)
	CreateComment(ctx context.Context, repo Repo, number int, body string) (Comment, error)
	// CreateChange opens a PR or MR into the default branch. A label or a reviewer
	// that the forge doesn't take is a warning, and never a failure.
	CreateChange(ctx context.Context, repo Repo, change NewChange) (made Change, warnings []string, err error)
}
