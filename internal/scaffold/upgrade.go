package scaffold

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pmezard/go-difflib/difflib"
	"go.yaml.in/yaml/v3"

	"tatara/internal/config"
)

// Change is what an upgrade does to one file.
type Change struct {
	Path string
	// Diff is a unified diff from the file as it is.
	Diff string
	// Problem, when set, says where the user's edits and the new text don't fit together.
	Problem string
	text    string
}

// Upgraded is what Upgrade did.
type Upgraded struct {
	Changes []Change
	Source  Source
	// Warnings are steps that are left to the user.
	Warnings []string
}

// Upgrade brings the jobs of the checkout around the working folder to this release's, and keeps the user's edits.
// A conflict is written with git's markers. Without a URL in the origin, the jobs keep the one that they have.
func Upgrade(ctx context.Context, origin Origin, scheduled []Activity, dryRun bool) (Upgraded, error) {
	c, err := openCheckout(ctx, scheduled)
	if err != nil {
		return Upgraded{}, err
	}
	defer c.root.Close()
	before, installed, err := c.source()
	if err != nil {
		return Upgraded{}, err
	}
	if !installed {
		return Upgraded{}, config.Errorf("this checkout has no jobs to upgrade: write them with `tatara init --source GIT-URL`")
	}
	if c.values.Source, err = nextSource(ctx, origin, before); err != nil {
		return Upgraded{}, err
	}
	changes, err := c.changes()
	if err != nil {
		return Upgraded{}, err
	}
	result := Upgraded{Changes: changes, Source: c.values.Source, Warnings: c.warnings(before, changes)}
	if dryRun {
		return result, nil
	}
	for _, change := range changes {
		if err := c.write(file{change.Path, change.text}); err != nil {
			return result, err
		}
	}
	return result, c.writeRecord()
}

// Stale returns the files that Upgrade would change or that still have its conflicts, whichever
// tatara the jobs pin. There are none outside a checkout that has jobs.
func Stale(ctx context.Context, scheduled []Activity) ([]string, error) {
	c, err := openCheckout(ctx, scheduled)
	if err != nil {
		return nil, context.Cause(ctx)
	}
	defer c.root.Close()
	if c.values.Source, _, err = c.source(); err != nil {
		return nil, err
	}
	changes, err := c.changes()
	return pathsOf(changes), err
}

func pathsOf(changes []Change) []string {
	var paths []string
	for _, change := range changes {
		paths = append(paths, change.Path)
	}
	return paths
}

// source returns where the checkout's jobs get tatara now, and whether there are jobs.
func (c *checkout) source() (source Source, installed bool, err error) {
	name := jobFiles(c.kind, c.values)[0].path
	text, installed, err := c.read(name)
	if err != nil || !installed {
		return Source{}, false, err
	}
	return sourceOf(text), true, nil
}

func nextSource(ctx context.Context, origin Origin, before Source) (Source, error) {
	if origin.URL == "" {
		origin.URL = before.URL
		if origin.SHA256 == "" {
			origin.SHA256 = before.SHA256
		}
	}
	return origin.resolve(ctx)
}

// changes compares the checkout's jobs with this release's. A checkout without any has nothing to change.
func (c *checkout) changes() ([]Change, error) {
	wanted := jobFiles(c.kind, c.values)
	present := map[string]string{}
	for _, f := range wanted {
		text, exists, err := c.read(f.path)
		if err != nil {
			return nil, err
		}
		if exists {
			present[f.path] = text
		}
	}
	if !slices.ContainsFunc(wanted, func(f file) bool { return f.path != gitlabRoot && present[f.path] != "" }) {
		return nil, nil
	}
	generated, err := c.generated()
	if err != nil {
		return nil, err
	}
	var changes []Change
	for _, f := range wanted {
		text, keep := upgradedText(f, generated, present)
		if keep {
			continue
		}
		change := Change{Path: f.path, Diff: unifiedDiff(f.path, present[f.path], text), Problem: problemIn(text), text: text}
		if change.Diff != "" || change.Problem != "" {
			changes = append(changes, change)
		}
	}
	return changes, nil
}

// upgradedText returns a file's new text, or keep for one that is to stay as it is, or to stay deleted.
func upgradedText(wanted file, generated, present map[string]string) (text string, keep bool) {
	base, wasGenerated := generated[wanted.path]
	yours, exists := present[wanted.path]
	woken, wakes := strings.CutSuffix(wanted.path, wakeSuffix)
	switch {
	case !exists && wakes && present[woken+".yml"] == "":
		return "", true // The workflow that it would start was deleted.
	case !exists:
		return wanted.text, wasGenerated
	case wanted.path == gitlabRoot && yours != base:
		return "", true // It is the user's own pipeline by now.
	}
	return merge(withPinsOf(base, yours), yours, wanted.text), false
}

// problemIn finds conflicts, and edits that each made sense but together are no YAML.
func problemIn(text string) string {
	var conflicts []string
	for i, line := range splitLines(text) {
		if line == conflictStart {
			conflicts = append(conflicts, fmt.Sprint(i+1))
		}
	}
	if len(conflicts) > 0 {
		return "your edit conflicts with the new text at line " + strings.Join(conflicts, ", ")
	}
	var parsed map[string]any
	if err := yaml.Unmarshal([]byte(text), &parsed); err != nil {
		return "with your edits it is not valid: " + strings.Join(strings.Fields(err.Error()), " ")
	}
	return ""
}

func unifiedDiff(path, before, after string) string {
	diff := difflib.UnifiedDiff{A: splitLines(before), B: splitLines(after), FromFile: "a/" + path, ToFile: "b/" + path, Context: 3}
	text, _ := difflib.GetUnifiedDiffString(diff) // It writes to memory, which can't fail.
	return text
}

func (c *checkout) warnings(before Source, changes []Change) []string {
	var warnings []string
	if len(changes) > 0 && c.values.Source.Pin() == before.Pin() {
		warnings = append(warnings, "the jobs still pin the same tatara: if that is older than this one, run this again with --source, and --ref or --sha256")
	}
	pipeline, _, _ := c.read(gitlabRoot)
	paths := pathsOf(changes)
	if slices.Contains(paths, gitlabJobs) && !slices.Contains(paths, gitlabRoot) && !strings.Contains(pipeline, "- if: $TATARA_ACTIVITY\n") {
		warnings = append(warnings, gitlabRoot+` is yours and was left alone: follow "GitLab: check your own jobs" in tatara's CHANGELOG.md`)
	}
	for _, change := range changes {
		if strings.Contains(change.text, "half: plan") && !strings.Contains(change.text, "outputs.ready") {
			warnings = append(warnings, change.Path+` has an older two-job form: take the one in tatara's docs/github.md`)
		}
	}
	return warnings
}
