package pipeline

import (
	"context"
	"sync"
	"time"

	"tatara/internal/fault"
	"tatara/internal/state"
)

// An edit of the dashboard is sure only once it was read back after some seconds. For
// a reservation that is done while the agent starts, unless the month's money is short.

// confirmation is that reading back, in the background. Until done is closed, only it uses the board.
type confirmation struct {
	// hurry ends it early, and leaves the check to the dashboard's next update.
	hurry, done chan struct{}
	merged      state.Record
	err         error
	// funded is cancelled if it finds that other runs took the money at the same moment.
	funded context.Context
}

var errOutbid = fault.Passing.Errorf("other runs that started at the same moment have taken the month's money")

// writeReservation returns once the run's reservation is on the dashboard, and the store knows those that were there before.
func (r *Run) writeReservation(ctx context.Context) {
	if r.board.Board == nil || !r.Writes() {
		return
	}
	funded, revoke := context.WithCancelCause(context.Background())
	c := &confirmation{hurry: make(chan struct{}), done: make(chan struct{}), funded: funded}
	r.confirmation = c
	written := make(chan state.Record, 1)
	var first sync.Once
	pause := func(ctx context.Context, known state.Record, wait time.Duration) bool {
		first.Do(func() { written <- known })
		return sleep(c.hurry, wait) && ctx.Err() == nil
	}
	known := r.recordToSync()
	reserved := r.purse.charge
	go func() {
		defer close(c.done)
		c.merged, c.err = r.syncBoard(ctx, known, nil, pause)
		const cent = 0.01
		grant, granted := r.budget(c.merged.Ledger.Without(reserved.ID)).Grant(r.Definition.Finds)
		if !granted || grant.USD < reserved.USD-cent {
			revoke(errOutbid)
		}
	}()
	select {
	case known := <-written:
		r.Store.Learn(known)
	case <-c.done:
	}
	// Each activity can have a run that starts at the same moment.
	const rivals = 3
	if !r.budget(r.Store.Ledger(false)).HasRoomFor(rivals, r.Definition.Finds) {
		r.awaitConfirmation()
	}
}

// sleep reports whether a time passed before stop was closed.
func sleep(stop <-chan struct{}, wait time.Duration) bool {
	select {
	case <-stop:
		return false
	case <-time.After(wait):
		return true
	}
}

func (r *Run) awaitConfirmation() {
	c := r.confirmation
	r.confirmation = nil
	<-c.done
	r.takeSynced(c.merged, c.err)
}

// endConfirmation frees the board for another update, which then reads back for both.
func (r *Run) endConfirmation() {
	if r.confirmation != nil {
		close(r.confirmation.hurry)
		r.awaitConfirmation()
	}
}

// whileFunded returns a context that ends when the run's reservation turns out not to hold.
func (r *Run) whileFunded(ctx context.Context) (context.Context, func()) {
	if r.confirmation == nil {
		return ctx, func() {}
	}
	ctx, cancel := context.WithCancelCause(ctx)
	stop := context.AfterFunc(r.confirmation.funded, func() { cancel(errOutbid) })
	return ctx, func() {
		stop()
		cancel(nil)
	}
}
