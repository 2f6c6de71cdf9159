// Package naming derives branch names and change titles, and judges whether a title says enough.
package naming

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// Kind is the conventional-commit type of a change.
type Kind string

// The kinds that labels can imply. ParseKind accepts more.
const (
	Feat  Kind = "feat"
	Fix   Kind = "fix"
	Chore Kind = "chore"
)

var kinds = []string{"feat", "fix", "chore", "docs", "refactor", "perf", "test", "build", "ci", "style", "revert"}

var (
	bugLabels = strings.Fields(`bug bugs bugfix fix hotfix defect regression crash broken incident
		security vulnerability`)
	choreLabels = strings.Fields(`chore chores maintenance housekeeping cleanup refactor refactoring debt
		techdebt doc docs documentation dependencies dependency deps ci build test tests testing tooling`)
	// A label with one of these words denies its other words, as in "not a bug", or is about
	// triage, as in "needs tests".
	disclaimers = strings.Fields("not no non wont won needs need without cannot")
)

// ParseKind reads a kind in any letter case.
func ParseKind(s string) (Kind, error) {
	name := strings.ToLower(strings.TrimSpace(s))
	if !slices.Contains(kinds, name) {
		return "", fmt.Errorf("unknown kind %q: use one of %s", s, strings.Join(kinds, ", "))
	}
	return Kind(name), nil
}

// KindOf returns Fix for bug-like labels, else Chore for maintenance and docs labels, else Feat.
// Letter case, scopes ("type::bug", "kind/bug") and decoration ("C-bug", emoji) don't matter.
func KindOf(labels []string) Kind {
	kind := Feat
	for _, label := range labels {
		words := labelWords(label)
		switch {
		case containsAny(words, disclaimers):
		case containsAny(words, bugLabels):
			return Fix
		case containsAny(words, choreLabels):
			kind = Chore
		}
	}
	return kind
}

// labelWords leaves out tatara's own labels, whose words ("allow-ci-changes", a systemic id) say
// nothing about the kind.
func labelWords(label string) []string {
	label = strings.ToLower(label)
	if strings.HasPrefix(label, Namespace) {
		return nil
	}
	return strings.FieldsFunc(label, func(r rune) bool { return !unicode.IsLetter(r) })
}

func containsAny(words, wanted []string) bool {
	return slices.ContainsFunc(words, func(w string) bool { return slices.Contains(wanted, w) })
}
