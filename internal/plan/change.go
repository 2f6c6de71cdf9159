package plan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"

	"tatara/internal/markdown"
	"tatara/internal/marker"
	"tatara/internal/naming"
	"tatara/internal/survey"
	"tatara/internal/workspace"
)

// Change is a patch to publish as a PR or MR for an issue.
type Change struct {
	ID     string `json:"id,omitempty"`
	Repo   string `json:"repo"`
	Number int    `json:"number"`
	// Approved is set when the approval label was the reason to take the issue.
	Approved bool `json:"approved,omitempty"`
	// Approval names the approval that the change answers.
	Approval string `json:"approval,omitempty"`
	// Unfinished work is published as a draft that says so and closes nothing.
	Unfinished bool     `json:"unfinished,omitempty"`
	Title      string   `json:"title"`
	Body       string   `json:"body"`
	Choices    []Choice `json:"choices,omitempty"`
	// Heard names the maintainers' comments that the agent read. Where it is nil, those are the ones older than the plan.
	Heard []string `json:"heard,omitzero"`
	// Retest is the issue's proof, if it has one.
	Retest *Retest `json:"retest,omitempty"`
	// Base is the commit that Patch was made on.
	Base  string `json:"base"`
	Patch Patch  `json:"patch"`
}

// Branch finds where the change for an issue can go.
func (d *Draft) Branch(ctx context.Context, issue survey.Issue) (string, error) {
	branch, err := d.rules.Facts.FreeBranch(ctx, issue.Repo, issue.Branch())
	if errors.Is(err, workspace.ErrBranchBlocked) {
		return "", Stalled{Cause: "branch", Err: err}
	}
	return branch, err
}

// CheckSummary refuses a weak or unfit title, or an unfit body, for a change.
func (d *Draft) CheckSummary(title, body string) error {
	if err := d.checkText(field{"pr_title", title, maxTitle}, field{"pr_body", body, maxBody}); err != nil {
		return err
	}
	return naming.CheckTitle(markdown.Line(title))
}

// Change puts a change in the plan, or says why not.
func (d *Draft) Change(ctx context.Context, c Change) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	w, err := d.admitChange(ctx, &c)
	if err == nil {
		d.plan.Change = &c
		d.writes = []Write{w}
	}
	return err
}

// TryChange holds a change against the rules without adding it, and returns the paths that it changes.
func (d *Draft) TryChange(ctx context.Context, c Change) ([]string, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	w, err := d.admitChange(ctx, &c)
	return w.Paths, err
}

// isDraft reports whether the change is known not to be ready.
func (c Change) isDraft() bool { return c.Unfinished || c.Retest.StillFails() }

func (d *Draft) admitChange(ctx context.Context, c *Change) (Write, error) {
	a, err := d.assignment(ctx, marker.Change, c.Repo, c.Number)
	if err != nil {
		return Write{}, err
	}
	c.Repo = a.Repo.Address()
	c.ID = cmp.Or(c.ID, marker.ID(d.plan.CreatedAt.String(), strconv.Itoa(c.Number)))
	if err := d.checkChange(ctx, a, *c); err != nil {
		return Write{}, err
	}
	late := unheard(a, *c, d.plan.CreatedAt)
	w := Write{
		Marker: marker.Marker{Kind: marker.Change, ID: c.ID, Issue: c.Number},
		Repo:   a.Repo, Issue: a.Issue, Patch: c.Patch, Draft: c.isDraft() || len(late) > 0,
	}
	if w.Paths, w.Tree, err = d.checkPatch(ctx, a, *c); err != nil {
		return Write{}, err
	}
	if w.Branch, err = d.Branch(ctx, a.Issue); err != nil {
		if !errors.As(err, &Stalled{}) {
			err = Unchecked{err}
		}
		return Write{}, err
	}
	c.Title = naming.ChangeTitle(d.rules.Secrets.Mask(c.Title), survey.KindOf(*a.Issue.Issue), path.Base(a.Repo.Path), d.rules.Secrets.Mask(a.Title), w.Paths)
	w.Title = markdown.WithoutSkipCI(c.Title)
	w.Body = renderChange(w.Marker, *c, late)
	return w, errors.Join(d.checkText(field{"title", c.Title, maxTitle}), checkRendered(w))
}

func (d *Draft) assignment(ctx context.Context, kind marker.Kind, repoName string, number int) (survey.Assignment, error) {
	repo, err := d.find(repoName, kind)
	if err != nil {
		return survey.Assignment{}, err
	}
	if err := d.Writable(repo); err != nil {
		return survey.Assignment{}, err
	}
	a, err := d.rules.Facts.Assignment(ctx, repo, number)
	if err != nil {
		return a, lookupError("the issue "+repo.Ref(number), err)
	}
	return a, nil
}

func (d *Draft) checkChange(ctx context.Context, a survey.Assignment, c Change) error {
	if !actionID.MatchString(c.ID) {
		return errBadID
	}
	for _, earlier := range a.Changes {
		if a.Repo.Marker(earlier.Author, earlier.Body).ID == c.ID {
			return Written{URL: earlier.URL}
		}
	}
	if err := CheckAssignment(a, c.Approved); err != nil {
		return err
	}
	choices, err := d.Intent(ctx, a)
	if err != nil {
		return err
	}
	if !slices.EqualFunc(choices, c.Choices, Choice.sameAnswer) {
		return overtaken("the options ticked on %s are no longer those that this change implements", a.Ref())
	}
	return d.checkText(field{"body", c.Body, maxBody}, field{"what tatara adds", fmt.Sprint(c.Choices, c.Retest), maxBody})
}
