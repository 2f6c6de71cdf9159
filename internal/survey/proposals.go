package survey

import (
	"cmp"
	"slices"

	"tatara/internal/forge"
	"tatara/internal/marker"
)

// Issue is an issue and the repository that it is in.
type Issue struct {
	*forge.Issue
	Repo *Repo
}

// Ref names the issue as repo#N.
func (i Issue) Ref() string { return i.Repo.Ref(i.Number) }

// Marker returns the issue's marker, if the bot wrote the issue. The proposal label, which only
// a triager can set, vouches for a proposal's marker even when its author has gone.
func (i Issue) Marker() marker.Marker {
	if m := i.Repo.Marker(i.Author, i.Body); m.Kind != "" || !marker.HasLabel(i.Labels, marker.ProposalLabel) {
		return m
	}
	if m, _ := marker.Leading(i.Body); m.Kind == marker.Proposal {
		return m
	}
	return marker.Marker{}
}

// IsProposal goes by the label or the marker, since either can be lost.
func (i Issue) IsProposal() bool {
	return marker.HasLabel(i.Labels, marker.ProposalLabel) || i.Marker().Kind == marker.Proposal
}

// Systemic returns the id of the proposal's group, if it has one.
func (i Issue) Systemic() string { return cmp.Or(i.Marker().Systemic, marker.SystemicID(i.Labels)) }

// allIssues returns the repository's open issues, and the closed ones that the survey read.
func (r *Repo) allIssues() []Issue {
	return append(r.own(r.Issues), r.own(r.Closed)...)
}

// OpenIssues returns every open issue of the project.
func (p *Project) OpenIssues() []Issue {
	var issues []Issue
	for _, r := range p.Repos {
		issues = append(issues, r.own(r.Issues)...)
	}
	return issues
}

// PastProposals returns the closed proposals, the last closed first.
func (p *Project) PastProposals() []Issue {
	var past []Issue
	for _, r := range p.Repos {
		for i := range r.Closed {
			if issue := (Issue{&r.Closed[i], r}); issue.IsProposal() {
				past = append(past, issue)
			}
		}
	}
	slices.SortStableFunc(past, func(a, b Issue) int { return b.ClosedAt.Compare(a.ClosedAt) })
	return past
}

// Slot is what takes one place under the cap: a standalone proposal, or the open members of a group.
type Slot struct {
	Systemic string
	Members  []Issue
}

// Backlog returns the slots in use, oldest first. Nobody can close an issue in
// an archived repository, so those hold none.
func (p *Project) Backlog() []Slot {
	open := slices.DeleteFunc(p.OpenIssues(), func(i Issue) bool { return i.Repo.Archived || !i.IsProposal() })
	slices.SortStableFunc(open, OldestFirst)
	var slots []Slot
	groups := map[string]int{}
	for _, issue := range open {
		id := issue.Systemic()
		if at, ok := groups[id]; ok && id != "" {
			slots[at].Members = append(slots[at].Members, issue)
			continue
		}
		groups[id] = len(slots)
		slots = append(slots, Slot{Systemic: id, Members: []Issue{issue}})
	}
	return slots
}

// OldestFirst orders issues by when they were opened.
func OldestFirst(a, b Issue) int {
	return cmp.Or(a.CreatedAt.Compare(b.CreatedAt), cmp.Compare(a.Number, b.Number))
}

// Group returns the proposals, open or closed, of a systemic group.
func (p *Project) Group(id string) []Issue {
	return slices.DeleteFunc(append(p.OpenIssues(), p.PastProposals()...), func(i Issue) bool {
		return id == "" || i.Systemic() != id || !i.IsProposal()
	})
}

// LastWord returns the last comment that a maintainer, and not tatara, wrote.
func (r *Repo) LastWord(comments []forge.Comment) (forge.Comment, bool) {
	for _, comment := range slices.Backward(comments) {
		if comment.Insider && r.Marker(comment.Author, comment.Body).Kind == "" {
			return comment, true
		}
	}
	return forge.Comment{}, false
}
