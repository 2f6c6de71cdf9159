package plan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"tatara/internal/forge"
	"tatara/internal/markdown"
	"tatara/internal/marker"
	"tatara/internal/naming"
	"tatara/internal/survey"
)

// MaxGroup is the most proposals that one systemic group holds.
const MaxGroup = 6

// A label has at most 50 characters on GitHub, and no comma on GitLab.
const maxSystemicID = 50 - len(marker.SystemicPrefix)

var (
	systemicID = regexp.MustCompile(`^[a-z0-9]+([._-][a-z0-9]+)*$`)
	actionID   = regexp.MustCompile(`^[\w-]{1,64}$`)
	errBadID   = errors.New("id must be letters, digits and hyphens; leave it out to have one derived")
)

type admittedProposal struct {
	Proposal
	repo     *survey.Repo
	evidence []evidence
	// held marks a member that this try can't check. It keeps its place in the group and is not written.
	held bool
}

// Propose adds a proposal to the plan, or says why not.
func (d *Draft) Propose(ctx context.Context, p Proposal) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	admitted, err := d.admitProposal(ctx, p)
	if err == nil {
		d.proposals = append(d.proposals, admitted)
	}
	return err
}

func (d *Draft) admitProposal(ctx context.Context, p Proposal) (admittedProposal, error) {
	repo, err := d.find(p.Repo, marker.Proposal)
	if err != nil {
		return admittedProposal{}, err
	}
	p.Repo = repo.Address()
	p.SystemicID = strings.ToLower(strings.TrimSpace(p.SystemicID))
	p.ID = cmp.Or(p.ID, marker.ID(strings.ToLower(p.Repo), p.Title, p.Body))
	p.Commit = cmp.Or(p.Commit, repo.Head)
	a := admittedProposal{Proposal: p, repo: repo}
	unwritten := func(a admittedProposal) error { return d.checkUnwritten(ctx, a) }
	for _, check := range []func(admittedProposal) error{d.checkForm, d.checkObserved, d.checkQuota, unwritten, d.checkRoom} {
		if err := check(a); err != nil {
			return a, err
		}
	}
	if err := d.checkNovel(ctx, a); err != nil {
		return a, err
	}
	if a.evidence, err = d.checkEvidence(ctx, a); err != nil {
		return a, err
	}
	// The group's footer is not known yet, so leave room for the longest one.
	span := slices.Repeat([]*survey.Repo{slices.MaxFunc(d.rules.Project.Repos, func(a, b *survey.Repo) int {
		return cmp.Compare(len(a.Name), len(b.Name))
	})}, MaxGroup)
	return a, checkRendered(a.render(span))
}

func (d *Draft) checkForm(a admittedProposal) error {
	if err := d.checkText(field{"title", a.Title, maxTitle}, field{"body", a.Body, maxBody}); err != nil {
		return err
	}
	if d.holdsSecret(strings.Join(slices.Concat(a.Evidence, []string{a.ID, a.SystemicID, a.Activity, a.Lens, a.Area, fmt.Sprint(a.DistinctFrom)}), "\n")) {
		return fmt.Errorf("the proposal holds %w: take it out", errSecret)
	}
	if err := naming.CheckTitle(markdown.Line(a.Title)); err != nil {
		return err
	}
	if id := a.SystemicID; id != "" && (len(id) > maxSystemicID || !systemicID.MatchString(id)) {
		return fmt.Errorf("systemicId becomes a label, so the limit is %d characters, of letters, digits and hyphens, "+
			"with no comma or space: for example pin-ci-images", maxSystemicID)
	}
	if !actionID.MatchString(a.ID) {
		return errBadID
	}
	return d.checkDecisions(a.Decisions)
}

func (d *Draft) checkQuota(a admittedProposal) error {
	if len(d.proposals) == 0 {
		return nil
	}
	first := d.proposals[0]
	switch {
	case first.SystemicID == "":
		return fmt.Errorf("a run files one standalone proposal, and the plan holds it (%q); "+
			"only proposals that all share a systemicId can be several", first.Title)
	case a.SystemicID != first.SystemicID:
		return fmt.Errorf("the plan holds the systemic group %q, and a run files only one: give the same systemicId, or stop here", first.SystemicID)
	case slices.ContainsFunc(d.proposals, func(other admittedProposal) bool { return other.repo == a.repo }):
		return fmt.Errorf("a systemic group has one proposal per repository, and the plan holds the one for %s", a.repo.Name)
	case len(d.proposals) >= MaxGroup:
		return fmt.Errorf("a systemic group has at most %d proposals, and the plan holds them", MaxGroup)
	}
	return nil
}

func (d *Draft) checkUnwritten(ctx context.Context, a admittedProposal) error {
	for _, issues := range [][]forge.Issue{a.repo.Issues, a.repo.Closed} {
		for _, issue := range issues {
			if (survey.Issue{Issue: &issue, Repo: a.repo}).Marker().ID == a.ID {
				return Written{URL: issue.URL}
			}
		}
	}
	if err := d.Writable(a.repo); err != nil || !a.private() {
		return err
	}
	return d.checkNotFiledPrivately(ctx, a.repo, a.ID)
}

func (d *Draft) checkNotFiledPrivately(ctx context.Context, repo *survey.Repo, id string) error {
	filed, err := d.rules.Facts.PrivatelyFiled(ctx, repo)
	if err != nil {
		return Unchecked{err}
	}
	for _, issue := range filed {
		if issue.Marker().ID == id {
			return Written{URL: issue.URL}
		}
	}
	return nil
}

// private reports whether the proposal must be filed where only maintainers can read it.
func (a admittedProposal) private() bool { return a.Sensitive && a.repo.Exposed() }

// checkRoom is the cap, and the rule that an id can't join an earlier group. The
// exception is a member that the earlier group was planned with and never got.
func (d *Draft) checkRoom(a admittedProposal) error {
	earlier := d.rules.Project.Group(a.SystemicID)
	awaited := slices.ContainsFunc(earlier, func(i survey.Issue) bool { return slices.Contains(i.Marker().Span, spanName(a.repo)) }) &&
		!slices.ContainsFunc(earlier, func(i survey.Issue) bool { return i.Repo == a.repo })
	if len(earlier) > 0 && !awaited {
		return overtaken("the systemicId %q belongs to an earlier group (%s), which can't be joined: "+
			"a new improvement takes a new id", a.SystemicID, earlier[0].Ref())
	}
	if slices.ContainsFunc(earlier, func(i survey.Issue) bool { return i.Open }) {
		return nil
	}
	if open := len(d.rules.Project.Backlog()) + d.rules.UnseenSlots; open >= d.rules.Cap {
		return overtaken("the backlog is at its cap: %d of %d proposals are open (maxOpenProposals)", open, d.rules.Cap)
	}
	return nil
}

// spanName names a repository in a marker.
func spanName(repo *survey.Repo) string { return strings.ToLower(repo.Path) }

// span returns the repositories of the plan's group, in the project's order.
// A group of one is a standalone proposal, and has none.
func (d *Draft) span() []*survey.Repo {
	members := map[*survey.Repo]bool{}
	for _, a := range d.proposals {
		members[a.repo] = true
	}
	for _, issue := range d.rules.Project.Group(d.proposals[0].SystemicID) {
		members[issue.Repo] = true
	}
	if len(members) < 2 {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(d.rules.Project.Repos), func(r *survey.Repo) bool { return !members[r] })
}

func (d *Draft) renderProposals() []Write {
	var writes []Write
	for _, a := range d.proposals {
		if !a.held {
			writes = append(writes, a.render(d.span()))
		}
	}
	return writes
}
