package markdown

import (
	"slices"
	"strings"
)

// Code returns a code span that shows text on one line. As in Inert, a closing phrase is broken.
func Code(text string) string {
	text = strings.ReplaceAll(printable(text), "\n", " ")
	// The forges don't take very long runs of backticks for delimiters.
	long := strings.Repeat("`", maxBackticks-2)
	text = strings.ReplaceAll(text, long+"`", long+joiner+"`")
	switch {
	case text == "":
		text = " "
	case text[0] == '`', text[len(text)-1] == '`', text[0] == ' ' && text[len(text)-1] == ' ' && !isBlank(text):
		text = " " + text + " "
	}
	ticks := strings.Repeat("`", longestRun('`', text)+1)
	return ticks + codeWithoutClosing(text) + ticks
}

// Fence returns a fenced block, without a final newline, that text can't break out of. It must
// start a line. As in Inert, closing phrases are broken and quick actions lose the first column.
func Fence(info, text string) string {
	text = strings.TrimSuffix(printable(text), "\n")
	long := strings.Repeat("`", maxFence-2)
	text = strings.ReplaceAll(text, long+"`", long+joiner+"`")
	ticks := strings.Repeat("`", max(3, longestRun('`', text)+1))
	if text != "" {
		text += "\n"
	}
	block := codeWithoutClosing(ticks + strings.ReplaceAll(oneLine(info), "`", "") + "\n" + text + ticks)
	if quickAction().MatchString(text) {
		block = " " + strings.ReplaceAll(block, "\n", "\n ")
	}
	return block
}

func codeWithoutClosing(code string) string {
	return withoutClosing(code, slices.Repeat([]role{blockCode}, len(code)))
}

// Escape returns one line that shows text literally and does nothing, in a table cell or a link's
// text too.
func Escape(text string) string {
	words := strings.Split(oneLine(text), " ")
	for i, word := range words {
		words[i] = escapeWord(word)
	}
	return sealed(withoutClosing(strings.Join(words, " "), nil))
}

func escapeWord(word string) string {
	var e edits
	for i, c := range []byte(word) {
		switch {
		case c == '<':
			e.replace(i, i+1, "&lt;")
		case c == '&' && strings.Contains(word[i:min(len(word), i+40)], ";"):
			e.replace(i, i+1, "&amp;")
		case oneOf(c, "\\`*[]|~$"),
			c == '_' && (!isAlnum(at(word, i-1)) || !isAlnum(at(word, i+1))),
			c == '#' && i == 0 && runOf('#', word) == len(word):
			e.insert(i, `\`)
		case c == '@' && isMention(word, span{i, i + 1}):
			e.insert(i+1, joiner)
		}
	}
	if len(e) == 0 {
		return word
	}
	// A forge that linked the word as a URL would show the escapes in it.
	return strings.NewReplacer("://", ":"+joiner+"//", "www.", "www"+joiner+".").Replace(e.apply(word))
}
