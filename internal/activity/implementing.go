package activity

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"tatara/internal/agent"
	"tatara/internal/plan"
	"tatara/internal/prompt"
	"tatara/internal/report"
	"tatara/internal/survey"
	"tatara/internal/tools"
)

// implementing turns one issue into a change.
type implementing struct {
	*run
	task    survey.Assignment
	choices []plan.Choice

	mu sync.Mutex
	// summarized is the work as it stood at the last accepted summary.
	summarized plan.Change
}

func (m *implementing) brief(_ context.Context, in *prompt.Input) {
	task := m.task
	in.Task = prompt.Task{
		Ref: task.Ref(), Title: task.Title, Body: task.Body, Folder: source(task.Repo).Folder, Choices: m.choices,
		Comments: task.Repo.FromMaintainers(task.Comments, task.Writers), MayChangeCI: plan.MayChangeCI(task),
		Siblings: slices.DeleteFunc(m.project.Group(task.Systemic()), func(i survey.Issue) bool { return i.Ref() == task.Ref() }),
	}
}

func (m *implementing) equip(ctx context.Context, spec *agent.Spec, served *tools.Run) error {
	spec.Edit, spec.Sandbox, served.Task = true, m.Config.Agent.Sandbox, m
	if !spec.Sandbox && !m.DryRun {
		m.warn("agent.sandbox is false, so the agent's shell can reach the token that this job writes with: " +
			"use --dry-run --out with a read token here, and `tatara apply` in a second job")
	}
	m.Log.Log(ctx, report.Stage, "Checking out "+m.task.Repo.Name)
	return m.space.CheckoutForEditing(ctx, source(m.task.Repo))
}

// Summarize also tries the edits so far against the rules, while the agent can still mend them.
func (m *implementing) Summarize(ctx context.Context, title, body string) ([]string, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if err := m.draft.CheckSummary(title, body); err != nil {
		return nil, err
	}
	change, err := m.change(ctx, title, body)
	if err != nil {
		return nil, err
	}
	paths, err := m.draft.TryChange(ctx, change)
	if err != nil && !errors.Is(err, plan.ErrNoDiff) {
		return nil, err
	}
	m.summarized = change
	return paths, nil
}

func (m *implementing) Decline(ctx context.Context, reason string) error {
	err := m.draft.Decline(ctx, plan.Decline{Repo: m.task.Repo.Address(), Number: m.task.Number, Reason: reason})
	if errors.As(err, &plan.Written{}) {
		return nil // the verdict stands, and is not posted a second time
	}
	return err
}

func (m *implementing) change(ctx context.Context, title, body string) (plan.Change, error) {
	patch, err := m.space.Diff(ctx, source(m.task.Repo))
	return plan.Change{
		Repo: m.task.Repo.Address(), Number: m.task.Number, Approved: m.Issue == nil,
		Title: title, Body: body, Choices: m.choices, Base: m.task.Repo.Repo.Head, Patch: patch,
	}, err
}

func (m *implementing) conclude(ctx context.Context, lastWords string, agentErr error) error {
	// The work is gathered even after Ctrl-C, so that it can be kept.
	interrupted := ctx.Err() != nil
	ctx = context.WithoutCancel(ctx)
	soFar := m.draft.Plan(lastWords)
	if soFar.Decline != nil {
		m.report.Note = soFar.Decline.Reason
		return nil
	}
	words := cmp.Or(soFar.Note, "The agent left no summary.")
	change, err := m.change(ctx, m.summarized.Title, cmp.Or(m.summarized.Body, words))
	switch {
	case agentErr != nil && len(m.summarized.Patch) > 0:
		change = m.summarized // the edits after it may be half done
	case agentErr != nil:
		// A run that failed for free, or that a person stopped, may simply be made again.
		if !interrupted && (m.report.Agent.OutputTokens > 0 || errors.Is(agentErr, agent.ErrDeadline)) {
			m.giveUp(ctx, unfinished(agentErr))
		}
		if len(change.Patch) == 0 {
			return nil
		}
		return m.keepChange(ctx, change, errors.New("the unfinished change is not published"))
	case err != nil:
		m.giveUp(ctx, "The agent's edits could not be read. The job's log has the cause.")
		return m.keepChange(ctx, m.summarized, fmt.Errorf("reading the agent's edits: %w", err))
	}
	switch err := m.draft.Change(ctx, change); {
	case err == nil:
		return nil
	case errors.Is(err, plan.ErrNoDiff):
		m.stop(report.NoOp, "The agent changed no file, so there is no diff and no PR. %s", words)
		m.giveUp(ctx, "The agent changed no file. "+words)
		return nil
	default:
		m.giveUp(ctx, "The change was refused: "+err.Error()+".")
		return m.keepChange(ctx, change, fmt.Errorf("the change is refused: %w", err))
	}
}

// unfinished says why the agent stopped. claude's own words stay in the job's log: they can name an account or a host.
func unfinished(agentErr error) string {
	if errors.Is(agentErr, agent.ErrBudget) || errors.Is(agentErr, agent.ErrDeadline) {
		return "The agent ran out of time or budget. Split the issue, or raise `agent.timeout` or `agent.maxBudgetUSD`."
	}
	return "The agent failed before it finished. The job's log has the cause."
}

// giveUp answers an approval on the issue. Without that answer the next
// scheduled run would take the same issue and pay for the same failure.
func (m *implementing) giveUp(ctx context.Context, reason string) {
	if m.Issue != nil {
		return
	}
	if err := m.Decline(ctx, m.Secrets.Mask(reason)); err != nil {
		m.warn("%s can't be told why it got no change: %v", m.task.Ref(), err)
	}
}

// keepChange saves work that is not published, and adds where to the cause.
func (m *implementing) keepChange(ctx context.Context, change plan.Change, cause error) error {
	if len(change.Patch) == 0 {
		return cause
	}
	p := m.draft.Plan("")
	if p.Change, p.Decline = &change, nil; m.draft.Storable(ctx, m.task.Repo, change) {
		return m.keep(p, cause)
	}
	return m.keepPatch(p, cause)
}
