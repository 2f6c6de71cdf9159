package markdown

import "strings"

// simpleElement is inline HTML that stays: a closed element around text with no syntax in it.
const (
	simpleText    = `[\pL\pN .,+=/()-]*`
	simpleElement = `<kbd>` + simpleText + `</kbd>|<sub>` + simpleText + `</sub>|<sup>` + simpleText + `</sup>|` +
		`<b>` + simpleText + `</b>|<i>` + simpleText + `</i>|<code>` + simpleText + `</code>|` +
		`<strong>` + simpleText + `</strong>|<em>` + simpleText + `</em>`
	// maxBackticks is well within the longest run that the forges still take for a code span.
	maxBackticks = 32
)

var (
	keptElement = pattern(`^(?:` + simpleElement + `)`)
	lineBreak   = pattern(`^<br ?/?>`)
	autolink    = pattern("^<(?:(?:https?://|mailto:)[^\\s<>`|\\[\\]\\\\$]+|[\\w.+-]*[A-Za-z0-9]@[\\w.-]+)>")
	// tickedAddress could start an e-mail autolink that swallows a code span's opener.
	tickedAddress = pattern("^<[\\w.!#$%&'*+/=?^{|}~-]*`")
	// plainTarget is a link's "(address "title")" with nothing in it that could start other syntax.
	plainTarget = pattern("^\\((?:[^\\s()`\\[\\]\\\\\"'$]|\\([\\w.,-]*\\))*(?: \"[^\\n\"`\\[\\]\\\\$]*\")?\\)")
	// certainURL is a start of a URL that every forge links in full.
	certainURL = pattern(`^https?://(?:[A-Za-z0-9][A-Za-z0-9-]{0,62}\.){1,3}[a-z]{2,20}/[\w./~%+=?#:,@-]*`)
)

// An inliner disables the inline syntax of one passage. Its rules hold however a forge parses the
// passage. Only its exemptions, for code spans and URLs, depend on the parse, and it grants none
// after anything that a forge might read differently.
type inliner struct {
	*layout
	passage  passage
	edits    *edits
	urls     *addresses
	fragment bool

	doubt      bool
	lastDollar int
	afterMath  bool  // a "$" has passed, which may open GitLab's inline math
	brackets   []int // the offsets of those still open
	lineStart  int
	leadEnd    int
	bracketMid bool // the last "[" stands within this line, so it can't start a definition
	targetEnd  int  // the end of the last link target
	linkedEnd  int  // the end of the last certainURL
}

// inlineEdits disables mentions, images, HTML and stray backticks outside code.
func (l *layout) inlineEdits(passages []passage, fragment bool) edits {
	var e edits
	details := l.details()
	urls := &addresses{text: l.text}
	for _, p := range passages {
		if details[l.lineAt(p.start)] {
			continue
		}
		in := inliner{layout: l, passage: p, edits: &e, urls: urls, fragment: fragment}
		in.lastDollar = p.start + strings.LastIndexByte(l.slice(p.span), '$')
		in.startLine(p.start)
		for i := p.start; i < p.end; {
			i += in.step(i)
		}
		if fragment {
			for _, open := range in.brackets {
				e.insert(open, `\`)
			}
		}
	}
	return e
}

func (in *inliner) startLine(start int) {
	in.lineStart, in.bracketMid = start, false
	in.leadEnd = start + len(leadOf(in.text[start:in.passage.end]))
}

// step handles what starts at offset i, and returns its length.
func (in *inliner) step(i int) int {
	if end, found := in.spans[i]; found {
		if !in.doubt && in.isCertainSpan(span{i, end}) {
			return end - i
		}
		in.doubt = true
		if in.fragment { // as prose its backticks are escaped, and can't pair with a neighbour's
			in.assign(span{i, end}, prose)
		} else {
			in.assign(span{i, end}, doubtfulCode)
		}
	}
	rest := in.text[i:in.passage.end]
	if rest[0] == '\n' {
		in.startLine(i + 1)
	}
	if in.roles[i] == blockCode {
		return 1
	}
	// Once a parser pairs one backtick differently, it pairs all later ones differently too.
	in.doubt = in.doubt || in.roles[i] == doubtfulCode
	switch rest[0] {
	case '\\':
		return in.backslash(i)
	case '`':
		if in.roles[i] == prose {
			in.edits.insert(i, `\`)
		}
	case '<':
		return in.angle(i)
	case '&':
		return in.entity(i)
	case '@':
		in.mention(span{i, i + 1})
	case '[':
		in.openBracket(i)
	case ']':
		in.closeBracket(i)
	case '$':
		in.dollar(i)
	case 'h':
		in.noteURL(i)
	}
	return 1
}

// dollar notes that math may open here. In a fragment it could close in a neighbour, so it goes.
func (in *inliner) dollar(i int) {
	switch {
	case !in.fragment:
		in.afterMath = true
	case in.urls.contains(i):
		in.edits.replace(i, i+1, "%24")
	default:
		in.edits.insert(i, `\`)
	}
}

func (in *inliner) noteURL(i int) {
	word := in.text[i:in.passage.end]
	if !oneOf(at(in.text, i-1), " \n(<") || at(in.text, i-2) == '\\' ||
		!strings.HasPrefix(word, "http") || in.urls.contains(i) {
		return
	}
	url := certainURL().FindString(word)
	if url == "" {
		return
	}
	if end := strings.IndexAny(word, " \t\n"); end >= 0 {
		word = word[:end]
	}
	if !strings.Contains(word, "]") { // GitLab would take the URL for a link's text
		in.linkedEnd = i + len(url)
	}
}

func (in *inliner) inMath(i int) bool { return in.afterMath && in.lastDollar >= i }

// isCertainSpan reports whether a forge can neither swallow a code span's opener nor cut it in two.
func (in *inliner) isCertainSpan(s span) bool {
	text := in.slice(s)
	switch {
	case runOf('`', text) > maxBackticks, in.inMath(s.start), in.urls.contains(s.start):
		return false
	case isAlnum(at(in.text, s.start-1)) && strings.Contains(text, "@"): // it could end an e-mail address
		return false
	case strings.Contains(text, "\n"): // a line that starts with a tag would end the paragraph
		return !in.passage.split && !in.irregular && !strings.Contains(text, "<")
	case in.passage.split:
		return strings.Count(text, "|") == strings.Count(text, `\|`) && !strings.Contains(text, `\\|`)
	}
	return true
}

// backslash skips an escape, except of the characters that an escape doesn't reliably disable.
func (in *inliner) backslash(i int) int {
	next := at(in.text, i+1)
	if !isPunct(next) || oneOf(next, "<@") || in.roles[i+1] != in.roles[i] || in.doubt && next == '&' {
		return 1
	}
	return 2
}

func (in *inliner) angle(i int) int {
	rest := in.text[i:in.passage.end]
	next := at(rest, 1)
	opensTag := isAlnum(next) && !isDigit(next) || oneOf(next, "/!?")
	if !opensTag && !tickedAddress().MatchString(rest) || autolink().MatchString(rest) {
		return 1
	}
	escaped := at(in.text, i-1) == '\\'
	if !escaped && !in.doubt {
		if element := keptElement().FindString(rest); element != "" && !in.urls.contains(i+len(element)) {
			return len(element)
		}
		// Alone on a line, <br> would open an HTML block.
		if (i > in.leadEnd || in.fragment && i > 0) && lineBreak().MatchString(rest) {
			return 1
		}
	}
	if escaped || in.doubt || in.urls.contains(i) { // where an entity might show as typed
		in.edits.insert(i+1, joiner)
	} else {
		in.edits.replace(i, i+1, "&lt;")
	}
	return 1
}

func (in *inliner) entity(i int) int {
	decoded, length := entityAt(in.text[i:])
	switch {
	case decoded == "@":
		in.mention(span{i, i + length})
	case printable(decoded) != decoded, decoded == "\n":
		in.edits.insert(i+1, joiner)
	}
	return 1
}

func (in *inliner) mention(sign span) {
	i := sign.start
	switch {
	case !isMention(in.text, sign):
	case i < in.linkedEnd && len(in.brackets) == 0 && !in.doubt && !in.inMath(i):
	case in.roles[i] == prose && (i < in.targetEnd || in.urls.contains(i)):
		in.edits.replace(i, sign.end, encodedAt)
	default:
		in.edits.insert(sign.end, joiner)
	}
}

func (in *inliner) openBracket(i int) {
	in.brackets = append(in.brackets, i)
	in.bracketMid = i > in.leadEnd && at(in.text, i-1) != '\\'
	before, after := at(in.text, i-1), at(in.text, i+1)
	// GitHub shows an undefined footnote reference as raw text, with any code in it as prose.
	if entity, _ := entityAt(in.text[i+1:]); after == '^' || entity == "^" || strings.HasPrefix(in.text[i+1:], `\^`) {
		in.edits.insert(i+1, joiner)
	}
	switch {
	case before == '!' && strings.HasPrefix(in.text[i:], "[]("):
		in.edits.replace(i, i+1, joiner+"[image")
	case before == '!', before == '[': // an image becomes a link, and GitLab's [[page]] plain text
		in.edits.insert(i, joiner)
	case after == '!' && i == in.leadEnd:
		// What follows an alert's name on its line is a title, which GitLab doesn't parse.
		line := in.slice(span{i, in.lines[in.lineAt(i)].end})
		in.doubt = in.doubt || strings.IndexByte(line, ']') != len(strings.TrimRight(line, " "))-1
	}
}

func (in *inliner) closeBracket(i int) {
	in.brackets = in.brackets[:max(0, len(in.brackets)-1)]
	switch rest := in.text[i+1 : in.passage.end]; at(rest, 0) {
	case '(':
		target := plainTarget().FindString(rest)
		in.targetEnd = i + 1 + len(target)
		if target == "" && in.fragment {
			in.edits.insert(i+1, joiner)
		} else if target == "" {
			in.doubt = true
		}
	case ':':
		line := in.text[in.lineStart:in.passage.end]
		if !in.bracketMid && (in.fragment || in.doubt || len(in.brackets) > 0 || !in.isDefinition(line, i)) {
			in.edits.insert(i+1, joiner)
		}
	}
}

func (in *inliner) isDefinition(line string, bracket int) bool {
	return strings.IndexByte(line, ']') == bracket-in.lineStart && definition().MatchString(line)
}
