package markdown

import "strings"

// Code returns a code span that shows text on one line. As in Inert, a closing phrase is broken.
func Code(text string) string {
	text = withShortRuns(strings.ReplaceAll(printable(text), "\n", " "), maxBackticks)
	switch {
	case text == "":
		text = " "
	case text[0] == '`', text[len(text)-1] == '`', text[0] == ' ' && text[len(text)-1] == ' ' && !isBlank(text):
		text = " " + text + " "
	}
	ticks := delimiter("`", text)
	return ticks + withoutClosing(text) + ticks
}

// activeLine matches what is acted on at the start of any line, in a fence too: a quick action,
// since GitLab has had several ideas of what a fence is, and tatara's own hidden lines.
var activeLine = pattern(`(?m)^(?:/\w+(?:\s|$)|<!-- tatara:)`)

var filledLine = pattern(`.+`)

// Fence returns a fenced block, without a final newline, that text can't break out of. It must
// start a line. Closing phrases are broken, and a line that would act loses the first column.
func Fence(info, text string) string {
	block := fenced(info, text)
	if !activeLine().MatchString(block) {
		return block
	}
	// Markdown removes an opener's indentation from the lines below it.
	return filledLine().ReplaceAllString(block, " $0")
}

func fenced(info, text string) string {
	const maxFence = 250 // GitHub tells one fence's length from another's up to 255
	text = withShortRuns(strings.TrimSuffix(printable(text), "\n"), maxFence)
	ticks := delimiter("```", text)
	if text != "" {
		text += "\n"
	}
	info = oneLine(strings.ReplaceAll(info, "`", " "))
	return codeWithoutClosing(ticks + info + "\n" + text + ticks)
}

// delimiter lengthens a run of backticks until text doesn't hold it.
func delimiter(ticks, text string) string {
	for strings.Contains(text, ticks) {
		ticks += "`"
	}
	return ticks
}

// withShortRuns breaks up the runs of backticks that a delimiter of at most longest could not enclose.
func withShortRuns(text string, longest int) string {
	run := strings.Repeat("`", longest-2)
	return strings.ReplaceAll(text, run+"`", run+Joiner+"`")
}

// Escape returns one line that shows text literally and does nothing, in a table cell or a link's
// text too.
func Escape(text string) string {
	words := strings.Split(oneLine(text), " ")
	for i, word := range words {
		words[i] = escapeWord(word)
	}
	return sealed(withoutClosing(strings.Join(words, " ")))
}

func escapeWord(word string) string {
	var out strings.Builder
	for i, c := range []byte(word) {
		switch {
		case c == '<':
			out.WriteString("&lt;")
		case c == '&' && strings.Contains(word[i:min(len(word), i+40)], ";"):
			out.WriteString("&amp;")
		case oneOf(c, "\\`*[]|~$"), c == '_' && !withinWord(word, i), i == 0 && runOf('#', word) == len(word):
			out.WriteString(`\` + word[i:i+1])
		case c == '@':
			out.WriteString(atSign(word[:i], "@", word[i+1:], false))
		default:
			out.WriteByte(c)
		}
	}
	if out.String() == word {
		return word
	}
	// A forge that linked the word as a URL would show the escapes in it.
	return strings.NewReplacer("://", ":"+Joiner+"//", "www.", "www"+Joiner+".").Replace(out.String())
}
