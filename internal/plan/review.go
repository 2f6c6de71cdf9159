package plan

import (
	"context"
	"errors"
	"fmt"

	"tatara/internal/markdown"
	"tatara/internal/marker"
)

// Refusal is an action of a saved plan that is not to be written, and why.
type Refusal struct {
	Kind marker.Kind
	// Subject is the repository or the issue that the action is aimed at.
	Subject string
	Title   string
	Err     error
}

// Review puts each action of a plan through the rules that the tools use, and
// returns what is to be written now and what is not.
func Review(ctx context.Context, rules Rules, activity Activity, p Plan) ([]Write, []Refusal) {
	d := NewDraft(rules, activity, p.CreatedAt)
	d.plan.NonPublic = append(d.plan.NonPublic, p.NonPublic...)
	if err := checkShape(p); err != nil {
		return nil, []Refusal{{Kind: "plan", Subject: p.Project, Err: err}}
	}
	var refusals []Refusal
	record := func(kind marker.Kind, repoName string, number int, title string, err error) {
		if err == nil {
			return
		}
		refusal := Refusal{Kind: kind, Subject: repoName, Title: markdown.Truncate(title, maxTitle), Err: err}
		if repo, err := rules.Project.Find(repoName); err == nil {
			refusal.Subject = repo.Name
			if number != 0 {
				refusal.Subject = repo.Ref(number)
			}
		}
		refusals = append(refusals, refusal)
	}
	for _, proposal := range p.Proposals {
		admitted, err := d.admitProposal(ctx, proposal)
		record(marker.Proposal, proposal.Repo, 0, proposal.Title, err)
		if admitted.repo == nil && PutOff(err) {
			return nil, refusals // the group's footer can't be written without this member
		}
		// A member that is filed, or that a later try may file, still counts for the quota and the footer.
		admitted.held = PutOff(err) || errors.As(err, &Written{})
		if err == nil || admitted.held {
			d.proposals = append(d.proposals, admitted)
		}
	}
	for _, comment := range p.Comments {
		record(marker.Comment, comment.Repo, comment.Number, "", d.Comment(ctx, comment))
	}
	if c := p.Change; c != nil {
		record(marker.Change, c.Repo, c.Number, c.Title, d.Change(ctx, *c))
	}
	if decline := p.Decline; decline != nil {
		record(marker.Decline, decline.Repo, decline.Number, "", d.Decline(ctx, *decline))
	}
	if notice := p.Notice; notice != nil {
		record(marker.Notice, notice.Repo, notice.Number, "", d.Notice(ctx, *notice))
	}
	if response := p.Response; response != nil {
		before := len(refusals)
		record(marker.Reply, response.Repo, response.Number, "", d.Respond(ctx, *response))
		if repo, err := rules.Project.Find(response.Repo); err == nil && response.OnChange && len(refusals) > before {
			refusals[before].Subject = repo.ChangeRef(response.Number)
		}
	}
	if finding := p.Finding; finding != nil {
		record(FindingKind, finding.Repo, 0, "", d.addFinding(ctx, *finding))
	}
	return d.Writes(), refusals
}

// checkShape refuses a plan that no run could have made, before any of it is looked up.
func checkShape(p Plan) error {
	switch {
	case len(p.Proposals) > MaxGroup:
		return fmt.Errorf("it holds %d proposals, and the limit is %d", len(p.Proposals), MaxGroup)
	case len(p.Comments) > MaxComments:
		return fmt.Errorf("it holds %d comments, and the limit is %d", len(p.Comments), MaxComments)
	case p.Response != nil && p.Notice != nil:
		return errors.New("it holds both a response and a notice: keep one")
	case p.Change != nil && p.Decline != nil:
		return errors.New("it holds both a change and a decline: keep one")
	}
	return nil
}
