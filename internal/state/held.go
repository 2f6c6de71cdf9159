package state

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"tatara/internal/marker"
	"tatara/internal/plan"
)

// A plan that waits for a later run has a file of its own, and is known by when it was made, since a person may edit the rest.
const stampFormat = "-20060102-150405.000"

// Held is a plan that was paid for, and that waits for a later run.
type Held struct {
	Plan plan.Plan `json:"plan"`
	// Focus is that of the run which made a plan that waits for the checker.
	Focus string `json:"focus,omitempty"`

	path string
}

// queue is the files of the plans that wait for the same thing. Earlier releases named
// theirs after the project's name and repositories, and gave them the extension oldExt.
type queue struct {
	prefix, ext, oldExt string
}

var pendingQueue = queue{ext: ".pending-1", oldExt: ".json"}

func uncheckedQueue(dryRun bool) queue {
	q := queue{ext: ".unchecked-1", oldExt: ".unchecked"}
	if dryRun {
		q.prefix = "dry-run-"
	}
	return q
}

// Pending returns the plans that earlier runs could not finish writing, oldest first.
func (s *Store) Pending() []Held { return s.held(pendingQueue) }

// Hold makes a plan pending, in place of any earlier form of it.
func (s *Store) Hold(p plan.Plan) error { return s.hold(pendingQueue, Held{Plan: p}, p.IsSensitive()) }

// Release ends a plan's time as pending.
func (s *Store) Release(p plan.Plan) { s.release(pendingQueue, p.CreatedAt, "") }

// Unchecked returns the plans that the checker has given no verdict on, oldest first.
func (s *Store) Unchecked(dryRun bool) []Held { return s.held(uncheckedQueue(dryRun)) }

// SetUnchecked keeps a plan for the checker. Until its verdict, the plan counts as sensitive.
func (s *Store) SetUnchecked(dryRun bool, held Held) error {
	return s.hold(uncheckedQueue(dryRun), held, true)
}

// DropUnchecked forgets such a plan.
func (s *Store) DropUnchecked(dryRun bool, p plan.Plan) {
	s.release(uncheckedQueue(dryRun), p.CreatedAt, "")
}

func (s *Store) held(q queue) []Held {
	var all []Held
	for _, path := range s.list(q.prefix+s.projectName(), q.ext) {
		all = append(all, loadHeld(path))
	}
	for _, path := range s.list(q.prefix+s.activity+"-", q.oldExt) {
		if held := loadHeld(path); strings.Contains(filepath.Base(path), s.name) || s.namesProject(held.Plan) {
			all = append(all, held)
		}
	}
	all = slices.DeleteFunc(all, func(held Held) bool { return held.Plan.Empty() })
	slices.SortStableFunc(all, func(a, b Held) int { return a.Plan.CreatedAt.Compare(b.Plan.CreatedAt) })
	return all
}

// namesProject tells by its content whether a plan of an earlier release is this project's.
func (s *Store) namesProject(p plan.Plan) bool {
	return !s.owner.hasDefaultName() && marker.ProjectID(p.Project) == s.owner.Name && s.extent.meets(extentOf(p.Repos()))
}

// loadHeld gives an empty plan for a file that can't be read. Earlier releases stored a pending plan as a plan file.
func loadHeld(path string) Held {
	held := Held{path: path}
	data, _ := read(path)
	if p, err := plan.Decode(data); err == nil {
		held.Plan = p
	} else if json.Unmarshal(data, &held) != nil {
		return Held{}
	}
	return held
}

func (s *Store) hold(q queue, held Held, secret bool) error {
	path := s.stampedPath(q.prefix, held.Plan.CreatedAt, q.ext)
	if err := save(s, path, held, secret); err != nil {
		return err
	}
	s.release(q, held.Plan.CreatedAt, path)
	return nil
}

func (s *Store) release(q queue, made time.Time, except string) {
	for _, held := range s.held(q) {
		if held.path != except && held.Plan.CreatedAt.Equal(made) {
			_ = os.Remove(held.path)
		}
	}
}

func (s *Store) stampedPath(prefix string, made time.Time, ext string) string {
	return s.statePath(prefix + s.projectName() + made.UTC().Format(stampFormat) + ext)
}
