package batch

import (
	"context"
	"time"

	"tatara/internal/fault"
	"tatara/internal/forge"
)

// Source is what an adapter can read, and builds from it the methods that are the same on both forges.
type Source struct {
	Host forge.Host
	// ForgeTime turns a time on this machine's clock into one on the forge's.
	ForgeTime func(time.Time) time.Time
	// Overviews returns one overview per path, in order.
	Overviews func(ctx context.Context, paths []string, first FirstPages) ([]Overview, error)
	// GlanceSize is how many repositories one request can glance at.
	GlanceSize int
	Issues     Pager[IssueList, forge.Issue]
	Changes    Pager[ChangeList, forge.Change]
	// Labels lists those of the repository at a path.
	Labels Pager[string, Label]
	// OneIssue lists an issue alone. Like the lists below, it doesn't find a confidential one.
	OneIssue Pager[forge.IssueRef, forge.Issue]
	// Commenters lists logins in any order.
	Commenters Pager[forge.IssueRef, string]
	// NewestComments and OldestComments read the same comments from either end.
	NewestComments, OldestComments Pager[forge.IssueRef, forge.Comment]
}

type (
	issueList  = List[IssueList, forge.Issue]
	changeList = List[ChangeList, forge.Change]
	labelList  = List[string, Label]
)

// IssueState selects issues; the zero value selects all.
type IssueState int

// The states of an issue.
const (
	Open IssueState = iota + 1
	Closed
)

// IssueList names a list of a repository's issues, which is newest first unless it says otherwise.
type IssueList struct {
	Path          string
	State         IssueState
	Label, Author string
	// UpdatedSince, unless it is zero, selects the issues that were updated at that time or later.
	UpdatedSince time.Time
	OldestFirst  bool
	// LastClosedFirst goes by the last update where the forge can't sort by closing.
	LastClosedFirst bool
}

// ChangeList names the list of a repository's open changes, newest first.
type ChangeList struct {
	Path string
	// Glance asks for their bodies in place of their CI.
	Glance bool
}

// Label is a label that a repository's issues can have.
type Label struct {
	Name      string
	UpdatedAt time.Time
}

// FirstPages is what an overview asks of each repository. The keys have no paths.
type FirstPages struct {
	// Issues may hold asks of no size, which are for the length of a list alone.
	Issues []Ask[IssueList]
	// UnreadFrom, when set, is the length from which such a list is left unread afterwards too.
	UnreadFrom int
	// Changes and Labels are left out when they have no size.
	Changes Ask[ChangeList]
	Labels  Ask[string]
	// LabelsInUse has, by path, the only labels that matter. A forge may ask for those in place of the list.
	LabelsInUse map[string][]string
	// Threads is for how many of the newest open issues the commenters are welcome.
	Threads int
	// MainCI asks for the CI of the default branch.
	MainCI bool
	Shrink int
}

// Overview is what the first request tells of a repository.
type Overview struct {
	Repo   forge.Repo
	RepoID string
	Err    error
	Main   forge.CI
	// Issues answers as many of FirstPages.Issues as the forge can bear; the others are asked for later.
	Issues     []Page[forge.Issue]
	Changes    Page[forge.Change]
	Labels     Page[Label]
	Commenters map[int][]string
}

// CheckRepoCount refuses an owner with more repositories than a survey reads.
func CheckRepoCount(count int) error {
	if count > forge.MaxRepos {
		return fault.Final.Errorf("there are more than %d, which is the limit; name the ones that you want", forge.MaxRepos)
	}
	return nil
}
