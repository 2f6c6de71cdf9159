package state

import (
	"encoding/json"

	"tatara/internal/codemap"
)

// Areas returns what the activity has examined in the project. What can't be read is forgotten.
func (s *Store) Areas(dryRun bool) codemap.Memory {
	var areas codemap.Memory
	_ = json.Unmarshal(s.areaEntries(dryRun)[s.activity].Value, &areas)
	return areas
}

// SetAreas replaces what Areas returns.
func (s *Store) SetAreas(dryRun bool, areas codemap.Memory) error {
	data, err := json.Marshal(areas)
	if err != nil {
		return err
	}
	news := Record{Areas: s.areaEntries(dryRun).successor(s.activity, data)}
	if dryRun {
		return s.addDryRun(news)
	}
	return s.Add(news)
}

func (s *Store) areaEntries(dryRun bool) Entries[json.RawMessage] {
	if dryRun {
		return s.mergeFiles(dryRunExt).Areas
	}
	return s.Record().Areas
}
