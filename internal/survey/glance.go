package survey

import (
	"cmp"
	"context"
	"slices"

	"tatara/internal/forge"
	"tatara/internal/marker"
	"tatara/internal/parallel"
)

// Glance is Read for a run that only tends what is open, in a few requests however large the project is. Each repository has
// its forge.Repo, the open issues that are proposals or approved, and all of tatara's open changes, without their CI.
func (s *Surveyor) Glance(ctx context.Context) (*Project, error) {
	request := forge.SurveyRequest{Extent: forge.Glance, ProposalLabel: marker.ProposalLabel, ApprovedLabel: marker.ApprovedLabel}
	project, err := s.read(ctx, request, Memory{})
	if err != nil || project.Local() {
		return project, err
	}
	parallel.Each(project.Repos, func(_ int, r *Repo) {
		r.ChangesErr = cmp.Or(r.ChangesErr, r.keepOwnChanges(ctx))
		r.Issues = slices.DeleteFunc(r.Issues, func(issue forge.Issue) bool { return !Issue{&issue, r}.isWatched() })
	})
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return project, nil
}

// keepOwnChanges drops other people's changes, and those that it could not judge.
func (r *Repo) keepOwnChanges(ctx context.Context) error {
	oldestFirst := slices.Clone(r.Changes)
	slices.Reverse(oldestFirst)
	failure := r.recogniseChanges(ctx, oldestFirst)
	r.Changes = slices.DeleteFunc(r.Changes, func(change forge.Change) bool {
		own, err := r.isOwn(ctx, change)
		failure = cmp.Or(failure, err)
		return !own
	})
	r.OpenChanges = len(r.Changes)
	return failure
}
