package forge

import "time"

// Visibility says who can read a repository.
type Visibility string

// A repository is Mixed when anyone can see it but its issues, changes, code or CI are for members only.
const (
	Public  Visibility = "public"
	Mixed   Visibility = "mixed"
	Private Visibility = "private" // internal repositories too
)

// Repo is a repository as the forge names it today, after any rename.
type Repo struct {
	Kind Kind
	Path string
	// URL is the web address; URL + ".git" clones over HTTP.
	URL           string
	Description   string
	Visibility    Visibility
	Archived      bool
	IssuesEnabled bool
	// DefaultBranch and Head are empty in an empty repository. Where the settings
	// name another branch, the survey puts that one here, and it stands in for the default one everywhere.
	DefaultBranch string
	Head          string
	// CIConfigPath is the pipeline file, where the forge lets a repository choose one.
	CIConfigPath string
}

// State is what a survey learns of one repository.
type State struct {
	Repo
	// Err is set when nothing could be read; Repo then holds only Kind, Path and URL.
	Err error

	// Issues are all the open ones, newest first, confidential ones aside.
	Issues []Issue
	// Closed are the closed issues that SurveyRequest selects, each once.
	Closed []Issue
	// IssuesErr is set when Issues or Closed may be incomplete.
	IssuesErr error

	// Changes are the ChangesPerRepo newest open ones, without bodies; OpenChanges counts all.
	Changes     []Change
	OpenChanges int
	ChangesErr  error

	// Main is the CI of the default branch, scheduled and hand-started runs aside.
	Main CI

	// Commenters has, by number, all who commented on some of the newest issues. A forge adds it where that saves a round trip.
	Commenters map[int][]string
	// Memo is set when it was asked for and the issues were read in full.
	Memo *Memo
}

// CIStatus is the verdict of a commit's checks.
type CIStatus string

// The empty CIStatus means that CI was not asked for.
const (
	CISuccess CIStatus = "success"
	CIFailure CIStatus = "failure"
	CIPending CIStatus = "pending"
	CINone    CIStatus = "none"
	CIUnknown CIStatus = "unknown"
)

// CI is a verdict and, for the default branch, the sorted names of the checks that failed.
type CI struct {
	Status CIStatus
	Failed []string
}

// CloseReason is why an issue was closed; it is empty when the forge doesn't say.
type CloseReason string

// GitLab records only Duplicated. Completed is what GitHub's close button says unless told otherwise.
const (
	Completed  CloseReason = "completed"
	NotPlanned CloseReason = "not_planned"
	Duplicated CloseReason = "duplicate"
)

// Issue is an issue without its comments. Here and elsewhere a GitHub App's
// login reads "name[bot]", and a deleted account's is empty.
type Issue struct {
	Number    int
	Title     string
	Body      string
	URL       string
	Author    string
	Labels    []string
	Open      bool
	Reason    CloseReason
	CreatedAt time.Time
	UpdatedAt time.Time
	ClosedAt  time.Time
}

// IssueRef points at one issue of a forge.
type IssueRef struct {
	Path   string
	Number int
}

// AuthorRef points at one author in one repository of a forge.
type AuthorRef struct {
	Path  string
	Login string
}

// Closing is how an issue was last closed.
type Closing struct {
	// Unknown is set when the forge didn't say.
	Unknown bool
	// ByCode means that a merged change or a commit closed it, and ByBot that a machine account did.
	ByCode, ByBot bool
	// Reopened means that it had been closed before.
	Reopened bool
	// Closers are the changes that say they close it, and Mentions the repository's last changes
	// that mention it, where the forge lists those. Only State, Branch and Fork are read.
	Closers, Mentions []Change
}

// Comment is a person's or a bot's comment; system notes and internal notes are never read.
type Comment struct {
	// ID is stable, and unique in the repository. It is the anchor of the comment's URL.
	ID     string
	Author string
	Body   string
	URL    string
	// Insider is the forge's cheap hint that the author belongs to the repository
	// or closed the issue. It is good for display; CanPush decides on trust.
	Insider   bool
	CreatedAt time.Time
}

// Thread is an issue with all its comments, oldest first.
type Thread struct {
	Issue
	Comments []Comment
}

// Event is something that an account did to an issue.
type Event struct {
	Actor string
	At    time.Time
}

// Labelling is the addition of a label.
type Labelling struct {
	Event
	Label string
}

// History is what happened to an issue, oldest first.
type History struct {
	Labellings []Labelling
	// Edits are the changes to its title or body, ticked boxes included.
	Edits      []Event
	Reopenings []Event
	// Closers are the open changes that would close it.
	Closers []Change
}

// ChangeState is where a PR or MR stands.
type ChangeState string

// ChangeClosed means closed without a merge.
const (
	ChangeOpen   ChangeState = "open"
	ChangeMerged ChangeState = "merged"
	ChangeClosed ChangeState = "closed"
)

// Change is a pull request or a merge request.
type Change struct {
	Number int
	Title  string
	Body   string
	URL    string
	Author string
	State  ChangeState
	// Draft is also set by a title that starts with "Draft:".
	Draft bool
	// Branch is the source branch. With Fork it is in another repository, whose owner chose its name.
	Branch string
	Fork   bool
	// Labels are not read in a survey.
	Labels    []string
	Head      string // the commit at its tip
	CI        CIStatus
	CreatedAt time.Time
	ClosedAt  time.Time // or merged
}

// NewChange is a PR or MR to open.
type NewChange struct {
	Branch, Title, Body string
	// Draft puts "Draft:" before the title on GitLab, and in a GitHub repository that has no drafts.
	Draft  bool
	Labels []string
	// Reviewers are logins, or on GitHub also teams as "organisation/team". A leading @ is ignored.
	Reviewers []string
}

// Job is a failed CI job.
type Job struct {
	Name string
	URL  string
	// Log is the end of the step that failed, or the check's own summary where the forge holds no log.
	Log    string
	LogErr error
}

// Label is a label to create.
type Label struct {
	Name        string
	Color       string // six hex digits
	Description string
}

// Right is whether a token may do something. Some tokens can't be asked without trying.
type Right string

// The answers of Rights.
const (
	Allowed Right = "yes"
	Denied  Right = "no"
	Untold  Right = "unknown"
)

// Rights are what a token may do in one repository.
type Rights struct {
	FileIssues Right
	Label      Right
	Push       Right
	// Advice says how to get those of the three that are denied.
	Advice string

	// FilePrivately is the right to call the method of that name. Unless it is Allowed, PrivateAdvice names what it takes.
	FilePrivately Right
	PrivateAdvice string
}
