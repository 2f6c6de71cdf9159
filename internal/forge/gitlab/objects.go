package gitlab

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"tatara/internal/forge"
	"tatara/internal/forge/internal/batch"
	"tatara/internal/forge/internal/gql"
	"tatara/internal/forge/transport"
)

const (
	// A field for files has a complexity of filesBaseCost, and one more for each path.
	filesBaseCost   = 8
	filesPerField   = 20
	filesCostPerAsk = 205
	foldersPerAsk   = 20
)

// entry is a file, which has an Oid, or a folder, whose object id is its Sha.
type entry struct{ Path, Oid, Sha string }

// objectsReading is one snapshot being read.
type objectsReading struct {
	forge.Snapshot
	forge.Objects
}

// ObjectIDs implements forge.Watcher. GitLab finds files by their paths, and folders only in the listings of their parents.
func (c *Client) ObjectIDs(ctx context.Context, snapshots []forge.Snapshot) []forge.Objects {
	readings := make([]*objectsReading, len(snapshots))
	for i, snapshot := range snapshots {
		readings[i] = &objectsReading{Snapshot: snapshot, Objects: forge.Objects{IDs: map[string]string{}}}
	}
	c.readFiles(ctx, readings)
	c.readFolders(ctx, readings)
	c.confirmCommits(ctx, readings)
	objects := make([]forge.Objects, len(snapshots))
	for i, r := range readings {
		objects[i] = forge.Objects{IDs: r.IDs, Err: transport.Describe(r.Err, "reading commit %s of %s", r.Commit, r.Repo)}
	}
	return objects
}

// entryList names some of a snapshot's files, or the subfolders of one of its folders.
type entryList struct {
	reading *objectsReading
	files   []string
	folder  string
}

// readEntries reads lists, and keeps those of their entries that were asked for.
func (c *Client) readEntries(ctx context.Context, keys []entryList, perRequest int, selection func(batch.Ask[entryList]) string) {
	lists := make([]*batch.List[entryList, entry], len(keys))
	for i, key := range keys {
		lists[i] = &batch.List[entryList, entry]{Key: key}
	}
	gql.Pager(c.graphql, batch.Spread{Least: perRequest, Most: perRequest}, func(ask batch.Ask[entryList]) string {
		return inProject(ask.Key.reading.Repo, selection(ask))
	}, entriesPage).Finish(ctx, lists...)
	for _, list := range lists {
		r := list.Key.reading
		r.Err = cmp.Or(r.Err, list.Err)
		for _, e := range list.Items {
			if slices.Contains(r.Paths, e.Path) {
				r.IDs[e.Path] = cmp.Or(e.Oid, e.Sha)
			}
		}
	}
}

// entriesPage reads a list that is null, with no error, where the ref or the folder doesn't exist.
func entriesPage(p *project, errs gql.Errors) batch.Page[entry] {
	entries := cmp.Or(p.Repository.Blobs, p.Repository.Tree.Trees)
	if entries == nil {
		return batch.Page[entry]{Err: errs.First()}
	}
	return gql.Whole(entries, errs, func(e *entry) (entry, bool) { return *e, true })
}

func (c *Client) readFiles(ctx context.Context, readings []*objectsReading) {
	var lists []entryList
	longest := 0
	for _, r := range readings {
		for paths := range slices.Chunk(r.Paths, filesPerField) {
			lists = append(lists, entryList{reading: r, files: paths})
			longest = max(longest, len(paths))
		}
	}
	c.readEntries(ctx, lists, filesCostPerAsk/(filesBaseCost+longest), func(ask batch.Ask[entryList]) string {
		return fmt.Sprintf("repository { blobs(ref: %s, paths: %s, first: %d) { nodes { path oid } } }",
			gql.String(ask.Key.reading.Commit), gql.Strings(ask.Key.files), len(ask.Key.files))
	})
}

func (c *Client) readFolders(ctx context.Context, readings []*objectsReading) {
	var lists []entryList
	for _, r := range readings {
		listed := map[string]bool{}
		for _, wanted := range r.Paths {
			folder, _ := path.Split(wanted)
			if r.Err == nil && r.IDs[wanted] == "" && !listed[folder] {
				listed[folder] = true
				lists = append(lists, entryList{reading: r, folder: strings.TrimSuffix(folder, "/")})
			}
		}
	}
	c.readEntries(ctx, lists, foldersPerAsk, func(ask batch.Ask[entryList]) string {
		return fmt.Sprintf("repository { tree(ref: %s, path: %s) { trees(%s) { %s nodes { path sha } } } }",
			gql.String(ask.Key.reading.Commit), gql.String(ask.Key.folder), gql.First(ask), gql.Forward)
	})
}

// confirmCommits tells a commit that has none of the paths from one that doesn't exist.
func (c *Client) confirmCommits(ctx context.Context, readings []*objectsReading) {
	empty := slices.DeleteFunc(slices.Clone(readings), func(r *objectsReading) bool { return r.Err != nil || len(r.IDs) > 0 })
	refs := make([]gitRef, len(empty))
	for i, r := range empty {
		refs[i] = gitRef{r.Repo, r.Commit}
	}
	for i, found := range c.resolve(ctx, refs) {
		empty[i].Err = found.err
		if found.err == nil && found.sha == "" {
			empty[i].Err = forge.ErrNotFound
		}
	}
}
