package activity

import (
	"context"
	"errors"

	"tatara/internal/pipeline"
	"tatara/internal/plan"
	"tatara/internal/survey"
	"tatara/internal/workspace"
	"tatara/internal/writeback"
)

// read reads the issue in full, unless that is done.
func (b *build) read(ctx context.Context) error {
	if b.task.Repo != nil {
		return nil
	}
	repo, err := b.run.Project.Find(b.address)
	if err != nil {
		return err
	}
	if err := b.run.NewDraft(nil).Writable(repo); err != nil {
		return err
	}
	task, err := repo.Assignment(ctx, b.number)
	if err == nil {
		b.task = task
	}
	return err
}

// Admit finds what would stop the change from being published.
func (b *build) Admit(ctx context.Context, space *workspace.Workspace) error {
	if err := b.read(ctx); err != nil {
		return err
	}
	b.space = space
	b.facts = &taskFacts{Facts: writeback.Facts{Space: space}, issues: map[string]survey.Assignment{b.task.Ref(): b.task}}
	b.draft = b.run.NewDraft(b.facts)
	if b.approved && plan.Settled(b.task) {
		return pipeline.ErrNothingToDo
	}
	err := b.checkTask(ctx)
	stalled, _ := errors.AsType[plan.Stalled](err)
	waitsForPerson := errors.As(err, &plan.Overtaken{}) || errors.As(err, &plan.Tampered{}) || stalled.AwaitsAnswer()
	if b.approved && waitsForPerson {
		return pipeline.Waiting{Err: err}
	}
	if err == nil && b.run.Preflight && b.queue != nil {
		b.queue.open++
	}
	return err
}

func (b *build) checkTask(ctx context.Context) (err error) {
	if err := plan.CheckAssignment(b.task, b.approved); err != nil {
		return err
	}
	if b.choices, err = b.draft.Intent(ctx, b.task); err != nil {
		return err
	}
	branch, err := b.draft.Branch(ctx, b.task.Issue)
	if err != nil {
		return err
	}
	return checkPush(ctx, b.run, b.task.Repo, branch)
}
