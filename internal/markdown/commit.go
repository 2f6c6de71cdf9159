package markdown

import (
	"strings"
	"unicode/utf8"
)

// The bounds of a commit's body, in characters.
const (
	commitBodyLength = 600
	commitLineLength = 72
)

var (
	taskBox    = pattern(`^\[[ xX]\]`)
	inlineLink = pattern(`!?\[([^\[\]]*)\]\([^()\s]*\)`)
	boldText   = pattern(`\*\*+([^*]+)\*\*+`)
	// skipRequest matches the forges' spellings, such as [skip ci], [ci_skip] and [no ci], and
	// those that name another CI system, such as [skip travis].
	skipRequest = pattern(`(?i)\[((?:skip|no)[ _-](?:ci|actions)|(?:ci|actions)[ _-]skip|skip [\w ]+|[\w ]+ skip)\]`)
	// Some readers of trailers look at the start of any line, and some anywhere.
	trailerKey = pattern(`(?im)(?:^[\w-]+|-by|skip-checks|breaking[ -]change) *:+(?://)?`)
)

// CommitBody returns the opening prose of a Markdown text as one short, wrapped paragraph.
// It closes no issue, mentions nobody, skips no CI and holds no trailer.
func CommitBody(text string) string {
	prose := inlineLink().ReplaceAllString(openingProse(text), "$1")
	prose = boldText().ReplaceAllString(prose, "$1")
	prose = WithoutSkipCI(Line(prose))
	wrapped := wrap(InertPlain(Truncate(prose, commitBodyLength)))
	return trailerKey().ReplaceAllStringFunc(wrapped, breakTrailer)
}

// WithoutSkipCI disables what in a commit message would keep CI from testing the commit.
func WithoutSkipCI(message string) string { return skipRequest().ReplaceAllString(message, "($1)") }

// breakTrailer puts a dash for a key's colon, but not for that of an address.
func breakTrailer(key string) string {
	if strings.HasSuffix(key, "//") {
		return key
	}
	return strings.TrimRight(key, " :") + " -"
}

// openingProse joins the paragraphs and list items of the first section that has any. A template's checklist is none.
func openingProse(text string) string {
	var parts []string
	for _, line := range Outline(GitHub, text) {
		switch {
		case line.Kind == HeadingLine && len(parts) > 0:
			return strings.Join(parts, " ")
		case line.Kind == ProseLine:
			parts = append(parts, line.Text)
		case line.Kind == ItemLine && !taskBox().MatchString(line.Text):
			if last := len(parts) - 1; last >= 0 && !strings.ContainsAny(parts[last][len(parts[last])-1:], ".:;!?") {
				parts[last] += ";"
			}
			parts = append(parts, line.Text)
		}
	}
	return strings.Join(parts, " ")
}

// wrap starts no line with #, which git takes for a comment when a person edits the message.
func wrap(text string) string {
	var b strings.Builder
	width := 0
	for _, word := range strings.Fields(text) {
		length := utf8.RuneCountInString(word)
		switch {
		case width == 0 && word[0] == '#':
			b.WriteString(Joiner)
		case width == 0:
		case width+length > commitLineLength && word[0] != '#':
			b.WriteString("\n")
			width = 0
		default:
			b.WriteString(" ")
		}
		b.WriteString(word)
		width += length + 1
	}
	return b.String()
}
