package gql

import (
	"context"
	"slices"

	"tatara/internal/forge/internal/batch"
)

// Part is a top-level field, and what to do with its answer.
type Part[R any] struct {
	Field string
	Take  func(Result[R])
}

// Gather asks for several fields an item, in batches, and calls fail on the items whose request failed.
// parts is told how often to halve its pages.
func Gather[K, R any](ctx context.Context, client Client, spread batch.Spread, items []K, parts func(item K, shrink int) []Part[R], fail func(K, error)) {
	batch.Run(ctx, items, spread, func(ctx context.Context, items []K, shrink int) error {
		var all []Part[R]
		for _, item := range items {
			all = append(all, parts(item, shrink)...)
		}
		return Ask(ctx, client, all)
	}, fail)
}

// Ask sends parts as one query, and hands each its answer.
func Ask[R any](ctx context.Context, client Client, parts []Part[R]) error {
	results, err := each[R](ctx, client, parts, func(part Part[R]) string { return part.Field })
	for i, result := range results {
		parts[i].Take(result)
	}
	return err
}

// PageInto returns the part that reads the page which a field selects.
func PageInto[R, T any](into *batch.Page[T], field string, page func(*R, Errors) batch.Page[T]) Part[R] {
	return Part[R]{field, func(result Result[R]) { *into = PageOf(result, page) }}
}

// Listing is how to ask for a page of one kind of list, and how to read the answer.
type Listing[K, R, T any] struct {
	Field func(batch.Ask[K]) string
	Page  func(*R, Errors) batch.Page[T]
}

// Begin returns the part that reads a list's first page.
func (l Listing[K, R, T]) Begin(list *batch.List[K, T], size int) Part[R] {
	return Part[R]{l.Field(batch.Ask[K]{Key: list.Key, Size: size}), func(result Result[R]) { list.Add(PageOf(result, l.Page)) }}
}

// Pager reads such lists, with as many pages in a request as spread allows.
func (l Listing[K, R, T]) Pager(client Client, spread batch.Spread) batch.Pager[K, T] {
	return Pager(client, spread, l.Field, l.Page)
}

// Finish reads the lists to their ends, with a request for each page.
func (l Listing[K, R, T]) Finish(ctx context.Context, client Client, lists ...*batch.List[K, T]) {
	l.Pager(client, batch.Spread{Most: 1}).Finish(ctx, lists...)
}

// BothEnds describes a list that is read from its start, and the same list in reverse.
// field is given the paging arguments and the page info to select.
func BothEnds[K, R, T any](field func(key K, window, pageInfo string) string, page func(*R, Errors) batch.Page[T]) (forward, backward Listing[K, R, T]) {
	forward.Field = func(ask batch.Ask[K]) string { return field(ask.Key, First(ask), Forward) }
	forward.Page = page
	backward.Field = func(ask batch.Ask[K]) string { return field(ask.Key, Last(ask), Backward) }
	backward.Page = func(reply *R, errs Errors) batch.Page[T] {
		reversed := page(reply, errs)
		slices.Reverse(reversed.Items)
		return reversed
	}
	return forward, backward
}
