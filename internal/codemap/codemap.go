// Package codemap chooses where a run looks. It splits a repository into areas that can each be
// read in one sitting, ranks them by their history, and remembers which were examined. It is pure.
//
// A run uses it in this order:
//
//	next, due := memory.Next(candidates, now) // from the survey alone; or Named(focus, candidates)
//	// If nothing is due, the run may end here, with no fetch.
//	history, err := space.History(ctx, source) // on a failure: memory.Postpone(next, now)
//	m := codemap.Draw(codemap.Repository{Candidate: next, History: history}, memory, focus, now)
//	// If m.Due is false, the head moved and no area changed: memory.Learn(m), and ask Next again.
//	memory.Record(m, yielded, now) // after a turn that ended well
//
// An area is due until it is examined. It is due again when one of its files changes, 7 days after
// it yielded a proposal, and otherwise after 30 days. Next and Draw answer even when nothing is due.
package codemap

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"tatara/internal/learn"
)

// Candidate is what the survey knows of a repository.
type Candidate struct {
	Name string
	// Head is empty where there is no code to read. Such a repository is never chosen.
	Head string
	// Paths, if there are any, are the folders or files that targets stay inside.
	Paths      []string
	OpenIssues int
	// Red puts the repository first. Set it where main's CI fails and the activity cares.
	Red bool
	// Verdicts are those on the repository's proposals, each named by a path in the area that it came from.
	Verdicts learn.Verdicts
}

// Repository is a candidate after its fetch.
type Repository struct {
	Candidate
	History
	Description string
	// Issues holds the title and body of each open issue. Leave out tatara's own.
	Issues []string
}

// History is a repository's files at its head, and its latest commits.
type History struct {
	Files []File
	// Commits are newest first.
	Commits []Commit
	// Readme is the start of the README.
	Readme string
}

// Commit is one commit that is not a merge.
type Commit struct {
	Subject string
	Time    time.Time
	// Changes is empty where the parent is not known.
	Changes []Change
}

// Change is a file that a commit added, edited or moved.
type Change struct {
	Path string
	// From is its earlier path, if the commit moved it.
	From  string
	Added bool
}

// Map is the place where a run starts, with what the agent needs to find its way there.
type Map struct {
	Repo        string
	Description string
	// Purpose is the first paragraph of the README.
	Purpose string
	// Top is the top level: folders first, the fullest first.
	Top []Entry
	// Subjects are those of the latest commits.
	Subjects []string
	// Target has no files where the repository has nothing to read inside its Paths.
	Target Target
	// Due reports whether any area of the repository is due.
	Due bool
	// Areas counts the repository's areas, and AreasDue those that are due.
	Areas, AreasDue int
	// Lately lists the areas of this repository that were examined last, newest first.
	Lately []Visit

	notes notes
}

// Entry is a file or a folder at the top level. Files is 0 for a file.
type Entry struct {
	Name  string
	Files int
}

// Reason says how a target was chosen.
type Reason int

const (
	// ByRank is the area that ranks first.
	ByRank Reason = iota
	// ByRotation is an area that has its turn whatever its rank.
	ByRotation
	// ByPath is what the focus names, or the best part of it.
	ByPath
	// ByWords is the area whose paths best match the words of the focus.
	ByWords
)

// Target is the area to examine.
type Target struct {
	// Name is the file that ranks first, with the number of the others.
	Name   string
	Reason Reason
	// Files are in the order of their rank.
	Files []RankedFile
	// Fixes are the subjects of the latest fixes and reverts of those files, newest first.
	Fixes []string
	// Examined is when it was last examined, or zero. Changed reports a change since then.
	Examined time.Time
	Changed  bool
}

// RankedFile is a file with the evidence for its rank.
type RankedFile struct {
	Path string
	Size int64
	// Changes counts recent commits, sweeping ones aside. Fixes counts the fixes and reverts among them.
	Changes, Fixes int
	// Issues counts the open issues that name the file.
	Issues int
	// Untested means code for which no test was found.
	Untested bool
}

// Visit is one examination of an area.
type Visit struct {
	Repo    string    `json:"repo"`
	Area    string    `json:"area"`
	At      time.Time `json:"at"`
	Yielded bool      `json:"yielded,omitempty"`
}

const (
	keptSubjects = 10
	keptVisits   = 10
)

// Draw maps a repository and chooses its target. The focus may be empty.
func Draw(repo Repository, memory Memory, focus string, now time.Time) Map {
	files := weigh(repo)
	inScope := inside(files, repo.Paths)
	past := memory.repos[repoKey(repo.Name)]
	areas := rank(split(targets(inScope)), past, repo.Verdicts, now)
	m := Map{
		Repo: repo.Name, Description: repo.Description, Purpose: firstParagraph(repo.Readme),
		Top: topLevel(files), Subjects: latestSubjects(repo.Commits),
		Areas: len(areas), Lately: lately(repo.Name, areas, past),
	}
	for _, a := range areas {
		if a.due {
			m.AreasDue++
		}
	}
	m.Due = m.AreasDue > 0

	var chosen *area
	var reason Reason
	if named := namedFiles(focus, repo.Name, inScope); len(named) > 0 {
		chosen = rank(splitNamed(named), past, repo.Verdicts, now)[0]
		reason = ByPath
	} else if matching := bestMatch(focus, repo.Name, areas); matching != nil {
		chosen = matching
		reason = ByWords
	} else {
		chosen, reason = choose(areas, past)
	}
	if chosen != nil {
		m.Target = chosen.target(reason, repo.Commits)
	}
	m.notes = takeNotes(repo.Candidate, areas, chosen)
	return m
}

func topLevel(files []*file) []Entry {
	counts := map[string]int{}
	for _, f := range files {
		name, _, isFolder := strings.Cut(f.Path, "/")
		if isFolder {
			counts[name+"/"]++
		} else if !strings.HasPrefix(name, ".") {
			counts[name] = 0
		}
	}
	var top []Entry
	for name, count := range counts {
		top = append(top, Entry{Name: name, Files: count})
	}
	slices.SortFunc(top, func(a, b Entry) int { return cmp.Or(b.Files-a.Files, strings.Compare(a.Name, b.Name)) })
	return top
}

// latestSubjects leaves out repeats and dependency updates, which say nothing of the work in hand.
func latestSubjects(commits []Commit) []string {
	var subjects []string
	for _, commit := range commits {
		if len(subjects) == keptSubjects {
			break
		}
		if commit.Subject != "" && !isUpdate(commit.Subject) && !slices.Contains(subjects, commit.Subject) {
			subjects = append(subjects, commit.Subject)
		}
	}
	return subjects
}

func lately(repo string, areas []*area, past repoMemory) []Visit {
	var visits []Visit
	for _, v := range slices.Backward(past.visits) {
		i := slices.IndexFunc(areas, func(a *area) bool { return a.key == v.area })
		if i >= 0 {
			visits = append(visits, Visit{Repo: repo, Area: areas[i].name(), At: v.at.time(), Yielded: v.yielded})
		}
		if len(visits) == keptVisits {
			break
		}
	}
	return visits
}
