package survey

import (
	"context"

	"tatara/internal/forge"
	"tatara/internal/marker"
)

// Checkup reads what shows whether a run could work, in a few requests however large the repositories are.
// Each has its forge.Repo, its CI, and the open issues that carry the proposal label or that the bot wrote.
func (s *Surveyor) Checkup(ctx context.Context) (*Project, error) {
	return s.read(ctx, forge.SurveyRequest{Extent: forge.Checkup, ProposalLabel: marker.ProposalLabel}, Memory{})
}
