package state

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"tatara/internal/codemap"
	"tatara/internal/markdown"
	"tatara/internal/marker"
)

// Memory is what keeps a run from paying for what an earlier one has learned.
type Memory struct {
	// Quiet is the fingerprint of the project at the last turn that ended well and wrote nothing.
	Quiet string `json:"quiet,omitempty"`
	// Failed is the fingerprint at the last final failure, and Cause is that failure.
	Failed string `json:"failed,omitempty"`
	Cause  string `json:"cause,omitempty"`
	// Unexplained holds, by a digest of each item, the first run in which it failed for an unknown cause.
	Unexplained map[string]time.Time `json:"unexplained,omitempty"`
}

const (
	// An unexplained failure this old no longer counts towards a second.
	forgiveAfter    = 30 * 24 * time.Hour
	keptUnexplained = 20
	causeChars      = 300
)

// Recall returns the memory. One that is missing or unreadable is empty, which costs one run.
func (s *Store) Recall() Memory { return s.Record().Memories[s.name].Value }

// Remember changes the memory.
func (s *Store) Remember(change func(*Memory)) error {
	memories := s.Record().Memories
	memory := memories[s.name].Value
	memory.Unexplained = maps.Clone(memory.Unexplained)
	change(&memory)
	memory.Cause = markdown.Truncate(memory.Cause, causeChars)
	if bytes.Equal(encoded(memory), encoded(memories[s.name].Value)) {
		return nil
	}
	return s.Add(Record{Memories: memories.successor(s.name, memory)})
}

// Repeated notes that an item failed for an unknown cause in the run of some time,
// and reports whether it did so in another run before.
func (s *Store) Repeated(item string, run time.Time) (repeated bool, err error) {
	key := marker.ID(item) // an item's key can name a repository
	err = s.Remember(func(m *Memory) {
		maps.DeleteFunc(m.Unexplained, func(_ string, first time.Time) bool { return run.Sub(first) > forgiveAfter })
		if first, ok := m.Unexplained[key]; ok {
			repeated = !first.Equal(run)
			return
		}
		if m.Unexplained == nil {
			m.Unexplained = map[string]time.Time{}
		}
		if len(m.Unexplained) >= keptUnexplained {
			oldest := slices.MinFunc(slices.Collect(maps.Values(m.Unexplained)), time.Time.Compare)
			maps.DeleteFunc(m.Unexplained, func(_ string, first time.Time) bool { return first.Equal(oldest) })
		}
		m.Unexplained[key] = run
	})
	return repeated, err
}

// InTrouble reports whether the activity's last run is noted as failed.
func (s *Store) InTrouble() bool { return !s.Record().Troubles[s.activity].Value.Since.IsZero() }

// SetTrouble notes how the activity's run ended. The same ending again changes nothing.
func (s *Store) SetTrouble(trouble Trouble) error {
	troubles := s.Record().Troubles
	last := troubles[s.activity].Value
	trouble.Cause = markdown.Brief(trouble.Cause, causeChars)
	// A public dashboard keeps no cause, so there any failure counts as the same one.
	sameCause := last.Cause == trouble.Cause || last.Cause == ""
	if last.Since.IsZero() == trouble.Since.IsZero() && sameCause {
		return nil
	}
	return s.Add(Record{Troubles: troubles.successor(s.activity, trouble)})
}

// AreasIn reads a value of a record's Areas. What can't be read is forgotten.
func AreasIn(stored json.RawMessage) codemap.Memory {
	var areas codemap.Memory
	_ = json.Unmarshal(stored, &areas)
	return areas
}

// Areas returns what the activity has examined in the project.
func (s *Store) Areas(dryRun bool) codemap.Memory {
	return AreasIn(s.recordOf(dryRun).Areas[s.activity].Value)
}

// SetAreas replaces what Areas returns.
func (s *Store) SetAreas(dryRun bool, areas codemap.Memory) error {
	return s.addTo(dryRun, Record{Areas: s.recordOf(dryRun).Areas.successor(s.activity, encoded(areas))})
}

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
