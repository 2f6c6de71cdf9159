package state

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"tatara/internal/ledger"
)

// Record is all that a project remembers between runs, but for plans. The dashboard and each
// cache hold a copy, and any two copies can be merged. No method changes a record.
type Record struct {
	// Began is when the counting began, and Damaged is when a dashboard's copy was last found unreadable.
	Began   time.Time     `json:"began,omitzero"`
	Damaged time.Time     `json:"damaged,omitzero"`
	Ledger  ledger.Ledger `json:"ledger"`
	// Memories has an entry for each activity and set of repositories. Areas, whose
	// values are the JSON of a codemap.Memory, and Troubles have one for each activity.
	Memories Entries[Memory]          `json:"memories,omitempty"`
	Areas    Entries[json.RawMessage] `json:"areas,omitempty"`
	Troubles Entries[Trouble]         `json:"troubles,omitempty"`
	// Counts has an entry for the open proposals, and one for the open changes.
	Counts Entries[Counts] `json:"counts,omitempty"`
}

// Trouble is the failure of an activity's last run. It is zero after a run that ended well.
type Trouble struct {
	Since time.Time `json:"since,omitzero"`
	Cause string    `json:"cause,omitempty"`
	// RunURL is the first CI run that failed for this cause.
	RunURL string `json:"runURL,omitempty"`
}

// Entries are values by name. Of two values for a name, the later wins.
type Entries[T any] map[string]Entry[T]

// Entry is a value and when it was set, in milliseconds since 1970.
type Entry[T any] struct {
	Stamp int64 `json:"stamp"`
	Value T     `json:"value"`
}

// keptEntries bounds the names, of which each new set of repositories adds one.
const keptEntries = 8

// Merge joins two copies of a record. Neither their order nor a repetition changes the result.
func Merge(a, b Record) Record {
	merged := Record{
		Began: a.Began, Damaged: a.Damaged, Ledger: ledger.Merge(a.Ledger, b.Ledger),
		Memories: a.Memories.merge(b.Memories), Areas: a.Areas.merge(b.Areas), Troubles: a.Troubles.merge(b.Troubles),
		Counts: a.Counts.merge(b.Counts),
	}
	if a.Began.IsZero() || !b.Began.IsZero() && b.Began.Before(a.Began) {
		merged.Began = b.Began
	}
	if b.Damaged.After(a.Damaged) {
		merged.Damaged = b.Damaged
	}
	return merged
}

// Covers reports whether r knows all that other does, though perhaps with names left out or in less detail.
func (r Record) Covers(other Record) bool {
	return bytes.Equal(Merge(r, r).outline(), Merge(r, other).outline())
}

// outline is the record with stamps in place of its entries' values.
func (r Record) outline() []byte {
	r.Memories = r.Memories.Map(func(Memory) Memory { return Memory{} })
	r.Areas = r.Areas.Map(func(json.RawMessage) json.RawMessage { return nil })
	r.Troubles = r.Troubles.Map(func(Trouble) Trouble { return Trouble{} })
	r.Counts = r.Counts.Map(func(Counts) Counts { return nil })
	return encoded(r)
}

// Map returns the entries with other values and the same stamps.
func (e Entries[T]) Map(change func(T) T) Entries[T] {
	changed := Entries[T]{}
	for name, entry := range e {
		changed[name] = Entry[T]{Stamp: entry.Stamp, Value: change(entry.Value)}
	}
	return changed
}

// successor returns an entry that replaces the one with a name, even where another machine's clock was ahead.
func (e Entries[T]) successor(name string, value T) Entries[T] {
	return Entries[T]{name: {Stamp: max(time.Now().UnixMilli(), e[name].Stamp+1), Value: value}}
}

func (e Entries[T]) merge(others Entries[T]) Entries[T] {
	merged := Entries[T]{}
	maps.Copy(merged, e)
	for name, entry := range others {
		rival, known := merged[name]
		if !known || entry.replaces(rival) {
			merged[name] = entry
		}
	}
	newestFirst := slices.SortedFunc(maps.Keys(merged), func(a, b string) int {
		return cmp.Or(cmp.Compare(merged[b].Stamp, merged[a].Stamp), cmp.Compare(a, b))
	})
	for _, name := range newestFirst[min(len(newestFirst), keptEntries):] {
		delete(merged, name)
	}
	return merged
}

// replaces prefers, of two forms of one value, the longer: a dashboard may hold it shortened.
func (e Entry[T]) replaces(rival Entry[T]) bool {
	if e.Stamp != rival.Stamp {
		return e.Stamp > rival.Stamp
	}
	own := encoded(e.Value)
	other := encoded(rival.Value)
	return cmp.Or(cmp.Compare(len(own), len(other)), bytes.Compare(own, other)) > 0
}

// encoded is for comparing. What was read from JSON, or is made of plain values, can always be written as JSON.
func encoded[T any](value T) []byte {
	data, _ := json.Marshal(value)
	return data
}
