// Package batch is the reading that both forges share: it spreads work over few
// requests, splits those that time out, pages through lists and assembles a survey.
package batch

import (
	"context"
	"errors"
	"sync"

	"golang.org/x/sync/errgroup"

	"tatara/internal/forge/transport"
)

// maxShrink is how often the pages of a single item are halved before it counts as failed.
const maxShrink = 4

// Spread bounds the number of items in a request.
type Spread struct {
	// Least keeps cheap items from taking a request each. Most is what the forge can bear.
	Least, Most int
}

// cut deals items into even batches that fill whole waves of requests.
func cut[T any](items []T, spread Spread) [][]T {
	count := min(
		ceilDiv(len(items), spread.Most*transport.Slots)*transport.Slots,
		ceilDiv(len(items), max(spread.Least, 1)),
	)
	batches := make([][]T, count)
	for i := range batches {
		batches[i] = items[i*len(items)/count : (i+1)*len(items)/count]
	}
	return batches
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

// Run calls read on batches of items, several at once, and fail on each item that could not be read.
// A batch that is too heavy is halved; for a single item, read is asked to halve its pages shrink times.
func Run[T any](ctx context.Context, items []T, spread Spread, read func(ctx context.Context, batch []T, shrink int) error, fail func(T, error)) {
	var (
		forge   outage
		workers errgroup.Group
		try     func(batch []T, shrink int)
	)
	try = func(batch []T, shrink int) {
		canShrink := len(batch) > 1 || shrink < maxShrink
		err := forge.err()
		if err == nil {
			err = read(transport.WithShrink(ctx, canShrink), batch, shrink)
		}
		switch heavy := canShrink && errors.Is(err, transport.ErrTooHeavy); {
		case heavy && len(batch) > 1:
			try(batch[:len(batch)/2], shrink)
			try(batch[len(batch)/2:], shrink)
		case heavy:
			try(batch, shrink+1)
		default:
			forge.note(err)
			if err != nil {
				for _, item := range batch {
					fail(item, err)
				}
			}
		}
	}
	workers.SetLimit(transport.Slots)
	for _, batch := range cut(items, spread) {
		workers.Go(func() error {
			try(batch, 0)
			return nil
		})
	}
	_ = workers.Wait() // failures went to fail
}

// outage notices that a forge is down, so that the remaining batches don't each wait to find out.
type outage struct {
	mu     sync.Mutex
	streak int
	last   error
}

func (o *outage) note(err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.streak++
	o.last = err
	if err == nil {
		o.streak = 0
	}
}

func (o *outage) err() error {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.streak < transport.Slots {
		return nil
	}
	return o.last
}
