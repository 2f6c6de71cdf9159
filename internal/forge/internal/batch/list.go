package batch

import (
	"context"
	"slices"

	"tatara/internal/fault"
)

const (
	// PageSize is the longest page that either forge serves.
	PageSize = 100
	// shortPage is the least that is asked for, since a list may have grown or be filtered.
	shortPage = 10
	// regrowAfter is how many pages must arrive before a shrunk page size is doubled again.
	regrowAfter = 4
)

// Ask requests one page of the list that Key names.
type Ask[K any] struct {
	Key    K
	Cursor string
	Size   int
	// Have is how many items came before this page.
	Have int
}

// Page answers an Ask. It can hold both items and an error.
type Page[T any] struct {
	Items []T
	// Total is the length of the whole list, where that was asked for.
	Total int
	// Next is empty on the last page.
	Next string
	Err  error
}

// List is a list that is being read.
type List[K, T any] struct {
	Key K
	// Reading ends at Limit items, or after the page on which Until is first true. Both are optional.
	Limit int
	Until func(T) bool

	Items []T
	Total int
	Err   error

	cursor        string
	done          bool
	shrink, pages int
}

// Add takes in the list's next page.
func (l *List[K, T]) Add(page Page[T]) {
	l.Items = append(l.Items, page.Items...)
	l.Total = max(l.Total, page.Total)
	l.Err = page.Err
	if l.Err == nil && page.Next != "" && page.Next == l.cursor {
		l.Err = fault.Passing.Errorf("the forge sent the same page twice")
	}
	l.cursor = page.Next
	l.done = l.Err != nil || page.Next == "" || l.Until != nil && slices.ContainsFunc(page.Items, l.Until)
	if l.Limit > 0 && len(l.Items) >= l.Limit {
		l.Items = l.Items[:l.Limit]
		l.done = true
	}
	l.pages++
	if l.pages%regrowAfter == 0 {
		l.shrink = max(l.shrink-1, 0)
	}
}

// meet completes a list once farEnd, which reads it in reverse, has reached an item that it has. Counting would
// not do, since items come and go meanwhile. If farEnd fails, the list is simply read to its end.
func meet[K, T any, ID comparable](list, farEnd *List[K, T], id func(T) ID) {
	if list.done || farEnd.Err != nil || len(farEnd.Items) == 0 {
		return
	}
	known := make(map[ID]bool, len(list.Items))
	for _, item := range list.Items {
		known[id(item)] = true
	}
	if !known[id(farEnd.Items[len(farEnd.Items)-1])] {
		return
	}
	for _, item := range slices.Backward(farEnd.Items) {
		if !known[id(item)] {
			list.Items = append(list.Items, item)
		}
	}
	list.done = true
}

// next asks for no more than can be left, since GitHub charges for what is asked.
func (l *List[K, T]) next(shrink int) Ask[K] {
	size := PageSize
	for _, end := range []int{l.Limit, l.Total} {
		if end > 0 {
			size = min(size, max(end-len(l.Items), shortPage))
		}
	}
	return Ask[K]{Key: l.Key, Cursor: l.cursor, Size: Shrunk(size, min(l.shrink+shrink, maxShrink)), Have: len(l.Items)}
}

// Shrunk halves a page size shrink times.
func Shrunk(size, shrink int) int { return max(size>>shrink, 1) }

// Pager reads pages of one kind of list, several in a request.
type Pager[K, T any] struct {
	Spread Spread
	// Read returns one page per ask, in order.
	Read func(ctx context.Context, asks []Ask[K]) ([]Page[T], error)
}

// step reads the next page of each unfinished list, and reports whether there was one.
func (p Pager[K, T]) step(ctx context.Context, lists ...*List[K, T]) bool {
	lists = slices.DeleteFunc(slices.Clone(lists), func(l *List[K, T]) bool { return l.done })
	spread := p.Spread
	if !slices.ContainsFunc(lists, func(l *List[K, T]) bool { return len(l.Items) < PageSize }) {
		spread.Least = 1 // only long lists are left, and a full page is worth a request of its own
	}
	Run(ctx, lists, spread, func(ctx context.Context, batch []*List[K, T], shrink int) error {
		asks := make([]Ask[K], len(batch))
		for i, list := range batch {
			asks[i] = list.next(shrink)
		}
		pages, err := p.Read(ctx, asks)
		for i, page := range pages {
			batch[i].Add(page)
			batch[i].shrink = min(batch[i].shrink+shrink, maxShrink)
		}
		return err
	}, func(list *List[K, T], err error) { list.Add(Page[T]{Err: err}) })
	return len(lists) > 0
}

// Finish reads the lists to their ends.
func (p Pager[K, T]) Finish(ctx context.Context, lists ...*List[K, T]) {
	for more := true; more; {
		more = p.step(ctx, lists...)
	}
}

// All reads one whole list.
func (p Pager[K, T]) All(ctx context.Context, key K) ([]T, error) {
	list := &List[K, T]{Key: key}
	p.Finish(ctx, list)
	return list.Items, list.Err
}
