package activity

import (
	"bytes"
	"context"
	"errors"
	"strings"
	"sync"

	"tatara/internal/forge"
	"tatara/internal/markdown"
	"tatara/internal/pipeline"
	"tatara/internal/plan"
	"tatara/internal/prompt"
	"tatara/internal/report"
	"tatara/internal/survey"
	"tatara/internal/workspace"
)

// editor is what any turn that edits needs: a prepared checkout, and the work as of the last accepted summary.
type editor struct {
	run   *pipeline.Run
	space *workspace.Workspace
	repo  *survey.Repo
	// source is repo.Source(), with another Branch and Head where the work is not on the default branch.
	source workspace.Source

	// The next four are set by prepare. notes tell the agent of submodules and dependencies.
	shell pipeline.Shell
	notes []string
	// prover is nil where tatara can't run the project's code, and whyNoProver then says why.
	prover      *prover
	whyNoProver string

	mu       sync.Mutex
	accepted *work
	// reminded is the checkout as it was at the last reminder, with the words that the agent had ended on.
	reminded *work
}

// work is the agent's edits and what it said of them.
type work struct {
	// patch is on the source's head.
	patch       plan.Patch
	title, body string
	// summarized is false where the agent gave no summary. The body is then its last words.
	summarized bool
}

// prepare checks the source out with its recent history, its submodules and its dependencies.
func (e *editor) prepare(ctx context.Context) error {
	if err := e.checkOut(ctx); err != nil {
		return err
	}
	return e.equip(ctx)
}

func (e *editor) checkOut(ctx context.Context) error {
	e.run.Log.Log(ctx, report.Stage, "Checking out "+e.repo.Name)
	return e.space.CheckoutForEditing(ctx, e.source)
}

// equip adds the submodules and the dependencies to the checkout.
func (e *editor) equip(ctx context.Context) (err error) {
	access := workspace.SubmoduleAccess{Root: e.repo.Account.Host.URL, MayRead: e.mayReadSubmodule}
	if e.notes, err = e.space.CheckoutSubmodules(ctx, e.source, access); err != nil {
		return err
	}
	for _, note := range e.notes {
		e.run.Log.Info(note)
	}
	if e.prover, err = newProver(ctx, e.run, e.space); err != nil {
		// claude has a sandbox of its own here, in which the agent fetches what it needs.
		e.whyNoProver = err.Error()
		return nil
	}
	project, err := e.prover.prepare(ctx, e.repo)
	if err != nil {
		return err
	}
	e.notes = append(e.notes, e.prover.notes(project)...)
	e.shell = pipeline.Shell{Env: project.Env(), Writable: []string{e.prover.dependencyFolder(e.repo)}}
	return e.space.Settle(ctx, e.source)
}

// mayReadSubmodule keeps non-public code from an agent whose work strangers can see.
func (e *editor) mayReadSubmodule(ctx context.Context, path string) error {
	if !e.repo.Exposed() {
		return nil
	}
	if e.repo.Account.Visibility(ctx, path) != forge.Public {
		return errors.New("it is not known to be public, and strangers can see this repository")
	}
	return nil
}

// turn is an editing turn in the checkout. The caller adds the prompt and the tools.
func (e *editor) turn(draft *plan.Draft) pipeline.Turn {
	return pipeline.Turn{Speaker: "agent", Draft: draft, Space: e.space, Shell: e.shell, BeforeEnd: e.remind}
}

// summarize takes the checkout as it stands for the work, unless check refuses it. Any error is for the agent to mend.
func (e *editor) summarize(ctx context.Context, title, body string, check func(work) error) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	patch, err := e.space.Diff(ctx, e.source)
	if err != nil {
		return err
	}
	offered := work{patch: patch, title: title, body: body, summarized: true}
	if err := check(offered); err != nil {
		return err
	}
	e.accepted = &offered
	return nil
}

// uncovered returns the checkout's patch, and the paths at which it differs from the last accepted summary.
func (e *editor) uncovered(ctx context.Context) (patch plan.Patch, paths []string, err error) {
	var covered plan.Patch
	if e.accepted != nil {
		covered = e.accepted.patch
	}
	patch, err = e.space.Diff(ctx, e.source)
	if err != nil || bytes.Equal(patch, covered) {
		return patch, nil, err
	}
	paths, err = e.space.PathsBetween(ctx, e.source, covered, patch)
	return patch, paths, err
}

// remind sends the agent back when it ends its turn with edits that no summary covers, but not twice for the same ones.
func (e *editor) remind(ctx context.Context, lastWords string) string {
	e.mu.Lock()
	defer e.mu.Unlock()
	patch, paths, err := e.uncovered(ctx)
	if err == nil && len(paths) == 0 || e.reminded != nil && bytes.Equal(patch, e.reminded.patch) {
		return ""
	}
	e.reminded = &work{patch: patch, body: lastWords}
	return prompt.Unsummarized(paths, err, e.accepted != nil)
}

// result is the work to publish once the turn has ended: that of the last accepted summary,
// or, where there was none, the checkout as it stands. Only the latter can fail.
func (e *editor) result(ctx context.Context, lastWords string) (work, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.accepted != nil {
		e.warnOfLaterEdits(ctx)
		return *e.accepted, nil
	}
	patch, err := e.space.Diff(ctx, e.source)
	// What the agent said of its work tells more than its answer to the reminder.
	if e.reminded != nil && e.reminded.body != "" && bytes.Equal(patch, e.reminded.patch) {
		lastWords = e.reminded.body
	}
	return work{patch: patch, body: lastWords}, err
}

func (e *editor) warnOfLaterEdits(ctx context.Context) {
	const longestList = 300
	_, paths, err := e.uncovered(ctx)
	what := strings.Join(paths, ", ")
	if err != nil {
		what = err.Error()
	}
	if what != "" {
		what = markdown.Brief(e.run.Secrets.Mask(what), longestList)
		e.run.Warn("what changed in %s after the agent's last summary is left out: %s", e.repo.Name, what)
	}
}

// close does nothing on nil, which stands for an item that never came to edit.
func (e *editor) close() {
	if e != nil {
		e.prover.close()
	}
}
