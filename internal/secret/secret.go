// Package secret finds and masks the secrets of a run and well-known token forms.
package secret

import (
	"cmp"
	"encoding/base64"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Shorter values are placeholders, and masking them would garble ordinary text.
const minLength = 8

const mask = "[redacted]"

// Each form has its own pattern with a literal start, which regexp finds at
// memory speed; one alternation would crawl through a patch of megabytes.
// A pattern's one group is the part that is random in a real key.
var forms = sync.OnceValue(func() []*regexp.Regexp {
	var compiled []*regexp.Regexp
	for _, form := range []string{
		`gh[pousr]_([A-Za-z0-9]{30,})`,
		`github_pat_([A-Za-z0-9_]{40,})`,
		`gl(?:pat|dt|rt|rtr|cbt|ptt|ft|imt|agent|oas|soat|ffct)-([A-Za-z0-9_.-]{19,}[A-Za-z0-9_-])`,
		`sk-(?:ant|proj)-([A-Za-z0-9_-]{20,})`,
		`AKIA([A-Z0-9]{16})\b`,
		`ASIA([A-Z0-9]{16})\b`,
		`AIza([A-Za-z0-9_-]{35})`,
		`xox[abeprs]-([0-9][A-Za-z0-9-]{10,})`,
		`npm_([A-Za-z0-9]{36})`,
		`pypi-AgE([A-Za-z0-9_-]{50,})`,
		`sk_live_([A-Za-z0-9]{20,})`,
		`-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----(?:\s|\\n)+([A-Za-z0-9+/=\s]{32,})`,
	} {
		compiled = append(compiled, regexp.MustCompile(form))
	}
	return compiled
})

// Set holds the secrets of one run. The zero Set knows only the well-known forms.
type Set struct {
	mu     sync.RWMutex
	values []string
}

// Add makes values, and their base64 forms, secrets of the run.
func (s *Set) Add(values ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, value := range values {
		value = strings.TrimSpace(value)
		if len(value) < minLength {
			continue
		}
		s.values = append(s.values, value)
		// Inside a longer encoded text a value starts at one of three offsets.
		for skip := range 3 {
			whole := value[skip : len(value)-(len(value)-skip)%3]
			s.values = append(s.values, base64.StdEncoding.EncodeToString([]byte(whole)))
		}
	}
	// A secret that holds another must be masked first.
	slices.SortFunc(s.values, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
}

// Find returns the secrets that text holds. A documented example key or a placeholder is none, unless it was given to Add.
func (s *Set) Find(text string) []string {
	s.mu.RLock()
	defer s.mu.RUnlock()
	var found []string
	for _, value := range s.values {
		if strings.Contains(text, value) {
			found = append(found, value)
		}
	}
	for _, form := range forms() {
		for _, at := range form.FindAllStringSubmatchIndex(text, -1) {
			partOfName := at[0] > 0 && isWords(text[at[0]-1:at[1]])
			if !partOfName && !isExample(text[at[2]:at[3]]) {
				found = append(found, text[at[0]:at[1]])
			}
		}
	}
	return found
}

// isWords tells a name that runs into a token's prefix, such as task-proj-list-item-container, from a token.
func isWords(text string) bool {
	return text[0] >= 'a' && text[0] <= 'z' && strings.Trim(text, "abcdefghijklmnopqrstuvwxyz_-.") == ""
}

// Mask returns text with its secrets blanked out.
func (s *Set) Mask(text string) string {
	var pairs []string
	for _, found := range s.Find(text) {
		pairs = append(pairs, found, mask)
	}
	if pairs == nil {
		return text
	}
	return strings.NewReplacer(pairs...).Replace(text)
}
