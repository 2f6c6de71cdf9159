package state

import "maps"

// Counts holds a number for each repository, by a digest of its name. Those with none are left out.
type Counts map[string]int

// Counts returns what was last counted under a name.
func (s *Store) Counts(name string) Counts { return s.Record().Counts[name].Value }

// UpdateCounts replaces the counts of some repositories, and keeps those of the others.
func (s *Store) UpdateCounts(name string, news Counts) error {
	entries := s.Record().Counts
	counts := Counts{}
	maps.Copy(counts, entries[name].Value)
	maps.Copy(counts, news)
	maps.DeleteFunc(counts, func(_ string, n int) bool { return n == 0 })
	if maps.Equal(counts, entries[name].Value) {
		return nil
	}
	return s.Add(Record{Counts: entries.successor(name, counts)})
}
