package similar

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"tatara/internal/markdown"
)

// Wording returns what is left of a text without its letter case, its spacing, its end punctuation
// and its invisible marks. Two texts are the same when their wordings are equal.
func Wording(text string) string {
	text = cases.Fold().String(norm.NFC.String(strings.ReplaceAll(text, markdown.Joiner, "")))
	var out strings.Builder
	out.Grow(len(text))
	var afterWord, afterSpace bool
	for _, r := range withoutEndPunctuation(text) {
		if unicode.IsSpace(r) {
			afterSpace = true
			continue
		}
		// Only a space between two words means something, as in "no table" and "notable".
		inWord := isWordRune(r) && !isUnspaced(r)
		if afterWord && afterSpace && inWord {
			out.WriteByte(' ')
		}
		out.WriteRune(r)
		afterWord = inWord
		afterSpace = false
	}
	return out.String()
}

// withoutEndPunctuation keeps punctuation that stands alone, since that is the subject, as in "Reject ..".
func withoutEndPunctuation(text string) string {
	text = strings.TrimSpace(text)
	trimmed := strings.TrimRight(text, ".,:;!?…。、，：；！？")
	if strings.HasSuffix(trimmed, " ") {
		return text
	}
	return trimmed
}

// Trivial reports whether a body says so little that two unrelated issues could both have it.
func Trivial(body string) bool {
	const fewestTerms = 8
	terms := lexicon{}.terms(head(body, maxOwnBytes))
	terms = slices.DeleteFunc(terms, func(t term) bool { return t.class() != subject })
	slices.Sort(terms)
	return len(slices.Compact(terms)) < fewestTerms
}
