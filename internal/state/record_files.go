package state

import (
	"context"

	"tatara/internal/ledger"
)

// Each activity keeps a copy of the project's record in a file of its own, so that no two runs write one file.
// Dry runs have further files, so that they move from target to target and never change what a real run does.
const (
	recordExt = ".record-1"
	dryRunExt = ".dry-run-record-1"
)

// Record returns all that this machine knows of the project.
func (s *Store) Record() Record { return Merge(s.learned, s.mergeFiles(recordExt)) }

// Learn takes in the dashboard's copy of the record, without saving it.
func (s *Store) Learn(record Record) { s.learned = Merge(s.learned, record) }

// Add merges news into the record, and saves the whole. The store knows the news even when saving fails.
func (s *Store) Add(news Record) error {
	s.Learn(news)
	return save(s, s.statePath(s.projectName()+recordExt), s.Record(), false)
}

func (s *Store) mergeFiles(ext string) Record {
	var merged Record
	for _, path := range s.list("", s.id+ext) {
		merged = Merge(merged, load[Record](path))
	}
	return merged
}

// recordOf returns the record that real runs change, or the one that dry runs do.
func (s *Store) recordOf(dryRun bool) Record {
	if dryRun {
		return s.mergeFiles(dryRunExt)
	}
	return s.Record()
}

func (s *Store) addTo(dryRun bool, news Record) error {
	if dryRun {
		return save(s, s.statePath(s.projectName()+dryRunExt), Merge(s.recordOf(dryRun), news), false)
	}
	return s.Add(news)
}

// Ledger returns the project's spending. For a dry run, it includes this machine's other dry runs.
func (s *Store) Ledger(dryRun bool) ledger.Ledger {
	booked := s.Record().Ledger
	if !dryRun {
		return booked
	}
	return ledger.Sum(booked, s.mergeFiles(dryRunExt).Ledger)
}

// Book enters a run's charge.
func (s *Store) Book(dryRun bool, charge ledger.Charge) error {
	return s.addTo(dryRun, Record{Began: charge.At, Ledger: s.recordOf(dryRun).Ledger.With(charge)})
}

// LockDashboard waits until no other run on this machine is between reading the project's dashboard and writing it.
func (s *Store) LockDashboard(ctx context.Context) (unlock func(), err error) {
	return s.lock(ctx, "dashboard-"+s.id, "Another run on this machine is updating the dashboard; waiting for it to finish")
}
