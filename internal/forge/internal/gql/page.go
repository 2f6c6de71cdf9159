package gql

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"

	"tatara/internal/forge/internal/batch"
)

// The page info to select for a list that is read with First, and with Last.
const (
	Forward  = "pageInfo { hasNextPage endCursor }"
	Backward = "pageInfo { hasPreviousPage startCursor }"
)

// First writes the arguments that read a page from the start of a list.
func First[K any](ask batch.Ask[K]) string { return window("first", "after", ask.Size, ask.Cursor) }

// Last writes the arguments that read a page from the end of a list.
func Last[K any](ask batch.Ask[K]) string { return window("last", "before", ask.Size, ask.Cursor) }

func window(count, from string, size int, cursor string) string {
	if cursor == "" {
		return fmt.Sprintf("%s: %d", count, size)
	}
	return fmt.Sprintf("%s: %d, %s: %s", count, size, from, String(cursor))
}

// Connection is a page of nodes as either forge sends it.
type Connection[N any] struct {
	Nodes             []*N
	TotalCount, Count int
	PageInfo          struct {
		HasNextPage, HasPreviousPage bool
		EndCursor, StartCursor       string
	}
}

// Each returns the nodes that aren't null; a null connection has none.
func (c *Connection[N]) Each() []*N {
	if c == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(c.Nodes), func(node *N) bool { return node == nil })
}

// Page converts the nodes that convert keeps; errs are those under the connection. A node that was
// lost to an error fails the page, while convert judges the errors inside a node that arrived.
func Page[N, T any](c *Connection[N], errs Errors, convert func(node *N, errs Errors) (T, bool)) batch.Page[T] {
	if c == nil {
		return batch.Page[T]{Err: errs.OrNotFound()}
	}
	page := batch.Page[T]{Items: make([]T, 0, len(c.Nodes)), Total: max(c.TotalCount, c.Count)}
	if c.Nodes == nil {
		page.Err = errs.First()
	}
	for i, node := range c.Nodes {
		inside := errs.Under("nodes", strconv.Itoa(i))
		if node == nil {
			page.Err = cmp.Or(page.Err, inside.First())
		} else if item, keep := convert(node, inside); keep {
			page.Items = append(page.Items, item)
		}
	}
	if c.PageInfo.HasNextPage {
		page.Next = c.PageInfo.EndCursor
	} else if c.PageInfo.HasPreviousPage {
		page.Next = c.PageInfo.StartCursor
	}
	return page
}

// Whole is Page for lists that rules depend on, where any error fails the page.
func Whole[N, T any](c *Connection[N], errs Errors, convert func(node *N) (T, bool)) batch.Page[T] {
	page := Page(c, errs, func(node *N, _ Errors) (T, bool) { return convert(node) })
	page.Err = cmp.Or(page.Err, errs.First())
	return page
}

// Pager reads lists with one top-level field a page.
func Pager[K, R, T any](client Client, spread batch.Spread, field func(batch.Ask[K]) string, page func(*R, Errors) batch.Page[T]) batch.Pager[K, T] {
	return batch.Pager[K, T]{Spread: spread, Read: func(ctx context.Context, asks []batch.Ask[K]) ([]batch.Page[T], error) {
		results, err := each[R](ctx, client, asks, field)
		var pages []batch.Page[T]
		for _, result := range results {
			pages = append(pages, PageOf(result, page))
		}
		return pages, err
	}}
}

// PageOf reads the page in a result, which may be null.
func PageOf[R, T any](result Result[R], page func(*R, Errors) batch.Page[T]) batch.Page[T] {
	if err := result.Err(); err != nil {
		return batch.Page[T]{Err: err}
	}
	return page(result.Value, result.Errors)
}

func each[R, K any](ctx context.Context, client Client, items []K, field func(K) string) ([]Result[R], error) {
	fields := make([]string, len(items))
	for i, item := range items {
		fields[i] = field(item)
	}
	return Fields[R](ctx, client, fields)
}
