package markdown

import (
	"cmp"
	"slices"
	"strings"
)

// A span is a range of byte offsets.
type span struct{ start, end int }

// A cut is a span to take out of a text, with what stands in its place.
type cut struct {
	span
	text string
}

// cuts may overlap until they are merged.
type cuts []cut

func (c *cuts) drop(start, end int) { c.replace(start, end, "") }

func (c *cuts) replace(start, end int, text string) { *c = append(*c, cut{span{start, end}, text}) }

// merged returns the cuts in order. One that starts inside another extends it and adds no text.
func (c cuts) merged() cuts {
	slices.SortFunc(c, func(a, b cut) int { return cmp.Or(a.start-b.start, b.end-a.end, len(a.text)-len(b.text)) })
	var merged cuts
	for _, cut := range c {
		last := len(merged) - 1
		if last >= 0 && (cut.start < merged[last].end || cut == merged[last]) {
			merged[last].end = max(merged[last].end, cut.end)
		} else {
			merged = append(merged, cut)
		}
	}
	return merged
}

// after returns the merged cuts that end after an offset.
func (c cuts) after(offset int) cuts {
	first, _ := slices.BinarySearchFunc(c, offset+1, func(next cut, end int) int { return next.end - end })
	return c[first:]
}

// covers reports whether merged cuts take out the byte at an offset.
func (c cuts) covers(offset int) bool {
	rest := c.after(offset)
	return len(rest) > 0 && rest[0].start <= offset
}

// apply returns what merged cuts leave of a part of the source.
func (c cuts) apply(source string, part span) string {
	var out strings.Builder
	done := part.start
	for _, cut := range c.after(part.start) {
		if cut.start > part.end {
			break
		}
		if cut.start >= done {
			out.WriteString(source[done:cut.start])
			out.WriteString(cut.text)
		}
		done = min(cut.end, part.end)
	}
	return out.String() + source[done:part.end]
}
