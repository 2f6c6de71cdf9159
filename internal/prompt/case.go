package prompt

import (
	"fmt"
	"strings"

	"tatara/internal/markdown"
	"tatara/internal/plan"
	"tatara/internal/survey"
)

// Case is what the checker is to judge.
type Case struct {
	Proposals []Claim
	Comments  []Remark
	// Cited are the issues that those name.
	Cited []survey.Discussion
	// Nearest are the issues most like them, and Declined the other proposals that were declined last, newest first.
	Nearest  []plan.Match
	Declined []survey.Issue
	// LastWords are the maintainers' last comments on the closed ones of both.
	LastWords map[string]string
	// Changes are the open PRs and MRs of the same repositories.
	Changes []survey.ChangeView
}

// Claim is a proposal with the code that it points at.
type Claim struct {
	plan.Proposal
	Name, Folder string
	Excerpts     []plan.Excerpt
}

// Remark is a comment that would be public.
type Remark struct{ Ref, Body string }

// Bounds in bytes and characters that keep the checker's turn a small part of a run.
const (
	excerptBytes        = 8_000
	citedBytes          = 12_000
	nearestInFull       = 8
	nearestChars        = 400
	declinedBytes       = 1000
	declinedTitleChars  = 60
	declinedReasonChars = 160
)

// excerpts shows lines with their numbers, each line once.
func excerpts(all []plan.Excerpt) string {
	var b strings.Builder
	shown := map[string]bool{}
	for _, excerpt := range all {
		var lines strings.Builder
		for i, text := range excerpt.Lines {
			if place := fmt.Sprint(excerpt.Path, ":", excerpt.First+i); !shown[place] {
				shown[place] = true
				fmt.Fprintf(&lines, "%d %s\n", excerpt.First+i, markdown.Truncate(text, nearestChars))
			}
		}
		if lines.Len() > 0 && b.Len() < excerptBytes {
			fmt.Fprintf(&b, "%s:\n%s\n", line(excerpt.Path), quote(lines.String(), excerptBytes))
		}
	}
	return b.String()
}

// cited shows each issue with its comments, in an equal share of the room.
func cited(discussions []survey.Discussion) string {
	var b strings.Builder
	for _, d := range discussions {
		share := max(citedBytes/len(discussions)/2, nearestChars)
		fmt.Fprintf(&b, "%s [%s] %s\n%s\n", d.Ref(), state(d.Issue), short(d.Title, titleChars), quote(markdown.Visible(d.Body), share))
		if len(d.Comments) > 0 {
			b.WriteString(comments(d.Comments, markdown.Visible, share) + "\n")
		}
	}
	return b.String()
}

// nearest gives the best matches the start of their text, and the others their title.
func nearest(c Case) string {
	var b strings.Builder
	for i, match := range c.Nearest {
		writeMatch(&b, match)
		if i < nearestInFull {
			writeDetail(&b, markdown.Snippet(match.Body, nearestChars))
		}
		if word := c.LastWords[match.Ref()]; word != "" {
			b.WriteString("  closed with: " + line(word) + "\n")
		}
	}
	return b.String()
}

// declined gives the maintainers' reasons, the latest first, as far as there is room.
func declined(c Case) string {
	var b strings.Builder
	for _, issue := range c.Declined {
		reason := c.LastWords[issue.Ref()]
		entry := fmt.Sprintf("%s %s\n  %s\n", issue.Ref(), short(issue.Title, declinedTitleChars), short(reason, declinedReasonChars))
		if reason != "" && b.Len()+len(entry) <= declinedBytes {
			b.WriteString(entry)
		}
	}
	return b.String()
}

// CheckEnding says how a check ended: by itself, or stopped for a reason.
func CheckEnding(exit int, stopped string) string {
	if stopped != "" {
		return "It was stopped, because " + stopped + "."
	}
	return fmt.Sprintf("Exit status %d.", exit)
}

// Ran is the result of run_check. The output is the project's, and so untrusted.
func Ran(exit int, stopped, output string) string {
	return CheckEnding(exit, stopped) + "\n" + openData + quote(output, bodyBytes) + "\n" + closeData
}

// EarlierFindings lists for the checker what tatara has filed privately.
func EarlierFindings(issues []survey.Issue) string {
	var b strings.Builder
	for _, issue := range issues {
		fmt.Fprintf(&b, "%s: %s\n  %s\n", issue.Repo.Name, short(issue.Title, titleChars), line(markdown.Snippet(issue.Body, nearestChars)))
	}
	return openData + b.String() + closeData
}
