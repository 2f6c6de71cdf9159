package markdown

import (
	"html"
	"slices"
	"strings"
)

// An inlineContext is where a run of inline text stands.
type inlineContext int

const (
	inParagraph inlineContext = iota
	// inTable is a paragraph that a forge may cut into rows and cells.
	inTable
	// inFragment is a part of a line, with other text on both sides.
	inFragment
)

// maxBackticks is well within the longest run that the forges still take for a code span.
const maxBackticks = 32

// rewriteInline keeps code spans as they are, and disables the syntax around them that acts or that
// could swallow a span's opening backticks. Emphasis does neither, so it stays as it was written.
func rewriteInline(text string, context inlineContext) string {
	spans := codeSpans(text, context)
	w := inlineWriter{fragment: context == inFragment, lastBracket: strings.LastIndexByte(text, ']')}
	// GitLab would let a formula that opens in prose end in code.
	w.escapesDollars = w.fragment || slices.ContainsFunc(spans, func(s span) bool { return strings.Contains(text[s.start:s.end], "$") })
	done := 0
	for _, code := range spans {
		w.prose(text[:code.start], done)
		w.code(text[code.start:code.end])
		done = code.end
	}
	w.prose(text, done)
	return withoutClosing(w.String())
}

// codeSpans pairs runs of backticks as CommonMark does. In a table, a span ends within its cell.
func codeSpans(text string, context inlineContext) []span {
	var spans []span
	var unpaired [maxBackticks + 1]bool
	for i := 0; i < len(text); {
		size := runOf('`', text[i:])
		next := i + max(1, size)
		switch {
		case text[i] == '\\':
			next++
		case size > 0 && size <= maxBackticks && !unpaired[size]:
			end := endOfRun(text, next, size)
			unpaired[size] = end < 0
			if end >= 0 && (context != inTable || !cellEnd().MatchString(text[i:end])) {
				spans = append(spans, span{i, end})
				next = end
			}
		}
		i = next
	}
	return spans
}

// endOfRun returns the end of the next run of exactly size backticks, or -1.
func endOfRun(text string, from, size int) int {
	for from < len(text) {
		run := runOf('`', text[from:])
		from += max(1, run)
		if run == size {
			return from
		}
	}
	return -1
}

const (
	simpleText = `[\pL\pN .,+=/()\x{2060}-]*`
	// simpleElement is inline HTML that stays: a closed element around text with no syntax in it.
	simpleElement = `<kbd>` + simpleText + `</kbd>|<sub>` + simpleText + `</sub>|<sup>` + simpleText + `</sup>|` +
		`<b>` + simpleText + `</b>|<i>` + simpleText + `</i>|<code>` + simpleText + `</code>|` +
		`<strong>` + simpleText + `</strong>|<em>` + simpleText + `</em>`
	autolink   = `<(?:(?:https?://|mailto:)[^\s<>\x60|\[\]\\$]+|[\w.+-]*[A-Za-z0-9]@[A-Za-z0-9]+(?:[.-][A-Za-z0-9]+){0,8})>`
	targetChar = `[^\s()<\x60\\]`
	linkTitle  = `(?:"[^\n"<\x60\\]*"|'[^\n'<\x60\\]*')`
)

var (
	cellEnd = pattern(`\n|[^\\]\||\\\\\|`)
	keptTag = pattern(`^(?:` + simpleElement + `|<br ?/?>|` + autolink + `)`)
	// plainTarget is a link's `(address "title")` that every parser ends in the same place.
	plainTarget = pattern(`^\( *(?:(?:` + autolink + `|(?:` + targetChar + `|\(` + targetChar + `*\))+)(?: +` + linkTitle + `)? *)?\)`)
	// urlWithAt matches a bare URL with an at sign in its path, and what ends it.
	urlWithAt = pattern(`^(https?://[\w.:-]+/(?:[\w./~%+=?#:,&-]*[/=])?@[\w./~%+=?#:,&@-]*[A-Za-z0-9/])(?:\)|[.,:;!?*]*(?:\s|$))`)
)

// An inlineWriter decides by what it has written and by what it has yet to read, so its own output
// passes through it unchanged.
type inlineWriter struct {
	strings.Builder
	urls           addresses
	fragment       bool
	escapesDollars bool
	// target is the last link target, and lastBracket the last "]", in the source.
	target      span
	lastBracket int
	// inName is set in a word that may go on as an e-mail address.
	inName bool
}

func (w *inlineWriter) endsWith(suffix string) bool { return strings.HasSuffix(w.String(), suffix) }

func (w *inlineWriter) inURL() bool { return w.urls.continues(w.String()) }

// code writes a span on one line, and apart from an address that would swallow its opening backticks.
func (w *inlineWriter) code(span string) {
	switch {
	case w.inURL():
		w.WriteString(" ")
		w.inName = false
	case w.inName && strings.Contains(span, "@") && !w.endsWith(Joiner):
		w.WriteString(Joiner)
	}
	w.WriteString(strings.ReplaceAll(span, "\n", " "))
	w.urls = addresses{read: w.Len()}
}

// prose writes text from an offset on.
func (w *inlineWriter) prose(text string, from int) {
	for i := from; i < len(text); {
		written, length := w.token(text[i:], i)
		w.WriteString(written)
		w.inName = !isSpace(text[i]) && (w.inName || isAlnum(text[i]) || oneOf(text[i], "<&@$"))
		i += length
	}
}

// token returns what stands for the start of rest, which is at an offset of the source, and for how many bytes.
func (w *inlineWriter) token(rest string, offset int) (written string, length int) {
	inTarget := offset < w.target.end
	char, length := charAt(rest)
	written = rest[:length]
	switch {
	case rest[0] == '\\' && oneOf(at(rest, 1), "\\`$["):
		return rest[:2], 2
	case rest[0] == '<':
		return w.angle(rest)
	case rest[0] == 'h':
		return w.url(rest, offset)
	case rest[0] == '[':
		written = w.openBracket(rest, offset)
	case strings.HasPrefix(rest, "]("):
		written = w.closeBracket(rest, offset)
	case char == "@":
		written = atSign(w.String(), written, rest[length:], inTarget || w.inURL())
	case rest[0] == '$' && w.escapesDollars && (inTarget || w.inURL()):
		written = "%24"
	case rest[0] == '$' && w.escapesDollars, rest[0] == '`':
		written = `\` + written
	case char == "^" && (w.endsWith("[") || w.endsWith(`[\`)):
		written = Joiner + written // GitHub shows an undefined footnote as raw text, with any code in it as prose
	case length > 1 && hidesText(char):
		written = "&" + Joiner + written[1:]
	}
	return written, length
}

func hidesText(decoded string) bool { return printable(decoded) != decoded || decoded == "\n" }

func (w *inlineWriter) angle(rest string) (written string, length int) {
	escaped := w.endsWith(`\`)
	if tag := keptTag().FindString(rest); tag != "" && !escaped && !hidesText(html.UnescapeString(tag)) {
		return tag, len(tag)
	}
	switch next := at(rest, 1); {
	case !isLetter(next) && !oneOf(next, "/!?"):
		return "<", 1
	case escaped, w.inURL(): // an entity would show as it is typed
		return "<" + Joiner, 1
	}
	return "&lt;", 1
}

// url puts a URL with an at sign between angle brackets, where every parser takes it for a link.
func (w *inlineWriter) url(rest string, offset int) (written string, length int) {
	if !strings.HasPrefix(rest, "http") || !oneOf(at(w.String(), w.Len()-1), " \n(*") || w.inURL() {
		return "h", 1
	}
	match := urlWithAt().FindStringSubmatch(rest)
	if match == nil || hidesText(html.UnescapeString(match[1])) {
		return "h", 1
	}
	url := match[1]
	isWholeTarget := offset == w.target.start+len("(") && oneOf(at(rest, len(url)), ") ")
	if offset < w.target.end && !isWholeTarget {
		return "h", 1
	}
	return "<" + url + ">", len(url)
}

// openBracket turns an image into a link, and GitLab's [[page]] into text.
func (w *inlineWriter) openBracket(rest string, offset int) string {
	switch {
	case w.fragment && offset > w.lastBracket && offset >= w.target.end:
		return `\[`
	case w.endsWith("!") && strings.HasPrefix(rest, "[]("):
		return Joiner + "[image"
	case w.endsWith("!"), w.endsWith("["):
		return Joiner + "["
	}
	return "["
}

// closeBracket lets only a plain target follow a link's text.
func (w *inlineWriter) closeBracket(rest string, offset int) string {
	target := plainTarget().FindString(rest[1:])
	if target == "" {
		return "]" + Joiner
	}
	if offset >= w.target.end {
		w.target = span{offset + 1, offset + 1 + len(target)}
	}
	return "]"
}
