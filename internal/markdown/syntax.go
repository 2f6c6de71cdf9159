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
func runOf(c byte, text string) int { return len(text) - len(strings.TrimLeft(text, string(c))) }

// withinWord reports whether a letter or a digit stands on both sides of an offset.
func withinWord(text string, i int) bool { return isAlnum(at(text, i-1)) && isAlnum(at(text, i+1)) }

var entity = pattern(`^&[#A-Za-z0-9]{1,32};`)

// charAt returns what the entity that starts text stands for, or else its first byte.
func charAt(text string) (char string, length int) {
	if text[0] == '&' {
		written := entity().FindString(text)
		if decoded := html.UnescapeString(written); decoded != written {
			return decoded, len(written)
		}
	}
	return text[:1], 1
}

// runeAt is charAt for a whole rune.
func runeAt(text string) (r rune, length int) {
	if decoded, length := charAt(text); length > 1 {
		r, _ = utf8.DecodeRuneInString(decoded)
		return r, length
	}
	return utf8.DecodeRuneInString(text)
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
