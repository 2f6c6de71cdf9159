package plan

import (
	"fmt"
	"regexp"
	"strings"

	"tatara/internal/markdown"
)

// A mark is what a maintainer did to an option's box.
type mark int

const (
	unticked mark = iota
	ticked
	// ruledOut is GitLab's [~], or text that is struck through.
	ruledOut
	// unclear is a sign that may or may not be meant as a tick.
	unclear
)

// An optionLine is a line that has a checkbox, something like one, or the form of an option.
type optionLine struct {
	markdown.OutlineLine
	mark           mark
	name, tradeoff string
	recommended    bool
	// formal is set for the form that tatara writes, "**name**: tradeoff".
	formal bool
}

var (
	// The page shows a bullet as text where it is quoted, in code or has no space after it.
	strayBullet = regexp.MustCompile(`^(?:[-+] *|\* +|\d+[.)] *)`)
	checkbox    = regexp.MustCompile(`^\*?\\?\[([^\[\]]{0,4}?)\\?\] *([^(].*)$`)
	tickSign    = regexp.MustCompile(`^(?:[xX✓✔✅☑☒🗹√]\x{FE0F}?|:(?:white|heavy)_check_mark:)$`)
	// A sign may stand before an option's name, in place of its box or beside it.
	leadingSign  = regexp.MustCompile(`^((?:[^\pL\pN*~]|[xX]|:\w+:){1,8}?) *(\*\*.+)$`)
	numberOrWord = regexp.MustCompile(`\d|\pL\pL`)
	optionParts  = regexp.MustCompile(`^\*\*((?:\\.|[^\\])+?)\*\*( \(recommended\))?(?:: (.*))?$`)
)

// readOption reads a line as an option. A tick counts where its meaning is plain, even if a slip of
// the hand keeps it from rendering as one.
func readOption(line markdown.OutlineLine) (optionLine, bool) {
	text := strayBullet.ReplaceAllString(line.Text, "")
	var boxed, beside string
	box := checkbox.FindStringSubmatch(text)
	if box != nil {
		boxed = strings.TrimSpace(box[1])
		text = box[2]
	}
	if sign := leadingSign.FindStringSubmatch(text); sign != nil && optionParts.MatchString(sign[2]) {
		beside = strings.TrimSpace(sign[1])
		text = sign[2]
	}
	struck := strings.HasPrefix(text, "~~")
	if struck {
		text = strings.Replace(text, "~~", "", 2)
	}
	option := optionLine{OutlineLine: line, name: strings.TrimSpace(text), mark: markOf(boxed, beside, struck)}
	if parts := optionParts.FindStringSubmatch(text); parts != nil {
		option.name = parts[1]
		option.recommended = parts[2] != ""
		option.tradeoff = parts[3]
		option.formal = parts[2] != "" || parts[3] != ""
	}
	// Before other text, brackets around a number or a word are no box, as in "[1] See the guide".
	return option, option.formal || box != nil && (option.mark != unclear || !numberOrWord.MatchString(boxed))
}

func markOf(boxed, beside string, struck bool) mark {
	switch {
	case tickSign.MatchString(boxed) && !struck:
		return ticked
	case beside != "", boxed != "" && boxed != "~":
		return unclear
	case boxed == "~", struck:
		return ruledOut
	}
	return unticked
}

// marked reports whether the line is ticked, or may be meant to be.
func (o optionLine) marked() bool { return o.mark == ticked || o.mark == unclear }

// fault returns an error that names the line.
func (o optionLine) fault(problem string, args ...any) error {
	return fmt.Errorf("line %d of the description (%q) %s", o.Number, markdown.Brief(o.Text, 80), fmt.Sprintf(problem, args...))
}
