package survey

import (
	"context"

	"tatara/internal/forge"
	"tatara/internal/marker"
)

// Checkup reads what shows whether a run could work, in a few requests however large the repositories are.
// Each has its forge.Repo, its CI, and the open issues that carry the proposal label or that the bot wrote.
// A small project has its other open issues too. In a large one, an earlier account's proposal that
// lacks the label is missed: only its body tells it apart, so finding it takes reading every issue.
func (s *Surveyor) Checkup(ctx context.Context) (*Project, error) {
	return s.read(ctx, forge.SurveyRequest{Extent: forge.Checkup, ProposalLabel: marker.ProposalLabel}, Memory{})
}
