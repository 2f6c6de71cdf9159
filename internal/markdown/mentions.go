package markdown

import "strings"

// encodedAt stands for "@" in a URL, where a joiner would break the link.
const encodedAt = "%40"

// isMention reports whether an at sign, typed or as an entity, could start a mention.
func isMention(text string, sign span) bool {
	next := at(text, sign.end)
	return (isAlnum(next) || oneOf(next, `_.-\&`)) && (text[sign.start] == '&' || !followsName(text, sign.start))
}

// followsName recognises "dana@example.com" and "cobra@v1". A name that ends another address, a
// host or a reference doesn't count: the forge links that, and what follows starts a new word.
func followsName(text string, i int) bool {
	if !isAlnum(at(text, i-1)) {
		return false
	}
	end := i
	for isAlnum(at(text, i-1)) || oneOf(at(text, i-1), `._+-\`) {
		i--
	}
	name := text[i:end]
	isHost := strings.Contains(name, "www.") || strings.HasSuffix(text[:i], "://") && strings.Contains(name, ".")
	return !isHost && !oneOf(at(text, i-1), "@#!;")
}

// mentionEdits disables every mention in text that has no Markdown in it.
func mentionEdits(text string) edits {
	var e edits
	urls := addresses{text: text}
	for i := range len(text) {
		sign := span{i, i + 1}
		if decoded, length := entityAt(text[i:]); decoded == "@" {
			sign.end = i + length
		} else if text[i] != '@' {
			continue
		}
		switch {
		case !isMention(text, sign):
		case urls.contains(i):
			e.replace(sign.start, sign.end, encodedAt)
		default:
			e.insert(sign.end, joiner)
		}
	}
	return e
}
