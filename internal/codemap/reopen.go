package codemap

import (
	"maps"
	"slices"
	"time"
)

// Reopen forgets the last visit in the hour up to a time. Its areas are then due, and their repository is next.
func (m *Memory) Reopen(upTo time.Time) {
	last := minuteOf(upTo.Add(-time.Hour))
	for _, r := range m.repos {
		for _, v := range r.visits {
			if v.at <= minuteOf(upTo) {
				last = max(last, v.at)
			}
		}
	}
	m.repos = maps.Clone(m.repos)
	for key, r := range m.repos {
		kept := slices.DeleteFunc(slices.Clone(r.visits), func(v visit) bool { return v.at == last })
		if len(kept) < len(r.visits) {
			r.visits = kept
			r.dueAt = 0
			r.turn = 0
			m.repos[key] = r
		}
	}
}
