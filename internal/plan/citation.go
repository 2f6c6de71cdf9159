package plan

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"tatara/internal/marker"
	"tatara/internal/survey"
)

// Citations are the places in the code that a filed proposal rests on.
type Citations struct {
	// Commit is where they were read.
	Commit string
	places []location
}

var fileLink = regexp.MustCompile(`(?m)^- \[.*\]\(\S+?/(?:blob|tree)/([0-9a-f]{40}|[0-9a-f]{64})/([^\s?#]+)(?:\?plain=1)?(?:#L(\d+)(?:-L?(\d+))?)?\)\r?$`)

// CitationsOf reads back the links that permalink wrote.
func CitationsOf(issue survey.Issue) Citations {
	var c Citations
	_, appendix := marker.Split(issue.Body)
	evidence, _, _ := strings.Cut(strings.ReplaceAll(appendix, "\r\n", "\n"), proofHeading)
	for _, match := range fileLink.FindAllStringSubmatch(evidence, maxEvidence) {
		path, err := url.PathUnescape(match[2])
		if err != nil || c.Commit != "" && c.Commit != match[1] {
			continue
		}
		at := location{path: path}
		at.first, _ = strconv.Atoi(match[3])
		at.last, _ = strconv.Atoi(match[4])
		at.last = max(at.first, at.last)
		c.Commit = match[1]
		c.places = append(c.places, at)
	}
	return c
}

// Paths lists the cited files and folders, each once.
func (c Citations) Paths() []string {
	var paths []string
	for _, place := range c.places {
		paths = append(paths, place.path)
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// Gone returns the cited lines that are no longer anywhere in their file, as they stood. A path with no lines is gone when it is deleted.
func (c Citations) Gone(ctx context.Context, facts Facts, repo *survey.Repo) ([]Excerpt, error) {
	var gone []Excerpt
	for _, place := range c.places {
		then, err := facts.File(ctx, repo, c.Commit, place.path)
		if errors.Is(err, fs.ErrNotExist) {
			continue // a link that a person added
		}
		if err != nil {
			return nil, err
		}
		now, err := facts.File(ctx, repo, repo.Head, place.path)
		deleted := errors.Is(err, fs.ErrNotExist)
		if err != nil && !deleted {
			return nil, err
		}
		cited := Excerpt{Path: place.path, First: place.first}
		if lines := splitLines(then.Content); place.first > 0 && place.last <= len(lines) {
			cited.Lines = lines[place.first-1 : place.last]
		}
		if deleted || !strings.Contains(spaced(string(now.Content)), spaced(strings.Join(cited.Lines, "\n"))) {
			gone = append(gone, cited)
		}
	}
	return gone, nil
}

func splitLines(content []byte) []string {
	return strings.Split(string(bytes.TrimSuffix(content, []byte("\n"))), "\n")
}

// spaced makes texts equal that differ only in their white space.
func spaced(text string) string { return strings.Join(strings.Fields(text), " ") }
