package activity

import (
	"context"
	"errors"
	"slices"
	"time"

	"tatara/internal/agent"
	"tatara/internal/config"
	"tatara/internal/forge"
	"tatara/internal/marker"
	"tatara/internal/pipeline"
	"tatara/internal/plan"
	"tatara/internal/report"
	"tatara/internal/survey"
	"tatara/internal/tools"
)

var followUp = pipeline.Definition{
	Activity: plan.Activity{Name: "follow-up", Allows: []marker.Kind{marker.Reply, marker.Notice}},
	Summary:  "Tend tatara's own PRs and proposals: repair, answer, revise, close",
	Example: `  tatara follow-up --prove
  tatara follow-up acme/api#31 --dry-run
  tatara follow-up https://gitlab.com/acme/infra/dns/-/merge_requests/4`,
	Schedule:             pipeline.Schedule{Before: implement.Name},
	TakesIssueOrChange:   true,
	Tools:                []tools.Tool{replyTool.Tool, reviseProposal.Tool, closeProposal.Tool, changeSummary.Tool, markFinished.Tool, pipeline.ScreenTool},
	Subagents:            []agent.Subagent{scout, builder},
	Edits:                true,
	HearsOnlyMaintainers: true,
	Proves:               true,
	Glances:              true,
	Gate:                 findEvents,
}

// due is an item, and when its proposal or change was opened.
type due struct {
	item   pipeline.Item
	opened time.Time
}

// findEvents looks at all that tatara has open, in a few requests and with no clone.
func findEvents(ctx context.Context, run *pipeline.Run) (pipeline.Agenda, error) {
	if run.Project.Local() {
		return pipeline.Agenda{}, errNoIssues
	}
	watch, err := watchWanted(ctx, run)
	if err != nil {
		return pipeline.Agenda{}, err
	}
	queue := slices.Concat(changesDue(ctx, run, watch.Pulls), proposalsDue(ctx, run, watch.Issues), approvalsStalled(ctx, run, watch.Issues))
	slices.SortStableFunc(queue, func(a, b due) int { return a.opened.Compare(b.opened) })
	agenda := pipeline.Agenda{Idle: pipeline.Idle{Outcome: report.NoOp, Note: "None of tatara's PRs or proposals needs attention."}, Unread: errors.Join(watch.Errs...)}
	if run.Issue != nil && len(watch.Issues)+len(watch.Pulls) == 0 {
		agenda.Idle.Note = "That is not an open proposal, approval or change of tatara's."
	}
	for _, next := range queue {
		agenda.Items = append(agenda.Items, next.item)
	}
	return agenda, nil
}

// watchWanted leaves out what a person did not name, and what an earlier run's pending plan answers.
func watchWanted(ctx context.Context, run *pipeline.Run) (survey.Watch, error) {
	var named *survey.Repo
	if run.Issue != nil {
		var err error
		if named, err = run.Project.Resolve(*run.Issue, nil); err != nil {
			return survey.Watch{}, config.Errorf("%w", err)
		}
	}
	draft := run.NewDraft(nil)
	unwanted := func(repo *survey.Repo, number int, isChange bool) bool {
		// On GitHub, issues and PRs share their numbers, so repo#N can be either.
		if named != nil && (repo != named || number != run.Issue.Number || repo.Kind == forge.GitLab && isChange != run.Issue.Change) {
			return true
		}
		if err := draft.Writable(repo); err != nil {
			run.Warn("%v", err)
			return true
		}
		return slices.ContainsFunc(run.Pending, func(p plan.Plan) bool { return p.IsFor(repo.Address(), number) })
	}
	watch := run.Project.Watch(ctx)
	watch.Issues = slices.DeleteFunc(watch.Issues, func(a survey.Assignment) bool { return unwanted(a.Repo, a.Number, false) })
	watch.Pulls = slices.DeleteFunc(watch.Pulls, func(p survey.Pull) bool { return unwanted(p.Repo, p.Number, true) })
	return watch, nil
}
