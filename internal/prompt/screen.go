package prompt

import (
	"strings"

	"tatara/internal/plan"
)

// Screening is an agent's work that is about to be published, and the public text that it answers.
type Screening struct {
	plan.Work
	Title, Body string
}

// Diff shows the patch. In a long one each file gets an equal share, so that a lock file crowds out no other.
func (s Screening) Diff() string {
	const (
		diffBytes = 200_000
		fileStart = "\ndiff --git "
	)
	patch := strings.ToValidUTF8(string(s.Patch), "?")
	if len(patch) <= diffBytes/2 {
		return quote(patch, diffBytes)
	}
	files := strings.Split(patch, fileStart)
	for i, file := range files {
		files[i] = quote(file, diffBytes/len(files))
	}
	return strings.Join(files, "\n")
}
