package state

import (
	"path/filepath"

	"tatara/internal/config"
	"tatara/internal/files"
	"tatara/internal/plan"
)

// Keep saves a plan for a person to apply, and returns its file.
func (s *Store) Keep(p plan.Plan) (string, error) {
	path := s.keptPath(p, ".json")
	return path, SavePlan(path, p)
}

// KeepPatch saves the patch of a plan's change, and returns its file.
func (s *Store) KeepPatch(p plan.Plan) (string, error) {
	path := s.keptPath(p, ".patch")
	return path, files.Write(path, p.Change.Patch)
}

func (s *Store) keptPath(p plan.Plan, ext string) string {
	if p.Decline != nil {
		ext = "-decline" + ext // one run can leave both a refused change and the comment that says so
	}
	return filepath.Join(s.dir, "kept", s.activity+p.CreatedAt.Format(stampFormat)+ext)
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

// SavePlan writes a plan file.
func SavePlan(path string, p plan.Plan) error {
	data, err := p.Encode()
	if err != nil {
		return err
	}
	return files.Write(path, data)
}
