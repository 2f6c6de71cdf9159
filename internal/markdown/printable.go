package markdown

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

// printable returns text as valid UTF-8 with every kind of line break as "\n", and without escape
// sequences, controls other than tab, and characters that hide or reorder text.
func printable(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r == utf8.RuneError || printableRune(r) != r }) {
		return text
	}
	text = strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\r\n", "\n")
	var out strings.Builder
	out.Grow(len(text))
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		if r == ansi.ESC {
			size = escapeLength(text)
		} else if shown := printableRune(r); shown != dropped {
			out.WriteRune(shown)
		}
		text = text[size:]
	}
	return out.String()
}

// escapeLength measures the escape sequence that starts text. Of one that doesn't end on its line,
// only the ESC counts, so that it can't hide what follows.
func escapeLength(text string) int {
	const longest = 2048 // a hyperlink's address is the longest honest payload
	window := text[:min(len(text), longest)]
	_, _, length, state := ansi.DecodeSequence(window, ansi.NormalState, nil)
	if state != ansi.NormalState || length == 0 || strings.ContainsAny(window[:length], "\r\n") ||
		!utf8.ValidString(window[:length]) {
		return 1
	}
	return length
}

const dropped = -1

// printableRune keeps the zero-width joiners and the presentation selectors, which scripts and
// emoji need.
func printableRune(r rune) rune {
	switch {
	case r >= ' ' && r <= '~', r == '\n', r == '\t':
		return r
	case r == '\r', r == '\v', r == '\f', r == '\u0085', r == '\u2028', r == '\u2029':
		return '\n'
	case unicode.IsControl(r), unicode.Is(unicode.Bidi_Control, r), r == '\uFEFF',
		r >= '\u2061' && r <= '\u206F', // invisible operators and deprecated format controls
		r >= '\uFFF9' && r <= '\uFFFB', // annotations
		r >= 0xE0000 && r <= 0xE0FFF:   // tags and supplementary selectors, which can spell hidden text
		return dropped
	}
	return r
}

// withoutInvisible returns printable text without the characters that take no room, whether they are
// written out or as entities. It keeps the word joiner, and one shaping character or an emoji's
// pair of them after a character that they can shape.
func withoutInvisible(text string) string {
	text = printable(text)
	if !strings.ContainsFunc(text, func(r rune) bool { return r == '&' || isInvisible(r) }) {
		return text
	}
	var out strings.Builder
	previous := ' '
	for len(text) > 0 {
		r, size := runeAt(text)
		shapes := strings.ContainsRune("\u200C\u200D\uFE0E\uFE0F", r) &&
			(previous >= utf8.RuneSelf && !isInvisible(previous) || previous == '\uFE0F' && r == '\u200D')
		if !isInvisible(r) || shapes || r == JoinerRune {
			out.WriteString(text[:size])
			previous = r
		}
		text = text[size:]
	}
	return out.String()
}

func isInvisible(r rune) bool {
	return r >= utf8.RuneSelf && unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}
