package batch

import (
	"fmt"
	"slices"
	"strings"
)

const draftPrefix = "Draft:"

// HasDraftTitle reports whether a change's title calls it a draft.
func HasDraftTitle(title string) bool {
	return strings.HasPrefix(strings.ToLower(title), strings.ToLower(draftPrefix))
}

// DraftTitle makes a title call its change a draft, within the length that both forges take.
func DraftTitle(title string) string {
	const longest = 255
	if HasDraftTitle(title) {
		return title
	}
	return Cut(draftPrefix+" "+title, longest)
}

// ReadyTitle is the reverse of DraftTitle.
func ReadyTitle(title string) string {
	if !HasDraftTitle(title) {
		return title
	}
	return strings.TrimSpace(title[len(draftPrefix):])
}

// Cut keeps the start of a text, up to a number of characters.
func Cut(text string, longest int) string {
	runes := []rune(text)
	return string(runes[:min(len(runes), longest)])
}

// Dropped warns of each wanted label or reviewer that a change doesn't have, with the usual cause.
func Dropped(what string, wanted, kept []string, cause string) []string {
	var warnings []string
	for _, name := range wanted {
		if !slices.ContainsFunc(kept, func(k string) bool { return strings.EqualFold(k, name) }) {
			warnings = append(warnings, NotAdded(what, name, cause))
		}
	}
	return warnings
}

// NotAdded words the warning for a label or a reviewer that a change didn't get.
func NotAdded(what, name, cause string) string {
	return fmt.Sprintf("the %s %q was not added: %s", what, name, cause)
}

// TrimMessage drops the line break that only one of the forges leaves at the end of a commit's message.
func TrimMessage(message string) string { return strings.TrimRight(message, "\n") }

// AsksForSignOff reports whether a pattern for commit messages is about the Signed-off-by line.
func AsksForSignOff(pattern string) bool {
	return strings.Contains(strings.ToLower(strings.ReplaceAll(pattern, `\`, "")), "signed-off-by")
}
