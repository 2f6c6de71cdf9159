package survey

import (
	"regexp"
	"strconv"
	"strings"
)

// Reference points at an issue or a change, in a repository that Project.Find resolves.
type Reference struct {
	// Repo is a name or a URL; it is empty in "#12".
	Repo   string
	Number int
	// Change is set by repo!N and by the URL of a PR or MR. On GitHub, repo#N can be either.
	Change bool
}

var (
	shortReference = regexp.MustCompile(`^([^\s#!]*)([#!])(\d{1,9})$`)
	urlReference   = regexp.MustCompile(`(?i)^((?:https?://|[\w-]+[.:]\w)[^\s#!?]+)/(issues|work_items|pull|merge_requests)/(\d{1,9})(?:[/?#]\S*)?$`)
)

// ParseReference reads repo#N, repo!N, or the URL of an issue, PR or MR.
func ParseReference(text string) (Reference, bool) {
	text = strings.TrimSpace(text)
	match := shortReference.FindStringSubmatch(text)
	if match == nil {
		match = urlReference.FindStringSubmatch(text)
		if match == nil {
			return Reference{}, false
		}
		match[1] = strings.TrimSuffix(match[1], "/-")
	}
	number, _ := strconv.Atoi(match[3])
	sign := strings.ToLower(match[2])
	return Reference{Repo: match[1], Number: number, Change: sign == "!" || sign == "pull" || sign == "merge_requests"}, number > 0
}

// Resolve finds the repository of a reference. One that names none is in home.
func (p *Project) Resolve(ref Reference, home *Repo) (*Repo, error) {
	if ref.Repo == "" && home != nil {
		return home, nil
	}
	return p.Find(ref.Repo)
}
