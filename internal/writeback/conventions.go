package writeback

import (
	"slices"

	"tatara/internal/config"
	"tatara/internal/forge"
	"tatara/internal/marker"
	"tatara/internal/plan"
)

// withConventions adds what the settings ask of every proposal and change. A plan holds
// none of it, so the settings of the run that writes are the ones that count.
func withConventions(write plan.Write, cfg *config.Config) plan.Write {
	kind := write.Marker.Kind
	isAdvisory := write.Private && write.Repo.Kind == forge.GitHub
	if kind == marker.Change || kind == marker.Proposal && !isAdvisory {
		write.Labels = slices.Concat(write.Labels, cfg.Labels)
	}
	if (kind == marker.Change || kind == marker.Revision) && cfg.PullRequests.Draft {
		write.Draft = true
	}
	return write
}
