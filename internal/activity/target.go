package activity

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"tatara/internal/codemap"
	"tatara/internal/forge"
	"tatara/internal/pipeline"
	"tatara/internal/report"
	"tatara/internal/survey"
	"tatara/internal/workspace"
)

// A run fetches at most this many repositories in search of one with an area that is due.
const mostFetches = 4

// target is where an examination starts.
type target struct {
	repo *survey.Repo
	codemap.Map
}

// targeter chooses a run's target, and keeps the memory of what was examined.
type targeter struct {
	run        *pipeline.Run
	candidates []codemap.Candidate
	areas      codemap.Memory
	lessons    lessons
}

func newTargeter(run *pipeline.Run, closed []*survey.Repo, redFirst bool) *targeter {
	t := &targeter{run: run, areas: run.Store.Areas(run.DryRun), lessons: readLessons(run.Project)}
	for _, repo := range run.Project.Repos {
		if repo.Head != "" && !slices.Contains(closed, repo) {
			t.candidates = append(t.candidates, codemap.Candidate{
				Name: repo.Name, Head: repo.Head, Paths: repo.Paths, OpenIssues: len(repo.Issues), Red: redFirst && repo.Main.Status == forge.CIFailure,
				Verdicts: t.lessons.areas[repo],
			})
		}
	}
	if named, ok := codemap.Named(run.Focus, t.candidates); ok {
		t.candidates = []codemap.Candidate{named}
	}
	return t
}

// choose fetches the repository whose turn it is, and maps it. With onlyDue it returns
// ErrNothingToDo when no area is due; without, it returns nil when there is no code at all.
func (t *targeter) choose(ctx context.Context, space *workspace.Workspace, onlyDue bool) (*target, error) {
	var chosen *target
	var failures []error
	for range mostFetches {
		next, due := t.areas.Next(t.candidates, t.run.Started)
		if next.Name == "" || !due && (onlyDue || chosen != nil) {
			break
		}
		drawn, err := t.draw(ctx, space, next)
		if ctx.Err() != nil {
			return nil, err
		}
		t.candidates = slices.DeleteFunc(t.candidates, func(c codemap.Candidate) bool { return c.Name == next.Name })
		if err != nil {
			t.run.Warn("%v", err)
			failures = append(failures, err)
			t.remember(func(areas *codemap.Memory) { areas.Postpone(next, t.run.Started) })
			continue
		}
		if drawn.Due || !due {
			return drawn, nil
		}
		chosen = drawn
		t.remember(func(areas *codemap.Memory) { areas.Learn(drawn.Map) })
	}
	switch {
	case onlyDue:
		return nil, pipeline.ErrNothingToDo
	case chosen == nil:
		return nil, errors.Join(failures...)
	}
	return chosen, nil
}

func (t *targeter) draw(ctx context.Context, space *workspace.Workspace, candidate codemap.Candidate) (*target, error) {
	repo, err := t.run.Project.Find(candidate.Name)
	if err != nil {
		return nil, err
	}
	t.run.Log.Log(ctx, report.Stage, "Mapping the code of "+repo.Name)
	history, err := space.History(ctx, repo.Source())
	if err != nil {
		return nil, fmt.Errorf("%s can't be fetched: %w", repo.Name, err)
	}
	whole := codemap.Repository{Candidate: candidate, History: history, Description: repo.Description}
	for i, issue := range repo.Issues {
		if !(survey.Issue{Issue: &repo.Issues[i], Repo: repo}).IsProposal() {
			whole.Issues = append(whole.Issues, issue.Title+"\n"+issue.Body)
		}
	}
	drawn := codemap.Draw(whole, t.areas, t.run.Focus, t.run.Started)
	if len(repo.Paths) > 0 && len(drawn.Target.Files) == 0 {
		t.run.Warn("%s has nothing to read inside its paths (%s): check them in its entry of repos", repo.Name, strings.Join(repo.Paths, ", "))
	}
	return &target{repo: repo, Map: drawn}, nil
}

// record marks a target as examined, so that the next run moves on.
func (t *targeter) record(examined *target, yielded bool) {
	if examined != nil {
		t.remember(func(areas *codemap.Memory) { areas.Record(examined.Map, yielded, t.run.Started) })
	}
}

func (t *targeter) remember(change func(*codemap.Memory)) {
	change(&t.areas)
	if t.run.PrintPrompt != nil {
		return
	}
	if err := t.run.Store.SetAreas(t.run.DryRun, t.areas); err != nil {
		t.run.Warn("the next run will examine the same code again: %v", err)
	}
}
