package similar

// The work on one doc is bounded: what an issue is about shows in its opening.
const (
	maxTitleBytes = 1 << 10
	maxBodyBytes  = 64 << 10 // searched for text that isn't template
	maxOwnBytes   = 4 << 10  // of that text
)

// A profile is a doc as terms, in their order. Its body is divided into lines.
type profile struct {
	title []term
	body  [][]term
}

func (lex lexicon) profile(d Doc) profile {
	title := head(d.Title, maxTitleBytes)
	p := profile{title: appendGrams(lex.terms(title), title)}
	room := maxOwnBytes
	for _, line := range ownLines(head(d.Body, maxBodyBytes)) {
		p.body = append(p.body, lex.terms(head(line, room)))
		room -= len(line)
		if room <= 0 {
			break
		}
	}
	return p
}

func head(text string, size int) string { return text[:min(len(text), size)] }
