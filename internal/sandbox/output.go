package sandbox

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
)

// The bytes that are kept of a long output. A test's verdict is at the end.
const (
	keptStart = 4 << 10
	keptEnd   = 12 << 10
)

// An alias is a path of the machine, and what the output shows in its place.
type alias struct{ path, shown string }

// output keeps the start and the end of what a command prints.
type output struct {
	aliases    []alias
	start, end []byte
	total      atomic.Int64
}

func (o *output) Write(data []byte) (int, error) {
	o.total.Add(int64(len(data)))
	room := min(keptStart-len(o.start), len(data))
	o.start = append(o.start, data[:room]...)
	o.end = append(o.end, data[room:]...)
	if extra := len(o.end) - keptEnd; extra > 0 {
		o.end = slices.Delete(o.end, 0, extra)
	}
	return len(data), nil
}

// String returns valid text in which no path of the machine is left.
func (o *output) String() string {
	if o.total.Load() <= keptStart+keptEnd {
		return o.clean(string(o.start) + string(o.end))
	}
	// A cut through a path leaves a part of it that no alias matches.
	margin := 0
	for _, alias := range o.aliases {
		margin = max(margin, len(alias.path))
	}
	start := o.clean(string(o.start))
	end := o.clean(string(o.end))
	text := fmt.Sprintf("%s\n[the middle of %d bytes is left out]\n%s", start[:max(0, len(start)-margin)], o.total.Load(), end[min(margin, len(end)):])
	return strings.ToValidUTF8(text, "")
}

// controls matches a terminal's colour and cursor codes, and the control characters but tab and newline.
var controls = regexp.MustCompile(`\x1b\[[0-9;?]*[A-Za-z]|[\x00-\x08\x0b-\x1f\x7f]`)

func (o *output) clean(text string) string {
	text = controls.ReplaceAllString(strings.ToValidUTF8(text, "\uFFFD"), "")
	aliases := slices.Clone(o.aliases)
	slices.SortStableFunc(aliases, func(a, b alias) int { return len(b.path) - len(a.path) })
	for _, alias := range aliases {
		// A short path such as /root also occurs within others, as in /checkout/cmd/root.go.
		if strings.Count(alias.path, "/") == 1 {
			text = regexp.MustCompile(`(^|[^\w.~-])`+regexp.QuoteMeta(alias.path)+`\b`).ReplaceAllString(text, "${1}"+alias.shown)
		} else {
			text = strings.ReplaceAll(text, alias.path, alias.shown)
		}
	}
	return text
}
