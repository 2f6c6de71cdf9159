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
	return !oneOf(at(text, start-1), "@#!;") && !endsInHost(text, start)
}

// endsInHost reports whether a parser may link the end of text as a host. That can
// begin before the name at start, since some parsers allow more characters in a host.
func endsInHost(text string, start int) bool {
	const longestHost = 260
	for len(text)-start < longestHost && (isAlnum(at(text, start-1)) || oneOf(at(text, start-1), `._+-\%~=:#@`)) {
		start--
	}
	host := text[start:]
	return strings.Contains(host, "www.") || strings.HasSuffix(text[:start], "://") && strings.Contains(host, ".")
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
