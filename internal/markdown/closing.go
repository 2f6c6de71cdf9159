package markdown

import (
	"fmt"
	"unicode"
	"unicode/utf8"
)

// closable is what may follow a closing keyword. Any URL counts, because GitLab reads on through a
// list of references. Jira keys don't: "Fix UTF-8 decoding" is an ordinary title.
const closable = `(?:issues? +)?[<\[]?(?:[\w./-]*#\d|G[HL]-\d|[a-z][\w+.-]*://|(?:issue|work_item):[\w/]|` +
	`[^\[\]\n]*\]\([^\s\[]*/(?:issues|pull|work_items)/\d)`

var (
	closingPhrase = pattern(`(?i)(?:clos(?:e[sd]?|ing)|fix(?:e[sd]|ing)?|resolv(?:e[sd]?|ing)|implement(?:s|ed|ing)?)` +
		`((?:[ :]+|[ :]*\n[ >]*)` + closable + `)`)
	startsClosable = pattern(`(?i)^[ :]*` + closable)
)

// closingEdits breaks each keyword that would close an issue, and leaves the reference a link.
// GitLab searches the raw text, code included; GitHub goes by what is rendered.
func closingEdits(text string, roles []role) edits {
	var e edits
	view, offsets := rendered(text, roles)
	urls := addresses{text: text}
	for done := 0; ; {
		match := closingPhrase().FindSubmatchIndex(view[done:])
		if match == nil {
			return e
		}
		first, second := offsets[done+match[0]], offsets[done+match[0]+1]
		if urls.contains(first) && isAlnum(text[first]) {
			e.replace(first, first+1, fmt.Sprintf("%%%X", text[first]))
		} else {
			e.insert(second, joiner)
		}
		done += match[2]
	}
}

// rendered approximates what a reader sees: entities decoded, and no escapes or emphasis marks.
// Code stays as it is. offsets holds the place in text of each byte of the view.
func rendered(text string, roles []role) (view []byte, offsets []int) {
	view, offsets = make([]byte, 0, len(text)), make([]int, 0, len(text))
	for i := 0; i < len(text); {
		r, size := utf8.DecodeRuneInString(text[i:])
		isCode := roles != nil && roles[i].isCode()
		if decoded, length := entityAt(text[i:]); length > 0 && !isCode {
			r, _ = utf8.DecodeRuneInString(decoded)
			size = length
		}
		switch {
		case r == '\n' && isCode, r >= utf8.RuneSelf && !unicode.IsSpace(r):
			r = 0
		case r != '\n' && unicode.IsSpace(r):
			r = ' '
		}
		isMark := !isCode && (oneOf(byte(r), `*~\`) || r == '_' && (!isAlnum(at(text, i-1)) || !isAlnum(at(text, i+1))))
		if !isMark {
			view, offsets = append(view, byte(r)), append(offsets, i)
		}
		i += size
	}
	return view, offsets
}
