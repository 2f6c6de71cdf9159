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
	Paths(ctx context.Context, repo *survey.Repo) ([]string, error)
	Stage(ctx context.Context, repo *survey.Repo, base string, patch []byte) (workspace.Staged, error)
}

// Rules is what an action is judged against.
type Rules struct {
	Project              *survey.Project
	Cap                  int
	AllowPrivateToPublic bool
	Secrets              *secret.Set
	Facts                Facts
	// JobRepo is the repository of the CI job whose token is to do the writing.
	JobRepo string
}

// Draft is a plan that holds only actions which the rules admitted. The tools
// fill one call by call, and Review fills one from a saved plan.
type Draft struct {
	rules  Rules
	corpus func() *corpus

	mu        sync.Mutex
	plan      Plan
	proposals []admittedProposal
	writes    []Write // the other actions
}

// NewDraft starts an empty plan.
func NewDraft(rules Rules, activity Activity, now time.Time) *Draft {
	d := &Draft{
		rules:  rules,
		corpus: sync.OnceValue(func() *corpus { return newCorpus(rules.Project) }),
		plan:   Plan{Version: Version, Project: rules.Project.Name, Activity: activity, CreatedAt: now.UTC()},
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
	d.plan.Skipped, d.plan.Note = true, reason
	return nil
}

// Overtaken refuses an action that is sound, but that the forge's state leaves no room for.
// Between planning and writing that is nobody's fault, so it doesn't fail a run.
type Overtaken struct{ error }

func overtaken(format string, args ...any) error { return Overtaken{fmt.Errorf(format, args...)} }

// Written refuses an action that is on the forge already.
type Written struct{ URL string }

func (w Written) Error() string { return "this is already on the forge, at " + w.URL }

// Unchecked refuses an action because something that a rule needs could not be read. A later try may pass.
type Unchecked struct{ error }

func (u Unchecked) Unwrap() error { return u.error }

// Outside refuses an action that is aimed at no repository of the project.
type Outside struct{ error }

// Faulty reports whether a refusal is for a fault in the action itself, and not for the forge's state.
func Faulty(refusal error) bool {
	return refusal != nil && !errors.As(refusal, &Written{}) && !errors.As(refusal, &Overtaken{}) && !errors.As(refusal, &Unchecked{})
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
	if err := repo.Blind(); err != nil {
		if repo.ReadErr() != nil {
			return Unchecked{err}
		}
		return Overtaken{err}
	}
	if err := repo.BeyondToken(d.rules.JobRepo); err != nil {
		return err
	}
	if d.rules.AllowPrivateToPublic || repo.Repo.Visibility == forge.Private {
		return nil
	}
	if slices.ContainsFunc(d.plan.NonPublic, func(address string) bool {
		return repo.Repo.Visibility == forge.Public || address != repo.Address()
	}) {
		return errors.New("it is public, and this run reads repositories that are not " +
			"(keep them in separate projects, or set allowPrivateToPublic)")
	}
	return nil
}

// find returns the repository that an action of some activities is aimed at.
func (d *Draft) find(name, action string, activities ...Activity) (*survey.Repo, error) {
	if !slices.Contains(activities, d.plan.Activity) {
		return nil, fmt.Errorf("%s makes no %s", d.plan.Activity, action)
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

// lookupError turns a failed read of ref into a refusal.
func lookupError(ref string, err error) error {
	if errors.Is(err, forge.ErrNotFound) {
		return fmt.Errorf("%s does not exist", ref)
	}
	return Unchecked{fmt.Errorf("%s could not be read: %w", ref, err)}
}
