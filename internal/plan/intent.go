package plan

import (
	"context"
	"fmt"
	"slices"

	"tatara/internal/markdown"
	"tatara/internal/marker"
	"tatara/internal/survey"
)

// Intent works out what the maintainers chose for each decision of an issue: its own tick, else a tick
// on another member of its group, else the recommended option. The error is Stalled where only they can tell.
func (d *Draft) Intent(ctx context.Context, a survey.Assignment) ([]Choice, error) {
	choices, err := Choices(a.Issue)
	if err != nil {
		return nil, Stalled{Cause: CauseTicks, Err: fmt.Errorf("%w (%s)", err, a.URL)}
	}
	for _, choice := range choices {
		if awaitsWords(choice, a) {
			return nil, unexplained(choice, a)
		}
	}
	return d.inherit(ctx, a, choices)
}

// The causes of a stall in which nothing is wrong, and a maintainer has only to say more.
const (
	causeOther = "other"
	causeGroup = "group"
)

// AwaitsAnswer reports whether the stall is a question to the maintainers, and not a fault.
func (s Stalled) AwaitsAnswer() bool { return s.Cause == causeOther || s.Cause == causeGroup }

func awaitsWords(choice Choice, on survey.Assignment) bool {
	return choice.Other && choice.Tradeoff == "" && len(on.Repo.FromMaintainers(on.Comments, on.Writers)) == 0
}

func unexplained(choice Choice, on survey.Assignment) error {
	return Stalled{Cause: causeOther, Err: fmt.Errorf("%q is ticked under %q on %s, and no maintainer has said what to build: "+
		"say it in a comment there, or write it after the option's colon", otherName, choice.Question, on.Ref())}
}

// A siblingTick is a choice that a maintainer ticked on another member of the group.
type siblingTick struct {
	Choice
	on survey.Assignment
}

// inherit gives each decision with no tick of its own the choice made for it elsewhere in the group.
func (d *Draft) inherit(ctx context.Context, a survey.Assignment, choices []Choice) ([]Choice, error) {
	ticks, err := d.siblingTicks(ctx, a, choices)
	if err != nil {
		return nil, err
	}
	for i, own := range choices {
		same := slices.DeleteFunc(slices.Clone(ticks), func(t siblingTick) bool { return own.Ticked || !sameName(t.Question, own.Question) })
		if len(same) == 0 {
			continue
		}
		first := same[0]
		if at := slices.IndexFunc(same, func(t siblingTick) bool { return !t.sameAnswer(first.Choice) }); at >= 0 {
			return nil, Stalled{Cause: causeGroup, Err: fmt.Errorf("under %q, %s has %q ticked and %s has %q: tick the one to build on this issue",
				own.Question, first.on.Ref(), first.Option, same[at].on.Ref(), same[at].Option)}
		}
		explained := slices.IndexFunc(same, func(t siblingTick) bool { return !awaitsWords(t.Choice, t.on) })
		if explained < 0 && awaitsWords(first.Choice, a) {
			return nil, unexplained(first.Choice, first.on)
		}
		source := same[max(explained, 0)]
		choices[i] = source.Choice
		choices[i].Question = own.Question
		choices[i].From = source.on.Ref()
	}
	return choices, nil
}

func (c Choice) sameAnswer(other Choice) bool {
	return sameName(c.Option, other.Option) && (!c.Other || c.Tradeoff == other.Tradeoff)
}

// siblingTicks reads in full only those members whose text shows a tick that would matter.
func (d *Draft) siblingTicks(ctx context.Context, a survey.Assignment, own []Choice) ([]siblingTick, error) {
	var ticks []siblingTick
	for _, sibling := range Siblings(d.rules.Project, a.Issue) {
		if found, err := ticksFor(a.Issue, own, sibling); len(found) == 0 && err == nil {
			continue
		}
		full, err := d.rules.Facts.Assignment(ctx, sibling.Repo, sibling.Number)
		if err != nil {
			return nil, Unchecked{fmt.Errorf("%s, in the same group, could not be read: %w", sibling.Ref(), err)}
		}
		if !IsVouchedFor(full) {
			continue
		}
		found, err := ticksFor(a.Issue, own, full.Issue)
		if err != nil {
			return nil, Stalled{Cause: causeGroup, Err: fmt.Errorf("the ticks on %s hold for this issue too, and there %w", full.Ref(), err)}
		}
		for _, choice := range found {
			ticks = append(ticks, siblingTick{Choice: choice, on: full})
		}
	}
	return ticks, nil
}

// Siblings returns the other members of an issue's group that are open or were carried out, oldest first.
func Siblings(project *survey.Project, issue survey.Issue) []survey.Issue {
	siblings := slices.DeleteFunc(project.Group(issue.Systemic()), func(i survey.Issue) bool {
		return i.Ref() == issue.Ref() || !i.Open && !i.Done()
	})
	slices.SortStableFunc(siblings, survey.OldestFirst)
	return siblings
}

// ticksFor returns a sibling's ticks on the questions that an issue leaves unticked. A question
// is the same one only if it also shares an option: "Which library?" differs from language to language.
func ticksFor(issue survey.Issue, own []Choice, sibling survey.Issue) ([]Choice, error) {
	var shared []string
	for _, choice := range own {
		if choice.Ticked {
			continue
		}
		theirs := optionNames(sibling, choice.Question)
		if slices.ContainsFunc(optionNames(issue, choice.Question), func(name string) bool { return hasName(theirs, name) }) {
			shared = append(shared, choice.Question)
		}
	}
	if len(shared) == 0 {
		return nil, nil
	}
	choices, err := Choices(sibling)
	return slices.DeleteFunc(choices, func(c Choice) bool { return !c.Ticked || !hasName(shared, c.Question) }), err
}

func hasName(names []string, name string) bool {
	return slices.ContainsFunc(names, func(other string) bool { return sameName(other, name) })
}

// optionNames lists the concrete options that an issue offers under a question.
func optionNames(issue survey.Issue, question string) []string {
	lines := markdown.Outline(markdown.Forge(issue.Repo.Kind), issue.Body)
	var names []string
	for _, s := range sectionsOf(lines[appendixStart(lines):]) {
		for _, option := range s.lines {
			if sameName(s.heading, question) && !sameName(option.name, otherName) {
				names = append(names, option.name)
			}
		}
	}
	return names
}

// IsVouchedFor reports whether all of an issue's text comes from tatara and from people
// with write access, or was approved by one of them after the last stranger's hand.
func IsVouchedFor(a survey.Assignment) bool {
	approvedAt, approved := granted(a, marker.ApprovedLabel)
	for _, edit := range a.History.Edits {
		if !isTrusted(a, edit.Actor) && (!approved || !edit.At.Before(approvedAt)) {
			return false
		}
	}
	return approved || isTrusted(a, a.Author)
}
