package markdown

import "strings"

// atSign returns what stands for an at sign, typed or as an entity, so that it starts no mention.
// In a URL it is percent-encoded, since a joiner would break the link.
func atSign(before, sign, after string, inURL bool) string {
	next := at(after, 0)
	switch {
	case !isAlnum(next) && !oneOf(next, "_.-\\&<`$["), sign == "@" && endsInName(before):
		return sign
	case inURL:
		return "%40"
	}
	return sign + Joiner
}

// endsInName recognises the starts of "dana@example.com" and "cobra@v1". A name that ends another
// address, a host or a reference doesn't count: the forge links that, and what follows starts a new word.
func endsInName(text string) bool {
	start := len(text)
	if !isAlnum(at(text, start-1)) {
		return false
	}
	for isAlnum(at(text, start-1)) || oneOf(at(text, start-1), `._+-\`) {
		start--
	}
	name := text[start:]
	isHost := strings.Contains(name, "www.") || strings.HasSuffix(text[:start], "://") && strings.Contains(name, ".")
	return !isHost && !oneOf(at(text, start-1), "@#!;")
}

// withoutMentions disables every mention in text that has no Markdown in it.
func withoutMentions(text string) string {
	var out strings.Builder
	var urls addresses
	for i := 0; i < len(text); {
		char, length := charAt(text[i:])
		written := text[i : i+length]
		if char == "@" {
			written = atSign(text[:i], written, text[i+length:], urls.continues(text[:i]))
		}
		out.WriteString(written)
		i += length
	}
	return out.String()
}
