package similar

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"tatara/internal/markdown"
)

// A lexicon turns text into terms. It remembers each word, since stemming is the costly step.
type lexicon map[string][]term

func (lex lexicon) terms(text string) []term {
	const capacity = 100_000 // bounds the memory that hashes and other one-off words take
	var terms []term
	for word := range words(text) {
		known, ok := lex[word]
		if !ok {
			known = termsOf(word)
			if len(lex) < capacity {
				lex[word] = known
			}
		}
		terms = append(terms, known...)
	}
	return terms
}

// words yields the runs of letters and digits. It keeps "3.1.4", "C++", "don't" and "snake_case" whole.
func words(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		start := -1
		for i, r := range text {
			switch inside := isWordRune(r) || start >= 0 && continuesWord(text, i, r); {
			case inside && start < 0:
				start = i
			case !inside && start >= 0:
				if !yield(text[start:i]) {
					return
				}
				start = -1
			}
		}
		if start >= 0 {
			yield(text[start:])
		}
	}
}

func isWordRune(r rune) bool {
	if r < utf8.RuneSelf {
		return r|0x20 >= 'a' && r|0x20 <= 'z' || r >= '0' && r <= '9'
	}
	return unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mn, unicode.Mc)
}

func continuesWord(text string, i int, r rune) bool {
	if r == ' ' || r == utf8.RuneError {
		return false
	}
	next, _ := utf8.DecodeRuneInString(text[i+utf8.RuneLen(r):])
	switch r {
	case '.':
		return unicode.IsDigit(rune(text[i-1])) && unicode.IsDigit(next)
	case '_', markdown.JoinerRune: // tatara puts the word joiner into words to make them inert
		return isWordRune(next)
	case '\'', '’':
		return next == 't' && text[i-1] == 'n'
	case '+':
		return next == '+' || text[i-1] == '+'
	case '#':
		return !isWordRune(next)
	}
	return false
}

// termsOf returns the terms of a word's parts, and one for the whole if it is an identifier.
func termsOf(word string) []term {
	word = folded(word)
	if lower := strings.ToLower(word); strings.HasSuffix(lower, "n't") || strings.HasSuffix(lower, "n’t") {
		word = "not"
	}
	var terms []term
	parts := partsOf(word)
	unspaced := false
	for _, part := range parts {
		if letters := []rune(part); isUnspaced(letters[0]) {
			terms = appendPairs(terms, letters)
			unspaced = true
		} else if t, ok := termOf(strings.ToLower(part)); ok {
			terms = append(terms, t)
		}
	}
	if len(parts) > 1 && !unspaced {
		terms = append(terms, newTerm(strings.ToLower(strings.ReplaceAll(word, "_", "")), subject))
	}
	return terms
}

// folded removes differences of width, composition and Latin accents.
func folded(word string) string {
	if utf8.RuneCountInString(word) == len(word) {
		return word
	}
	isLatin := false
	return norm.NFC.String(strings.Map(func(r rune) rune {
		if r == markdown.JoinerRune || isLatin && unicode.Is(unicode.Mn, r) {
			return -1
		}
		isLatin = r < utf8.RuneSelf
		return r
	}, norm.NFKD.String(word)))
}

// partsOf splits a word at underscores, at camelCase humps, and where its script changes.
func partsOf(word string) []string {
	var parts []string
	for piece := range strings.SplitSeq(word, "_") {
		letters := []rune(piece)
		start := 0
		for i := 1; i <= len(letters); i++ {
			if i == len(letters) || startsPart(letters, i) {
				parts = append(parts, string(letters[start:i]))
				start = i
			}
		}
	}
	return parts
}

func startsPart(letters []rune, i int) bool {
	before := letters[i-1]
	r := letters[i]
	rest := letters[i+1:]
	switch {
	case isUnspaced(before) != isUnspaced(r):
		return true
	case !unicode.IsUpper(r):
		return false
	}
	// The "Server" of "HTTPServer" is a part, and the "Ls" of "URLs" is not.
	return unicode.IsLower(before) || len(rest) > 1 && unicode.IsLower(rest[0]) && unicode.IsLower(rest[1])
}

// isUnspaced reports whether spaces don't mark the words of r's script, or, in Korean, their stems.
func isUnspaced(r rune) bool {
	return r >= 0x0E00 && (r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul,
		unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar, unicode.Tibetan))
}

// appendPairs stands overlapping pairs of characters in for words.
func appendPairs(terms []term, letters []rune) []term {
	for i := range max(1, len(letters)-1) {
		terms = append(terms, newTerm(string(letters[i:min(i+2, len(letters))]), subject))
	}
	return terms
}

// appendGrams adds the runs of letters that match "config" with "configuration", or a word with its typo.
func appendGrams(terms []term, text string) []term {
	const gramSize = 4
	for word := range words(text) {
		word = strings.ToLower(folded(word))
		for i := 0; i+gramSize <= len(word) && utf8.RuneCountInString(word) == len(word); i++ {
			terms = append(terms, newTerm(word[i:i+gramSize], gram))
		}
	}
	return terms
}
