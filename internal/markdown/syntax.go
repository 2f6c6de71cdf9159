package markdown

import (
	"html"
	"regexp"
	"strings"
	"sync"
)

// pattern compiles on first use, which keeps the start of every command cheap.
func pattern(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func isAlnum(c byte) bool { return isDigit(c) || c|0x20 >= 'a' && c|0x20 <= 'z' }

func isSpace(c byte) bool { return c == ' ' || c == '\t' || c == '\n' }

func isPunct(c byte) bool { return c > ' ' && c <= '~' && !isAlnum(c) }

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
	longest, run := 0, 0
	for _, b := range []byte(text) {
		run = countIf(b == c, run)
		longest = max(longest, run)
	}
	return longest
}

// leadOf returns the indentation and the quote, list and task markers that start a line. A block
// can open only within the lead or right after it.
func leadOf(line string) string {
	end := 0
	for {
		n := markerLength(line[end:])
		if n == 0 {
			return line[:end]
		}
		end += n
	}
}

func markerLength(text string) int {
	digits := 0
	for isDigit(at(text, digits)) {
		digits++
	}
	n := 0
	switch c := at(text, 0); {
	case oneOf(c, " \t>"):
		return 1
	case oneOf(c, "-+*"):
		n = 1
	case digits > 0 && oneOf(at(text, digits), ".)"):
		n = digits + 1
	case c == '[' && oneOf(at(text, 1), " xX~") && at(text, 2) == ']':
		n = 3
	}
	if !isSpace(at(text, n)) {
		return 0
	}
	return n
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
	if decoded = html.UnescapeString(text[:end+1]); decoded == text[:end+1] {
		return "", 0
	}
	return decoded, end + 1
}

// addresses tells, for rising offsets, whether each lies in a word that a forge may link as a URL.
type addresses struct {
	text   string
	read   int
	inside bool
}

func (a *addresses) contains(offset int) bool {
	for ; a.read < offset; a.read++ {
		switch seen := a.text[:a.read+1]; {
		case isSpace(a.text[a.read]):
			a.inside = false
		case strings.HasSuffix(seen, "://"), strings.HasSuffix(seen, "www."):
			a.inside = true
		}
	}
	return a.inside
}
