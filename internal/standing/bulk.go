package standing

import (
	"context"
	"errors"
	"slices"
	"time"

	"tatara/internal/forge"
	"tatara/internal/marker"
	"tatara/internal/survey"
)

// readInBulk reads any number of issues, given oldest first, with follow-up's batches. Unlike read,
// it knows a change that has ended only by its marker. It returns the facts by Ref, and leaves out what it could not read.
func readInBulk(ctx context.Context, project *survey.Project, issues []survey.Issue) (map[string]*Facts, error) {
	watch := project.Watch(ctx)
	failures := watch.Errs
	watched := map[string]survey.Assignment{}
	for _, a := range watch.Issues {
		watched[a.Ref()] = a
	}
	facts := map[string]*Facts{}
	for _, pull := range watch.Pulls {
		facts[pull.Repo.Ref(pull.Issue())] = factsOfChange(pull)
	}
	changes := map[*survey.Repo][]forge.Change{}
	for _, issue := range issues {
		if open := facts[issue.Ref()]; open != nil {
			open.Issue = issue
			continue
		}
		a, ok := watched[issue.Ref()]
		if !ok || len(a.Changes) > 0 {
			continue
		}
		if _, listed := changes[a.Repo]; !listed {
			var err error
			changes[a.Repo], err = changesSince(ctx, a.Repo, a.CreatedAt)
			if err != nil {
				return facts, errors.Join(append(failures, err)...)
			}
		}
		a.Changes = slices.DeleteFunc(slices.Clone(changes[a.Repo]), func(c forge.Change) bool { return a.Repo.Marker(c.Author, c.Body).Issue != a.Number })
		facts[issue.Ref()] = &Facts{Assignment: a}
	}
	return facts, errors.Join(failures...)
}

// changesSince returns the changes that tatara opened in a repository from a time on, newest first.
func changesSince(ctx context.Context, repo *survey.Repo, since time.Time) ([]forge.Change, error) {
	all, err := repo.ChangesByBots(ctx, since)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(all, func(a, b forge.Change) int { return b.Number - a.Number })
	return slices.DeleteFunc(all, func(c forge.Change) bool { return repo.Marker(c.Author, c.Body).Kind != marker.Change }), nil
}
