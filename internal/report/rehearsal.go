package report

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"tatara/internal/forge"
	"tatara/internal/markdown"
)

// Rehearsal is all that `tatara doctor --write` found. It is meant to be pasted into a bug report.
type Rehearsal struct {
	OK      bool       `json:"ok"`
	Version string     `json:"version"`
	Forge   forge.Kind `json:"forge"`
	// Release is the forge's product and version, as far as it tells them.
	Release string `json:"release,omitempty"`
	// Token is the kind of token.
	Token string `json:"tokenKind"`
	// Signing says how the commits were made, if any were.
	Signing     string     `json:"signing,omitempty"`
	Interrupted bool       `json:"interrupted,omitempty"`
	Steps       []Trial    `json:"steps"`
	Left        []Leftover `json:"left"`
}

// TrialStatus is how one step of a rehearsal ended.
type TrialStatus string

// A step is skipped when one that it needs did not succeed.
const (
	TrialSame    TrialStatus = "ok"
	TrialDiffers TrialStatus = "differs"
	TrialSkipped TrialStatus = "skipped"
)

// Trial is one write, or one reading back.
type Trial struct {
	Name        string       `json:"name"`
	Status      TrialStatus  `json:"status"`
	Differences []Difference `json:"differences,omitempty"`
	// Needs is the step for want of which it was skipped.
	Needs string `json:"needs,omitempty"`
	// LagSeconds is set when a write took that long to show.
	LagSeconds float64 `json:"lagSeconds,omitempty"`
}

// Difference is one thing that a forge did otherwise than tatara expects.
type Difference struct {
	What     string `json:"what"`
	Expected string `json:"expected"`
	Got      string `json:"got"`
}

// Leftover is something that a rehearsal made and that stays. ToDo is set when the cleaning up failed.
type Leftover struct {
	What string `json:"what"`
	Why  string `json:"why"`
	ToDo string `json:"toDo,omitempty"`
}

// Conclude settles OK, and passes every text that can hold a name through anonymise.
func (r *Rehearsal) Conclude(anonymise func(string) string) {
	r.Steps = append([]Trial{}, r.Steps...)
	r.Left = append([]Leftover{}, r.Left...)
	for _, step := range r.Steps {
		for i, d := range step.Differences {
			step.Differences[i] = Difference{What: anonymise(d.What), Expected: d.Expected, Got: anonymise(d.Got)}
		}
	}
	for i, left := range r.Left {
		r.Left[i].Why = anonymise(left.Why)
	}
	r.OK = r.Err() == nil
}

// Err sums up what went wrong, if anything did.
func (r Rehearsal) Err() error {
	var problems []string
	if r.Interrupted {
		problems = append(problems, "interrupted")
	}
	differing := slices.DeleteFunc(slices.Clone(r.Steps), func(t Trial) bool { return t.Status != TrialDiffers })
	if len(differing) > 0 {
		problems = append(problems, markdown.Count(len(differing), "step", "steps")+
			" went otherwise than tatara expects: unless the token lacks a right, put the report in a bug report")
	}
	if slices.ContainsFunc(r.Left, func(left Leftover) bool { return left.ToDo != "" }) {
		problems = append(problems, "the cleaning up is not complete: finish it by hand as the report says")
	}
	if problems == nil {
		return nil
	}
	return errors.New(strings.Join(problems, "; "))
}

// Rehearsal prints the steps, and what was left.
func (o *Output) Rehearsal(r Rehearsal) {
	o.paragraph("tatara:  ", o.plain, r.Version)
	o.paragraph("forge:   ", o.plain, o.cleanLine(cmp.Or(r.Release, string(r.Forge)+", version unknown")))
	o.paragraph("token:   ", o.plain, r.Token)
	o.paragraph("commits: ", o.plain, cmp.Or(r.Signing, "none made"))
	fmt.Fprintln(o.file)
	for _, step := range r.Steps {
		o.trial(step)
	}
	if len(r.Left) > 0 {
		fmt.Fprintln(o.file)
		o.paragraph("", o.bold, "Left in the repository:")
	}
	for _, left := range r.Left {
		o.paragraph("- ", o.plain, o.cleanLine(left.What+": "+left.Why))
		if left.ToDo != "" {
			o.paragraph("  "+o.bold.Render("fix:")+" ", o.plain, left.ToDo)
		}
	}
	if r.OK {
		fmt.Fprintln(o.file)
		o.paragraph("", o.good, "Every write read back as tatara expects.")
	}
}

func (o *Output) trial(t Trial) {
	switch {
	case t.Status == TrialSkipped:
		o.paragraph("- ", o.faint, fmt.Sprintf("%s: skipped, since it needs %q", t.Name, t.Needs))
	case t.Status == TrialDiffers:
		o.paragraph(o.bad.Render("✗")+" ", o.plain, t.Name)
	case t.LagSeconds > 0:
		o.paragraph(o.good.Render("✓")+" ", o.plain, fmt.Sprintf("%s, %.1f s after the write", t.Name, t.LagSeconds))
	default:
		o.paragraph(o.good.Render("✓")+" ", o.plain, t.Name)
	}
	for _, d := range t.Differences {
		o.paragraph("    ", o.plain, o.cleanLine(d.What))
		o.paragraph("      expected: ", o.plain, o.cleanLine(d.Expected))
		o.paragraph("      got:      ", o.plain, o.cleanLine(d.Got))
	}
}
