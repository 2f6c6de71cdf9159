package prompt

import (
	"fmt"
	"strings"

	"tatara/internal/forge"
	"tatara/internal/survey"
)

// Bounds that keep a prompt small whatever the forge holds.
const (
	titleChars   = 160
	purposeChars = 100
	errorChars   = 120
	nameChars    = 40
	shownNames   = 8
	shownShared  = 10
	shownUnread  = 10
	noForgeLine  = "(no forge: this checkout has no GitHub or GitLab remote)\n"
	engagedBadge = "[bot-engaged]"
)

// Context renders the repo-state blocks.
func Context(view survey.View) string {
	var b strings.Builder
	for _, block := range []struct {
		heading  string
		write    func(*strings.Builder, survey.View)
		optional bool
	}{
		{"ISSUES:", writeIssues, false},
		{"OPEN MRs:", writeChanges, false},
		{"MAIN HEALTH:", writeHealth, false},
		{"SHARED FAILURES:", writeShared, true},
		{"PAST PROPOSALS:", writePast, true},
	} {
		var lines strings.Builder
		block.write(&lines, view)
		switch {
		case lines.Len() > 0:
			b.WriteString(block.heading + "\n" + lines.String())
		case block.optional:
		case view.NoForge:
			b.WriteString(block.heading + "\n" + noForgeLine)
		default:
			b.WriteString(block.heading + "\n(none)\n")
		}
	}
	return b.String()
}

// purposes says what each repository is for, so that a scan can judge relevance without a checkout.
func purposes(view survey.View) string {
	var b strings.Builder
	for _, repo := range view.Repos {
		if repo.Description != "" && !repo.Folded {
			fmt.Fprintf(&b, "%s: %s\n", repo.Name, short(repo.Description, purposeChars))
		}
	}
	if b.Len() == 0 {
		return ""
	}
	return "REPOSITORIES:\n" + b.String()
}

func writeIssues(b *strings.Builder, view survey.View) {
	for _, issue := range view.Issues {
		b.WriteString(issue.Ref)
		if len(issue.Labels) > 0 {
			b.WriteString(" [" + names(issue.Labels, ",") + "]")
		}
		b.WriteString(" " + short(issue.Title, titleChars))
		switch {
		case issue.BotEngaged == nil:
			b.WriteString(" [comments unread]")
		case *issue.BotEngaged:
			b.WriteString(" " + engagedBadge)
		}
		b.WriteString("\n")
		writeDetail(b, issue.Snippet)
	}
	writeLeftOut(b, view.IssuesLeftOut, "open issues")
	writeUnread(b, view, "issues", func(r survey.RepoView) string { return r.IssuesError })
}

func writeChanges(b *strings.Builder, view survey.View) {
	for _, change := range view.Changes {
		b.WriteString(change.Ref)
		if change.CI != "" {
			fmt.Fprintf(b, " [ci:%s]", change.CI)
		}
		fmt.Fprintf(b, " %s\n", short(change.Title, titleChars))
	}
	writeLeftOut(b, view.ChangesLeftOut, "open MRs")
	writeUnread(b, view, "MRs", func(r survey.RepoView) string { return r.ChangesError })
}

// writeDetail puts forge text, if there is any, on an indented line beneath an entry.
func writeDetail(b *strings.Builder, text string) {
	if text != "" {
		b.WriteString("  " + line(text) + "\n")
	}
}

func writeLeftOut(b *strings.Builder, n int, what string) {
	if n > 0 {
		fmt.Fprintf(b, "(%d more %s left out)\n", n, what)
	}
}

func writeUnread(b *strings.Builder, view survey.View, what string, cause func(survey.RepoView) string) {
	unread := 0
	for _, repo := range view.Repos {
		if cause(repo) == "" {
			continue
		}
		unread++
		if unread <= shownUnread {
			fmt.Fprintf(b, "%s %s: unknown (%s)\n", repo.Name, what, short(cause(repo), errorChars))
		}
	}
	writeLeftOut(b, unread-shownUnread, "unread repositories")
}

func writeHealth(b *strings.Builder, view survey.View) {
	if view.NoForge {
		b.WriteString(line(view.Repos[0].Name) + " main CI: none " + noForgeLine)
		return
	}
	var folded []forge.CIStatus
	for _, repo := range view.Repos {
		if repo.Folded {
			folded = append(folded, repo.CI)
			continue
		}
		fmt.Fprintf(b, "%s main CI: %s", repo.Name, repo.CI)
		if len(repo.Failed) > 0 {
			fmt.Fprintf(b, " (%s)", names(repo.Failed, ", "))
		}
		switch {
		case repo.Archived:
			b.WriteString(" [archived]")
		case repo.Empty:
			b.WriteString(" [empty]")
		case repo.IssuesOff:
			b.WriteString(" [issues off]")
		}
		b.WriteString("\n")
	}
	if len(folded) > 0 {
		fmt.Fprintf(b, "(%d more repositories get their turn on other days; main CI: %s)\n", len(folded), countStatuses(folded))
	}
}

// countStatuses says how often each status occurs, the worst first.
func countStatuses(statuses []forge.CIStatus) string {
	count := map[forge.CIStatus]int{}
	for _, status := range statuses {
		count[status]++
	}
	var parts []string
	for _, status := range []forge.CIStatus{forge.CIFailure, forge.CIUnknown, forge.CIPending, forge.CISuccess, forge.CINone} {
		if count[status] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", count[status], status))
		}
	}
	return strings.Join(parts, ", ")
}

func writeShared(b *strings.Builder, view survey.View) {
	for _, shared := range view.SharedFailures[:min(len(view.SharedFailures), shownShared)] {
		fmt.Fprintf(b, "check %q fails in %d repositories: %s\n", short(shared.Check, nameChars), len(shared.Repos), some(shared.Repos, ", "))
	}
	writeLeftOut(b, len(view.SharedFailures)-shownShared, "checks")
}

func writePast(b *strings.Builder, view survey.View) {
	for _, past := range view.Past {
		fmt.Fprintf(b, "%s [%s] %s\n", past.Ref, past.Fate, short(past.Title, titleChars))
		writeDetail(b, past.LastWord)
	}
}

// names lists labels or checks, which are forge text.
func names(all []string, separator string) string {
	cleaned := make([]string, len(all))
	for i, name := range all {
		cleaned[i] = short(name, nameChars)
	}
	return some(cleaned, separator)
}

func some(all []string, separator string) string {
	if len(all) > shownNames {
		return fmt.Sprintf("%s%s+%d more", strings.Join(all[:shownNames], separator), separator, len(all)-shownNames)
	}
	return strings.Join(all, separator)
}
