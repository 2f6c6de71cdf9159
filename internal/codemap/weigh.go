package codemap

import (
	"math"
	"path"
	"slices"
	"strings"
	"time"
)

// file is a File with the evidence for its rank.
type file struct {
	File
	kind kind
	// edits are newest first.
	edits []edit
	// added is when it was written, if that is within the history that was read.
	added  time.Time
	issues int
	tested bool
	// heat sums what the history and the issues say against the file.
	heat float64
}

// weigh returns a repository's files in the order of their paths, each with its evidence.
func weigh(repo Repository) []*file {
	files := make([]*file, len(repo.Files))
	for i, f := range repo.Files {
		files[i] = &file{File: f, kind: f.kind(), tested: f.Traits.HasTests}
	}
	slices.SortFunc(files, byPath)
	findTests(files)
	findEdits(files, repo.Commits)
	findMentions(files, repo.Issues)
	for _, f := range files {
		f.heat = heat(f)
	}
	return files
}

// heat lets fixes count in full. Each further change or issue adds less, since a
// table grows with every feature, and an entry point is in every stack trace.
func heat(f *file) float64 {
	const fixHeat, issueHeat = 4, 4
	changes, fixes := f.work()
	total := fixHeat*fixes + math.Log2(1+changes) + issueHeat*math.Log2(1+float64(f.issues))
	// Declarations change with the code that they declare, and a very small file has little room for a fault.
	if strings.HasSuffix(f.Path, ".h") || strings.HasSuffix(f.Path, ".d.ts") {
		total /= 2
	}
	return total * math.Sqrt(min(1, float64(f.Size)/tinyBytes))
}

func byPath(a, b *file) int { return strings.Compare(a.Path, b.Path) }

func (f *file) isCode() bool { return f.kind == product || f.kind == tooling }

// findTests marks the files that have a test beside them, or one of their name anywhere.
func findTests(files []*file) {
	names := map[string]bool{}
	folders := map[string]bool{}
	for _, f := range files {
		if f.kind == test {
			names[strings.ToLower(testAffix.ReplaceAllString(stem(f.Path), ""))] = true
			folders[path.Dir(f.Path)] = true
		}
	}
	for _, f := range files {
		f.tested = f.tested || names[strings.ToLower(stem(f.Path))] || folders[path.Dir(f.Path)]
	}
}

// findMentions counts the issues that name each file, in prose, in a link or in a stack trace.
func findMentions(files []*file, issues []string) {
	const readBytes = 16 << 10
	index := indexPaths(files)
	for _, text := range issues {
		named := map[*file]bool{}
		for _, token := range pathTokens(text[:min(len(text), readBytes)]) {
			if !strings.Contains(token, ".") {
				continue
			}
			if found := index.find(token); len(found) == 1 {
				named[found[0]] = true
			}
		}
		for f := range named {
			f.issues++
		}
	}
}
