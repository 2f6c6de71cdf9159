// Package markdown makes untrusted text inert: in a forge's Markdown, in titles, and in terminals.
// It also reads a body as a forge's page shows it.
//
// A body is parsed once and written out again in a subset of Markdown that every parser reads
// alike. Syntax is disabled by an invisible word joiner, an entity or a backslash, so the text reads
// as it did.
package markdown

import "strings"

// The joiner is U+2060 WORD JOINER. It has no width, and it breaks up any syntax that it sits in, in
// prose and code alike, whichever parser reads it.
const (
	JoinerRune = '\u2060'
	Joiner     = string(JoinerRune)
)

// GitLab would take such a text, up to some later rule of tatara's, for front matter.
var opensFrontMatter = pattern(`\A(?:.*coding:.*\n)?\s*(?:---|\+\+\+|;;;)`)

// Inert returns a Markdown body in which mentions, quick actions, closing keywords, images and HTML
// do nothing on either forge, and which can't swallow what follows it after a blank line.
//
// Code shows as it was written, but a closing phrase is broken there too. Inert is idempotent.
func Inert(text string) string {
	text = printable(text)
	inert := rewriteBlocks(text)
	if opensFrontMatter().MatchString(inert) {
		inert = Joiner + "\n\n" + inert
	}
	if inert != "" && strings.HasSuffix(text, "\n") {
		inert += "\n"
	}
	return inert
}

// InertLine is Inert for a fragment of a line. The result can't open a block, and leaves no code or
// formula open that could reach a neighbouring fragment, as long as a space stands between the two.
func InertLine(text string) string { return sealed(rewriteInline(oneLine(text), inFragment)) }

// InertPlain returns one line for a title or a commit message, where backticks protect nothing.
// Each mention or closing phrase in it grows by a character or two.
func InertPlain(text string) string { return withoutClosing(withoutMentions(oneLine(text))) }

// sealed keeps the ends of a fragment from forming syntax with what stands before and after it.
func sealed(line string) string {
	if view, _ := rendered(line); opensBlock(line) || checkbox().MatchString(line+" ") || startsClosable().Match(view) {
		line = Joiner + line
	}
	if oneOf(at(line, len(line)-1), `!@\<]`) {
		line += Joiner
	}
	return line
}
