package similar

import (
	"cmp"
	"math"
	"slices"
)

// A bag holds distinct terms in ascending order, each with a weight.
type bag []weighted

type weighted struct {
	term   term
	weight float32
}

// count returns how often each term occurs.
func count(terms ...[]term) bag {
	sorted := slices.Concat(terms...)
	slices.Sort(sorted)
	b := make(bag, 0, len(sorted))
	for i, t := range sorted {
		switch {
		case t == endOfLine:
		case i > 0 && t == sorted[i-1]:
			b[len(b)-1].weight++
		default:
			b = append(b, weighted{t, 1})
		}
	}
	return b
}

func (b bag) of(t term) float32 {
	if i, found := slices.BinarySearchFunc(b, t, func(w weighted, t term) int { return cmp.Compare(w.term, t) }); found {
		return b[i].weight
	}
	return 0
}

// normalized scales b to length 1, in place, so that dot gives a cosine.
func (b bag) normalized() bag {
	var squares float64
	for _, w := range b {
		squares += float64(w.weight * w.weight)
	}
	if squares == 0 {
		return nil
	}
	length := float32(math.Sqrt(squares))
	for i := range b {
		b[i].weight /= length
	}
	return b
}

func (b bag) dot(other bag) float64 {
	var sum float32
	for _, w := range b {
		sum += w.weight * other.of(w.term)
	}
	return float64(sum)
}
