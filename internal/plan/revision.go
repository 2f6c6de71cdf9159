package plan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"tatara/internal/forge"
	"tatara/internal/markdown"
	"tatara/internal/marker"
	"tatara/internal/naming"
	"tatara/internal/survey"
)

// Rewording is a new form of a proposal. A part that is left out stays as it is.
type Rewording struct {
	Title     string     `json:"title,omitempty"`
	Body      string     `json:"body,omitempty"`
	Decisions []Decision `json:"decisions,omitempty"`
}

// Revision is a Rewording of the text that Basis names.
type Revision struct {
	Rewording
	Basis string `json:"basis"`
}

// Basis digests a proposal's title and text, so that a revision never replaces a person's later edit.
func Basis(issue survey.Issue) string {
	text, _ := marker.Split(issue.Body)
	return marker.ID(issue.Title, text)
}

func (d *Draft) admitRevision(_ context.Context, r Response, own Own) ([]Write, error) {
	done := marker.Happening(string(marker.Revision), r.ID())
	if r.Revision == nil || own.Saw(done) {
		return nil, nil
	}
	a := own.proposal
	if open := slices.IndexFunc(a.Changes, func(c forge.Change) bool { return c.State == forge.ChangeOpen }); open >= 0 {
		return nil, overtaken("the proposal is being built in %s, so it can't be revised: reply that changes are to be asked for there", a.Changes[open].URL)
	}
	if r.Revision.Basis != Basis(a.Issue) {
		return nil, overtaken("someone edited %s meanwhile", own.ref)
	}
	if err := d.checkRewording(r.Revision.Rewording); err != nil {
		return nil, err
	}
	body, err := reword(a.Issue, r.Revision.Rewording)
	if err != nil {
		return nil, err
	}
	w := own.write(marker.Marker{Kind: marker.Revision, ID: r.ID()})
	w.Title = markdown.InertPlain(r.Revision.Title)
	w.Body = marker.WithSeen(body, []marker.Event{done})
	return []Write{w}, nil
}

func (d *Draft) checkRewording(r Rewording) error {
	if r.Title == "" && r.Body == "" && len(r.Decisions) == 0 {
		return errors.New("give a title, a body or decisions")
	}
	if r.Title != "" {
		if err := cmp.Or(d.checkText(field{"title", r.Title, maxTitle}), naming.CheckTitle(markdown.Line(r.Title))); err != nil {
			return err
		}
	}
	if r.Body != "" {
		if err := d.checkText(field{"body", r.Body, maxBody}); err != nil {
			return err
		}
	}
	return d.checkDecisions(r.Decisions)
}

// reword returns a proposal's new body. Its marker, evidence, proof and ticks stay.
func reword(issue survey.Issue, r Rewording) (string, error) {
	text, appendix := marker.Split(issue.Body)
	if appendix == "" {
		return "", errors.New("a maintainer has rewritten this proposal, so it can't be revised: reply instead")
	}
	if r.Body != "" {
		_, markerLine := marker.Leading(issue.Body)
		text = cmp.Or(markerLine, issue.Marker().String()) + "\n\n" + strings.TrimRight(markdown.Inert(r.Body), "\n") + "\n"
	}
	if len(r.Decisions) > 0 {
		section, err := retick(issue, r.Decisions)
		if err != nil {
			return "", err
		}
		appendix = withDecisions(strings.ReplaceAll(appendix, "\r\n", "\n"), section)
	}
	return text + "\n" + marker.Appendix + appendix, nil
}

// withDecisions replaces what stands between the heading of the decisions and the footer.
func withDecisions(appendix, section string) string {
	footer := strings.LastIndex(appendix, footerRule)
	if footer < 0 {
		footer = len(appendix)
	}
	start := strings.LastIndex(appendix[:footer], decisionsHeading)
	if start < 0 {
		start = footer
	}
	return appendix[:start] + decisionsHeading + section + appendix[footer:]
}

// retick renders decisions with the ticks that the issue has now. A ticked option that they
// lack is carried over, since it is the maintainers' and not the agent's to drop.
func retick(issue survey.Issue, decisions []Decision) (string, error) {
	choices, err := Choices(issue)
	if err != nil {
		return "", fmt.Errorf("the ticks can't be carried over, so leave decisions out: %w", err)
	}
	const start = "\n### "
	blocks := strings.Split(renderDecisions(decisions), start)[1:]
	for _, choice := range slices.DeleteFunc(choices, func(c Choice) bool { return !c.Ticked }) {
		at := slices.IndexFunc(decisions, func(d Decision) bool { return sameWords(d.Question, choice.Question) })
		if at < 0 {
			return "", fmt.Errorf("a maintainer has ticked %q, so keep its question word for word: %q", choice.Option, choice.Question)
		}
		blocks[at] = tick(blocks[at], decisions[at], choice)
	}
	return start + strings.Join(blocks, start), nil
}

// sameWords compares the agent's text with one that was posted, by any release, and read back.
func sameWords(own, posted string) bool {
	return sameName(markdown.InertLine(own), markdown.InertLine(posted))
}

// tick ticks a choice in a decision's block, whose lines are the question, a blank, the options and "Something else".
func tick(block string, decision Decision, choice Choice) string {
	const firstOption = 2
	lines := strings.Split(block, "\n")
	own := strings.TrimSuffix("- [x] **"+markdown.InertLine(choice.Option)+"**: "+markdown.InertLine(choice.Tradeoff), ": ")
	other := firstOption + len(decision.Options)
	switch at := slices.IndexFunc(decision.Options, func(o Option) bool { return sameWords(o.Name, choice.Option) }); {
	case at >= 0:
		lines[firstOption+at] = strings.Replace(lines[firstOption+at], "[ ]", "[x]", 1)
	case choice.Other && choice.Tradeoff == "":
		lines[other] = strings.Replace(lines[other], "[ ]", "[x]", 1)
	case choice.Other:
		lines[other] = own
	default:
		lines = slices.Insert(lines, other, own)
	}
	return strings.Join(lines, "\n")
}
