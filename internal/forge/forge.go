// Package forge holds what GitHub and GitLab have in common: the types that
// tatara reads and writes, and the interface that each adapter implements.
package forge

import (
	"context"
	"slices"
	"strings"

	"tatara/internal/fault"
)

// Kind names a forge product.
type Kind string

// The forges that tatara speaks to.
const (
	GitHub Kind = "github"
	GitLab Kind = "gitlab"
)

// Host is one forge installation and the token for it.
type Host struct {
	Kind Kind
	// URL is the web root with scheme, port and subpath, and no trailing slash.
	URL   string
	Token string
	// OnWait, when set, is told of each long wait for the forge.
	OnWait func(notice string)
}

// Errors that callers tell apart with errors.Is. These, and all other failures of a forge, have a fault class.
var (
	// ErrNotFound: the thing doesn't exist, is confidential, or the token can't see it.
	ErrNotFound = fault.Final.Errorf("not found")
	// ErrUnauthorized: the forge rejected the token.
	ErrUnauthorized = fault.Passing.Errorf("the token was rejected")
	// ErrUnclear: a write got a 5xx or no reply, so it may or may not have happened.
	ErrUnclear = fault.Passing.Errorf("the forge gave no clear reply")
)

// Limits on what one survey reads. Past them the read fails at once and names the limit.
const (
	MaxRepos         = 2000
	MaxIssuesPerRepo = 50000
	// ChangesPerRepo is how many of a repository's newest open changes are read.
	ChangesPerRepo = 40
	// ChangesWithCI is how many of those carry their CI state.
	ChangesWithCI = 20
	// ClosedByBot is how many closed issues are read for having the bot as their author, newest
	// first: a person's token may have thousands. Those with the proposal label are all read.
	ClosedByBot = 300
)

// Bot is the set of logins whose text counts as tatara's own.
type Bot []string

// Is reports whether login is one of the bot's.
func (b Bot) Is(login string) bool {
	return login != "" && slices.ContainsFunc(b, func(own string) bool { return strings.EqualFold(own, login) })
}

// Forge is one installation of GitHub or GitLab. Its methods are safe for concurrent use.
type Forge interface {
	Surveyor
	Watcher
	Reader
	Writer
	Conventions
	Editor
	Reviewer
	Rehearser
}

// Surveyor reads many repositories in few requests.
type Surveyor interface {
	// Viewer returns the login of the token's account.
	Viewer(ctx context.Context) (string, error)
	// Owned lists the paths of the repositories of a user, organisation or group
	// (subgroups included) that are not archived.
	Owned(ctx context.Context, owner string) ([]string, error)
	// Survey returns one State per path, in order. A failure is recorded in the
	// states that it touched, and never costs the others.
	Survey(ctx context.Context, req SurveyRequest) []State
	// EachIssue returns issues, open or closed, in order. One that has gone is the zero Issue.
	EachIssue(ctx context.Context, issues []IssueRef) ([]Issue, error)
	// Engaged reports, in order, whether the bot has commented on each issue,
	// however long its thread is.
	Engaged(ctx context.Context, issues []IssueRef, bot Bot) ([]bool, error)
	// LastComments returns, in order, the last ten comments on each issue, oldest first.
	LastComments(ctx context.Context, issues []IssueRef) ([][]Comment, error)
	// Closings returns, in order, how each closed issue was closed. Where the forge doesn't say, that is Unknown.
	Closings(ctx context.Context, issues []IssueRef) []Closing
	// ClosedIssuesBy returns, in order, the ClosedByBot newest closed issues of each author.
	// With an error it still returns what it learned.
	ClosedIssuesBy(ctx context.Context, authors []AuthorRef) ([][]Issue, error)
}

// Extent is how much of a repository a survey reads.
type Extent int

// The extents. Only the first grows with the number of other people's issues.
const (
	// Whole is all of a State.
	Whole Extent = iota
	// Glance is the open issues that carry either label or that the Bot wrote, and
	// all open changes with their bodies. It has no closed issue and no CI.
	Glance
	// Marked is the issues, open or closed, that carry the ProposalLabel or that the Bot wrote.
	Marked
	// Checkup is the CI of the default branch, and the open issues that carry the ProposalLabel
	// or that the Bot wrote. Where the repositories are few, it has all the open issues of each
	// that has no more than a page of them. Like Whole, it reports a repository that has too many.
	Checkup
	// FactsOnly is the Repo alone.
	FactsOnly
)

// SurveyRequest says what to survey.
type SurveyRequest struct {
	Paths []string
	// Closed issues are read when they carry ProposalLabel or the Bot wrote them.
	ProposalLabel string
	Bot           Bot
	// AwaitBot stands in for Bot while the forge is still being asked who the token is. It waits for the answer.
	AwaitBot func() Bot
	Extent   Extent
	// ApprovedLabel is for a Glance.
	ApprovedLabel string
	// Shown is how many of the newest issues, over all paths, are likely to be asked about with Engaged.
	Shown int
	// KeepMemos asks for the Memo of each State. Memos, when set, has one for each path from an
	// earlier survey with the same label and Bot. Then only the issues that have changed are read.
	KeepMemos bool
	Memos     []Memo
	// Progress, when set, is told how many more repositories have been read.
	Progress func(repos int)
}
