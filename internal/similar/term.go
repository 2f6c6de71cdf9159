package similar

import (
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/kljensen/snowball/english"
	"github.com/kljensen/snowball/russian"
)

// A term is a hash of a word's stem, with the word's class in its low bits. Hashing lets a query
// name words that the index has never seen, without writing to it.
type term uint32

type class uint8

const (
	subject class = iota // says what an issue is about
	generic              // could be in any issue, such as "add" or "problem"
	grammar              // has no subject, such as "from" or "after"
	gram                 // some letters of a title's word

	classBits = 2
)

func (t term) class() class { return class(t & (1<<classBits - 1)) }

func newTerm(text string, c class) term {
	hash := uint64(hashSeed)
	for _, b := range []byte(text) {
		hash = mix(hash, uint64(b))
	}
	return term(hash>>32)<<classBits | term(c)
}

const hashSeed = 0x243F6A8885A308D3

func mix(hash, value uint64) uint64 {
	hash = (hash ^ value) * 0x9E3779B97F4A7C15
	return hash ^ hash>>29
}

func hashOf(terms []term) uint64 {
	hash := uint64(hashSeed)
	for _, t := range terms {
		hash = mix(hash, uint64(t))
	}
	return hash
}

// These lists are plain English and the vocabulary of any tracker; none comes from a data set.
const (
	fillerWords = `a an the to in into on at of for with by as and is are was were be been being it its this that these
		those we our i my you your they their there should would could can will do does did has have had please s`
	genericWords = `add introduce implement support provide allow enable make use using fix update upgrade bump change improve
		handle need want get set new better issue problem bug feature request proposal error fail work also currently
		not no never without cannot remove delete drop disable revert undo deprecate downgrade stop forbid disallow`
)

var (
	fillers      = strings.Fields(fillerWords)
	genericStems = sync.OnceValue(func() map[string]bool {
		stems := map[string]bool{}
		for word := range strings.FieldsSeq(genericWords) {
			stems[english.Stem(word, true)] = true
		}
		return stems
	})
)

// termOf returns the term of a lower-case word, unless the word is filler.
func termOf(word string) (term, bool) {
	if slices.Contains(fillers, word) {
		return 0, false
	}
	if strings.ContainsFunc(word, unicode.IsDigit) {
		return newTerm(word, subject), true
	}
	stem := stemOf(word)
	switch {
	case genericStems()[stem]:
		return newTerm(stem, generic), true
	case english.IsStopWord(word):
		return newTerm(stem, grammar), true
	}
	return newTerm(stem, subject), true
}

func stemOf(word string) string {
	const shortest, longest = 4, 24
	switch letters := []rune(word); {
	case len(letters) < shortest || len(letters) > longest:
		return word
	case unicode.Is(unicode.Cyrillic, letters[0]):
		return russian.Stem(word, true)
	case len(letters) != len(word):
		return word
	}
	return english.Stem(word, true)
}
