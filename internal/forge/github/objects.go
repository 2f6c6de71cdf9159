package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"tatara/internal/forge"
	"tatara/internal/forge/internal/batch"
	"tatara/internal/forge/internal/gql"
	"tatara/internal/forge/transport"
)

// commitEntries is a commit, with an alias for each path that was asked for.
type commitEntries struct {
	Object map[string]*struct{ Oid string }
}

func pathAlias(i int) string { return fmt.Sprint("p", i) }

// ObjectIDs implements forge.Watcher.
func (c *Client) ObjectIDs(ctx context.Context, snapshots []forge.Snapshot) []forge.Objects {
	objects := make([]forge.Objects, len(snapshots))
	for i, answer := range gql.All[commitEntries](ctx, c.graphql, batch.Spread{Least: 40, Most: 40}, snapshots, entriesField) {
		objects[i] = objectsOf(snapshots[i], answer)
		objects[i].Err = transport.Describe(objects[i].Err, "reading commit %s of %s", snapshots[i].Commit, snapshots[i].Repo)
	}
	return objects
}

// entriesField names the commit by an expression: a malformed oid would fail the whole query.
func entriesField(snapshot forge.Snapshot) string {
	var entries strings.Builder
	for i, path := range snapshot.Paths {
		fmt.Fprintf(&entries, " %s: file(path: %s) { oid }", pathAlias(i), gql.String(path))
	}
	return inRepository(snapshot.Repo, fmt.Sprintf("object(expression: %s) { ... on Commit { tree { oid }%s } }", gql.String(snapshot.Commit), &entries))
}

func objectsOf(snapshot forge.Snapshot, result gql.Answer[commitEntries]) forge.Objects {
	if result.Failure != nil || len(result.Value.Object) == 0 {
		return forge.Objects{Err: cmp.Or(result.Failure, result.Errors.OrNotFound())}
	}
	ids := map[string]string{}
	for i, path := range snapshot.Paths {
		if entry := result.Value.Object[pathAlias(i)]; entry != nil {
			ids[path] = entry.Oid
		}
	}
	// A path that doesn't exist comes with an error of its own.
	others := slices.DeleteFunc(result.Errors, func(e *gql.Error) bool { return errors.Is(e, forge.ErrNotFound) })
	return forge.Objects{IDs: ids, Err: others.First()}
}
