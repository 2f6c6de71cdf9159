package survey

import (
	"context"
	"slices"
	"sync"
	"time"

	"tatara/internal/forge"
	"tatara/internal/markdown"
)

// How much of a project a View shows.
const (
	shownIssues   = 60
	shownChanges  = 40
	shownPast     = 20
	snippetLength = 200
	lastWordChars = 300
)

// View is the part of a project's state that fits in a prompt.
type View struct {
	Project string `json:"project"`
	NoForge bool   `json:"noForge,omitempty"`

	Issues         []*IssueView `json:"issues"`
	IssuesLeftOut  int          `json:"issuesLeftOut"`
	Changes        []ChangeView `json:"mergeRequests"`
	ChangesLeftOut int          `json:"mergeRequestsLeftOut"`
	// Repos lists every repository; the text leaves out those that are Folded.
	Repos          []RepoView      `json:"repos"`
	SharedFailures []SharedFailure `json:"sharedFailures"`
	Past           []*PastView     `json:"pastProposals"`
	Warnings       []string        `json:"warnings,omitempty"`
}

// IssueView is an open issue.
type IssueView struct {
	Ref     string   `json:"ref"`
	URL     string   `json:"url"`
	Title   string   `json:"title"`
	Labels  []string `json:"labels"`
	Snippet string   `json:"snippet"`
	// BotEngaged is nil when the comments could not be read.
	BotEngaged *bool `json:"botEngaged"`

	issue Issue
}

// ChangeView is an open PR or MR. Past a repository's 20 newest, CI is empty.
type ChangeView struct {
	Ref   string         `json:"ref"`
	URL   string         `json:"url"`
	Title string         `json:"title"`
	Draft bool           `json:"draft"`
	CI    forge.CIStatus `json:"ci,omitempty"`
}

// RepoView is a repository's main CI, and whatever of it could not be read.
type RepoView struct {
	Name         string         `json:"name"`
	Description  string         `json:"description,omitempty"`
	CI           forge.CIStatus `json:"mainCI"`
	Failed       []string       `json:"failedChecks,omitempty"`
	Archived     bool           `json:"archived,omitempty"`
	Empty        bool           `json:"empty,omitempty"`
	IssuesOff    bool           `json:"issuesOff,omitempty"`
	IssuesError  string         `json:"issuesError,omitempty"`
	ChangesError string         `json:"mergeRequestsError,omitempty"`
	Folded       bool           `json:"folded,omitempty"`
}

// SharedFailure is a check that fails on the default branch of two or more repositories.
type SharedFailure struct {
	Check string   `json:"check"`
	Repos []string `json:"repos"`
}

// PastView is a closed proposal.
type PastView struct {
	Ref      string `json:"ref"`
	URL      string `json:"url"`
	Title    string `json:"title"`
	Fate     Fate   `json:"fate"`
	LastWord string `json:"lastWord,omitempty"`

	issue Issue
}

// View picks what to show on a day, with what the comments tell of it.
func (p *Project) View(ctx context.Context, now time.Time) View {
	return p.WithComments(ctx, p.Pick(Day(now)))
}

// WithComments reads the comments of a view's issues only: reading them for every issue would cost
// more than the rest of the survey.
func (p *Project) WithComments(ctx context.Context, view View) View {
	if view.NoForge {
		return view
	}
	var group sync.WaitGroup
	group.Go(func() { p.markEngaged(ctx, view.Issues) })
	past := make([]Issue, len(view.Past))
	for i, v := range view.Past {
		past[i] = v.issue
	}
	words := LastWords(ctx, past)
	for _, v := range view.Past {
		v.LastWord = words[v.Ref]
	}
	group.Wait()
	return view
}

// Quote puts a comment on one short line, after its author.
func Quote(comment forge.Comment) string {
	return comment.Author + ": " + markdown.Snippet(comment.Body, lastWordChars)
}

// Day counts days since 1970 in UTC; the lens and the shown repositories rotate with it.
func Day(now time.Time) int { return int(now.Unix() / (24 * 60 * 60)) }

func refs[T any](views []T, issue func(T) Issue) []forge.IssueRef {
	refs := make([]forge.IssueRef, len(views))
	for i, view := range views {
		refs[i] = forge.IssueRef{Path: issue(view).Repo.Path, Number: issue(view).Number}
	}
	return refs
}

// Pick chooses what to show on a day, and asks the forge nothing.
func (p *Project) Pick(day int) View {
	view := View{
		Project: p.Name, NoForge: p.Local(), Warnings: p.Warnings, SharedFailures: p.sharedFailures(),
		Issues: []*IssueView{}, Changes: []ChangeView{}, Past: []*PastView{},
	}
	featured := p.featured(day)
	for _, r := range p.Repos {
		view.Repos = append(view.Repos, r.view(!featured[r]))
		view.IssuesLeftOut += len(r.Issues)
		view.ChangesLeftOut += max(r.OpenChanges, len(r.Changes))
	}
	for _, at := range p.share(shownIssues, featured, func(r *Repo) int { return len(r.Issues) },
		func(r *Repo, i int) time.Time { return r.Issues[i].CreatedAt }) {
		issue := Issue{&at.repo.Issues[at.index], at.repo}
		view.Issues = append(view.Issues, &IssueView{
			Ref: issue.Ref(), URL: issue.URL, Title: issue.Title, Labels: append([]string{}, issue.Labels...),
			Snippet: markdown.Snippet(issue.Body, snippetLength), issue: issue,
		})
	}
	for _, at := range p.share(shownChanges, featured, func(r *Repo) int { return len(r.Changes) },
		func(r *Repo, i int) time.Time { return r.Changes[i].CreatedAt }) {
		c := at.repo.Changes[at.index]
		view.Changes = append(view.Changes, ChangeView{Ref: at.repo.ChangeRef(c.Number), URL: c.URL, Title: c.Title, Draft: c.Draft, CI: c.CI})
	}
	view.IssuesLeftOut -= len(view.Issues)
	view.ChangesLeftOut -= len(view.Changes)
	past := p.PastProposals()
	for _, issue := range past[:min(len(past), shownPast)] {
		view.Past = append(view.Past, &PastView{Ref: issue.Ref(), URL: issue.URL, Title: issue.Title, Fate: issue.Fate(), issue: issue})
	}
	return view
}

func (r *Repo) view(folded bool) RepoView {
	view := RepoView{Name: r.Name, Description: r.Description, CI: r.Main.Status, Failed: slices.Clone(r.Main.Failed), Folded: folded}
	if err := r.ReadErr(); err != nil {
		view.IssuesError = err.Error()
	}
	switch {
	case r.Err != nil:
		view.CI = forge.CIUnknown
		view.ChangesError = r.Err.Error()
		return view
	case r.ChangesErr != nil:
		view.ChangesError = r.ChangesErr.Error()
	case r.Account == nil:
		view.CI = forge.CINone
	}
	view.Archived = r.Archived
	view.Empty = r.Head == ""
	view.IssuesOff = !r.IssuesEnabled
	return view
}
