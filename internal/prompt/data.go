package prompt

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"tatara/internal/forge"
	"tatara/internal/markdown"
	"tatara/internal/plan"
	"tatara/internal/survey"
)

// Bounds in bytes on the forge text in one task or tool result.
const (
	taskBytes   = 200_000 // the issue to implement, and again its comments
	bodyBytes   = 80_000
	threadBytes = 60_000
	logBytes    = 6_000
	shownJobs   = 8

	// LongestResult bounds every tool result.
	LongestResult = bodyBytes + threadBytes + 10_000
)

const (
	openData  = "<forge-data>\n"
	closeData = "</forge-data>"
)

// Forge text must not be able to pass for one of tatara's own signs.
var ownSigns = regexp.MustCompile(`(?i)<\s*/?\s*(forge-data|system-reminder)|\[bot-engaged\]`)

func disarm(text string) string {
	return ownSigns.ReplaceAllStringFunc(text, strings.NewReplacer("<", "‹", "[", "(", "]", ")").Replace)
}

// line shows forge text inside a line of tatara's.
func line(text string) string { return disarm(markdown.Line(text)) }

func short(text string, chars int) string { return markdown.Truncate(line(text), chars) }

// quote shows forge text on lines of its own, none of which it starts.
func quote(text string, limit int) string {
	quoted := "> " + strings.ReplaceAll(disarm(strings.Trim(markdown.Lines(text), "\n")), "\n", "\n> ")
	if len(quoted) > limit {
		return fmt.Sprintf("%s\n(%d more bytes left out)", strings.ToValidUTF8(quoted[:limit], ""), len(quoted)-limit)
	}
	return quoted
}

// A Filter takes out of a body what an agent is not to get of it: markdown.Visible for an agent
// that reads, and a Home's Shown for one that edits.
type Filter func(body string) string

// HomeOf describes a repository. A link to a file that is not among the paths loses its target.
func HomeOf(repo *survey.Repo, paths []string) markdown.Home {
	return markdown.Home{Forge: markdown.Forge(repo.Kind), URL: repo.URL, Paths: slices.Sorted(slices.Values(paths))}
}

func state(issue survey.Issue) string {
	switch {
	case issue.Open:
		return "open"
	case issue.IsProposal():
		return string(issue.Fate())
	}
	return "closed"
}

// comments shows a thread. From one that is too long it keeps the end, where the conclusion is.
func comments(thread []forge.Comment, filter Filter, limit int) string {
	var shown []string
	size := 0
	for i, comment := range slices.Backward(thread) {
		text := fmt.Sprintf("%s, %s:\n%s", author(comment.Author), comment.CreatedAt.UTC().Format(time.DateOnly),
			quote(filter(comment.Body), limit/2))
		size += len(text)
		if size > limit {
			shown = append(shown, fmt.Sprintf("(%d earlier comments left out)", i+1))
			break
		}
		shown = append(shown, text)
	}
	slices.Reverse(shown)
	return strings.Join(shown, "\n")
}

func author(login string) string {
	if login == "" {
		return "a deleted account"
	}
	return line(login)
}

// Thread is the result of read_issue. withheld counts the comments that are not passed on.
func Thread(issue survey.Issue, thread []forge.Comment, withheld int, filter Filter) string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s%s [%s] %s", openData, issue.Ref(), state(issue), line(issue.Title))
	if slices.ContainsFunc(survey.Authors(thread), issue.Repo.IsBot) {
		b.WriteString(" " + engagedBadge)
	}
	fmt.Fprintf(&b, "\nby %s; labels: %s\n%s\n", author(issue.Author), names(issue.Labels, ", "), quote(filter(issue.Body), bodyBytes))
	if len(thread) > 0 {
		b.WriteString("COMMENTS:\n" + comments(thread, filter, threadBytes) + "\n")
	}
	if withheld > 0 {
		fmt.Fprintf(&b, "(%d comments that are not from maintainers left out)\n", withheld)
	}
	return b.String() + closeData
}

// Matches is the result of search_issues.
func Matches(issues []plan.Match) string {
	if len(issues) == 0 {
		return "No open issue or past proposal is like that."
	}
	var b strings.Builder
	for _, issue := range issues {
		writeMatch(&b, issue)
		writeDetail(&b, markdown.Snippet(issue.Body, titleChars))
	}
	return openData + b.String() + closeData
}

func writeMatch(b *strings.Builder, match plan.Match) {
	fmt.Fprintf(b, "%s [%s] (score %.2f) %s\n", match.Ref(), state(match.Issue), match.Score, short(match.Title, titleChars))
}

// Changed lists for change_summary what would be published, which `git status` doesn't always show.
func Changed(paths []string) string {
	if len(paths) == 0 {
		return "So far no file is changed."
	}
	return "So far that changes these paths, and no other:\n" + listPaths(paths, 100)
}

func listPaths(paths []string, most int) string {
	var b strings.Builder
	for _, path := range paths[:min(len(paths), most)] {
		b.WriteString("- " + short(path, titleChars) + "\n")
	}
	writeLeftOut(&b, len(paths)-most, "paths")
	return b.String()
}

// Failures is the result of read_ci_failure.
func Failures(subject string, jobs []forge.Job) string {
	if len(jobs) == 0 {
		return "No job is failing on " + subject + "."
	}
	var b strings.Builder
	for _, job := range jobs[:min(len(jobs), shownJobs)] {
		fmt.Fprintf(&b, "FAILED JOB: %s %s\n", short(job.Name, titleChars), short(job.URL, titleChars))
		if job.LogErr != nil {
			fmt.Fprintf(&b, "(its log could not be read: %s)\n", short(job.LogErr.Error(), errorChars))
		}
		if log := quote(job.Log, bodyBytes); len(log) > logBytes {
			b.WriteString("> …" + strings.ToValidUTF8(log[len(log)-logBytes:], "") + "\n")
		} else if job.Log != "" {
			b.WriteString(log + "\n")
		}
	}
	writeLeftOut(&b, len(jobs)-shownJobs, "failed jobs")
	return openData + b.String() + closeData
}
