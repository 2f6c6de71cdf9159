package prompt

import (
	"slices"
	"strings"

	"tatara/internal/survey"
)

// How much of the project's open work a search shows beside its target's. The finding comes from
// the target's code, and search_issues and the checker look through every issue for a duplicate.
const (
	otherIssues   = 10
	otherChanges  = 5
	shownSnippets = 5
)

// Nearby is the view for a search: the open work of the target's repository first, and less of the others'.
func Nearby(whole survey.View, target string) survey.View {
	inTarget := func(ref string) bool {
		return strings.HasPrefix(ref, target+"#") || strings.HasPrefix(ref, target+"!")
	}
	view := whole
	view.Issues = favour(view.Issues, otherIssues, func(issue *survey.IssueView) bool { return inTarget(issue.Ref) })
	view.IssuesLeftOut += len(whole.Issues) - len(view.Issues)
	view.Changes = favour(view.Changes, otherChanges, func(change survey.ChangeView) bool { return inTarget(change.Ref) })
	view.ChangesLeftOut += len(whole.Changes) - len(view.Changes)
	for i := shownSnippets; i < len(view.Issues); i++ {
		titled := *view.Issues[i]
		titled.Snippet = ""
		view.Issues[i] = &titled
	}
	return view
}

// favour returns the favoured items, followed by at most a number of the others.
func favour[T any](items []T, others int, isFavoured func(T) bool) []T {
	favoured := slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !isFavoured(item) })
	rest := slices.DeleteFunc(slices.Clone(items), isFavoured)
	return append(favoured, rest[:min(len(rest), others)]...)
}
