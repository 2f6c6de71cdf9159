package similar

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// Match is an indexed doc that a query found.
type Match struct {
	// Doc is a position in the slice given to NewIndex.
	Doc int
	// Score, from 0 to 1, orders the matches of one query.
	Score    float64
	Likeness Likeness
}

// A hit is what one doc has in common with a query.
type hit struct {
	score      float64
	sharedBody int32 // distinct terms in both bodies
	grams      uint16
	related    bool // it shares more than grammar or a few letters
}

// A query is a doc that is compared with the indexed ones.
type query struct {
	profile
	index     *Index
	bodyTerms int32
	hits      []hit // by doc
}

func (ix *Index) newQuery(d Doc) *query {
	// This many shared runs of letters make a doc a result when no word does.
	const minGrams = 3
	q := &query{profile: lexicon{}.profile(d), index: ix, hits: make([]hit, len(ix.profiles))}
	q.body = ix.template.strip(q.body)
	own := postings{}
	q.bodyTerms = own.add(0, q.profile, d.Title)
	var squares float64
	for _, t := range own.terms() {
		asked, rarity := own.of(t)[0], ix.rarity(t)
		weight := asked.weight(t) * rarity
		squares += weight * weight
		for _, entry := range ix.postings.of(t) {
			h := &q.hits[entry.doc]
			h.score += weight * entry.weight(t) * rarity
			if asked.inBody > 0 && entry.inBody > 0 {
				h.sharedBody++
			}
			if t.class() == gram {
				h.grams++
			}
			h.related = h.related || t.class() < grammar || h.grams >= minGrams
		}
	}
	for doc, h := range q.hits {
		if h.score > 0 {
			q.hits[doc].score = min(1, h.score/(math.Sqrt(squares)*ix.lengths[doc]))
		}
	}
	return q
}

// best returns the n related docs with the highest scores. Ties go to the earlier doc.
func (q *query) best(n int) []Match {
	var matches []Match
	for doc, h := range q.hits {
		if h.related {
			matches = append(matches, Match{Doc: doc, Score: h.score})
		}
	}
	slices.SortFunc(matches, bestFirst)
	return slices.Clone(matches[:max(0, min(n, len(matches)))])
}

func bestFirst(a, b Match) int {
	return cmp.Or(int(b.Likeness-a.Likeness), cmp.Compare(b.Score, a.Score), a.Doc-b.Doc)
}

// Search returns up to n docs that share something with a query, by falling score. The query is a
// few words, or a title, a newline and a body.
func (ix *Index) Search(query string, n int) []Match {
	title, body, _ := strings.Cut(strings.TrimSpace(query), "\n")
	if len(title) > maxTitleBytes {
		title, body = "", query
	}
	q := ix.newQuery(Doc{title, body})
	matches := q.best(n)
	for i, m := range matches {
		matches[i].Likeness = q.likeness(m.Doc)
	}
	return matches
}

// Alike returns every near copy of d and then its best 20 look-alikes, each by falling score.
func (ix *Index) Alike(d Doc) []Match {
	const maxLookAlikes, candidates = 20, 50
	q := ix.newQuery(d)
	var matches []Match
	for doc, h := range q.hits {
		if q.isNearCopy(doc) {
			matches = append(matches, Match{doc, h.score, NearCopy})
			q.hits[doc].related = false // so that copies don't crowd out the look-alikes
		}
	}
	limit := len(matches) + maxLookAlikes
	for _, m := range q.best(candidates) {
		if len(matches) < limit && q.looksAlike(m.Doc) {
			matches = append(matches, Match{m.Doc, m.Score, LookAlike})
		}
	}
	slices.SortFunc(matches, bestFirst)
	return matches
}
