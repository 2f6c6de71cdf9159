package activity

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"tatara/internal/config"
	"tatara/internal/files"
	"tatara/internal/marker"
	"tatara/internal/plan"
	"tatara/internal/report"
)

// store is one project's and activity's part of the cache folder, held under its lock:
//
//	locks/  one file a project and activity
//	state/  the fingerprint, and the plan being written; CI carries this between runs
//	kept/   plans and patches that were paid for and not published
type store struct {
	dir  string
	name string
	lock *flock.Flock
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

// openStore waits for its turn.
func openStore(ctx context.Context, cfg *config.Config, activity plan.Activity, log *slog.Logger) (*store, error) {
	dir, err := CacheDir()
	if err != nil {
		return nil, err
	}
	project := strings.ToLower(cfg.Project)
	// Runs over different repositories of one project take turns, but keep their own state.
	var repos []string
	for _, address := range cfg.Repos {
		repos = append(repos, strings.ToLower(cfg.Hosts.URL(address)))
	}
	slices.Sort(repos)
	s := &store{
		dir: dir, name: string(activity) + "-" + marker.ID(append(repos, project)...),
		lock: flock.New(filepath.Join(dir, "locks", string(activity)+"-"+marker.ID(project))),
	}
	locked, err := s.lock.TryLock()
	if err == nil && !locked {
		log.Info(fmt.Sprintf("Another %s of %s is running on this machine; waiting for it to finish", activity, cfg.Project))
		log.Log(ctx, report.Tick, "Waiting")
		_, err = s.lock.TryLockContext(ctx, 100*time.Millisecond)
	}
	if err != nil {
		return nil, fmt.Errorf("waiting for the lock %s: %w", s.lock.Path(), err)
	}
	return s, nil
}

func (s *store) close() { _ = s.lock.Close() }

func (s *store) state(ext string) string { return filepath.Join(s.dir, "state", s.name+ext) }

// fingerprint is "" when there is none to read, which costs one scan.
func (s *store) fingerprint() string {
	data, _ := os.ReadFile(s.state(".fingerprint"))
	return string(data)
}

func (s *store) remember(fingerprint string) error {
	return files.Write(s.state(".fingerprint"), []byte(fingerprint))
}

func (s *store) pending() (plan.Plan, bool) {
	p, err := LoadPlan(s.state(".json"))
	return p, err == nil
}

func (s *store) setPending(p plan.Plan) error { return savePlan(s.state(".json"), p) }

func (s *store) dropPending() { _ = os.Remove(s.state(".json")) }

func (s *store) kept(p plan.Plan, ext string) string {
	if p.Decline != nil {
		ext = "-decline" + ext // one run can leave both a refused change and the comment that says so
	}
	return filepath.Join(s.dir, "kept", string(p.Activity)+p.CreatedAt.Format("-20060102-150405.000")+ext)
}

func (s *store) keep(p plan.Plan) (string, error) {
	return s.kept(p, ".json"), savePlan(s.kept(p, ".json"), p)
}

func (s *store) keepPatch(p plan.Plan) (string, error) {
	return s.kept(p, ".patch"), files.Write(s.kept(p, ".patch"), p.Change.Patch)
}

// LoadPlan reads a plan file.
func LoadPlan(path string) (plan.Plan, error) {
	data, err := files.Read(path, plan.MaxFileSize)
	if err != nil {
		return plan.Plan{}, config.Errorf("%w", err)
	}
	p, err := plan.Decode(data)
	if err != nil {
		return p, config.Errorf("the plan %s is refused: %w", path, err)
	}
	return p, nil
}

func savePlan(path string, p plan.Plan) error {
	data, err := p.Encode()
	if err != nil {
		return err
	}
	return files.Write(path, data)
}
