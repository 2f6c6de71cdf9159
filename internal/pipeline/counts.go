package pipeline

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"tatara/internal/fault"
	"tatara/internal/forge"
	"tatara/internal/marker"
	"tatara/internal/state"
	"tatara/internal/survey"
)

// A repository that can't be read for a while keeps its last known share of the cap and of pullRequests.maxOpen.
const (
	proposalCounts = "proposals"
	changeCounts   = "changes"
)

func countID(repo *survey.Repo) string {
	return marker.ID(string(repo.Account.Host.Kind), strings.ToLower(repo.Path))
}

// isKnown reports whether a read gave a count. A repository that is gone for good has nothing open.
func isKnown(readErr error) bool { return readErr == nil || fault.Of(readErr) == fault.Final }

func countProposals(project *survey.Project) state.Counts {
	counts := state.Counts{}
	for _, repo := range project.Repos {
		if isKnown(repo.ReadErr()) {
			counts[countID(repo)] = 0
		}
	}
	for _, slot := range project.Backlog() {
		counts[countID(slot.Members[0].Repo)]++
	}
	return counts
}

// rememberCounts notes what a survey shows to be open.
func (r *Run) rememberCounts(project *survey.Project) {
	if !r.Writes() {
		return
	}
	changes := state.Counts{}
	for _, repo := range project.Repos {
		if !isKnown(cmp.Or(repo.Err, repo.ChangesErr)) {
			continue
		}
		changes[countID(repo)] = 0
		for _, change := range repo.Changes {
			if !repo.Archived && (survey.Pull{Change: change, Repo: repo}).IsOwn() {
				changes[countID(repo)]++
			}
		}
	}
	r.warnIfUnsaved(r.Store.UpdateCounts(changeCounts, changes))
	// A count stands in for one repository while proposals go to another, and each new count costs the dashboard's wait.
	if entries := r.whole().Config.Repos; len(entries) > 1 || entries[0].All {
		r.warnIfUnsaved(r.Store.UpdateCounts(proposalCounts, countProposals(project)))
	}
}

// unseen sums the remembered counts of the project's repositories that are not among those just counted.
func (r *Run) unseen(name string, project *survey.Project, counted state.Counts) int {
	listed := map[string]bool{}
	for _, repo := range project.Repos {
		listed[countID(repo)] = true
	}
	sum := 0
	for id, n := range r.Store.Counts(name) {
		if _, seen := counted[id]; !seen && (listed[id] || project.Incomplete) {
			sum += n
		}
	}
	return sum
}

// UnseenProposals is how many slots under the cap were last known to be held in repositories that a survey could not read.
func (r *Run) UnseenProposals(project *survey.Project) int {
	anyUnread := slices.ContainsFunc(project.Repos, func(repo *survey.Repo) bool { return !isKnown(repo.ReadErr()) })
	if !anyUnread && !project.Incomplete {
		return 0
	}
	return r.unseen(proposalCounts, project, countProposals(project))
}

// OpenChanges finds tatara's open changes wherever one can still be merged or closed. The total is what pullRequests.maxOpen limits.
func (r *Run) OpenChanges(ctx context.Context, project *survey.Project) (own map[*survey.Repo][]forge.Change, total int) {
	const atOnce = 8
	own = map[*survey.Repo][]forge.Change{}
	counted := state.Counts{}
	var mu sync.Mutex
	var group errgroup.Group
	group.SetLimit(atOnce)
	for _, repo := range project.Repos {
		group.Go(func() error {
			var changes []forge.Change
			err := repo.Err
			if err == nil && !repo.Archived {
				changes, err = repo.OwnOpenChanges(ctx)
			}
			mu.Lock()
			defer mu.Unlock()
			own[repo] = changes
			total += len(changes)
			if isKnown(err) {
				counted[countID(repo)] = len(changes)
			}
			if err != nil && repo.Err == nil {
				r.Warn("the open PRs in %s could not be read: %v", repo.Name, err)
			}
			return nil
		})
	}
	_ = group.Wait() // each failure is a warning
	return own, total + r.unseen(changeCounts, project, counted)
}
