package similar

import (
	"math"
	"slices"
)

// Likeness says how close two issues are. It comes from the two issues themselves, and from the
// rest of the project only as far as that reveals template lines and very common words. So it
// means the same in a project of any size, and holds as the project grows.
type Likeness int

const (
	// Unrelated issues have at most some words in common.
	Unrelated Likeness = iota
	// LookAlike issues may be the same idea.
	LookAlike
	// NearCopy issues have the same title but for its grammar, or the same body under a reworded title.
	NearCopy
)

func (q *query) likeness(doc int) Likeness {
	switch {
	case q.isNearCopy(doc):
		return NearCopy
	case q.looksAlike(doc):
		return LookAlike
	}
	return Unrelated
}

const (
	// A body with fewer distinct terms is too slight to prove a copy.
	minCopiedTerms = 8
	// copiedShare is how much of their terms two bodies must have in common.
	copiedShare = 0.85
)

func (q *query) isNearCopy(doc int) bool {
	other := q.index.profiles[doc]
	if len(q.wording) > 0 && slices.Equal(q.wording, other.wording) {
		return true
	}
	shared := q.hits[doc].sharedBody
	return shared >= minCopiedTerms && 2*float64(shared) >= copiedShare*float64(q.bodyTerms+q.index.bodyTerms[doc]) &&
		!contrasts(q.wording, other.wording) && shareSubject(q.profile, other)
}

// contrasts reports whether two titles are built to differ: by a number, by a reversal, or by a
// word or two swapped within the same sentence. Sibling issues do that, often over one body.
func contrasts(a, b []term) bool {
	onlyA, onlyB := without(a, b), without(b, a)
	if slices.ContainsFunc(onlyA, is(number)) && slices.ContainsFunc(onlyB, is(number)) {
		return true
	}
	if len(onlyA) == 0 && len(onlyB) == 0 { // "from A to B" and "from B to A"
		return true
	}
	ownA, ownB := len(topical(onlyA)), len(topical(onlyB))
	if ownA+ownB <= 1 && slices.ContainsFunc(onlyA, is(reversal)) != slices.ContainsFunc(onlyB, is(reversal)) {
		return true
	}
	frame := 0
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a, b, frame = a[1:], b[1:], frame+1
	}
	for len(a) > 0 && len(b) > 0 && a[len(a)-1] == b[len(b)-1] {
		a, b, frame = a[:len(a)-1], b[:len(b)-1], frame+1
	}
	swapsSubject := ownA > 0 && ownB > 0
	swapsGrammar := ownA+ownB == 0 && slices.ContainsFunc(slices.Concat(onlyA, onlyB), is(grammar)) // "before" and "after"
	return (swapsSubject || swapsGrammar) && frame >= max(len(a), len(b))
}

func is(c class) func(term) bool { return func(t term) bool { return t.class() == c } }

func without(terms, others []term) []term {
	return slices.DeleteFunc(slices.Clone(terms), func(t term) bool { return slices.Contains(others, t) })
}

func topical(terms []term) []term {
	return slices.DeleteFunc(slices.Clone(terms), func(t term) bool { return !t.isTopical() })
}

// shareSubject tells a copied body from a template that no other issue gives away. Copied text is
// about what the titles say. A template isn't, and leaves that to the lines which each author adds.
func shareSubject(a, b profile) bool {
	inA, inB := tieOf(a, b), tieOf(b, a)
	weaker := min(inA.anywhere, inB.anywhere)
	if a.fromForm && b.fromForm && weaker < 0.5 { // a long form holds a word or two of any title
		return false
	}
	return inA.ownBody+inB.ownBody == 0 && weaker > 0 && max(inA.bothBodies, inB.bothBodies) >= 0.5
}

// A tie gives the shares of a title's topical terms by where else they occur.
type tie struct {
	anywhere   float64 // in the other doc
	bothBodies float64
	ownBody    float64 // and nowhere in the other doc
}

func tieOf(p, other profile) tie {
	var t tie
	title := topical(p.wording)
	share := 1 / float64(len(title))
	for _, word := range title {
		inOwn, inOther := slices.Contains(p.body, word), slices.Contains(other.body, word)
		switch {
		case inOther || slices.Contains(other.title, word):
			t.anywhere += share
		case inOwn:
			t.ownBody += share
		}
		if inOwn && inOther {
			t.bothBodies += share
		}
	}
	return t
}

// The cosines from which two issues look alike.
const (
	alikeWholes = 0.45
	alikeTitles = 0.75
)

func (q *query) looksAlike(doc int) bool {
	a, b, ix := q.profile, q.index.profiles[doc], q.index
	if ix.vector(a.title, nil).dot(ix.vector(b.title, nil)) >= alikeTitles {
		return true
	}
	if !shareSubject(a, b) {
		a.body, b.body = linesIn(b.body).strip(a.body), linesIn(a.body).strip(b.body)
	}
	return ix.vector(a.title, a.body).dot(ix.vector(b.title, b.body)) >= alikeWholes
}

// vector weighs terms by class and field. Unlike the ranking it doesn't favour rare terms, whose
// weights would shift with every new issue; it only discounts common ones, and by half at most.
func (ix *Index) vector(title, body []term) bag {
	// Thanks to the imagined docs, no term is common before it is in six real ones.
	const commonShare, imaginedDocs = 0.02, 250
	terms := count(title, body)
	for i, w := range terms {
		weight := damped(w.weight)
		if slices.Contains(title, w.term) {
			weight++
		}
		if share := float64(len(ix.postings.of(w.term))) / float64(len(ix.profiles)+imaginedDocs); share > commonShare {
			weight *= max(0.5, float32(math.Log(share)/math.Log(commonShare)))
		}
		terms[i].weight = weight * classWeight[w.term.class()]
	}
	return terms.normalized()
}
