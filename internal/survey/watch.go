package survey

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"tatara/internal/forge"
	"tatara/internal/marker"
	"tatara/internal/naming"
	"tatara/internal/parallel"
)

// Watch is all that has happened to what tatara has open. Both lists are oldest first.
type Watch struct {
	// Issues are the open proposals and approved issues. Their Changes hold only the open ones, and they have no Mentions.
	Issues []Assignment
	// Pulls are tatara's open changes.
	Pulls []Pull
	// Errs say why some were left out. What the survey itself could not read is recorded in its repositories.
	Errs []error
}

// Watch reads, in a few requests, a project from Read or from Glance.
// It passes over archived repositories, where nothing can be answered.
func (p *Project) Watch(ctx context.Context) Watch {
	var all Watch
	var mu sync.Mutex
	repos := slices.DeleteFunc(slices.Clone(p.Repos), func(r *Repo) bool { return r.reachable() != nil || r.Archived })
	eachForge(repos, func(r *Repo) *Repo { return r }, func(account *Account, repos []*Repo) {
		watch := account.watch(ctx, repos)
		mu.Lock()
		defer mu.Unlock()
		all.Issues = append(all.Issues, watch.Issues...)
		all.Pulls = append(all.Pulls, watch.Pulls...)
		all.Errs = append(all.Errs, watch.Errs...)
	})
	slices.SortFunc(all.Issues, func(a, b Assignment) int {
		return cmp.Or(OldestFirst(a.Issue, b.Issue), cmp.Compare(a.Repo.Name, b.Repo.Name))
	})
	slices.SortFunc(all.Pulls, func(a, b Pull) int {
		return cmp.Or(a.CreatedAt.Compare(b.CreatedAt), cmp.Compare(a.Number, b.Number), cmp.Compare(a.Repo.Name, b.Repo.Name))
	})
	return all
}

// isWatched reports whether an open issue is one that tatara may have to act on.
func (i Issue) isWatched() bool {
	return i.IsProposal() || marker.HasLabel(i.Labels, marker.ApprovedLabel)
}

func (a *Account) watch(ctx context.Context, repos []*Repo) Watch {
	var watch Watch
	var issues []Assignment
	for _, issue := range (&Project{Repos: repos}).OpenIssues() {
		if issue.isWatched() {
			issues = append(issues, Assignment{Issue: issue})
		}
	}
	var issueInquiries []*inquiry
	var group sync.WaitGroup
	group.Go(func() { issueInquiries = a.readActivities(ctx, issues) })
	pulls, errs := a.likelyOwn(ctx, repos)
	pullInquiries := a.readPulls(ctx, pulls)
	group.Wait()
	a.readWriters(ctx, slices.Concat(issueInquiries, pullInquiries))

	watch.Errs = errs
	for i, pull := range pulls {
		if err := pullInquiries[i].err; err != nil {
			watch.Errs = append(watch.Errs, err)
		} else if pull.isOwnAndOpen() {
			watch.Pulls = append(watch.Pulls, pull)
		}
	}
	for i, issue := range issues {
		if err := issueInquiries[i].err; err != nil {
			watch.Errs = append(watch.Errs, err)
			continue
		}
		issue.Changes = changesAmong(pulls, issue.Issue)
		watch.Issues = append(watch.Issues, issue)
	}
	return watch
}

func (p Pull) isOwnAndOpen() bool { return p.IsOwn() && p.State == forge.ChangeOpen }

// changesAmong returns tatara's open changes for an issue, newest first.
// One that could not be read in full counts too, as the survey listed it.
func changesAmong(pulls []Pull, issue Issue) []forge.Change {
	var changes []forge.Change
	for _, pull := range pulls {
		if pull.Repo == issue.Repo && pull.isOwnAndOpen() && pull.Issue() == issue.Number {
			change := pull.Change
			change.CI = ""
			changes = append(changes, change)
		}
	}
	slices.SortFunc(changes, func(a, b forge.Change) int { return cmp.Compare(b.Number, a.Number) })
	return changes
}

// likelyOwn returns the open changes that may be tatara's, to judge by their authors and branches.
// It lists them anew where the survey has only the newest.
func (a *Account) likelyOwn(ctx context.Context, repos []*Repo) (pulls []Pull, errs []error) {
	keep := func(r *Repo, changes []forge.Change) {
		for _, change := range changes {
			if !change.Fork && (r.IsBot(change.Author) || naming.IssueOf(change.Branch) != 0) {
				pulls = append(pulls, Pull{Change: change, Repo: r})
			}
		}
	}
	var crowded []*Repo
	request := forge.SurveyRequest{Extent: forge.Glance}
	for _, r := range repos {
		if r.OpenChanges <= len(r.Changes) {
			keep(r, r.Changes)
			continue
		}
		crowded = append(crowded, r)
		request.Paths = append(request.Paths, r.Path)
	}
	for i, state := range a.Survey(ctx, request) {
		r := crowded[i]
		if err := cmp.Or(state.Err, state.ChangesErr); err != nil {
			errs = append(errs, fmt.Errorf("only the newest changes of %s were read: %w", r.Name, err))
			state.Changes = r.Changes
		}
		keep(r, state.Changes)
	}
	return pulls, errs
}

// readActivities fills in the comments and histories of issues.
// It returns for each what is left to ask about its Writers, or why it failed.
func (a *Account) readActivities(ctx context.Context, issues []Assignment) []*inquiry {
	watched := make([]forge.WatchedIssue, len(issues))
	for i, issue := range issues {
		watched[i].IssueRef = forge.IssueRef{Path: issue.Repo.Path, Number: issue.Number}
		for _, label := range []string{marker.ApprovedLabel, marker.ProposalLabel} {
			if slices.Contains(issue.Labels, label) {
				watched[i].Label = label
			}
		}
	}
	inquiries := make([]*inquiry, len(issues))
	parallel.Each(a.Activities(ctx, watched), func(i int, found forge.Activity) {
		issue := &issues[i]
		q := newInquiry(issue.Repo, issue.Ref(), found.Writers, found.Err)
		inquiries[i] = q
		if q.err != nil {
			return
		}
		issue.Comments = found.Comments
		issue.History = found.History
		issue.Writers = q.writers
		q.fail(issue.Repo.recogniseThread(ctx, forge.Thread{Issue: *issue.Issue.Issue, Comments: found.Comments}))
		q.actors = actorsOf(found.History)
		q.authors = Authors(found.Comments)
	})
	return inquiries
}
