package markdown

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// closable is what may follow a closing keyword. Any URL counts, because GitLab reads on through a
// list of references. Jira keys don't: "Fix UTF-8 decoding" is an ordinary title.
const closable = `(?:issues? +)?[<\[]?(?:[\w./-]*#\d|G[HL]-\d|[a-z][\w+.-]*://|(?:issue|work_item):[\w/]|` +
	`[^\[\]\n]*\]\([^\s\[]*/(?:issues|pull|work_items)/\d)`

var (
	closingPhrase = pattern(`(?i)(?:clos(?:e[sd]?|ing)|fix(?:e[sd]|ing)?|resolv(?:e[sd]?|ing)|implement(?:s|ed|ing)?)` +
		`(>?(?:[ :]+|[ :]*\n[ >]*)` + closable + `)`)
	startsClosable = pattern(`(?i)^[ :]*` + closable)
)

// withoutClosing breaks each keyword that would close an issue, and leaves the reference a link.
// GitLab searches the raw text, code included; GitHub goes by what is rendered.
func withoutClosing(text string) string {
	view, offsets := rendered(text)
	var out strings.Builder
	var urls addresses
	written := 0
	for searched := 0; ; {
		match := closingPhrase().FindSubmatchIndex(view[searched:])
		if match == nil {
			return out.String() + text[written:]
		}
		first := offsets[searched+match[0]]
		if urls.continues(text[:first]) && isAlnum(text[first]) {
			fmt.Fprintf(&out, "%s%%%X", text[written:first], text[first])
			written = first + 1
		} else {
			second := offsets[searched+match[0]+1]
			out.WriteString(text[written:second] + Joiner)
			written = second
		}
		searched += match[2]
	}
}

// codeWithoutClosing is withoutClosing for code, where no phrase goes on over the end of a line.
func codeWithoutClosing(code string) string {
	return filledLine().ReplaceAllStringFunc(code, withoutClosing)
}

// rendered approximates what a reader sees: entities decoded, and no escapes or emphasis marks.
// offsets holds the place in text of each byte of the view.
func rendered(text string) (view []byte, offsets []int) {
	for i := 0; i < len(text); {
		r, size := runeAt(text[i:])
		switch {
		case r != '\n' && unicode.IsSpace(r):
			r = ' '
		case r >= utf8.RuneSelf:
			r = 0
		}
		isMark := oneOf(byte(r), `*~\`) || r == '_' && !withinWord(text, i)
		if !isMark {
			view = append(view, byte(r))
			offsets = append(offsets, i)
		}
		i += size
	}
	return view, offsets
}
