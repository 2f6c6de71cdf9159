package prompt

import (
	"tatara/internal/markdown"
	"tatara/internal/plan"
)

// Talk is a proposal on which maintainers have commented.
type Talk struct {
	Ref, Title, Body string
	// Remarks are the comments, as the function Remarks shows them.
	Remarks  string
	Approved bool
}

// Retrial is a proposal whose cited lines are gone.
type Retrial struct {
	Ref, Title, Body, Folder string
	Gone                     []plan.Excerpt
}

// Repair is one of tatara's changes that is red, conflicts, or has new remarks.
type Repair struct {
	Ref, Title, Body, Folder, Base string
	Home                           markdown.Home
	// Issue is the one that the change is for.
	Issue string
	// Remarks are the reviews and comments, as the function Remarks shows them. Asked says that some are new.
	Remarks string
	Asked   bool
	// Committed is set when an interrupted run has pushed the commit for those remarks.
	Committed bool
	// Merged is set when the base is merged into the checkout, and Conflicts are the paths that git left to resolve.
	Merged    bool
	Conflicts []string
	// Failures are the failed jobs, as the function Failures shows them. BaseFailures are the checks that fail on the base.
	Failures     string
	BaseFailures []string
	MayChangeCI  bool
	Notes        []string
}
