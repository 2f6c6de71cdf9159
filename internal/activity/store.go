package activity

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"tatara/internal/config"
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
	if err := tryWrite(filepath.Join(dir, "locks", "probe")); err != nil {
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
	return writeFile(s.state(".fingerprint"), []byte(fingerprint))
}

func (s *store) pending() (plan.Plan, bool) {
	p, err := LoadPlan(s.state(".json"))
	return p, err == nil
}

func (s *store) setPending(p plan.Plan) error { return savePlan(s.state(".json"), p) }

func (s *store) dropPending() { _ = os.Remove(s.state(".json")) }

func (s *store) kept(p plan.Plan, ext string) string {
	return filepath.Join(s.dir, "kept", string(p.Activity)+p.CreatedAt.Format("-20060102-150405.000")+ext)
}

func (s *store) keep(p plan.Plan) (string, error) {
	return s.kept(p, ".json"), savePlan(s.kept(p, ".json"), p)
}

func (s *store) keepPatch(p plan.Plan) (string, error) {
	return s.kept(p, ".patch"), writeFile(s.kept(p, ".patch"), p.Change.Patch)
}

// LoadPlan reads a plan file.
func LoadPlan(path string) (plan.Plan, error) {
	data, err := config.ReadLimited(path, plan.MaxFileSize)
	if err != nil {
		return plan.Plan{}, err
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
	return writeFile(path, data)
}

// writeFile replaces a file in one step, so that a kill never leaves half of one.
func writeFile(path string, data []byte) error {
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		return os.WriteFile(path, data, 0o600) // a link or a device, such as /dev/stdout, must stay one
	}
	temp, err := createBeside(path)
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	_, err = temp.Write(data)
	if err := errors.Join(err, temp.Close()); err != nil {
		return err
	}
	return os.Rename(temp.Name(), path)
}

func createBeside(path string) (*os.File, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	return os.CreateTemp(filepath.Dir(path), ".tatara-*")
}

// checkWritable finds a bad --out before the model is paid for.
func checkWritable(path string) error {
	if path == "" {
		return nil
	}
	info, err := os.Stat(path)
	if strings.HasSuffix(path, "/") || err == nil && info.IsDir() {
		return config.Errorf("--out %s is a folder: give a file's name", path)
	}
	if err == nil && !info.Mode().IsRegular() {
		return nil
	}
	if err := tryWrite(path); err != nil {
		return config.Errorf("--out %s can't be written: %w", path, err)
	}
	return nil
}

func tryWrite(path string) error {
	temp, err := createBeside(path)
	if err != nil {
		return err
	}
	return errors.Join(temp.Close(), os.Remove(temp.Name()))
}
