package plan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"tatara/internal/forge"
	"tatara/internal/markdown"
	"tatara/internal/marker"
	"tatara/internal/naming"
	"tatara/internal/survey"
	"tatara/internal/workspace"
)

// Limits on a change.
const (
	MaxFileBytes  = 5 << 20
	maxPatchBytes = 20 << 20
)

// Refusals of a change that callers tell apart.
var (
	ErrNoDiff = overtaken("there is no diff against the default branch")
	ErrNoBase = overtaken("there is no commit to build on: the repository is empty, or the token may not read its code")
	ErrSecret = errors.New("a secret or something in the form of an access token")
)

// Branch is where the change for an issue goes.
func Branch(issue forge.Issue) string {
	return naming.Branch(naming.KindOf(issue.Labels), issue.Number, issue.Title)
}

// CheckSummary refuses a weak or unfit title, or an unfit body, for a change.
func (d *Draft) CheckSummary(title, body string) error {
	if err := d.checkText(field{"pr_title", title, maxTitle}, field{"pr_body", body, maxBody}); err != nil {
		return err
	}
	return naming.CheckTitle(markdown.Line(title))
}

// Change puts a change in the plan, in place of an earlier one or a decline, or says why not.
func (d *Draft) Change(ctx context.Context, c Change) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.plan.Change, d.plan.Decline, d.writes = nil, nil, nil
	a, err := d.assignment(ctx, c.Repo, c.Number)
	if err != nil {
		return err
	}
	c.Repo = a.Repo.Address()
	c.ID = cmp.Or(c.ID, marker.ID(d.plan.CreatedAt.String(), strconv.Itoa(c.Number)))
	if err := d.checkChange(a, c); err != nil {
		return err
	}
	paths, staged, err := d.checkPatch(ctx, a, c)
	if err != nil {
		return err
	}
	c.Title = naming.ChangeTitle(markdown.Line(c.Title), naming.KindOf(a.Labels), path.Base(a.Repo.Repo.Path), markdown.Line(a.Title), paths)
	m := marker.Marker{Kind: marker.Change, ID: c.ID, Issue: c.Number}
	w := Write{
		Marker: m, Repo: a.Repo, Issue: a.Issue, Branch: Branch(*a.Issue.Issue), Tree: staged.Tree, Patch: c.Patch,
		Title: markdown.Truncate(markdown.InertPlain(c.Title), maxTitle), Body: renderChange(m, c),
	}
	if err := errors.Join(d.checkText(field{"title", c.Title, maxTitle}), checkRendered(w)); err != nil {
		return err
	}
	d.plan.Change, d.writes = &c, []Write{w}
	return nil
}

func (d *Draft) assignment(ctx context.Context, repoName string, number int) (survey.Assignment, error) {
	repo, err := d.find(repoName, "changes", Implement)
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

func (d *Draft) checkChange(a survey.Assignment, c Change) error {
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
	choices, err := Choices(a.Issue)
	if err != nil {
		return err
	}
	if !slices.EqualFunc(choices, c.Choices, func(now, then Choice) bool { return now.Option == then.Option }) {
		return overtaken("the options ticked on %s are no longer those that this change implements", a.Ref())
	}
	return d.checkText(field{"body", c.Body, maxBody}, field{"choices", fmt.Sprint(c.Choices), maxBody})
}

// checkPatch judges what would be published, which is not always what the patch's text says.
func (d *Draft) checkPatch(ctx context.Context, a survey.Assignment, c Change) (paths []string, staged workspace.Staged, err error) {
	if len(strings.TrimSpace(string(c.Patch))) == 0 {
		return nil, staged, ErrNoDiff
	}
	if len(c.Patch) > maxPatchBytes {
		return nil, staged, fmt.Errorf("the patch is over the limit of %d MiB (and each file has a limit of %d MiB)", maxPatchBytes>>20, MaxFileBytes>>20)
	}
	if staged, err = d.rules.Facts.Stage(ctx, a.Repo, c.Base, c.Patch); err != nil {
		return nil, staged, Unchecked{err}
	}
	if len(staged.Files) == 0 {
		return nil, staged, ErrNoDiff
	}
	for _, file := range staged.Files {
		if err := d.checkFile(file); err != nil {
			return nil, staged, err
		}
		paths = append(paths, file.Path)
	}
	if MayChangeCI(a) {
		return paths, staged, nil
	}
	definition, err := d.firstCIDefinition(ctx, a.Repo, paths)
	if err != nil {
		return nil, staged, Unchecked{err}
	}
	if definition != "" {
		return nil, staged, fmt.Errorf("the patch changes %s, a CI definition, which would run with the repository's secrets: "+
			"that is published only when a maintainer puts the label %s on the issue", markdown.Code(definition), marker.AllowCILabel)
	}
	return paths, staged, nil
}

func (d *Draft) checkFile(file workspace.ChangedFile) error {
	name := markdown.Code(d.rules.Secrets.Mask(file.Path))
	if file.Submodule {
		return fmt.Errorf("%s is a git repository of its own, and tatara publishes no submodules", name)
	}
	if file.Size > MaxFileBytes {
		return fmt.Errorf("%s has %d bytes, and the limit for a file is %d MiB", name, file.Size, MaxFileBytes>>20)
	}
	// A token form that the file had before, in a test say, is not this patch's doing.
	for _, found := range d.rules.Secrets.Find(file.Path + "\n" + string(file.New)) {
		if !strings.Contains(string(file.Old), found) {
			return fmt.Errorf("%s holds %w", name, ErrSecret)
		}
	}
	return nil
}

// Decline puts the reason for making no change in the plan, in place of a change, or says why not.
func (d *Draft) Decline(ctx context.Context, decline Decline) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if err := d.checkText(field{"reason", decline.Reason, maxBody}); err != nil {
		return err
	}
	a, err := d.assignment(ctx, decline.Repo, decline.Number)
	if err != nil {
		return err
	}
	decline.Repo = a.Repo.Address()
	m := marker.Marker{Kind: marker.Decline, ID: declineID(a)}
	w := Write{Marker: m, Repo: a.Repo, Issue: a.Issue, Body: renderDecline(m, decline.Reason)}
	if err := checkRendered(w); err != nil {
		return err
	}
	// The agent's verdict stands even where it need not be posted again.
	d.plan.Change, d.plan.Decline, d.writes = nil, &decline, nil
	if url := a.Repo.Posted(a.Comments, m.ID); url != "" {
		return Written{URL: url}
	}
	if err := checkOpen(a.Issue); err != nil {
		return err
	}
	d.writes = []Write{w}
	return nil
}
