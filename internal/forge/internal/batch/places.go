package batch

// Places returns the indices of items, for work that fills in a second list.
func Places[T any](items []T) []int {
	places := make([]int, len(items))
	for i := range places {
		places[i] = i
	}
	return places
}
