package survey

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"tatara/internal/forge"
)

// A project of more than foldAbove repositories is shown in part.
const (
	foldAbove     = 60
	shownTroubled = 60
	shownHealthy  = 40
)

// featured returns the repositories that get a line on a day: all of a small
// project; of a large one, the troubled and a moving window of the healthy.
func (p *Project) featured(day int) map[*Repo]bool {
	var troubled, healthy []*Repo
	for _, r := range p.Repos {
		if r.Main.Status == forge.CIFailure || r.ReadErr() != nil || r.ChangesErr != nil {
			troubled = append(troubled, r)
		} else {
			healthy = append(healthy, r)
		}
	}
	if len(p.Repos) > foldAbove {
		troubled = window(troubled, shownTroubled, day)
		healthy = window(healthy, shownHealthy, day)
	}
	featured := map[*Repo]bool{}
	for _, r := range slices.Concat(troubled, healthy) {
		featured[r] = true
	}
	return featured
}

// window returns the size repositories whose turn it is.
func window(repos []*Repo, size, day int) []*Repo {
	if len(repos) <= size {
		return repos
	}
	pages := (len(repos) + size - 1) / size
	start := Turn(day, pages) * size
	return slices.Concat(repos, repos)[start : start+size]
}

// Turn says which of n things is up on a day. It slips one place after each full
// round, so that a job that runs every n days doesn't meet the same one each time.
func Turn(day, n int) int {
	if n < 3 {
		return day % n
	}
	return (day + day/n) % n
}

type place struct {
	repo    *Repo
	index   int
	created time.Time
}

// share deals out n places one round at a time, featured repositories first, and returns them newest first.
func (p *Project) share(n int, featured map[*Repo]bool, count func(*Repo) int, created func(*Repo, int) time.Time) []place {
	var first, rest []place
	for _, r := range p.Repos {
		for i := range min(count(r), n) {
			at := place{repo: r, index: i, created: created(r, i)}
			if featured[r] {
				first = append(first, at)
			} else {
				rest = append(rest, at)
			}
		}
	}
	newest := func(a, b place) int { return b.created.Compare(a.created) }
	byRound := func(a, b place) int { return cmp.Or(cmp.Compare(a.index, b.index), newest(a, b)) }
	slices.SortStableFunc(first, byRound)
	if len(first) < n {
		slices.SortStableFunc(rest, byRound)
		first = append(first, rest...)
	}
	first = first[:min(len(first), n)]
	slices.SortStableFunc(first, newest)
	return first
}

// sharedFailures lists the checks that fail in several repositories, the most widespread first.
func (p *Project) sharedFailures() []SharedFailure {
	shared := []SharedFailure{}
	seen := map[string]int{}
	for _, r := range p.Repos {
		for _, check := range r.Main.Failed {
			at, ok := seen[strings.ToLower(check)]
			if !ok {
				at = len(shared)
				seen[strings.ToLower(check)] = at
				shared = append(shared, SharedFailure{Check: check})
			}
			if !slices.Contains(shared[at].Repos, r.Name) {
				shared[at].Repos = append(shared[at].Repos, r.Name)
			}
		}
	}
	shared = slices.DeleteFunc(shared, func(s SharedFailure) bool { return len(s.Repos) < 2 })
	slices.SortStableFunc(shared, func(a, b SharedFailure) int { return cmp.Compare(len(b.Repos), len(a.Repos)) })
	return shared
}
