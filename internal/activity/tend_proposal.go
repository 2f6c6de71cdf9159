package activity

import (
	"context"
	"fmt"
	"slices"
	"time"

	"tatara/internal/forge"
	"tatara/internal/markdown"
	"tatara/internal/marker"
	"tatara/internal/pipeline"
	"tatara/internal/plan"
	"tatara/internal/prompt"
	"tatara/internal/survey"
	"tatara/internal/tools"
	"tatara/internal/workspace"
)

// expiryNotice is how long before its expiry a proposal is told.
const expiryNotice = 7 * 24 * time.Hour

var reviseProposal = tools.Declare[plan.Rewording]("revise_proposal", tools.Acts,
	"Replace the proposal's title, its text or its decisions; what you leave out stays. decisions replaces them all, and ticks survive.")

// proposalsDue gives each proposal at most one item: a comment comes before a change to its files, and that before its expiry.
func proposalsDue(ctx context.Context, run *pipeline.Run, issues []survey.Assignment) []due {
	var queue []due
	var quiet []survey.Assignment
	for _, a := range issues {
		if a.Marker().Kind != marker.Proposal {
			continue
		}
		own := plan.OwnProposal(a)
		building := slices.ContainsFunc(a.Changes, func(c forge.Change) bool { return c.State == forge.ChangeOpen })
		if events := own.Respond(""); len(events.Remarks) > 0 {
			queue = append(queue, due{&conversation{tending: tending{run: run, ref: a.Ref(), events: events}, proposal: a}, a.CreatedAt})
			continue
		}
		if building || len(a.History.Reopenings) > 0 {
			continue
		}
		if item := mergedOffDefault(ctx, run, a); item != nil {
			queue = append(queue, due{item, a.CreatedAt})
		} else {
			quiet = append(quiet, a)
		}
	}
	for i, versions := range citedVersions(ctx, run, quiet) {
		item := retrialDue(run, quiet[i], versions)
		if item == nil {
			item = expiryDue(run, quiet[i])
		}
		if item != nil {
			queue = append(queue, due{item, quiet[i].CreatedAt})
		}
	}
	return queue
}

// mergedOffDefault closes a proposal whose change was merged into a branch where the forge doesn't do that.
func mergedOffDefault(ctx context.Context, run *pipeline.Run, a survey.Assignment) pipeline.Item {
	if !a.Repo.OffDefault || !marker.HasLabel(a.Labels, marker.ApprovedLabel) {
		return nil
	}
	whole, err := a.Repo.Assignment(ctx, a.Number)
	if err != nil {
		run.Warn("%v", err)
		return nil
	}
	for _, change := range whole.Changes {
		if change.State == forge.ChangeMerged && plan.Closes(change, a.Number) {
			events := plan.OwnProposal(a).Respond(marker.Situation(change.URL))
			events.Close = plan.Fixed
			return announce(run, a.Ref(), events, "This was merged in "+change.URL+".")
		}
	}
	return nil
}

// expiryDue returns the notice for a proposal that no person has touched for long, and a week later its closing.
func expiryDue(run *pipeline.Run, a survey.Assignment) pipeline.Item {
	after := run.Config.ExpireAfter
	if after == 0 || marker.HasLabel(a.Labels, marker.ApprovedLabel) || run.Started.Sub(plan.LastTouch(a)) < after {
		return nil
	}
	own := plan.OwnProposal(a)
	events := own.Respond(plan.ExpiryNotice(a))
	noticed, ok := own.SaidAt(events.Situation)
	if !ok {
		days := int(run.Started.Sub(plan.LastTouch(a)).Hours() / 24)
		return announce(run, a.Ref(), events, fmt.Sprintf("Nobody has touched this proposal for %d days, so tatara will close it in a week. A comment, a tick or a label keeps it open.", days))
	}
	if run.Started.Sub(noticed) < expiryNotice {
		return nil
	}
	events.Close = plan.Expired
	return announce(run, a.Ref(), events, "This proposal has expired, which counts as neither accepted nor declined. Reopen it to keep it.")
}

// conversation answers the maintainers' comments on a proposal.
type conversation struct {
	tending
	proposal survey.Assignment
}

func (c *conversation) Close() {}

func (c *conversation) Admit(_ context.Context, space *workspace.Workspace) error {
	return c.start(space)
}

func (c *conversation) NeedsModel() bool { return true }

func (c *conversation) Brief(context.Context) (pipeline.Turn, error) {
	own := plan.OwnProposal(c.proposal)
	text, err := prompt.Build("answer", c.run.About(), prompt.Talk{
		Ref: c.ref, Title: c.proposal.Title, Body: c.proposal.Body, Remarks: prompt.Remarks(own.Conversation(), own.IsNew, markdown.Visible),
		Approved: c.isApproved(),
	})
	served := []tools.Handler{replyTool.With(c.reply), reviseProposal.With(c.revise)}
	return pipeline.Turn{Speaker: "agent", Prompt: text, Tools: served, Draft: c.draft, Space: c.space, Alone: true, ReadOnly: true}, err
}

func (c *conversation) isApproved() bool {
	return marker.HasLabel(c.proposal.Labels, marker.ApprovedLabel)
}

func (c *conversation) revise(ctx context.Context, rewording plan.Rewording) (string, error) {
	_, err := c.amend(ctx, func(r *plan.Response) {
		r.Revision = &plan.Revision{Rewording: rewording, Basis: plan.Basis(c.proposal.Issue)}
	})
	return "Accepted. The proposal is revised when you end your turn.", err
}

func (c *conversation) Conclude(_ context.Context, ending pipeline.Ending) pipeline.Conclusion {
	if conclusion, ok := c.unanswered(ending); ok {
		return conclusion
	}
	// An edit notifies nobody.
	switch {
	case c.response.Revision == nil:
	case c.isApproved():
		c.say("The proposal is revised, so it needs the label `" + marker.ApprovedLabel + "` anew.")
	case len(c.response.Replies) == 0:
		c.say("The proposal is revised.")
	}
	return c.conclusion(ending)
}
