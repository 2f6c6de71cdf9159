// Package markdown makes untrusted text inert: in a forge's Markdown, in titles, and in terminals.
//
// Syntax is disabled by an invisible word joiner, an entity or a backslash, so the text reads as it
// did. Code is exempt only where every forge is sure to take it for code.
package markdown

// Inert returns a Markdown body in which mentions, quick actions, closing keywords, images and HTML
// do nothing on either forge, and which can't swallow what follows it after a blank line.
//
// Code stays as written, with three exceptions: a closing phrase is broken there too, a fence that
// holds a quick action is indented by a space, and code that a forge might read as prose is
// treated as prose. Inert is idempotent.
func Inert(text string) string {
	text = printable(text)
	if inert, ok := settle(text, false); ok {
		return inert
	}
	return Fence("", text)
}

// InertLine is Inert for a fragment of a line. The result can't open a block, and leaves nothing
// open that could reach a neighbouring fragment, as long as a space stands between the two.
func InertLine(text string) string {
	text = oneLine(text)
	if inert, ok := settle(sealed(text), true); ok {
		return sealed(inert)
	}
	return Escape(text)
}

// InertPlain returns one line for a title or a commit message, where backticks protect nothing.
// Each mention or closing phrase in it grows by a character or two.
func InertPlain(text string) string {
	return withoutClosing(withoutMentions(oneLine(text)), nil)
}

func withoutMentions(text string) string { return mentionEdits(text).apply(text) }

func withoutClosing(text string, roles []role) string { return closingEdits(text, roles).apply(text) }

// settle edits text until a fresh parse finds nothing to edit, since one edit can change how the
// rest is read. Only text made to chain such changes runs out of rounds.
func settle(text string, fragment bool) (string, bool) {
	const rounds = 12
	for range rounds {
		e := parse(text).edits(fragment)
		if len(e) == 0 {
			return text, true
		}
		text = e.apply(text)
	}
	return "", false
}

// edits returns the changes of the first stage that has any. Each stage relies on those before it.
func (l *layout) edits(fragment bool) edits {
	passages := l.passages()
	l.doubtBlocks()
	if e := l.openerEdits(); len(e) > 0 {
		return e
	}
	if e := l.boundaryEdits(); len(e) > 0 {
		return e
	}
	if e := l.inlineEdits(passages, fragment); len(e) > 0 {
		return e
	}
	return closingEdits(l.text, l.roles)
}

var blockStart = pattern(`^(?:#{1,6}(?: |$)|[-=_*|: ]+$|[/:]|~ |~~~|---|\+\+\+|;;;|\[!|<details|<summary|\x60{3})`)

// sealed keeps the ends of a fragment from forming syntax with what stands before and after it.
func sealed(line string) string {
	if view, _ := rendered(line, nil); leadOf(line) != "" || blockStart().MatchString(line) || startsClosable().Match(view) {
		line = joiner + line
	}
	if oneOf(at(line, len(line)-1), `!@\<]`) {
		line += joiner
	}
	return line
}
