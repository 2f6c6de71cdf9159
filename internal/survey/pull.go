package survey

import (
	"context"
	"slices"

	"tatara/internal/forge"
	"tatara/internal/marker"
	"tatara/internal/naming"
	"tatara/internal/parallel"
	"tatara/internal/workspace"
)

// Pull is a PR or MR with all that has happened to it. Its CI is that of its
// Head alone, and is pending for as long as any check runs.
type Pull struct {
	forge.Change
	Repo *Repo
	// Base is the branch that it would be merged into, and BaseHead that branch's present tip.
	Base, BaseHead string
	// Conflicts is false for as long as the forge hasn't worked it out.
	Conflicts bool
	// Failed names the checks that failed, once CI is a failure.
	Failed []string
	// Commits and Remarks are oldest first.
	Commits []forge.Commit
	Remarks []forge.Remark
	// Writers says who has write access, of the remarks' authors and of the change's, unless that is the bot.
	Writers map[string]bool

	// own is the verdict of the reading, which can ask the forge about accounts that are not known as the bot's.
	own bool
}

// Ref names the change as its forge does.
func (p Pull) Ref() string { return p.Repo.ChangeRef(p.Number) }

// Source says where git finds the change's branch, and the head that was read.
// A fork's branch is not in the repository, so there only Head can be fetched.
func (p Pull) Source() workspace.Source {
	source := p.Repo.Source()
	source.Branch = p.Branch
	source.Head = p.Head
	return source
}

// Issue returns the number of the issue that the change is for, by its marker or its branch, or 0.
func (p Pull) Issue() int { return p.Repo.issueFor(p.Change) }

// IsOwn reports whether tatara opened the change. A fork's never is.
func (p Pull) IsOwn() bool {
	return p.own || !p.Fork && p.Repo.IsBot(p.Author) && p.Issue() != 0
}

func (r *Repo) issueFor(change forge.Change) int {
	if m := r.Marker(change.Author, change.Body); m.Kind == marker.Change {
		return m.Issue
	}
	if change.Fork {
		return 0
	}
	return naming.IssueOf(change.Branch)
}

// isOwn judges a change as Assignment.Changes does, by the issue as the survey saw it.
func (r *Repo) isOwn(ctx context.Context, change forge.Change) (bool, error) {
	issue := forge.Issue{Number: r.issueFor(change)}
	if issue.Number == 0 {
		return false, nil
	}
	for _, known := range r.allIssues() {
		if known.Number == issue.Number {
			issue = *known.Issue
		}
	}
	return Issue{&issue, r}.owns(ctx, change)
}

// Pull reads a change in full, in any state.
func (r *Repo) Pull(ctx context.Context, number int) (Pull, error) {
	if err := r.reachable(); err != nil {
		return Pull{}, err
	}
	pulls := []Pull{{Change: forge.Change{Number: number}, Repo: r}}
	inquiries := r.Account.readPulls(ctx, pulls)
	r.Account.readWriters(ctx, inquiries)
	if err := inquiries[0].err; err != nil {
		return Pull{}, err
	}
	return pulls[0], nil
}

// readPulls fills in pulls, which have only a Repo, a Number and perhaps a Branch.
// It returns for each what is left to ask about its Writers, or why it failed.
func (a *Account) readPulls(ctx context.Context, pulls []Pull) []*inquiry {
	changes := make([]forge.ChangeRef, len(pulls))
	for i, pull := range pulls {
		changes[i] = forge.ChangeRef{Path: pull.Repo.Path, Number: pull.Number, Branch: pull.Branch}
	}
	inquiries := make([]*inquiry, len(pulls))
	parallel.Each(a.Pulls(ctx, changes), func(i int, found forge.Pull) {
		q := newInquiry(pulls[i].Repo, pulls[i].Ref(), found.Writers, found.Err)
		inquiries[i] = q
		if q.err != nil {
			return
		}
		pulls[i] = Pull{
			Change: found.Change, Repo: q.repo, Base: found.Base, BaseHead: found.BaseHead, Conflicts: found.Conflicts,
			Failed: found.Failed, Commits: found.Commits, Remarks: found.Remarks, Writers: q.writers,
		}
		q.fail(pulls[i].recognise(ctx))
		q.authors = Authors(Comments(found.Remarks))
		if !q.repo.IsBot(found.Author) {
			q.actors = []string{found.Author}
		}
	})
	return inquiries
}

// recognise finds tatara's earlier accounts in the change, and whether it is tatara's.
func (p *Pull) recognise(ctx context.Context) (err error) {
	texts := Comments(p.Remarks)
	if !p.Fork {
		texts = slices.Insert(texts, 0, forge.Comment{Author: p.Author, Body: p.Body})
	}
	if err := p.Repo.Recognise(ctx, texts); err != nil {
		return err
	}
	p.own, err = p.Repo.isOwn(ctx, p.Change)
	return err
}

// Comments returns remarks without their places and verdicts.
func Comments(remarks []forge.Remark) []forge.Comment {
	comments := make([]forge.Comment, len(remarks))
	for i, remark := range remarks {
		comments[i] = remark.Comment
	}
	return comments
}
