package config

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"tatara/internal/forge"
	"tatara/internal/marker"
	"tatara/internal/naming"
)

// PullRequests says how PRs and MRs are opened.
type PullRequests struct {
	Draft bool
	// SignOff adds Signed-off-by to each commit.
	SignOff bool
	// Reviewers are logins, or GitHub teams as org/team, with no @ in front.
	Reviewers []string
	// MaxOpen is how many of tatara's PRs may be open at once. At 0 every approval waits.
	MaxOpen int
}

// Dashboard says whether the project has a dashboard issue, and where.
type Dashboard struct {
	On bool
	// Repo has an empty Path unless the settings name a repository.
	Repo Address
}

// longestLabel is the most characters that each forge takes in a label's name.
var longestLabel = map[forge.Kind]int{forge.GitHub: 50, forge.GitLab: 255}

func parseLabels(typed typedList) ([]string, error) {
	var labels []string
	for _, label := range slices.Concat(splitPhrases(typed.text), typed.items) {
		label = strings.TrimSpace(label)
		switch {
		case label == "" || marker.HasLabel(labels, label):
			continue
		case strings.HasPrefix(strings.ToLower(label), naming.Namespace):
			return nil, fmt.Errorf("%q starts with %s, and those labels steer tatara: choose another name", label, naming.Namespace)
		case strings.Contains(label, ","):
			return nil, fmt.Errorf("%q holds a comma, which a label can't: write one `- label` a line", label)
		case strings.ContainsFunc(label, unicode.IsControl) || !utf8.ValidString(label):
			return nil, fmt.Errorf("%q holds a character that a label can't", label)
		}
		labels = append(labels, label)
	}
	return labels, nil
}

// splitPhrases splits a list that is written as one text, and whose items can hold spaces.
func splitPhrases(text string) []string {
	phrases := strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == '\n' })
	return slices.DeleteFunc(phrases, func(phrase string) bool { return strings.TrimSpace(phrase) == "" })
}

// checkLabelLengths waits until the project's forges are known, since their limits differ.
func (c *Config) checkLabelLengths() error {
	for _, kind := range c.Forges() {
		for _, label := range c.Labels {
			if n := utf8.RuneCountInString(label); n > longestLabel[kind] {
				return Errorf("labels: %q has %d characters, and %s takes %d", label, n, c.Hosts.Root(kind).Host, longestLabel[kind])
			}
		}
	}
	return nil
}

var reviewer = regexp.MustCompile(`^\w[\w.-]*(/\w[\w.-]*|\[bot\])?$`)

func parseReviewers(names typedList) ([]string, error) {
	var reviewers []string
	for _, typed := range names.words() {
		name := strings.TrimPrefix(typed, "@")
		if !reviewer.MatchString(name) {
			return nil, fmt.Errorf("%q is not a login such as alice, or a GitHub team such as acme/backend", typed)
		}
		if !slices.ContainsFunc(reviewers, func(other string) bool { return strings.EqualFold(other, name) }) {
			reviewers = append(reviewers, name)
		}
	}
	return reviewers, nil
}

var daysOrWeeks = regexp.MustCompile(`^(\d{1,4}) *(d|days?|w|weeks?)$`)

func parseExpiry(s string) (time.Duration, error) {
	text := strings.ToLower(s)
	if slices.Contains([]string{"0", "never", "none", "off", "false"}, text) {
		return 0, nil
	}
	match := daysOrWeeks.FindStringSubmatch(text)
	if match == nil {
		return 0, fmt.Errorf("%q is not a number of days or weeks, such as 45d or 6w, or 0 for never", s)
	}
	days, _ := strconv.Atoi(match[1])
	if match[2][0] == 'w' {
		days *= 7
	}
	return time.Duration(days) * 24 * time.Hour, nil
}

func (h Hosts) parseDashboard(s string) (Dashboard, error) {
	if on, err := parseBool(s); err == nil {
		return Dashboard{On: on}, nil
	}
	if !strings.Contains(s, "/") {
		return Dashboard{}, fmt.Errorf("%q is not true, false or a repository such as acme/api", s)
	}
	address, err := h.ParseAddress(s)
	if err == nil && address.All {
		err = errors.New("it is one issue, so name one repository")
	}
	return Dashboard{On: true, Repo: address}, err
}
