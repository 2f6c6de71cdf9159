package report

import (
	"fmt"
	"strings"
	"time"

	"github.com/charmbracelet/lipgloss"
)

// Run prints the summary of a run.
func (o *Output) Run(r *Run) {
	if r.Outcome == Failed && r.Agent == nil && len(r.Actions) == 0 {
		return // the error says it all
	}
	sign, style := o.signOf(r.Outcome)
	if o.width > 0 {
		fmt.Fprintln(o.file)
	}
	o.paragraph(style.Render(sign)+" ", style.Bold(true), r.headline())
	for _, text := range []string{r.Note, r.Ruling.sentence()} {
		if text != "" {
			o.paragraph("  ", o.plain, text)
		}
	}
	for _, action := range r.Actions {
		o.action(action)
	}
	if len(r.Holding) > 0 {
		fmt.Fprintln(o.file)
		o.paragraph("  ", o.plain, "The oldest proposals that hold the cap:")
		for _, p := range r.Holding {
			o.paragraph("  ", o.plain, fmt.Sprintf("%s (%s) %s", p.Ref, age(p.AgeDays), o.cleanLine(p.Title)))
			o.paragraph("    ", o.link, p.URL)
		}
	}
	fmt.Fprintln(o.file)
	for _, fact := range r.facts() {
		o.paragraph("  "+o.faint.Render(fmt.Sprintf("%-10s", fact.name)), o.plain, fact.value)
	}
}

func (o *Output) signOf(outcome Outcome) (string, lipgloss.Style) {
	switch outcome {
	case Proposed, Commented, Implemented, FollowedUp:
		return "●", o.good
	case Failed:
		return "✗", o.bad
	case AtCap, OverBudget, Withheld, Declined:
		return "○", o.notice
	}
	return "○", o.plain
}

func (o *Output) action(a Action) {
	fmt.Fprintln(o.file)
	o.paragraph("  ", o.plain, o.cleanLine(a.heading()))
	for _, part := range []struct {
		style        lipgloss.Style
		prefix, text string
	}{
		{o.bold, "", a.Title}, {o.link, "", a.URL}, {o.notice, "", a.Reason},
		{o.faint, "branch: ", a.Branch}, {o.faint, "labels: ", strings.Join(a.Labels, ", ")},
	} {
		if part.text != "" {
			o.paragraph("    ", part.style, part.prefix+o.cleanLine(part.text))
		}
	}
	if a.Body != "" {
		for _, line := range o.wrap(a.Body, 6) {
			fmt.Fprintln(o.file, strings.TrimRight("    "+o.faint.Render("│")+" "+line, " "))
		}
	}
	if a.Diff != "" {
		fmt.Fprintln(o.file)
		o.diff(a.Diff)
	}
}

func (o *Output) diff(patch string) {
	binary := false
	for line := range strings.SplitSeq(strings.TrimRight(o.clean(patch), "\n"), "\n") {
		style := o.plain
		switch {
		case strings.HasPrefix(line, "diff --git "):
			binary = false
			style = o.bold
		case binary || strings.HasPrefix(line, "index "):
			continue
		case line == "GIT binary patch":
			binary = true
			style = o.faint
			line = "(binary content)"
		case strings.HasPrefix(line, "+"):
			style = o.good
		case strings.HasPrefix(line, "-"):
			style = o.bad
		case strings.HasPrefix(line, "@@"):
			style = o.link
		}
		fmt.Fprintln(o.file, "    "+style.Render(line))
	}
}

type fact struct{ name, value string }

// facts are the figures at the foot of every summary.
func (r *Run) facts() []fact {
	facts := []fact{{"model", "not called"}, {"cost", "$0.00"}}
	if u := r.Agent; u != nil {
		facts = []fact{
			{"model", u.Model},
			{"sign-in", u.SignIn},
			{"tokens", fmt.Sprintf("%d in, %d cached, %d out", u.InputTokens, u.CachedTokens, u.OutputTokens)},
			{"cost", dollars(u.CostUSD, u.Estimated)},
		}
	}
	facts = append(facts, fact{"time", time.Duration(r.Seconds * float64(time.Second)).Round(100 * time.Millisecond).String()})
	if r.Dashboard != "" {
		facts = append(facts, fact{"dashboard", r.Dashboard})
	}
	if r.PlanFile != "" {
		facts = append(facts, fact{"plan", r.PlanFile})
	}
	return facts
}
