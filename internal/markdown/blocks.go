package markdown

import "strings"

var (
	quickAction = pattern(`(?m)^/\w+(?:\s|$)`)
	// detailsLine is a line of the only block HTML that stays: <details> and <summary>, around
	// text that holds no other syntax.
	detailsLine = pattern(`^(?:</details>|<details(?: open)?>|(?:<details(?: open)?> *)?<summary>` +
		"(?:[^<>&@`\\\\\\[\\]]|" + simpleElement + `)*</summary>) *$`)
)

// maxFence is within the 255 characters up to which GitHub tells one fence's length from another's.
const maxFence = 250

// openerEdits disables the blocks that only a forge would see.
func (l *layout) openerEdits() edits {
	var e edits
	l.breakFrontMatter(&e)
	for _, line := range l.lines {
		l.breakOpener(line, &e)
	}
	return e
}

// boundaryEdits makes fences and <details> end in the same place for every parser.
func (l *layout) boundaryEdits() edits {
	var e edits
	for _, f := range l.fences {
		l.squareFence(f, &e)
	}
	details := l.details()
	for n := range details {
		// A blank line ends an HTML block, in which neither escapes nor code spans would work.
		if !details[n-1] && !isBlank(l.line(n-1)) {
			e.insert(l.lines[n].start, "\n")
		}
		if !details[n+1] && !isBlank(l.line(n+1)) {
			e.insert(l.lines[n].end, "\n")
		}
	}
	return e
}

// squareFence closes a fence, lines all of it up under its opener, and makes it longer than any
// line in it that could pass for its end. Its content renders as before.
func (l *layout) squareFence(f *fence, e *edits) {
	first, last := l.linesOf(f)
	lastContent := last
	if f.closer > 0 {
		lastContent--
	}
	mark := l.text[f.start]
	opener := runOf(mark, l.text[f.start:])
	size := opener
	for n := first + 1; n <= lastContent; n++ {
		if inner := strings.Trim(l.line(n), " \t>"); runOf(mark, inner) == len(inner) {
			if len(inner) >= maxFence {
				e.insert(l.lines[n].end, joiner)
			} else {
				size = max(size, len(inner)+1)
			}
		}
	}
	lead := l.text[l.lines[first].start:f.start]
	margin := marginUnder(lead)
	if l.irregular && margin != lead {
		// A forge that saw no list here would miss the opener, and take the closer for one.
		e.insert(f.start, "\n"+margin)
	}

	// GitLab has had several ideas of what a fence is, but a quick action always needs the first
	// column. Markdown removes an opener's indentation from the lines below it.
	shift := ""
	if margin == "" && quickAction().MatchString(l.text[f.start:l.lines[last].end]) {
		shift = " "
	}
	if added := shift + strings.Repeat(string(mark), size-opener); added != "" {
		e.insert(f.start, added)
	}
	for n := first + 1; n <= lastContent; n++ {
		line, content := l.lines[n], f.node.Lines().At(n-first-1)
		text := l.text[min(content.Start, line.end):line.end]
		switch {
		case shift != "" && line.end > line.start:
			e.insert(line.start, shift)
		case !isBlank(text) && !strings.HasPrefix(l.slice(line), margin):
			e.replace(line.start, line.end, margin+text)
		}
	}

	closer := shift + margin + strings.Repeat(string(mark), size)
	switch line := l.lines[last]; {
	case f.closer == 0 && line.start == len(l.text):
		e.insert(line.end, closer)
	case f.closer == 0:
		e.insert(line.end, "\n"+closer)
	case !strings.HasPrefix(l.slice(line), closer):
		e.replace(line.start, line.end, closer)
	}
}

// marginUnder returns the start of a line that continues the quotes and list items of a lead.
func marginUnder(lead string) string {
	var margin strings.Builder
	for i, c := range []byte(lead) {
		switch {
		case oneOf(c, "> \t"):
			margin.WriteByte(c)
		case at(lead, i-1) == '>': // the first space after a quote marker belongs to the marker
			margin.WriteString("  ")
		default:
			margin.WriteByte(' ')
		}
	}
	return margin.String()
}

// breakFrontMatter keeps GitLab from taking the text, up to some later rule of tatara's, for front
// matter. An encoding comment may come before it.
func (l *layout) breakFrontMatter(e *edits) {
	for n, line := range l.lines {
		text := strings.Trim(l.slice(line), " \t")
		switch {
		case l.roles[line.start] == blockCode:
		case len(text) >= 3 && runOf('-', text) == len(text):
			e.replace(line.start, line.end, "***")
		case strings.HasPrefix(text, "---"), strings.HasPrefix(text, "+++"), strings.HasPrefix(text, ";;;"):
			e.insert(line.start, joiner)
		case text == "", n == 0 && strings.Contains(text, "coding:"):
			continue
		}
		return
	}
}

// breakOpener disables what only a forge would act on at the start of a line: GitLab's quick
// actions, ">>>" quotes, description lists and includes, and a fence that goldmark didn't see.
func (l *layout) breakOpener(line span, e *edits) {
	text := l.slice(line)
	lead := leadOf(text)
	rest := text[len(lead):]
	if quote := strings.Index(lead, ">>>"); quote >= 0 && l.roles[line.start+quote] != blockCode {
		e.insert(line.start+quote, joiner)
		return
	}
	start := line.start + len(lead)
	if l.roles[start] == blockCode {
		return
	}
	ticks := runOf('`', rest)
	if isBlank(lead) && at(rest, 0) == '/' ||
		oneOf(at(rest, 0), ":~") && oneOf(at(rest, 1), " \t") || strings.HasPrefix(rest, "::include") ||
		runOf('~', rest) >= 3 || ticks >= 3 && !strings.Contains(rest[ticks:], "`") {
		e.insert(start, joiner)
	}
}

// details returns the numbers of the <details> lines, or none unless they all pair up.
func (l *layout) details() map[int]bool {
	found := map[int]bool{}
	depth := 0
	for n, line := range l.lines {
		text := l.slice(line)
		if at(text, 0) != '<' || l.roles[line.start] != prose || !detailsLine().MatchString(text) {
			continue
		}
		found[n] = true
		depth += strings.Count(text, "<details") - strings.Count(text, "</details")
		if depth < 0 || depth == 0 && text[1] != '/' {
			return nil
		}
	}
	if depth != 0 {
		return nil
	}
	return found
}
