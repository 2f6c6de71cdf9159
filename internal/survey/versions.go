package survey

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"path"
	"slices"
	"strings"

	"tatara/internal/forge"
)

// FileQuery asks whether files or folders of a repository have changed since a commit.
type FileQuery struct {
	Repo   *Repo
	Commit string
	Paths  []string
}

// FileVersions holds digests of what the paths were at the commit, and are at the head that the survey saw.
// They are equal when nothing in the paths differs. Both are empty where the commit is the head, since nothing is read then.
type FileVersions struct {
	Then, Now string
	// Err is forge.ErrNotFound for a commit that the repository no longer has.
	Err error
}

// Versions answers the queries in order, in a few requests and with no clone.
func (p *Project) Versions(ctx context.Context, queries []FileQuery) []FileVersions {
	versions := make([]FileVersions, len(queries))
	var moved []int
	for i, query := range queries {
		versions[i].Err = query.Repo.reachable()
		switch {
		case versions[i].Err != nil:
		case query.Commit == "" || query.Repo.Head == "":
			versions[i].Err = fmt.Errorf("%w: %s has no commit to compare", forge.ErrNotFound, query.Repo.Name)
		case query.Commit != query.Repo.Head:
			moved = append(moved, i)
		}
	}
	eachForge(moved, func(i int) *Repo { return queries[i].Repo }, func(account *Account, places []int) {
		var snapshots []forge.Snapshot
		for _, i := range places {
			query := queries[i]
			snapshots = append(snapshots, query.snapshot(query.Commit), query.snapshot(query.Repo.Head))
		}
		objects := account.ObjectIDs(ctx, snapshots)
		for n, i := range places {
			query := queries[i]
			then := objects[2*n]
			now := objects[2*n+1]
			versions[i].Err = cmp.Or(then.Err, now.Err)
			if versions[i].Err == nil {
				versions[i].Then = query.digest(query.Commit, then)
				versions[i].Now = query.digest(query.Repo.Head, now)
			}
		}
	})
	return versions
}

// cleanPaths returns each path once, in order. The root of the repository is "".
func (q FileQuery) cleanPaths() []string {
	paths := make([]string, len(q.Paths))
	for i, name := range q.Paths {
		paths[i] = strings.TrimPrefix(path.Clean("/"+name), "/")
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

func (q FileQuery) snapshot(commit string) forge.Snapshot {
	belowRoot := slices.DeleteFunc(q.cleanPaths(), func(name string) bool { return name == "" })
	return forge.Snapshot{Repo: q.Repo.Path, Commit: commit, Paths: belowRoot}
}

// digest lets the commit stand for the root, whose own id GitLab doesn't give.
func (q FileQuery) digest(commit string, objects forge.Objects) string {
	const length = 8
	hash := sha256.New()
	for _, name := range q.cleanPaths() {
		id := objects.IDs[name]
		if name == "" {
			id = commit
		}
		fmt.Fprintf(hash, "%s\x00%s\x00", name, id)
	}
	return fmt.Sprintf("%x", hash.Sum(nil)[:length])
}
