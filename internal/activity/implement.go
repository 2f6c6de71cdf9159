package activity

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"tatara/internal/agent"
	"tatara/internal/config"
	"tatara/internal/marker"
	"tatara/internal/pipeline"
	"tatara/internal/plan"
	"tatara/internal/report"
	"tatara/internal/survey"
	"tatara/internal/tools"
)

var implement = pipeline.Definition{
	Activity: plan.Activity{Name: "implement", Allows: []marker.Kind{marker.Change, marker.Decline, marker.Notice}},
	Summary:  "Turn an issue into a branch and a PR or MR",
	Example: `  tatara implement --approved
  tatara implement acme/api#12 --dry-run
  tatara implement https://gitlab.com/acme/infra/dns/-/issues/7`,
	Schedule:  pipeline.Schedule{Cron: "29 */4 * * *", InWords: "every four hours"},
	Queue:     &pipeline.Queue{Flag: "approved", Help: "take the issues labelled " + marker.ApprovedLabel + ", oldest first"},
	Tools:     []tools.Tool{changeSummary.Tool, declineImplementation.Tool, pipeline.ScreenTool},
	Subagents: []agent.Subagent{scout, builder},
	Edits:     true,
	// An agent that can edit code hears only from those who could edit it themselves.
	HearsOnlyMaintainers: true,
	Gate:                 chooseIssues,
}

func chooseIssues(ctx context.Context, run *pipeline.Run) (pipeline.Agenda, error) {
	switch {
	case run.Project.Local():
		return pipeline.Agenda{}, errNoIssues
	case run.Issue != nil:
		return namedIssue(ctx, run)
	}
	return approvedIssues(ctx, run)
}

func namedIssue(ctx context.Context, run *pipeline.Run) (pipeline.Agenda, error) {
	repo, err := run.Project.Resolve(*run.Issue, nil)
	if err != nil {
		return pipeline.Agenda{}, config.Errorf("%w", err)
	}
	if run.Resumed || len(run.Pending) > 0 {
		return pipeline.Agenda{}, nil // the pending plan was this issue's
	}
	b := &build{run: run, queue: newQueue(run), address: repo.Address(), ref: repo.Ref(run.Issue.Number), number: run.Issue.Number}
	if err := b.read(ctx); err != nil {
		return pipeline.Agenda{}, err
	}
	if open, ok := errors.AsType[plan.Written](plan.CheckAssignment(b.task, false)); ok {
		return pipeline.Agenda{Idle: pipeline.Idle{
			Outcome: report.NoOp, Note: b.ref + " already has an open change.",
			Existing: []report.Action{{Kind: string(marker.Change), Status: report.Existing, Subject: b.ref, URL: open.URL}},
		}}, nil
	}
	return pipeline.Agenda{Items: []pipeline.Item{b}, Limit: 1}, nil
}

// approvedIssues queues the issues that have the approval label, oldest first.
func approvedIssues(ctx context.Context, run *pipeline.Run) (pipeline.Agenda, error) {
	if run.Resumed {
		// The last survey was taken before that plan's change was opened.
		project, err := run.Read(ctx)
		if err != nil {
			return pipeline.Agenda{}, err
		}
		run.Project = project
	}
	unread := slices.DeleteFunc(slices.Clone(run.Project.Repos), func(r *survey.Repo) bool { return r.ReadErr() == nil })
	if len(unread) > 0 {
		run.Warn("the approvals in %s are not seen: %v", survey.Names(unread), unread[0].ReadErr())
	}
	approved := slices.DeleteFunc(run.Project.OpenIssues(), func(issue survey.Issue) bool {
		paidFor := slices.ContainsFunc(run.Pending, func(p plan.Plan) bool { return p.IsFor(issue.Repo.Address(), issue.Number) })
		return paidFor || !marker.HasLabel(issue.Labels, marker.ApprovedLabel)
	})
	slices.SortStableFunc(approved, survey.OldestFirst)
	if len(approved) == 0 && len(run.Pending) == 0 {
		return pipeline.Agenda{Idle: pipeline.Idle{Outcome: report.NoOp, Note: fmt.Sprintf("No open issue has the label %s.", marker.ApprovedLabel)}}, nil
	}
	agenda := pipeline.Agenda{
		Idle: pipeline.Idle{Outcome: report.NoOp, Note: fmt.Sprintf("No issue with the label %s can be taken now.", marker.ApprovedLabel)},
	}
	q := newQueue(run)
	own, open := run.OpenChanges(ctx, run.Project)
	q.open += open
	for _, issue := range approved {
		if !issue.HasChangeIn(own[issue.Repo]) {
			agenda.Items = append(agenda.Items, &build{run: run, queue: q, approved: true, address: issue.Repo.Address(), ref: issue.Ref(), number: issue.Number})
		}
	}
	agenda.Full = q.full
	return agenda, nil
}
