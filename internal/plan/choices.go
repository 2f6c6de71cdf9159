package plan

import (
	"fmt"
	"regexp"
	"slices"

	"tatara/internal/markdown"
	"tatara/internal/marker"
	"tatara/internal/survey"
)

// Choice is how a decision was settled.
type Choice struct {
	Question string `json:"question"`
	Option   string `json:"option"`
	Tradeoff string `json:"tradeoff,omitempty"`
	// Ticked is false where nothing was ticked, and the recommended option applies.
	Ticked bool `json:"ticked"`
	// Other is set where "Something else" was ticked. Tradeoff then holds what a maintainer wrote
	// in place of its hint, if anything.
	Other bool `json:"other,omitempty"`
	// From names the other member of the group that the tick is on.
	From string `json:"from,omitempty"`
	// Followed is what the agent built on the maintainers' words, in place of Option.
	Followed string `json:"followed,omitempty"`
	// Unconfirmed is set where the agent had the maintainers' words and gave no summary, so nobody knows which it followed.
	Unconfirmed bool `json:"unconfirmed,omitempty"`
}

// Choices reads the decisions of a proposal as its forge renders them. An option that a maintainer
// added by hand counts too. A tick that can't be placed is an error, and never gives the default.
func Choices(issue survey.Issue) ([]Choice, error) {
	if !issue.IsProposal() {
		return nil, nil
	}
	lines := markdown.Outline(markdown.Forge(issue.Repo.Kind), issue.Body)
	start := appendixStart(lines)
	sections := sectionsOf(lines[start:])
	var choices []Choice
	var passedOver []optionLine
	for _, s := range sections {
		if !s.isDecision() {
			continue
		}
		options, err := s.options()
		if err != nil {
			return nil, err
		}
		choice, err := s.choose(options)
		if err != nil {
			return nil, err
		}
		if choice != (Choice{}) {
			choices = append(choices, choice)
		}
		passedOver = append(passedOver, slices.DeleteFunc(options, func(o optionLine) bool { return o.name == choice.Option })...)
	}
	if err := checkStrayTicks(sectionsOf(lines[:start]), sections, passedOver); err != nil {
		return nil, err
	}
	return choices, nil
}

// appendixStart finds where tatara's part of a proposal begins. An editor can lose the hidden line
// that marks it, and then its first heading does. The agent's text comes earlier, so the last one counts.
func appendixStart(lines []markdown.OutlineLine) int {
	for _, sign := range []markdown.OutlineLine{
		{Kind: markdown.CommentLine, Text: marker.Appendix},
		{Kind: markdown.HeadingLine, Text: "Evidence"},
		{Kind: markdown.HeadingLine, Text: "Decisions"},
	} {
		for i, line := range slices.Backward(lines) {
			if line.Kind == sign.Kind && line.Text == sign.Text {
				return i
			}
		}
	}
	return 0
}

// A section is what stands between one heading or rule and the next.
type section struct {
	// heading is without its number, and is empty where the section has none.
	heading  string
	level    int
	numbered bool
	// belowRule is set from the rule on, with which tatara ends its decisions.
	belowRule bool
	lines     []optionLine
	// literal holds the lines that are quoted or in code, which the page doesn't show as options.
	literal []optionLine
}

var headingNumber = regexp.MustCompile(`^\d+\\?[.)] +`)

func sectionsOf(lines []markdown.OutlineLine) []*section {
	current := &section{}
	sections := []*section{current}
	for _, line := range lines {
		option, isOption := readOption(line)
		switch {
		case line.Kind == markdown.HeadingLine:
			heading := headingNumber.ReplaceAllString(line.Text, "")
			current = &section{heading: heading, level: line.Level, numbered: heading != line.Text, belowRule: current.belowRule}
			sections = append(sections, current)
		case line.Kind == markdown.RuleLine:
			current = &section{belowRule: true}
			sections = append(sections, current)
		case isOption && line.Kind == markdown.LiteralLine:
			current.literal = append(current.literal, option)
		case isOption:
			current.lines = append(current.lines, option)
		}
	}
	return sections
}

// isDecision goes by a heading as tatara writes it, or, where that was edited, by the options.
func (s *section) isDecision() bool {
	const questionLevel = 3
	if s.heading == "" {
		return false
	}
	return s.numbered && s.level == questionLevel ||
		slices.ContainsFunc(s.lines, func(o optionLine) bool { return o.recommended || o.formal && s.numbered })
}

// options returns a decision's options. A list nested in one holds details of that option, unless
// its items have the form of options and were only indented too far.
func (s *section) options() ([]optionLine, error) {
	var options []optionLine
	for _, line := range s.lines {
		last := len(options) - 1
		isDetail := last >= 0 && line.Level > max(1, options[last].Level) && !line.formal
		switch {
		case isDetail && line.marked() && options[last].mark != ticked:
			return nil, line.fault("is ticked inside the option %q, which is not: tick that option too, or take this tick out", options[last].name)
		case isDetail:
		case line.mark == unclear:
			return nil, line.fault(`is not clearly ticked or unticked: start it with "- [x] " or "- [ ] "`)
		case line.recommended && slices.ContainsFunc(options, func(o optionLine) bool { return o.recommended }):
			return nil, line.fault("is a second recommended option under %q: give each decision a heading of its own", s.heading)
		default:
			options = append(options, line)
		}
	}
	for _, line := range s.literal {
		if line.marked() && line.formal && !namesOneOf(line, options) {
			return nil, line.fault(`shows as a quote or as code, so its tick doesn't count: start the line with "- [x] "`)
		}
	}
	return options, nil
}

func namesOneOf(line optionLine, options []optionLine) bool {
	return slices.ContainsFunc(options, func(o optionLine) bool { return sameName(o.name, line.name) })
}

// choose returns the zero Choice for a decision with neither a tick nor a recommended option.
func (s *section) choose(options []optionLine) (Choice, error) {
	chosen := slices.DeleteFunc(slices.Clone(options), func(o optionLine) bool { return o.mark != ticked })
	if len(chosen) == 0 {
		chosen = slices.DeleteFunc(slices.Clone(options), func(o optionLine) bool { return !o.recommended })
	}
	switch {
	case len(chosen) == 0:
		return Choice{}, nil
	case len(chosen) > 1:
		return Choice{}, fmt.Errorf("both %q and %q are ticked under %q: leave one tick in each decision", chosen[0].name, chosen[1].name, s.heading)
	case chosen[0].mark == ruledOut:
		return Choice{}, chosen[0].fault("rules out the recommended option, and no other is ticked: tick the one to build")
	}
	option := chosen[0]
	choice := Choice{Question: s.heading, Option: option.name, Tradeoff: option.tradeoff, Ticked: option.mark == ticked}
	choice.Other = sameName(option.name, otherName) && !option.recommended
	if choice.Other && choice.Tradeoff == otherHint {
		choice.Tradeoff = ""
	}
	return choice, nil
}

// checkStrayTicks refuses a tick outside the decisions that may be meant for one. A checklist in the
// proposal's own text or under a maintainer's heading is not, unless it names an option that lost.
func checkStrayTicks(text, appendix []*section, passedOver []optionLine) error {
	hasDecisions := slices.ContainsFunc(appendix, func(s *section) bool {
		return s.isDecision() || slices.ContainsFunc(s.lines, func(o optionLine) bool { return o.recommended })
	})
	for i, s := range slices.Concat(text, appendix) {
		inAppendix := i >= len(text)
		if !hasDecisions || inAppendix && s.isDecision() {
			continue
		}
		ownHeading := !slices.Contains([]string{"", "Evidence", "Proof", "Decisions"}, s.heading)
		for _, line := range s.lines {
			astray := inAppendix && (!ownHeading || line.formal && !s.belowRule)
			if line.marked() && (astray || namesOneOf(line, passedOver)) {
				return line.fault("is ticked but belongs to no decision: move it under its decision's heading, " +
					"or, if it is a checklist of your own, under a heading of your own at the end")
			}
		}
	}
	return nil
}
