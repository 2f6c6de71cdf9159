package standing

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"tatara/internal/forge"
	"tatara/internal/marker"
	"tatara/internal/survey"
)

// Yield counts the proposals of a period.
type Yield struct {
	// Proposals were filed in the period, and Approvals are those of them that have the approval label.
	Proposals int `json:"proposals"`
	Approvals int `json:"approvals"`
	// Accepted and Declined were closed in the period. Acceptance is the first's share of both, and nil with neither.
	Accepted   int      `json:"accepted"`
	Declined   int      `json:"declined"`
	Acceptance *float64 `json:"acceptance"`
}

// Share is the yield of one activity or lens.
type Share struct {
	Name string `json:"name"`
	Yield
}

// unrecorded names the share of the proposals whose marker doesn't say.
const unrecorded = "unrecorded"

func proposals(project *survey.Project) []survey.Issue {
	open := slices.DeleteFunc(project.OpenIssues(), func(i survey.Issue) bool { return !i.IsProposal() })
	return append(open, project.PastProposals()...)
}

// YieldSince counts a project's proposals from a time on. It sends no request.
func YieldSince(project *survey.Project, since time.Time) Yield {
	return count(proposals(project), since)
}

func count(issues []survey.Issue, since time.Time) Yield {
	var y Yield
	for _, issue := range issues {
		if !issue.CreatedAt.Before(since) {
			y.Proposals++
			if marker.HasLabel(issue.Labels, marker.ApprovedLabel) {
				y.Approvals++
			}
		}
		if issue.Open || issue.ClosedAt.Before(since) {
			continue
		}
		switch issue.Fate() {
		case survey.Accepted:
			y.Accepted++
		case survey.Declined:
			y.Declined++
		}
	}
	if decided := y.Accepted + y.Declined; decided > 0 {
		y.Acceptance = new(float64(y.Accepted) / float64(decided))
	}
	return y
}

// SharesSince splits the yield by one part of each proposal's origin, in the order of the names.
func SharesSince(project *survey.Project, since time.Time, part func(marker.Origin) string) []Share {
	groups := map[string][]survey.Issue{}
	for _, issue := range proposals(project) {
		name := cmp.Or(part(issue.Marker().Origin), unrecorded)
		groups[name] = append(groups[name], issue)
	}
	shares := []Share{}
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		if yield := count(groups[name], since); yield != (Yield{}) {
			shares = append(shares, Share{Name: name, Yield: yield})
		}
	}
	return shares
}

const (
	// longestReview is how long before a period a change that was merged in it is looked for.
	longestReview  = 180 * 24 * time.Hour
	requestsAtOnce = 8
)

// MergedSince counts tatara's changes that were merged from a time on. It asks in each
// repository, and with an error it still returns what it could count.
func MergedSince(ctx context.Context, project *survey.Project, since time.Time) (int, error) {
	var merged atomic.Int64
	var group errgroup.Group
	group.SetLimit(requestsAtOnce)
	for _, repo := range project.Repos {
		if repo.Account == nil || repo.Err != nil {
			continue
		}
		group.Go(func() error {
			changes, err := changesSince(ctx, repo, since.Add(-longestReview))
			if err != nil {
				return fmt.Errorf("the merged PRs in %s are not counted: %w", repo.Name, err)
			}
			for _, c := range changes {
				if c.State == forge.ChangeMerged && !c.ClosedAt.Before(since) {
					merged.Add(1)
				}
			}
			return nil
		})
	}
	err := group.Wait()
	return int(merged.Load()), err
}
