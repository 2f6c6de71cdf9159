// Package state holds the locks that keep runs apart, and what is remembered between runs.
// The dashboard holds a copy of the record. All else lies only in the cache folder:
//
//	locks/  one file for each project and activity, and one for writing
//	state/  the record, the last survey, and the plans that are still to be written; CI carries this between runs
//	kept/   plans and patches that were paid for and not published
package state

import (
	"context"
	"fmt"
	"log/slog"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"tatara/internal/config"
	"tatara/internal/files"
	"tatara/internal/forge"
	"tatara/internal/marker"
	"tatara/internal/report"
)

// Store is one project's and one activity's part of the cache folder.
type Store struct {
	dir      string
	activity string
	project  string
	// name tells apart runs over different repositories of one project.
	name string
	// maybePublic is set in a CI job whose cache strangers may be able to read.
	maybePublic bool
	// learned is what this run has read on the dashboard or has added itself.
	learned Record
	log     *slog.Logger
}

// CacheDir returns the cache folder, once it is sure that a run can use it.
func CacheDir() (string, error) {
	dir, err := config.CacheDir()
	if err != nil {
		return "", err
	}
	if err := files.CheckWritable(filepath.Join(dir, "locks", "probe")); err != nil {
		return "", config.Errorf("the cache folder can't be used (%w): set TATARA_CACHE_DIR", err)
	}
	return dir, nil
}

// Open finds an activity's store. Take its LockRun before changing anything in it.
func Open(cfg *config.Config, ci config.CI, activity string, log *slog.Logger) (*Store, error) {
	dir, err := CacheDir()
	if err != nil {
		return nil, err
	}
	name := activity + "-" + reposID(cfg)
	return &Store{dir: dir, activity: activity, project: cfg.Project, name: name, maybePublic: ci.Plain && ci.Visibility != forge.Private, log: log}, nil
}

// reposID tells apart runs over different repositories of one project.
func reposID(cfg *config.Config) string {
	return marker.ID(append(cfg.RepoURLs(), strings.ToLower(cfg.Project))...)
}

// Look finds a project's store only to read its record. It needs no cache folder.
func Look(cfg *config.Config) *Store {
	dir, _ := config.CacheDir()
	return &Store{dir: dir, project: cfg.Project}
}

// Dir is the whole cache folder, which the agent must not reach.
func (s *Store) Dir() string { return s.dir }

// projectName is the same for all runs of the activity on the project, whichever repositories they cover.
func (s *Store) projectName() string { return s.activity + "-" + s.projectID() }

func (s *Store) projectID() string { return marker.ProjectID(s.project) }

// LockRun waits until no other run of the activity works on the project.
func (s *Store) LockRun(ctx context.Context) (unlock func(), err error) {
	return s.lock(ctx, s.projectName(), fmt.Sprintf("Another %s of %s is running on this machine; waiting for it to finish", s.activity, s.project))
}

// LockWrites waits until no other run on this machine is between its last look at a forge and its writes.
func (s *Store) LockWrites(ctx context.Context) (unlock func(), err error) {
	return s.lock(ctx, "writing", "Another run on this machine is writing; waiting for it to finish")
}

func (s *Store) lock(ctx context.Context, name, waiting string) (unlock func(), err error) {
	lock := flock.New(filepath.Join(s.dir, "locks", name))
	locked, err := lock.TryLock()
	if err == nil && !locked {
		s.log.Info(waiting)
		s.log.Log(ctx, report.Tick, "Waiting")
		_, err = lock.TryLockContext(ctx, 100*time.Millisecond)
	}
	if err != nil {
		return nil, fmt.Errorf("waiting for the lock %s: %w", lock.Path(), err)
	}
	return func() { _ = lock.Close() }, nil
}

func (s *Store) statePath(file string) string { return filepath.Join(s.dir, "state", file) }
