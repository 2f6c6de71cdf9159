package batch

import "strings"

// ReadyTitle is the reverse of DraftTitle.
func ReadyTitle(title string) string {
	if !HasDraftTitle(title) {
		return title
	}
	return strings.TrimSpace(title[len(draftPrefix):])
}
