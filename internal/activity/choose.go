package activity

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"tatara/internal/config"
	"tatara/internal/marker"
	"tatara/internal/plan"
	"tatara/internal/report"
	"tatara/internal/survey"
	"tatara/internal/workspace"
)

// gate chooses the issue to implement.
func (m *implementing) gate(ctx context.Context) (err error) {
	if m.project.Local() {
		return config.Errorf("this checkout has no GitHub or GitLab remote, so it has no issues: name a repository with --repo")
	}
	choose := m.chooseApproved
	if m.Issue != nil {
		choose = m.chooseNamed
	}
	if err := choose(ctx); err != nil || m.report.Outcome != "" {
		return err
	}
	if m.choices, err = plan.Choices(m.task.Issue); err != nil {
		return fmt.Errorf("%s: %w (%s)", m.task.Ref(), err, m.task.URL)
	}
	m.Log.Info("Implementing " + m.task.Ref() + ": " + m.task.Title)
	return nil
}

func (m *implementing) chooseNamed(ctx context.Context) error {
	repo, err := m.project.Resolve(*m.Issue, nil)
	if err != nil {
		return config.Errorf("%w", err)
	}
	if err := m.draft.Writable(repo); err != nil {
		return err
	}
	if m.task, err = repo.Assignment(ctx, m.Issue.Number); err != nil {
		return err
	}
	err = m.checkTask(ctx)
	if open, ok := errors.AsType[plan.Written](err); ok {
		m.stop(report.NoOp, "%s already has an open change.", m.task.Ref())
		m.report.Actions = []report.Action{{Kind: string(marker.Change), Status: report.Existing, Subject: m.task.Ref(), URL: open.URL}}
		return nil
	}
	return err
}

// chooseApproved passes over an issue that must not be taken, so that it doesn't hold up those behind it.
func (m *implementing) chooseApproved(ctx context.Context) (err error) {
	for _, repo := range m.project.Repos {
		if repo.ReadErr() != nil {
			m.warn("%v", m.draft.Writable(repo))
		}
	}
	approved := slices.DeleteFunc(m.project.OpenIssues(), func(i survey.Issue) bool { return !marker.HasLabel(i.Labels, marker.ApprovedLabel) })
	slices.SortStableFunc(approved, survey.OldestFirst)
	for _, issue := range approved {
		if err := m.draft.Writable(issue.Repo); err != nil {
			m.warn("%s is not taken: %v", issue.Ref(), err)
			continue
		}
		if m.task, err = issue.Repo.Assignment(ctx, issue.Number); err != nil {
			return err
		}
		if plan.Settled(m.task) {
			continue
		}
		err := m.checkTask(ctx)
		if !errors.As(err, &plan.Overtaken{}) && !errors.As(err, &plan.Tampered{}) && !errors.Is(err, workspace.ErrBranchTaken) {
			return err
		}
		m.warn("%s is not taken: %v", issue.Ref(), err)
	}
	m.stop(report.NoOp, "No issue with the label %s is waiting for a change.", marker.ApprovedLabel)
	return nil
}

// checkTask finds what would stop the change from being published, before the model is paid for.
func (m *implementing) checkTask(ctx context.Context) error {
	if err := plan.CheckAssignment(m.task, m.Issue == nil); err != nil {
		return err
	}
	if m.task.Repo.Repo.Head == "" {
		return plan.ErrNoBase
	}
	return m.space.CheckBranch(ctx, source(m.task.Repo), plan.Branch(*m.task.Issue.Issue))
}
