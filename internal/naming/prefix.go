package naming

import (
	"regexp"
	"slices"
	"strings"
)

// The conventional prefixes are the kinds and these words, with which people also say what a title is for.
var (
	chorePrefixes = strings.Fields("chore doc docs style build ci test tests deps release")
	otherPrefixes = strings.Fields("feature bug bugfix hotfix wip proposal rfc enhancement")
)

// IsChorePrefix reports whether word, in any letter case, is the prefix of a change that leaves
// the product's behaviour as it is, such as docs or CI.
func IsChorePrefix(word string) bool { return slices.Contains(chorePrefixes, strings.ToLower(word)) }

func isPrefix(word string) bool {
	word = strings.ToLower(word)
	return slices.Contains(kinds, word) || IsChorePrefix(word) || slices.Contains(otherPrefixes, word)
}

// Subject returns a one-line title without its conventional prefixes, such as "fix(api)!: ".
func Subject(title string) string {
	for {
		rest, found := cutPrefix(title)
		if !found {
			return title
		}
		title = rest
	}
}

// Chinese and Japanese keyboards type the full-width marks.
var prefixForm = regexp.MustCompile(`^\s*([A-Za-z]+)\s*(?:[(（][^)）]*[)）])?[!！]?[:：](.*)$`)

func cutPrefix(title string) (rest string, found bool) {
	match := prefixForm.FindStringSubmatch(title)
	if match == nil || !isPrefix(match[1]) {
		return "", false
	}
	return strings.TrimSpace(match[2]), true
}
