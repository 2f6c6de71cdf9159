package pipeline

import (
	"context"

	"tatara/internal/survey"
)

// Checkup is Survey for only what shows whether a run could work. It leaves the cache alone.
func (e *Env) Checkup(ctx context.Context) (*survey.Project, error) {
	return e.look(ctx, func(ctx context.Context, surveyor *survey.Surveyor) (*survey.Project, error) {
		return surveyor.Checkup(ctx)
	})
}
