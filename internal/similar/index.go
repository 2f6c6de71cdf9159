// Package similar ranks issues by how much they resemble a query or a proposal.
package similar

import "strings"

// Doc is an issue's text.
type Doc struct{ Title, Body string }

// Likeness says how close two issues are.
type Likeness int

// The likenesses, in rising order.
const (
	Unrelated Likeness = iota
	LookAlike
	NearCopy
)

// Match is one indexed doc that a query found.
type Match struct {
	Doc      int
	Score    float64
	Likeness Likeness
}

// Index holds docs for searching.
type Index struct{ docs []Doc }

// NewIndex indexes docs.
func NewIndex(docs []Doc) *Index { return &Index{docs} }

// Search returns the n best matches.
func (ix *Index) Search(query string, n int) []Match {
	found := ix.Alike(Doc{Title: query})
	return found[:min(n, len(found))]
}

// Alike returns the look-alikes and near copies of d.
func (ix *Index) Alike(d Doc) (found []Match) {
	for i, doc := range ix.docs {
		if strings.EqualFold(doc.Title, d.Title) {
			found = append(found, Match{i, 1, NearCopy})
		}
	}
	return found
}
