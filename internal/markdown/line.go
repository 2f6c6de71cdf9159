package markdown

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// Line makes text safe as one line of a terminal, a CI log or a prompt. White space is folded, and
// no escape sequence, control or invisible character, or CI runner command gets through.
func Line(text string) string { return breakRunnerCommands(oneLine(text)) }

// Lines is Line for text of many lines. It keeps newlines, tabs and indentation.
func Lines(text string) string { return breakRunnerCommands(printable(text)) }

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
	switch {
	case n <= 0:
		return ""
	case utf8.RuneCountInString(text) <= n:
		return text
	}
	return strings.TrimRight(string([]rune(text)[:n-1]), " ") + ellipsis
}

func oneLine(text string) string {
	return strings.Join(strings.Fields(printable(text)), " ")
}

// GitHub's runner compares with .NET's culture rules, which skip these characters.
const skipped = `\p{Cf}\p{Mn}\p{Me}`

// Each of these has a group on either side of the place where it is broken.
var (
	// colonCommand tells "::error::" from "::before" and "::1": a command has more colons on its line.
	colonCommand = pattern(`(?m)^([\s\pZ` + skipped + `]*:[` + skipped + `]*)(:.*:)`)
	hashCommand  = pattern(`(#[` + skipped + `]*#[` + skipped + `]*)(\[)`)
)

// breakRunnerCommands disarms GitHub's "::name::" and "##[name]" with a space. GitLab's section
// markers need an escape sequence and a carriage return, and printable has removed both.
func breakRunnerCommands(text string) string {
	if strings.Count(text, ":") > 2 {
		text = colonCommand().ReplaceAllString(text, "$1 $2")
	}
	return hashCommand().ReplaceAllString(text, "$1 $2")
}
