package gql

import (
	"context"

	"tatara/internal/forge"
	"tatara/internal/forge/transport"
)

// EnsureLabels looks all labels up in one query and creates the missing ones.
// field selects `label { id }` of the repository, for one name.
func EnsureLabels(ctx context.Context, client Client, repo forge.Repo, labels []forge.Label, field func(name string) string, create func(forge.Label) error) error {
	if len(labels) == 0 {
		return nil
	}
	results, err := each[struct{ Label *struct{} }](ctx, client, labels, func(label forge.Label) string { return field(label.Name) })
	if err != nil {
		return transport.Describe(err, "creating labels in %s", repo.Path)
	}
	for i, result := range results {
		err := result.Err()
		if err == nil && result.Value.Label == nil {
			err = transport.Describe(create(labels[i]), "%s", labels[i].Name)
		}
		if err != nil {
			return transport.Describe(err, "creating labels in %s", repo.Path)
		}
	}
	return nil
}
