package activity

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"tatara/internal/agent"
	"tatara/internal/markdown"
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

	mu          sync.Mutex
	title, body string // of the accepted summary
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
func (m *implementing) Summarize(ctx context.Context, title, body string) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if err := m.draft.CheckSummary(title, body); err != nil {
		return err
	}
	change, err := m.change(ctx, title, body)
	if err != nil {
		return err
	}
	// That there is no diff yet is not the summary's fault; conclude judges that.
	if err := m.draft.Change(ctx, change); plan.Faulty(err) {
		return err
	}
	m.title, m.body = title, body
	return nil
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
	soFar := m.draft.Plan(lastWords)
	if soFar.Decline != nil {
		m.report.Note = soFar.Decline.Reason
		return nil
	}
	words := markdown.Truncate(cmp.Or(soFar.Note, "The agent left no summary."), 4000)
	change, err := m.change(ctx, m.title, cmp.Or(m.body, words))
	if err != nil {
		return fmt.Errorf("reading the agent's edits: %w", err)
	}
	if agentErr != nil && m.title == "" {
		// With no summary there is no sign that the work is whole.
		if errors.Is(agentErr, agent.ErrBudget) || errors.Is(agentErr, agent.ErrDeadline) {
			m.giveUp(ctx, "The agent ran out of time or budget before it finished. Split the issue, or raise `agent.timeout` or `agent.maxBudgetUSD`.")
		}
		return m.keepChange(change, errors.New("the unfinished change is not published"))
	}
	switch err := m.draft.Change(ctx, change); {
	case err == nil:
		return nil
	case errors.Is(err, plan.ErrNoDiff):
		m.stop(report.NoOp, "The agent changed no file, so there is no diff and no PR. %s", words)
		m.giveUp(ctx, "The agent changed no file. "+words)
		return nil
	default:
		m.giveUp(ctx, "The change was refused: "+m.Secrets.Mask(err.Error())+".")
		return m.keepChange(change, fmt.Errorf("the change is refused: %w", err))
	}
}

// giveUp answers an approval on the issue. Without that answer the next
// scheduled run would take the same issue and pay for the same failure.
func (m *implementing) giveUp(ctx context.Context, reason string) {
	if m.Issue != nil {
		return
	}
	if err := m.Decline(ctx, reason); err != nil {
		m.warn("%s can't be told why it got no change: %v", m.task.Ref(), err)
	}
}

// keepChange saves work that is not published, and adds where to the cause.
func (m *implementing) keepChange(change plan.Change, cause error) error {
	if len(change.Patch) == 0 {
		return nil
	}
	p := m.draft.Plan("")
	p.Change, p.Decline = &change, nil
	// CI jobs upload plans, so a patch that may hold a secret is kept only bare.
	if errors.Is(cause, plan.ErrSecret) || len(m.Secrets.Find(string(change.Patch))) > 0 {
		path, err := m.store.keepPatch(p)
		if err != nil {
			return errors.Join(cause, err)
		}
		return fmt.Errorf("%w\nThe patch is kept at %s", cause, path)
	}
	return m.keep(p, cause)
}
