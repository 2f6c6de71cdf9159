package similar

import (
	"iter"
	"slices"
	"strings"
)

// The work on one doc is bounded: what an issue is about shows in its opening.
const (
	maxTitleBytes = 1 << 10
	maxBodyBytes  = 64 << 10 // searched for text that isn't template
	maxOwnBytes   = 4 << 10  // of that text
)

// endOfLine follows each line of a body. No word has its class.
const endOfLine = ^term(0)

// A profile is a doc as terms, in their order.
type profile struct {
	title []term
	// wording is what two titles must share to be the same: no whole identifiers, and no prefix.
	wording []term
	body    []term
	// fromForm is set when the body shows signs of an issue form.
	fromForm bool
}

func (lex lexicon) profile(d Doc) profile {
	p := profile{title: lex.appendTerms(nil, withoutPrefix(head(d.Title, maxTitleBytes)))}
	p.wording = slices.DeleteFunc(slices.Clone(p.title), func(t term) bool { return t.class() == compound })
	text := head(d.Body, maxBodyBytes)
	p.fromForm = hasFormSigns(text)
	body := make([]term, 0, 256)
	room := maxOwnBytes
	for line := range ownLines(text) {
		size := len(body)
		if body = lex.appendTerms(body, head(line, room)); len(body) > size {
			body = append(body, endOfLine)
		}
		if room -= len(line); room <= 0 {
			break
		}
	}
	p.body = slices.Clone(body)
	return p
}

func head(text string, size int) string { return text[:min(len(text), size)] }

var kindTags = strings.Fields("feat feature fix bug chore docs refactor perf test build ci style proposal rfc enhancement wip")

// withoutPrefix drops a title's kind, as in "feat:" or "[Bug]", and moves its scope to the end, so
// that "Upload client: add retries" reads as "add retries Upload client".
func withoutPrefix(title string) string {
	separator := ": "
	if strings.HasPrefix(title, "[") {
		separator = "]"
	}
	prefix, rest, found := strings.Cut(title, separator)
	if !found {
		return title
	}
	kind, scope, _ := strings.Cut(strings.Trim(prefix, "[! "), "(")
	if !slices.Contains(kindTags, strings.ToLower(kind)) {
		return rest + " " + prefix
	}
	if scope = strings.TrimSuffix(scope, ")"); strings.Contains(strings.ToLower(rest), strings.ToLower(scope)) {
		return rest
	}
	return rest + " " + scope
}

// lines yields each line of a body, with its endOfLine.
func lines(body []term) iter.Seq[[]term] {
	return func(yield func([]term) bool) {
		for rest := body; len(rest) > 0; {
			end := slices.Index(rest, endOfLine) + 1
			if !yield(rest[:end]) {
				return
			}
			rest = rest[end:]
		}
	}
}
