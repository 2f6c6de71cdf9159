package rights

import (
	"context"
	"maps"
	"slices"

	"tatara/internal/forge"
	"tatara/internal/parallel"
)

// Share fills in the rights of each standing that has no error. Repositories with equal
// keys agree in all that rights depend on, so only the first of them is asked.
func Share[K comparable](ctx context.Context, repos []forge.Repo, keys []K, standings []forge.Standing,
	ask func(context.Context, forge.Repo) (forge.Rights, error)) {
	alike := map[K][]int{}
	for i, key := range keys {
		if standings[i].Err == nil {
			alike[key] = append(alike[key], i)
		}
	}
	parallel.Each(slices.Collect(maps.Values(alike)), func(_ int, members []int) {
		found, err := ask(ctx, repos[members[0]])
		for _, i := range members {
			standings[i].Rights = found
			standings[i].Err = err
		}
	})
}
