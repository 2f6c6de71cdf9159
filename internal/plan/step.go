package plan

import (
	"context"
	"errors"
	"slices"
	"strings"

	"tatara/internal/forge"
	"tatara/internal/markdown"
	"tatara/internal/marker"
	"tatara/internal/survey"
	"tatara/internal/workspace"
)

// Step is one more commit on a change that tatara opened.
type Step struct {
	// Parent is the head that the patch was made on. With Merge, a commit of the base
	// branch, the patch is what was done after git's own merge of the two.
	Parent string `json:"parent"`
	Merge  string `json:"merge,omitempty"`
	Title  string `json:"title"`
	Body   string `json:"body,omitempty"`
	Patch  Patch  `json:"patch,omitempty"`
	// Repair marks a commit for red CI that nobody asked for.
	Repair bool `json:"repair,omitempty"`
}

// A commit's trailers say which response it belongs to, and after whose last word it repaired CI.
const (
	stepTrailer   = "Tatara-Step: "
	repairTrailer = "Tatara-Repair: "
)

func (o Own) commitsWith(trailer string) int {
	return len(slices.DeleteFunc(slices.Clone(o.pull.Commits), func(c forge.Commit) bool {
		return !slices.Contains(strings.Split(c.Message, "\n"), trailer)
	}))
}

// Committed reports whether a change already has the commit of a response.
func (o Own) Committed(r Response) bool { return o.commitsWith(stepTrailer+r.ID()) > 0 }

// Repairs counts the commits for red CI since a maintainer last spoke.
func (o Own) Repairs() int { return o.commitsWith(repairTrailer + string(o.LastWord())) }

func (d *Draft) admitStep(ctx context.Context, r Response, own Own) ([]Write, error) {
	step := r.Step
	if step == nil || own.Committed(r) {
		return nil, nil
	}
	if step.Parent != own.pull.Head && (len(r.Remarks) == 0 || step.Merge != "") {
		return nil, overtaken("someone pushed to %s meanwhile", own.ref)
	}
	if step.Merge != "" {
		// The guard on CI definitions doesn't look at what a merge brings, so it must come from the base.
		switch inBase, err := d.rules.Facts.InBase(ctx, *own.pull, step.Merge); {
		case err != nil:
			return nil, Unchecked{err}
		case !inBase:
			return nil, errors.New("the commit that it merges is not on the base branch")
		}
	}
	if err := d.checkText(field{"pr_title", step.Title, maxTitle}, field{"pr_body", "." + step.Body, maxBody}); err != nil {
		return nil, err
	}
	staged, err := d.judgeStaged(step.Patch, func() (workspace.Staged, error) {
		return d.rules.Facts.StageStep(ctx, *own.pull, workspace.Step{Parent: step.Parent, Merge: step.Merge, Patch: step.Patch})
	})
	if err != nil && (step.Merge == "" || !errors.Is(err, ErrNoDiff)) {
		return nil, err
	}
	w := own.write(marker.Marker{Kind: marker.Commit, ID: r.ID()})
	if w.Paths, err = d.checkReach(ctx, own.repo, staged.Files, func() (bool, error) { return d.MayChangeCI(ctx, *own.pull) }); err != nil {
		return nil, err
	}
	w.Title = markdown.WithoutSkipCI(markdown.InertPlain(step.Title))
	w.Body = step.Body
	w.Branch = own.pull.Branch
	w.Tree = staged.Tree
	w.Patch = step.Patch
	w.Merge = step.Merge
	w.Trailers = []string{stepTrailer + r.ID()}
	if step.Repair {
		w.Trailers = append(w.Trailers, repairTrailer+string(own.LastWord()))
	}
	return []Write{w}, nil
}

// MayChangeCI asks the change's issue, which is where a maintainer allows that.
func (d *Draft) MayChangeCI(ctx context.Context, pull survey.Pull) (bool, error) {
	a, err := d.rules.Facts.Assignment(ctx, pull.Repo, pull.Issue())
	if PutOff(err) {
		return false, Unchecked{err}
	}
	return err == nil && MayChangeCI(a), nil
}
