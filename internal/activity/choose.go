package activity

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"tatara/internal/config"
	"tatara/internal/forge"
	"tatara/internal/marker"
	"tatara/internal/plan"
	"tatara/internal/report"
	"tatara/internal/survey"
	"tatara/internal/workspace"
)

// gate chooses the issue to implement.
func (m *implementing) gate(ctx context.Context) error {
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
	m.Log.Info("Implementing " + m.task.Ref() + ": " + m.task.Title)
	return nil
}

func (m *implementing) chooseNamed(ctx context.Context) error {
	repo, err := m.project.Resolve(*m.Issue, nil)
	if err != nil {
		return config.Errorf("%w", err)
	}
	if err := m.read(ctx, repo, m.Issue.Number); err != nil {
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

// chooseApproved passes over an issue that can't be taken, so that it doesn't hold up
// those behind it. The run fails for such an issue only when it takes no other.
func (m *implementing) chooseApproved(ctx context.Context) error {
	if unread := slices.DeleteFunc(slices.Clone(m.project.Repos), func(r *survey.Repo) bool { return r.ReadErr() == nil }); len(unread) > 0 {
		m.warn("the approvals in %s are not seen: %v", survey.Names(unread), unread[0].ReadErr())
	}
	approved := slices.DeleteFunc(m.project.OpenIssues(), func(i survey.Issue) bool { return !marker.HasLabel(i.Labels, marker.ApprovedLabel) })
	slices.SortStableFunc(approved, survey.OldestFirst)
	var failures []error
	for _, issue := range approved {
		err := m.read(ctx, issue.Repo, issue.Number)
		if err == nil && plan.Settled(m.task) {
			continue
		}
		if err == nil {
			err = m.checkTask(ctx)
		}
		if err == nil || ctx.Err() != nil {
			return err
		}
		err = fmt.Errorf("%s is not taken: %w", issue.Ref(), err)
		if m.warn("%v", err); !errors.As(err, &plan.Overtaken{}) && !errors.As(err, &plan.Tampered{}) && !errors.Is(err, workspace.ErrBranchTaken) {
			failures = append(failures, err)
		}
	}
	m.stop(report.NoOp, "No issue with the label %s can be taken now.", marker.ApprovedLabel)
	return errors.Join(failures...)
}

func (m *implementing) read(ctx context.Context, repo *survey.Repo, number int) (err error) {
	if err := m.draft.Writable(repo); err != nil {
		return err
	}
	m.task, err = repo.Assignment(ctx, number)
	return err
}

// checkTask finds what would stop the change from being published, before the model is paid for.
func (m *implementing) checkTask(ctx context.Context) (err error) {
	repo := m.task.Repo
	if err := plan.CheckAssignment(m.task, m.Issue == nil); err != nil {
		return err
	}
	if m.choices, err = plan.Choices(m.task.Issue); err != nil {
		return fmt.Errorf("%w (%s)", err, m.task.URL)
	}
	if !m.DryRun && m.PrintPrompt == nil {
		// Where the forge can't tell, the push will.
		if rights, err := repo.Account.Rights(ctx, repo.Repo); err == nil && rights.Push == forge.Denied {
			return fmt.Errorf("%s may not push to %s; `tatara doctor` says which right is missing", repo.Account.Login, repo.Name)
		}
	}
	return m.space.CheckBranch(ctx, source(repo), plan.Branch(*m.task.Issue.Issue))
}
