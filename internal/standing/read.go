package standing

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"tatara/internal/forge"
	"tatara/internal/marker"
	"tatara/internal/naming"
	"tatara/internal/plan"
	"tatara/internal/survey"
)

// mostReadAlone is the most issues that are read one by one, which takes several requests each.
const mostReadAlone = 40

// Read returns, oldest first, the open proposals and the other issues that have the approval label or an open
// change of tatara's. Only the latter two cost requests. The error says why some are Unknown.
func Read(ctx context.Context, project *survey.Project, limits Limits) ([]Item, error) {
	all := slices.DeleteFunc(project.OpenIssues(), func(i survey.Issue) bool {
		return i.Repo.Archived || !i.IsProposal() && !inFlight(i)
	})
	slices.SortStableFunc(all, survey.OldestFirst)
	facts, err := readAll(ctx, project, all)
	queue := Queue{Limits: limits}
	for _, f := range facts {
		if f != nil && f.Open != nil {
			queue.OpenChanges++
		}
	}
	items := make([]Item, len(all))
	for i, f := range facts {
		if f == nil {
			items[i] = Item{Issue: all[i], State: Unknown, Reason: "it could not be read"}
			continue
		}
		f.Queue = queue
		items[i] = Of(*f)
		if items[i].State == Queued {
			queue.Ahead++
		}
	}
	return items, err
}

func inFlight(issue survey.Issue) bool {
	return marker.HasLabel(issue.Labels, marker.ApprovedLabel) || surveyedChange(issue) != 0
}

// surveyedChange returns the number of tatara's open change for an issue, where the survey alone shows it, or else 0.
func surveyedChange(issue survey.Issue) int {
	for _, change := range issue.Repo.Changes {
		if !change.Fork && issue.Repo.IsBot(change.Author) && naming.IsBranchFor(change.Branch, issue.Number) {
			return change.Number
		}
	}
	return 0
}

// readAll leaves nil the facts that it could not read.
func readAll(ctx context.Context, project *survey.Project, issues []survey.Issue) ([]*Facts, error) {
	facts := make([]*Facts, len(issues))
	var group errgroup.Group
	group.SetLimit(requestsAtOnce)
	busy := slices.DeleteFunc(slices.Clone(issues), func(i survey.Issue) bool { return !inFlight(i) })
	var inBulk map[string]*Facts
	var bulkErr error
	if len(busy) > mostReadAlone {
		inBulk, bulkErr = readInBulk(ctx, project, busy)
	}
	for i, issue := range issues {
		switch {
		case !inFlight(issue):
			facts[i] = &Facts{Assignment: survey.Assignment{Issue: issue}}
		case inBulk != nil:
			facts[i] = inBulk[issue.Ref()]
		default:
			group.Go(func() (err error) {
				facts[i], err = read(ctx, issue)
				return err
			})
		}
	}
	return facts, errors.Join(bulkErr, group.Wait())
}

func read(ctx context.Context, issue survey.Issue) (*Facts, error) {
	number := surveyedChange(issue)
	if number == 0 {
		a, err := issue.Repo.Assignment(ctx, issue.Number)
		if err != nil {
			return nil, err
		}
		at := slices.IndexFunc(a.Changes, func(c forge.Change) bool { return c.State == forge.ChangeOpen })
		if at < 0 {
			return &Facts{Assignment: a}, nil
		}
		number = a.Changes[at].Number
	}
	pull, err := issue.Repo.Pull(ctx, number)
	if err != nil {
		return nil, fmt.Errorf("the change for %s: %w", issue.Ref(), err)
	}
	facts := factsOfChange(pull)
	facts.Issue = issue
	return facts, nil
}

func factsOfChange(pull survey.Pull) *Facts {
	return &Facts{Open: &pull.Change, Conflicts: pull.Conflicts, LeftToPerson: plan.OwnChange(pull).LeftToPerson()}
}
