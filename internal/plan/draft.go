package plan

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"tatara/internal/forge"
	"tatara/internal/markdown"
	"tatara/internal/marker"
	"tatara/internal/secret"
	"tatara/internal/survey"
	"tatara/internal/workspace"
)

// Facts answers what a survey doesn't hold.
type Facts interface {
	Thread(ctx context.Context, repo *survey.Repo, number int) (forge.Thread, error)
	Change(ctx context.Context, repo *survey.Repo, number int) (forge.Change, error)
	Assignment(ctx context.Context, repo *survey.Repo, number int) (survey.Assignment, error)
	File(ctx context.Context, repo *survey.Repo, commit, path string) (workspace.File, error)
	PrivatelyFiled(ctx context.Context, repo *survey.Repo) ([]survey.Issue, error)
	Pull(ctx context.Context, repo *survey.Repo, number int) (survey.Pull, error)
	// InBase reports whether a commit is on the branch that a change is aimed at.
	InBase(ctx context.Context, pull survey.Pull, commit string) (bool, error)
	StageStep(ctx context.Context, pull survey.Pull, step workspace.Step) (workspace.Staged, error)
	Paths(ctx context.Context, repo *survey.Repo) ([]string, error)
	// FreeBranch returns name, or name with a number where that holds a person's work or an earlier change.
	FreeBranch(ctx context.Context, repo *survey.Repo, name string) (string, error)
	Stage(ctx context.Context, repo *survey.Repo, base string, patch []byte) (workspace.Staged, error)
}

// Rules is what an action is judged against.
type Rules struct {
	Project              *survey.Project
	Cap                  int
	AllowPrivateToPublic bool
	Secrets              *secret.Set
	Facts                Facts
	// UnseenSlots are held under the Cap in repositories that could not be read.
	UnseenSlots int
	// JobRepo is the repository of the CI job whose token is to do the writing.
	JobRepo string
}

// Draft is a plan that holds only actions which the rules admitted. The tools
// fill one call by call, and Review fills one from a saved plan.
type Draft struct {
	rules    Rules
	activity Activity
	corpus   func() *corpus
	wordings func() []wording

	mu        sync.Mutex
	plan      Plan
	proposals []admittedProposal
	writes    []Write // the other actions
}

// NewDraft starts an empty plan.
func NewDraft(rules Rules, activity Activity, now time.Time) *Draft {
	d := &Draft{
		rules:    rules,
		activity: activity,
		corpus:   sync.OnceValue(func() *corpus { return newCorpus(rules.Project) }),
		wordings: sync.OnceValue(func() []wording { return wordingsOf(knownIssues(rules.Project)) }),
		plan:     Plan{Version: Version, Project: rules.Project.Name, Activity: activity.Name, CreatedAt: now.UTC()},
	}
	for _, repo := range rules.Project.NonPublic() {
		d.plan.NonPublic = append(d.plan.NonPublic, repo.Address())
	}
	return d
}

// Plan returns the actions so far. lastWords is the note, unless a skip gave one.
func (d *Draft) Plan(lastWords string) Plan {
	d.mu.Lock()
	defer d.mu.Unlock()
	p := d.plan
	if !p.Skipped {
		p.Note = lastWords
	}
	p.Note = markdown.Truncate(d.rules.Secrets.Mask(markdown.Lines(strings.TrimSpace(p.Note))), maxNote)
	for _, admitted := range d.proposals {
		p.Proposals = append(p.Proposals, admitted.Proposal)
	}
	return p
}

// Writes returns the actions as they would be posted.
func (d *Draft) Writes() []Write {
	d.mu.Lock()
	defer d.mu.Unlock()
	return append(d.renderProposals(), d.writes...)
}

// Skip ends a brainstorm with nothing to propose.
func (d *Draft) Skip(reason string) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if strings.TrimSpace(reason) == "" {
		return errors.New("reason is blank: say in a sentence why nothing clears the bar")
	}
	if len(d.proposals) > 0 {
		return errors.New("a proposal is already in the plan, so this run is no skip: end your turn to have it filed")
	}
	d.plan.Skipped = true
	d.plan.Note = reason
	return nil
}

// Writable says why nothing may be written to a repository; it is nil when something may.
func (d *Draft) Writable(repo *survey.Repo) error {
	if err := d.Barrier(repo); err != nil {
		return fmt.Errorf("nothing can be filed in %s: %w", repo.Name, err)
	}
	return nil
}

// Barrier is Writable's reason alone, which repositories can have in common.
func (d *Draft) Barrier(repo *survey.Repo) error {
	if err := repo.WhyNoFiling(); err != nil {
		if repo.ReadErr() != nil {
			return Unchecked{err}
		}
		return Overtaken{err}
	}
	if err := repo.BeyondToken(d.rules.JobRepo); err != nil {
		return err
	}
	if d.rules.AllowPrivateToPublic || repo.Visibility == forge.Private {
		return nil
	}
	if slices.ContainsFunc(d.plan.NonPublic, func(address string) bool {
		return repo.Visibility == forge.Public || address != repo.Address()
	}) {
		return errors.New("it is public, and this run reads repositories that are not " +
			"(keep them in separate projects, or set allowPrivateToPublic)")
	}
	return nil
}

// find returns the repository that an action is aimed at, if the activity may take that kind of action.
func (d *Draft) find(name string, kind marker.Kind) (*survey.Repo, error) {
	if !slices.Contains(d.activity.Allows, kind) {
		return nil, fmt.Errorf("%s makes no %ss", d.activity.Name, kind)
	}
	if d.plan.Skipped {
		return nil, errors.New("this run is skipped, so it takes no action")
	}
	repo, err := d.rules.Project.Find(name)
	switch {
	case err == nil:
		return repo, nil
	case d.rules.Project.Incomplete:
		return nil, Unchecked{fmt.Errorf("%s was not found, and %s", name, strings.Join(d.rules.Project.Warnings, "; "))}
	}
	return nil, Outside{err}
}
