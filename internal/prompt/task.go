package prompt

import (
	"fmt"
	"regexp"
	"strings"

	"tatara/internal/forge"
	"tatara/internal/markdown"
	"tatara/internal/plan"
	"tatara/internal/survey"
)

// Bounds in bytes on what a task shows beside its issue.
const (
	templateBytes    = 8_000
	descriptionBytes = 6_000
	diffBytes        = 24_000
	remarksBytes     = 30_000
	leastFileBytes   = 1_500
)

// Task is the issue to implement.
type Task struct {
	Ref, Title, Body string
	Folder           string
	Home             markdown.Home
	// Paths, if there are any, are the folders and files that edits stay inside.
	Paths    []string
	Choices  []plan.Choice
	Comments []forge.Comment
	Siblings []Sibling
	// Rejected is tatara's last change for the issue that was closed without a merge.
	Rejected *EarlierChange
	// Mentions are people's open changes that mention the issue. A stranger's has no Title.
	Mentions []EarlierChange
	// Subjects are those of the newest commits, and Template is the repository's for a PR's description.
	Subjects     []string
	Template     string
	MayChangeCI  bool
	HasProof     bool
	Dependencies []string
}

// Sibling is another member of the issue's group.
type Sibling struct {
	survey.Issue
	// Comments are its maintainers', where a choice of the task's points to them.
	Comments []forge.Comment
	// Diff is that of the change made for it, if there is one to show.
	Diff string
}

// EarlierChange is a PR or MR that was opened before this run.
type EarlierChange struct {
	Ref, Title, Body, Diff string
	// Remarks are the maintainers' reviews and comments, oldest first.
	Remarks []forge.Comment
}

// Decisions lists the choices, numbered as change_summary names them.
func (t Task) Decisions() string {
	var lines []string
	for i, choice := range t.Choices {
		text := fmt.Sprintf("%d. %s %s", i+1, t.shownLine(choice.Question), t.standing(choice))
		switch {
		case choice.Other && choice.Tradeoff != "":
			text += ". In their words: " + t.shownLine(choice.Tradeoff)
		case choice.Other:
			text += ". The maintainers' comments say what"
		case choice.Tradeoff != "":
			text += ". Tradeoff: " + t.shownLine(choice.Tradeoff)
		}
		lines = append(lines, text)
	}
	return strings.Join(lines, "\n")
}

func (t Task) standing(choice plan.Choice) string {
	switch {
	case choice.From != "":
		return fmt.Sprintf("Chosen: %s (ticked on %s)", t.shownLine(choice.Option), line(choice.From))
	case choice.Ticked:
		return fmt.Sprintf("Chosen: %s (ticked)", t.shownLine(choice.Option))
	}
	return fmt.Sprintf("Default: %s (recommended; nothing was ticked)", t.shownLine(choice.Option))
}

// A choice's texts are pieces of a line, so a link may start in one and have its target in the next.
var strayTarget = regexp.MustCompile(`\]\((https?://|mailto:|\.{0,2}/)\S*|(href|src)="\S*`)

func (t Task) shownLine(text string) string {
	return line(strayTarget.ReplaceAllString(t.Home.Shown(text), ""))
}

// QuotedComments shows the maintainers' comments within their bound.
func (t Task) QuotedComments() string { return comments(t.Comments, t.Home.Shown, taskBytes) }

// QuotedTemplate keeps the template's comments, which say how to fill it in.
func (t Task) QuotedTemplate() string { return quote(t.Template, templateBytes) }

// QuotedComments shows the comments within their bound.
func (s Sibling) QuotedComments() string {
	return comments(s.Comments, HomeOf(s.Repo, nil).Shown, remarksBytes)
}

// QuotedBody shows the description within its bound.
func (c EarlierChange) QuotedBody(home markdown.Home) string {
	return quote(home.Shown(c.Body), descriptionBytes)
}

// QuotedRemarks shows the remarks within their bound.
func (c EarlierChange) QuotedRemarks(home markdown.Home) string {
	return comments(c.Remarks, home.Shown, remarksBytes)
}

// quoteDiff shares the bound among the files, so that a lock file can't crowd out the code.
func quoteDiff(diff string) string {
	const header = "diff --git "
	files := strings.Split("\n"+diff, "\n"+header)[1:]
	share := diffBytes
	if len(diff) > diffBytes {
		share = max(diffBytes/max(len(files), 1), leastFileBytes)
	}
	var b strings.Builder
	for i, file := range files {
		if b.Len() >= diffBytes {
			writeLeftOut(&b, len(files)-i, "files")
			break
		}
		text, _, _ := strings.Cut(file, "\nGIT binary patch\n")
		b.WriteString(quote(header+text, share) + "\n")
	}
	return strings.TrimSuffix(b.String(), "\n")
}
