// Package similar ranks issues by the words that they share with a query, and tells when two texts
// are the same. Whether two issues hold the same idea is not for word counting to say.
package similar

import (
	"maps"
	"math"
	"slices"
)

// Doc is an issue's text.
type Doc struct{ Title, Body string }

// Index is a set of docs as TF-IDF vectors. It is safe for concurrent use.
type Index struct {
	template template
	postings postings
	lengths  []float64 // of each doc's vector
}

// postings lists, for each term, the docs that have it.
type postings map[term][]posting

type posting struct {
	doc     int32
	inBody  uint16 // how often
	inTitle bool
}

// NewIndex indexes docs, in time linear in their number.
func NewIndex(docs []Doc) *Index {
	profiles := make([]profile, len(docs))
	lex := lexicon{}
	for i, d := range docs {
		profiles[i] = lex.profile(d)
	}
	ix := &Index{template: findTemplate(profiles), postings: postings{}, lengths: make([]float64, len(docs))}
	for i, p := range profiles {
		p.body = ix.template.strip(p.body)
		ix.postings.add(int32(i), p)
	}
	for _, t := range ix.postings.terms() {
		rarity := ix.rarity(t)
		ix.postings[t] = slices.Clone(ix.postings[t]) // frees what append reserved
		for _, entry := range ix.postings[t] {
			weight := entry.weight(t) * rarity
			ix.lengths[entry.doc] += weight * weight
		}
	}
	for i, squares := range ix.lengths {
		ix.lengths[i] = math.Sqrt(squares)
	}
	return ix
}

// add lists a doc, which must come after all others.
func (ps postings) add(doc int32, p profile) {
	entryFor := func(t term) *posting {
		list := ps[t]
		if len(list) == 0 || list[len(list)-1].doc != doc {
			list = append(list, posting{doc: doc})
			ps[t] = list
		}
		return &list[len(list)-1]
	}
	for _, t := range p.title {
		entryFor(t).inTitle = true
	}
	for _, line := range p.body {
		for _, t := range line {
			entryFor(t).inBody++
		}
	}
}

// terms gives a fixed order to sum in, so that scores are the same on every run.
func (ps postings) terms() []term { return slices.Sorted(maps.Keys(ps)) }

// Weights for a title's terms and its runs of letters, against 1 for a term that a body has once.
const (
	titleWeight = 1.5
	gramWeight  = 0.3
)

var classWeight = [...]float32{subject: 1, generic: 0.4, grammar: 0.1}

func (p posting) weight(t term) float64 {
	if t.class() == gram {
		return gramWeight
	}
	weight := damped(float32(p.inBody))
	if p.inTitle {
		weight += titleWeight
	}
	return float64(weight * classWeight[t.class()])
}

// damped makes each repeat of a term count for less.
func damped(count float32) float32 { return 2 * count / (count + 1) }

func (ix *Index) rarity(t term) float64 {
	// Imagined docs keep a project of two issues from taking a word in both for a common one.
	const imaginedDocs = 100
	return math.Log(float64(len(ix.lengths)+imaginedDocs) / float64(len(ix.postings[t])+1))
}
