// Package similar ranks issues by how much they resemble a query, and tells near copies and
// look-alikes from unrelated ones.
package similar

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// Doc is an issue's text.
type Doc struct{ Title, Body string }

// Match is an indexed doc that a query found.
type Match struct {
	// Doc is a position in the slice given to NewIndex.
	Doc int
	// Score, from 0 to 1, orders the matches of one query.
	Score    float64
	Likeness Likeness
}

// Index is a set of docs to search. It is safe for concurrent use.
type Index struct {
	profiles []profile
	template template
	postings map[term]*postings
	// bodyTerms is how many distinct terms each doc's body has.
	bodyTerms []int32
}

// postings lists the docs that have one term.
type postings struct {
	docs    int
	entries []posting
}

type posting struct {
	doc    int32
	weight uint16 // the term's part of the doc's unit vector, in fixed point
	inBody bool
}

var (
	titleWeight float32 = 3
	gramWeight  float32 = 0.3
	gramSize            = 4
	idfPower            = 1.0
)

// NewIndex indexes docs, in time linear in their number.
func NewIndex(docs []Doc) *Index {
	ix := &Index{profiles: make([]profile, len(docs)), postings: map[term]*postings{}, bodyTerms: make([]int32, len(docs))}
	lex := lexicon{}
	for i, d := range docs {
		ix.profiles[i] = lex.profile(d)
	}
	ix.template = findTemplate(ix.profiles)
	for i := range ix.profiles {
		p := &ix.profiles[i]
		p.body = ix.template.strip(p.body)
		terms, _ := rankTerms(*p, docs[i].Title)
		for _, w := range terms {
			list := ix.postings[w.term]
			if list == nil {
				list = &postings{}
				ix.postings[w.term] = list
			}
			list.docs++
		}
	}
	for i, p := range ix.profiles {
		terms, body := rankTerms(p, docs[i].Title)
		ix.bodyTerms[i] = int32(len(body))
		for _, w := range ix.byRarity(terms) {
			list := ix.postings[w.term]
			if list.entries == nil {
				list.entries = make([]posting, 0, list.docs)
			}
			list.entries = append(list.entries, posting{int32(i), uint16(w.weight * math.MaxUint16), body.has(w.term)})
		}
	}
	return ix
}

// rankTerms weighs a doc's terms by field and frequency. It also returns the body's own counts.
func rankTerms(p profile, title string) (terms, body bag) {
	body = count(p.body)
	heading := count(p.title, appendGrams(nil, head(title, maxTitleBytes)))
	terms = make(bag, 0, len(body)+len(heading))
	for _, w := range heading {
		weight := titleWeight * 0.5
		if w.term.class() == gram {
			weight = gramWeight
		}
		terms = append(terms, weighted{w.term, weight + damped(body.of(w.term))})
	}
	for _, w := range body {
		if !heading.has(w.term) {
			terms = append(terms, weighted{w.term, damped(w.weight)})
		}
	}
	return terms, body
}

// damped makes each repeat of a term count for less.
func damped(count float32) float32 {
	return 2 * count / (count + 1)
}

// byRarity turns terms into a unit TF-IDF vector, in place.
func (ix *Index) byRarity(terms bag) bag {
	for i, w := range terms {
		rarity := math.Pow(math.Log(float64(len(ix.profiles)+priorDocs)/float64(ix.docsWith(w.term)+1)), idfPower)
		terms[i].weight *= float32(rarity) * classWeight[w.term.class()]
	}
	return terms.normalized()
}

// priorDocs are imagined docs that share no term with the real ones. They keep a project of two
// issues from taking a word in both for a common one.
const priorDocs = 100

var classWeight = [...]float32{subject: 1, number: 1, compound: 1, generic: 0.4, reversal: 0.4, grammar: 0.1, gram: 1}

func (ix *Index) docsWith(t term) int {
	if list := ix.postings[t]; list != nil {
		return list.docs
	}
	return 0
}

// A hit is what one doc has in common with a query.
type hit struct {
	score      float64
	sharedBody int32 // distinct terms in both bodies
	related    bool  // it shares more than grammar or a few letters
}

// A query is a doc that is compared with the indexed ones.
type query struct {
	profile
	index     *Index
	bodyTerms int32
	hits      []hit // by doc
}

func (ix *Index) newQuery(d Doc) *query {
	q := &query{profile: lexicon{}.profile(d), index: ix, hits: make([]hit, len(ix.profiles))}
	q.body = ix.template.strip(q.body)
	terms, body := rankTerms(q.profile, d.Title)
	q.bodyTerms = int32(len(body))
	grams := make([]uint16, len(ix.profiles))
	for _, w := range ix.byRarity(terms) {
		list := ix.postings[w.term]
		if list == nil {
			continue
		}
		c, inBody := w.term.class(), body.has(w.term)
		for _, entry := range list.entries {
			h := &q.hits[entry.doc]
			h.score += float64(w.weight) * float64(entry.weight) / math.MaxUint16
			if inBody && entry.inBody {
				h.sharedBody++
			}
			if c == gram {
				grams[entry.doc]++
			}
			h.related = h.related || c < grammar || grams[entry.doc] >= 3
		}
	}
	return q
}

// best returns the n related docs with the highest scores. Ties go to the earlier doc.
func (q *query) best(n int) []Match {
	var matches []Match
	for doc, h := range q.hits {
		if h.related {
			matches = append(matches, Match{Doc: doc, Score: min(1, h.score)})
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
	const maxLookAlikes, candidates = 20, 100
	q := ix.newQuery(d)
	var matches []Match
	for doc, h := range q.hits {
		if q.isNearCopy(doc) {
			matches = append(matches, Match{doc, min(1, h.score), NearCopy})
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
