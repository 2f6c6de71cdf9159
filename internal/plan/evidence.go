package plan

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"tatara/internal/forge"
	"tatara/internal/markdown"
	"tatara/internal/survey"
	"tatara/internal/workspace"
)

const maxEvidence = 20

// evidence is a checked file, issue or change.
type evidence struct {
	label, url string
	path       string // of a file
}

func (d *Draft) checkEvidence(ctx context.Context, a admittedProposal) ([]evidence, error) {
	if n := len(a.Evidence); n == 0 || n > maxEvidence {
		return nil, fmt.Errorf("evidence needs 1 to %d entries, each a path, path:line, repo#N or repo!N", maxEvidence)
	}
	var all []evidence
	for _, text := range a.Evidence {
		found, err := d.lookUp(ctx, a, strings.TrimSpace(text))
		if err != nil {
			return nil, fmt.Errorf("evidence %q: %w", markdown.Truncate(text, 200), err)
		}
		if !slices.Contains(all, found) {
			all = append(all, found)
		}
	}
	return all, nil
}

func (d *Draft) lookUp(ctx context.Context, a admittedProposal, text string) (evidence, error) {
	ref, ok := survey.ParseReference(text)
	if !ok {
		return d.lookUpFile(ctx, a, text)
	}
	repo, err := d.rules.Project.Resolve(ref, a.repo)
	if err != nil {
		return evidence{}, err
	}
	label := repo.Ref(ref.Number)
	if !ref.Change {
		thread, err := d.rules.Facts.Thread(ctx, repo, ref.Number)
		if err == nil {
			return evidence{label: label, url: thread.URL}, nil
		}
		// On GitHub the same form names a PR.
		if repo.Kind != forge.GitHub || !errors.Is(err, forge.ErrNotFound) {
			return evidence{}, lookupError(label, err)
		}
	}
	label = repo.ChangeRef(ref.Number)
	change, err := d.rules.Facts.Change(ctx, repo, ref.Number)
	if err != nil {
		return evidence{}, lookupError(label, err)
	}
	return evidence{label: label, url: change.URL}, nil
}

// location is a path with an optional line or range of lines.
type location struct {
	path        string
	first, last int
}

var lineSuffix = regexp.MustCompile(`^(.+):(\d{1,9})(?:-(\d{1,9}))?$`)

func parseLocation(text string) (location, error) {
	at := location{path: text}
	if match := lineSuffix.FindStringSubmatch(text); match != nil {
		at.path = match[1]
		at.first, _ = strconv.Atoi(match[2])
		at.last = at.first
		if match[3] != "" {
			at.last, _ = strconv.Atoi(match[3])
		}
		if at.first < 1 || at.last < at.first {
			return at, errors.New("lines count from 1, and a range goes upwards")
		}
	}
	at.path = path.Clean(at.path)
	if !fs.ValidPath(at.path) || at.path == "." {
		return at, errors.New("give a path from the repository's root, such as src/upload.go:42, or repo#N")
	}
	return at, nil
}

func (d *Draft) lookUpFile(ctx context.Context, a admittedProposal, text string) (evidence, error) {
	at, err := parseLocation(text)
	if err != nil {
		return evidence{}, err
	}
	if a.Commit == "" {
		return evidence{}, workspace.ErrNoCode
	}
	file, err := d.rules.Facts.File(ctx, a.repo, a.Commit, at.path)
	if errors.Is(err, fs.ErrNotExist) {
		return evidence{}, fmt.Errorf("%s has no such path; give one from that repository's root, with nothing after it but :line", a.repo.Name)
	} else if err != nil {
		return evidence{}, Unchecked{err}
	}
	lines := bytes.Count(bytes.TrimSuffix(file.Content, []byte("\n")), []byte("\n")) + 1
	if file.Dir && at.first > 0 {
		return evidence{}, errors.New("that is a folder, so it has no lines")
	}
	if at.last > lines {
		return evidence{}, fmt.Errorf("the file has %d lines", lines)
	}
	return permalink(a.repo, a.Commit, at, file.Dir), nil
}

func permalink(repo *survey.Repo, commit string, at location, dir bool) evidence {
	page := "/blob/"
	rangeSign := "-L"
	if dir {
		page = "/tree/"
	}
	if repo.Kind == forge.GitLab {
		page = "/-" + page
		rangeSign = "-"
	}
	segments := strings.Split(at.path, "/")
	for i, segment := range segments {
		segments[i] = strings.ReplaceAll(url.QueryEscape(segment), "+", "%20")
	}
	found := evidence{label: at.path, path: at.path, url: repo.URL + page + commit + "/" + strings.Join(segments, "/")}
	if at.first > 0 {
		if strings.EqualFold(path.Ext(at.path), ".md") {
			found.url += "?plain=1" // the rendered page has no line anchors
		}
		found.label += fmt.Sprintf(":%d", at.first)
		found.url += fmt.Sprintf("#L%d", at.first)
	}
	if at.last > at.first {
		found.label += fmt.Sprintf("-%d", at.last)
		found.url += fmt.Sprintf("%s%d", rangeSign, at.last)
	}
	if repo.Account == nil {
		found.url = ""
	}
	return found
}

func (e evidence) render() string {
	label := markdown.InertLine(markdown.Code(e.label))
	if e.url == "" {
		return label
	}
	return "[" + label + "](" + e.url + ")"
}
