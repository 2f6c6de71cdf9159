package gql

import (
	"context"

	"tatara/internal/forge/internal/batch"
)

// Answer is a Result, or the failure that kept it from coming.
type Answer[R any] struct {
	Result[R]
	// Failure is also set when Value is nil.
	Failure error
}

// All asks for one field an item, in batches, and returns every item's answer in order.
func All[R, K any](ctx context.Context, client Client, spread batch.Spread, items []K, field func(K) string) []Answer[R] {
	answers := make([]Answer[R], len(items))
	batch.Run(ctx, batch.Places(items), spread, func(ctx context.Context, places []int, _ int) error {
		results, err := each[R](ctx, client, places, func(i int) string { return field(items[i]) })
		for n, result := range results {
			answers[places[n]] = Answer[R]{Result: result, Failure: result.Err()}
		}
		return err
	}, func(i int, err error) { answers[i].Failure = err })
	return answers
}

// ForEach is All for callers that pass over the items which were not answered.
func ForEach[K, R any](ctx context.Context, client Client, spread batch.Spread, items []K, field func(K) string, use func(K, *R, Errors)) {
	for i, answer := range All[R](ctx, client, spread, items, field) {
		if answer.Failure == nil {
			use(items[i], answer.Value, answer.Errors)
		}
	}
}
