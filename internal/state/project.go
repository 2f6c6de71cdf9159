package state

import (
	"bytes"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"tatara/internal/marker"
)

// A project's files in the cache carry an id that outlasts edits of its settings. The file state/ID.project-1 says whose the id is.
const projectExt = ".project-1"

// knownProject is the content of that file.
type knownProject struct {
	Identity
	Extent extent `json:"extent"`
}

// extent is a project's entries of repos, and the groups above them, as sets of digests.
type extent struct {
	Entries map[string]bool `json:"entries"`
	Groups  map[string]bool `json:"groups"`
}

func extentOf(urls []string) extent {
	e := extent{Entries: map[string]bool{}, Groups: map[string]bool{}}
	for _, url := range urls {
		_, entry, _ := strings.Cut(strings.ToLower(url), "://")
		e.Entries[marker.ID(entry)] = true
		for group := path.Dir(entry); strings.Contains(group, "/"); group = path.Dir(group) {
			e.Groups[marker.ID(group)] = true
		}
	}
	return e
}

// meets reports whether two extents have a repository in common, also through a wildcard.
func (e extent) meets(other extent) bool {
	return intersect(e.Entries, other.Entries) || intersect(e.Entries, other.Groups) || intersect(e.Groups, other.Entries)
}

func intersect(a, b map[string]bool) bool {
	for key := range a {
		if b[key] {
			return true
		}
	}
	return false
}

// findProject sets the store's id, and returns what the cache knew of the project.
func (s *Store) findProject() knownProject {
	known := map[string]knownProject{}
	for _, file := range s.list("", projectExt) {
		known[strings.TrimSuffix(filepath.Base(file), projectExt)] = load[knownProject](file)
	}
	// A dashboard is looked for only in the project's repositories. Here that is a condition of its own.
	strongestFirst := []func(knownProject) bool{
		func(p knownProject) bool { return s.owner.sharesHome(p.Identity) && p.Name == s.owner.Name },
		func(p knownProject) bool { return s.extent.meets(p.Extent) && s.owner.sharesHome(p.Identity) },
		func(p knownProject) bool { return s.extent.meets(p.Extent) && s.owner.Is(p.Identity) },
		func(p knownProject) bool {
			return s.extent.meets(p.Extent) && s.owner.Was(p.Identity) && len(p.Homes) == 0
		},
	}
	for _, matches := range strongestFirst {
		for _, id := range slices.Sorted(maps.Keys(known)) {
			if matches(known[id]) {
				s.id = id
				return known[id]
			}
		}
	}
	// Earlier releases kept the record under the digest of the name, so the first project with a name gets that.
	s.id = s.owner.Name
	for known[s.id].Name != "" {
		s.id = marker.ID(s.id)
	}
	return knownProject{}
}

// registerProject is findProject, and notes what the project is now.
func (s *Store) registerProject() {
	before := s.findProject()
	after := knownProject{Identity: s.owner.Update(before.Identity), Extent: s.extent}
	if len(s.owner.Homes) == 0 { // a run with no settings file may cover only a part of the project
		after.Extent = extentOf(nil)
		for _, part := range []extent{before.Extent, s.extent} {
			maps.Copy(after.Extent.Entries, part.Entries)
			maps.Copy(after.Extent.Groups, part.Groups)
		}
	}
	if !bytes.Equal(encoded(before), encoded(after)) {
		_ = save(s, s.statePath(s.id+projectExt), after, false) // where the folder can't be written, each later write says so
	}
}
