package prompt

import "strings"

// Unsummarized is what an agent hears when it ends its turn with edits that no accepted summary covers.
// problem is why the checkout can't be read as a change, if it can't.
func Unsummarized(paths []string, problem error, hasSummary bool) string {
	var b strings.Builder
	if problem != nil {
		b.WriteString("The checkout can't be published as it stands: " + line(problem.Error()) + "\n")
	} else {
		b.WriteString("No accepted summary covers the present state of these paths:\n")
	}
	b.WriteString(listPaths(paths, 40))
	if hasSummary {
		b.WriteString("What your last accepted summary listed is published, and nothing later. If these edits belong in the change, " +
			"remove any stray files and call `change_summary` again. If they are only what a test run left, end your turn.")
	} else {
		b.WriteString("Remove what doesn't belong in the change, and call `change_summary`.")
	}
	return b.String()
}
