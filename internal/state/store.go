// Package state holds the locks that keep runs apart, and what is remembered between runs.
// The dashboard holds a copy of the record. All else lies only in the cache folder:
//
//	locks/  one file for each project and activity, and one for writing
//	state/  which project is which, the record, the last survey, and the plans that wait; CI carries this between runs
//	kept/   plans and patches that were paid for and not published
package state

import (
	"context"
	"fmt"
	"log/slog"
	"os"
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
	// id is in the names of the project's files. It is found by owner and extent.
	id     string
	owner  Owner
	extent extent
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

// Open finds an activity's store, for a run over a project or a part of it. Take its LockRun before changing anything in it.
func Open(ctx context.Context, whole, part *config.Config, ci config.CI, activity string, log *slog.Logger) (*Store, error) {
	dir, err := CacheDir()
	if err != nil {
		return nil, err
	}
	s := newStore(ctx, dir, whole)
	s.activity = activity
	s.name = activity + "-" + reposID(part)
	s.maybePublic = ci.Plain && ci.Visibility != forge.Private
	s.log = log
	unlock, err := s.lock(ctx, "projects", "")
	if err != nil {
		return nil, err
	}
	defer unlock()
	s.registerProject()
	return s, nil
}

func newStore(ctx context.Context, dir string, cfg *config.Config) *Store {
	return &Store{dir: dir, project: cfg.Project, owner: ownerOf(ctx, cfg), extent: extentOf(cfg.RepoURLs())}
}

// reposID tells apart runs over different repositories of one project.
func reposID(cfg *config.Config) string {
	return marker.ID(append(cfg.RepoURLs(), strings.ToLower(cfg.Project))...)
}

// Look finds a project's store only to read its record. It needs no cache folder.
func Look(ctx context.Context, cfg *config.Config) *Store {
	dir, _ := config.CacheDir()
	s := newStore(ctx, dir, cfg)
	s.findProject()
	return s
}

// Owner is the project whose store this is.
func (s *Store) Owner() Owner { return s.owner }

// Dir is the whole cache folder, which the agent must not reach.
func (s *Store) Dir() string { return s.dir }

// projectName is the same for all runs of the activity on the project, whichever repositories they cover.
func (s *Store) projectName() string { return s.activity + "-" + s.id }

// LockRun waits until no other run of the activity works on the project.
func (s *Store) LockRun(ctx context.Context) (unlock func(), err error) {
	return s.lock(ctx, s.projectName(), fmt.Sprintf("Another %s of %s is running on this machine; waiting for it to finish", s.activity, s.project))
}

// LockWrites waits until no other run on this machine is between its last look at a forge and its writes.
func (s *Store) LockWrites(ctx context.Context) (unlock func(), err error) {
	return s.lock(ctx, "writing", "Another run on this machine is writing; waiting for it to finish")
}

// lock takes a lock. One that is only ever held for a moment needs no message for the wait.
func (s *Store) lock(ctx context.Context, name, waiting string) (unlock func(), err error) {
	lock := flock.New(filepath.Join(s.dir, "locks", name))
	locked, err := lock.TryLock()
	if err == nil && !locked {
		if waiting != "" {
			s.log.Info(waiting)
			s.log.Log(ctx, report.Tick, "Waiting")
		}
		_, err = lock.TryLockContext(ctx, 100*time.Millisecond)
	}
	if err != nil {
		return nil, fmt.Errorf("waiting for the lock %s: %w", lock.Path(), err)
	}
	return func() { _ = lock.Close() }, nil
}

func (s *Store) statePath(file string) string { return filepath.Join(s.dir, "state", file) }

// list returns the paths of the files in state/ whose names start and end as given.
func (s *Store) list(prefix, suffix string) []string {
	entries, _ := os.ReadDir(s.statePath("")) // with no folder, nothing is remembered
	var paths []string
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), prefix) && strings.HasSuffix(entry.Name(), suffix) {
			paths = append(paths, s.statePath(entry.Name()))
		}
	}
	return paths
}
