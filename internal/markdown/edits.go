package markdown

import (
	"cmp"
	"slices"
	"strings"
)

// joiner is U+2060 WORD JOINER. It has no width, and it breaks up any syntax that it sits in, in
// prose and code alike, whichever parser reads it.
const joiner = "\u2060"

// A span is a range of byte offsets.
type span struct{ start, end int }

type edit struct {
	span
	text string
}

// edits collects changes to one text, so that offsets hold until all are applied.
type edits []edit

func (e *edits) replace(start, end int, text string) { *e = append(*e, edit{span{start, end}, text}) }

func (e *edits) insert(at int, text string) { e.replace(at, at, text) }

// apply drops an edit that repeats or overlaps an earlier one.
func (e edits) apply(text string) string {
	if len(e) == 0 {
		return text
	}
	slices.SortStableFunc(e, func(a, b edit) int { return cmp.Or(a.start-b.start, a.end-b.end) })
	var out strings.Builder
	done := 0
	for _, change := range slices.Compact(e) {
		if change.start >= done {
			out.WriteString(text[done:change.start])
			out.WriteString(change.text)
			done = change.end
		}
	}
	return out.String() + text[done:]
}
