package markdown

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Line makes text safe as one line of a terminal, a CI log or a prompt. White space is folded, and
// no escape sequence, control or invisible character, or CI runner command gets through.
func Line(text string) string {
	if !isTidyASCII(text) {
		text = oneLine(text)
	}
	return breakRunnerCommands(text)
}

// Lines is Line for text of many lines. It keeps newlines, tabs and indentation.
func Lines(text string) string {
	return breakRunnerCommands(printable(text))
}

// Brief returns text as a Line of at most n characters.
func Brief(text string, n int) string { return Truncate(Line(text), n) }

// Count returns a number with its noun, as in "1 day" and "2 days".
func Count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}

// Snippet returns the first n visible characters of a body as a Line. When it cuts the body, an
// ellipsis follows those n characters.
func Snippet(body string, n int) string {
	const searched = 32 << 10 // keeps a huge body cheap
	if n <= 0 {
		return ""
	}
	line := Line(visible(body, searched+utf8.UTFMax*n, nil, GitHub, GitLab))
	if utf8.RuneCountInString(line) <= n {
		return line
	}
	return Truncate(line+ellipsis, n+1)
}

const ellipsis = "…"

// Truncate cuts text to at most n characters, the last of them an ellipsis.
func Truncate(text string, n int) string {
	if n <= 0 {
		return ""
	}
	var count, last int
	for i := range text {
		if count == n {
			return strings.TrimRight(text[:last], " ") + ellipsis
		}
		count++
		last = i
	}
	return text
}

func oneLine(text string) string {
	return strings.Join(strings.Fields(printable(text)), " ")
}

// isTidyASCII reports whether text is printable ASCII with single spaces between its words.
func isTidyASCII(text string) bool {
	previous := byte(' ')
	for _, c := range []byte(text) {
		if c < ' ' || c > '~' || c == ' ' && previous == ' ' {
			return false
		}
		previous = c
	}
	return previous != ' '
}

// breakRunnerCommands disarms GitHub's "::name::" and "##[name]". The runner compares with .NET's
// culture rules, which skip invisible characters, so the break is a visible one. GitLab's section
// markers need an escape sequence and a carriage return, and printable has removed both.
func breakRunnerCommands(text string) string {
	if strings.Count(text, ":") < 2 && !strings.Contains(text, "[") {
		return text
	}
	var out strings.Builder
	out.Grow(len(text))
	var colons, hashes int
	atStart := true
	for i, r := range text {
		if r >= utf8.RuneSelf && unicode.In(r, unicode.Cf, unicode.Mn, unicode.Me) {
			out.WriteRune(r)
			continue
		}
		if r == '[' && hashes >= 2 || r == ':' && colons == 1 && namesCommand(text[i+1:]) {
			out.WriteByte(' ')
		}
		out.WriteRune(r)
		colons = countIf(r == ':' && atStart, 0)
		hashes = countIf(r == '#', hashes)
		atStart = r == '\n' || atStart && unicode.IsSpace(r)
	}
	return out.String()
}

// namesCommand tells "::error::" from "::before" and "::1": a command has more colons on its line.
func namesCommand(rest string) bool {
	line, _, _ := strings.Cut(rest, "\n")
	return strings.Contains(line, ":")
}

// countIf lengthens a run by one while its condition holds, and else ends it.
func countIf(condition bool, count int) int {
	if condition {
		return count + 1
	}
	return 0
}
