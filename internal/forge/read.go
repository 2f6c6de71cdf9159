package forge

import (
	"context"
	"time"
)

// Reader reads one thing in full: an issue, a change, or who may do what in a repository.
type Reader interface {
	// Issue returns an issue, open or closed, in one request.
	Issue(ctx context.Context, repo Repo, number int) (Issue, error)
	// Thread returns an issue, open or closed, with all its comments.
	Thread(ctx context.Context, repo Repo, number int) (Thread, error)
	// History returns who labelled and who edited an issue, and the open changes that would close it.
	History(ctx context.Context, repo Repo, number int) (History, error)
	// IssuesBy returns the 100 newest issues, open or closed, that login wrote. It reads
	// the forge's primary data and not a search index, so it sees a write at once.
	IssuesBy(ctx context.Context, repo Repo, login string) ([]Issue, error)
	// LatelyClosed returns, in one request, 100 closed issues of any author, the last closed first. GitHub
	// can't sort by closing, so there they are the last updated.
	LatelyClosed(ctx context.Context, repo Repo) ([]Issue, error)
	// PrivatelyFiled returns, newest first and in any state, what the bot filed with FilePrivately.
	PrivatelyFiled(ctx context.Context, repo Repo, bot Bot) ([]Issue, error)

	// Change returns one PR or MR, open or not, without its CI state.
	Change(ctx context.Context, repo Repo, number int) (Change, error)
	// ChangesBy returns the changes, in any state and with their bodies, that login opened since a time.
	ChangesBy(ctx context.Context, repo Repo, login string, since time.Time) ([]Change, error)
	// ChangesFrom returns the changes, in any state, from branches of one name, deleted ones and those of forks too.
	ChangesFrom(ctx context.Context, repo Repo, branch string) ([]Change, error)
	// ChangesMentioning returns the repository's own changes, in any state, that mention an issue or once did.
	ChangesMentioning(ctx context.Context, repo Repo, number int) ([]Change, error)
	// FailedJobs returns the failing jobs of a change, or of the default branch when number is 0.
	FailedJobs(ctx context.Context, repo Repo, number int) ([]Job, error)

	// Members lists accounts among which are all that can push, at a request for each hundred.
	// It stops once it has limit of them, and the list may then lack some.
	Members(ctx context.Context, repo Repo, limit int) ([]string, error)
	// IsInstalled reports whether login is a machine account that only the repository's admins can
	// have let in, now or earlier: a GitHub App, or the user of a GitLab project's or group's access token.
	IsInstalled(ctx context.Context, repo Repo, login string) (bool, error)
	// CanPush reports whether login has write access (GitLab: Developer or above).
	CanPush(ctx context.Context, repo Repo, login string) (bool, error)
	// Rights says, without writing, what the token may do in a repository.
	Rights(ctx context.Context, repo Repo) (Rights, error)
	// Release says which version of its product the forge runs.
	Release(ctx context.Context) (Release, error)
}
