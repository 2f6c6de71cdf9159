package markdown

import (
	"html"
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"
)

// pattern compiles on first use, which keeps the start of every command cheap.
func pattern(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func isLetter(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' }

func isAlnum(c byte) bool { return isDigit(c) || isLetter(c) }

func isSpace(c byte) bool { return c == ' ' || c == '\t' || c == '\n' }

func isBlank(text string) bool { return strings.Trim(text, " \t") == "" }

func oneOf(c byte, set string) bool { return strings.IndexByte(set, c) >= 0 }

// at returns text[i], and takes both ends of the text for line breaks.
func at(text string, i int) byte {
	if i < 0 || i >= len(text) {
		return '\n'
	}
	return text[i]
}

// runOf counts how many times c repeats at the start of text.
func runOf(c byte, text string) int {
	n := 0
	for n < len(text) && text[n] == c {
		n++
	}
	return n
}

func longestRun(c byte, text string) int {
	var longest, run int
	for _, b := range []byte(text) {
		run = countIf(b == c, run)
		longest = max(longest, run)
	}
	return longest
}

// withinWord reports whether a letter or a digit stands on both sides of an offset.
func withinWord(text string, i int) bool { return isAlnum(at(text, i-1)) && isAlnum(at(text, i+1)) }

// charAt returns what the entity that starts text stands for, or else its first byte.
func charAt(text string) (char string, length int) {
	if decoded, length := entityAt(text); length > 0 {
		return decoded, length
	}
	return text[:1], 1
}

// runeAt returns the first character of text, which may be written as an entity.
func runeAt(text string) (r rune, length int) {
	if decoded, length := entityAt(text); length > 0 {
		r, _ = utf8.DecodeRuneInString(decoded)
		return r, length
	}
	return utf8.DecodeRuneInString(text)
}

// entityAt decodes the character reference that starts text. Its length is 0 if there is none.
func entityAt(text string) (decoded string, length int) {
	const longest = len("&CounterClockwiseContourIntegral;")
	if at(text, 0) != '&' {
		return "", 0
	}
	end := 1
	for end < longest && (isAlnum(at(text, end)) || at(text, end) == '#') {
		end++
	}
	if at(text, end) != ';' {
		return "", 0
	}
	decoded = html.UnescapeString(text[:end+1])
	if decoded == text[:end+1] {
		return "", 0
	}
	return decoded, end + 1
}

// addresses follows a text as it grows.
type addresses struct {
	read   int
	inside bool
}

// continues reports whether text ends in a word that a forge may link as a URL.
func (a *addresses) continues(text string) bool {
	for ; a.read < len(text); a.read++ {
		switch seen := text[:a.read+1]; {
		case isSpace(text[a.read]):
			a.inside = false
		case strings.HasSuffix(seen, "://"), strings.HasSuffix(seen, "www."):
			a.inside = true
		}
	}
	return a.inside
}
