// Package parallel runs the same work on many items at once.
package parallel

import "sync"

// Each runs do on all items at once, and waits for them. It sets no bound, since a forge's transport bounds its requests.
func Each[T any](items []T, do func(i int, item T)) {
	var group sync.WaitGroup
	for i, item := range items {
		group.Go(func() { do(i, item) })
	}
	group.Wait()
}
