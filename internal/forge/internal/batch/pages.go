package batch

import "tatara/internal/fault"

// Pages reads a REST list to its end. read is given the zero cursor
// first, and returns the cursor of the next page, or zero to stop.
func Pages[C comparable, T any](read func(cursor C) (items []T, next C, err error)) ([]T, error) {
	var all []T
	var cursor, none C
	asked := map[C]bool{}
	for !asked[cursor] {
		asked[cursor] = true
		items, next, err := read(cursor)
		if err != nil {
			return nil, err
		}
		all = append(all, items...)
		if next == none {
			return all, nil
		}
		cursor = next
	}
	return nil, fault.Passing.Errorf("the forge sent the same page twice")
}
