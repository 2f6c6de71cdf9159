package forge

import "time"

// Memo is what a survey keeps of one repository, so that the next can ask only for the issues that changed.
type Memo struct {
	// RepoID and Path tell the repository from another that has taken its name, and show a rename.
	RepoID, Path string
	// Since is a time on the forge's clock. Every change to an issue that is dated before it is in Lists.
	Since time.Time
	// Lists are the open issues, and then the lists of closed ones that the request selected.
	Lists []MemoList
}

// MemoList is a list of issues, and the length that the forge gave for it.
type MemoList struct {
	Issues []Issue
	Total  int
}
