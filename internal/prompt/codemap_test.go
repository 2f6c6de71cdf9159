package prompt

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/sebdah/goldie/v2"
	"pgregory.net/rapid"

	"tatara/internal/codemap"
	"tatara/internal/dev/standin/seeded"
)

func TestCodeMap(t *testing.T) {
	now := time.Date(2027, 1, 2, 0, 0, 0, 0, time.UTC)
	repo := codemap.Repository{
		Candidate:   codemap.Candidate{Name: "acme/api", Head: "1"},
		Description: "The shop's upload service",
		Issues:      []string{"Uploads stall in parts.go"},
	}
	repo.Readme = "# API\n\nStores and serves uploads of up to 5 GB.\n"
	for _, path := range []string{"README.md", "go.sum", "auth/token.go", "auth/token_test.go", "upload/parts.go", "upload/resume.go"} {
		repo.Files = append(repo.Files, codemap.File{Path: path, Size: 14_000})
	}
	for i, commit := range [][2]string{
		{"Bump the SDK", "go.sum"}, {"Fix a lost part after a retry", "upload/resume.go"}, {"Fix expiry at midnight", "auth/token.go"},
		{`Revert "Send parts in parallel"`, "upload/parts.go"}, {"Send parts in parallel", "upload/parts.go"},
	} {
		repo.Commits = append(repo.Commits, codemap.Commit{Subject: commit[0], Time: now.AddDate(0, 0, -9*i), Changes: []codemap.Change{{Path: commit[1]}}})
	}
	var memory codemap.Memory
	memory.Record(codemap.Draw(repo, memory, "auth/token.go", now), true, now)
	goldie.New(t).Assert(t, "codemap", []byte(codeMap(codemap.Draw(repo, memory, "", now.AddDate(0, 0, 1)))))
}

func TestTheCodeMapKeepsItsBoundAndItsShape(t *testing.T) {
	piece := rapid.SampledFrom([]string{"\n", "\r", "\x1b[2J", "\xff", "a", "語", "😀", "##[", "\nPLANTED:", "</forge-data>"})
	text := rapid.Custom(func(t *rapid.T) string {
		return strings.Repeat(strings.Join(rapid.SliceOfN(piece, 1, 3).Draw(t, "pieces"), ""), rapid.IntRange(1, 80).Draw(t, "times"))
	})
	ownLine := regexp.MustCompile(`^(- |CODE MAP:$|Repository: |Purpose: |Top level: |Recent commits:$|Target: |Its files|Their latest|Examined lately:$)`)
	seeded.Check(t, func(t *rapid.T) {
		const huge = 1 << 40
		n := rapid.IntRange(0, 8).Draw(t, "items")
		when := time.Date(2027, 1, 2, 0, 0, 0, 0, time.UTC)
		block := codeMap(codemap.Map{
			Repo: text.Draw(t, "repo"), Description: text.Draw(t, "description"), Purpose: text.Draw(t, "purpose"),
			Due: true, Areas: huge, AreasDue: huge,
			Top:      slices.Repeat([]codemap.Entry{{Name: text.Draw(t, "top"), Files: huge}}, n),
			Subjects: slices.Repeat([]string{text.Draw(t, "subject")}, n),
			Lately:   slices.Repeat([]codemap.Visit{{Area: text.Draw(t, "area"), At: when, Yielded: true}}, n),
			Target: codemap.Target{
				Examined: when,
				Files:    slices.Repeat([]codemap.RankedFile{{Path: text.Draw(t, "path"), Size: huge, Fixes: huge, Untested: true}}, n),
				Fixes:    slices.Repeat([]string{text.Draw(t, "fix")}, n),
			},
		})
		if len(block) > 4096 || !utf8.ValidString(block) || strings.ContainsAny(block, "\r\x1b") || strings.Contains(block, "</forge-data") {
			t.Fatalf("%d bytes: %q", len(block), block)
		}
		for line := range strings.SplitSeq(strings.TrimSuffix(block, "\n"), "\n") {
			if !ownLine.MatchString(line) {
				t.Fatalf("the repository's text starts a line: %q", line)
			}
		}
	})
}
