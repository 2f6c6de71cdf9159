package similar

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// Match is an indexed doc, as ranked for a query.
type Match struct {
	// Doc is a position in the slice given to NewIndex.
	Doc int
	// Score is the cosine of the doc and the query: 1 for a copy, and 0 when they share no more
	// than grammar or a few letters.
	Score float64
}

// A hit is what one doc has in common with a query.
type hit struct {
	product float64
	grams   int
	word    bool
}

// Nearest returns the n docs that are nearest to a query, best first. Ties go to the earlier doc.
func (ix *Index) Nearest(query Doc, n int) []Match {
	// This many shared runs of letters relate a doc to the query when no word does.
	const minGrams = 3
	hits, length := ix.hits(query)
	matches := make([]Match, len(hits))
	for doc, h := range hits {
		matches[doc].Doc = doc
		if h.word || h.grams >= minGrams {
			matches[doc].Score = min(1, h.product/(length*ix.lengths[doc]))
		}
	}
	slices.SortFunc(matches, func(a, b Match) int { return cmp.Or(cmp.Compare(b.Score, a.Score), a.Doc-b.Doc) })
	return slices.Clone(matches[:max(0, min(n, len(matches)))])
}

// Search is Nearest for a few words, or for a title, a newline and a body. It leaves out the docs
// that score 0.
func (ix *Index) Search(text string, n int) []Match {
	title, body, _ := strings.Cut(strings.TrimSpace(text), "\n")
	query := Doc{Title: title, Body: body}
	if len(title) > maxTitleBytes {
		query = Doc{Body: text}
	}
	return slices.DeleteFunc(ix.Nearest(query, n), func(match Match) bool { return match.Score == 0 })
}

// hits compares a query with every doc, and returns the length of the query's vector too.
func (ix *Index) hits(query Doc) (hits []hit, length float64) {
	p := lexicon{}.profile(query)
	p.body = ix.template.strip(p.body)
	asked := postings{}
	asked.add(0, p)
	hits = make([]hit, len(ix.lengths))
	var squares float64
	for _, t := range asked.terms() {
		rarity := ix.rarity(t)
		weight := asked[t][0].weight(t) * rarity
		squares += weight * weight
		for _, entry := range ix.postings[t] {
			h := &hits[entry.doc]
			h.product += weight * entry.weight(t) * rarity
			switch t.class() {
			case subject, generic:
				h.word = true
			case gram:
				h.grams++
			}
		}
	}
	return hits, math.Sqrt(squares)
}
