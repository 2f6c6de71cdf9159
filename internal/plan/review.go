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
	r := &review{Draft: d}
	if !r.admitProposals(ctx, p.Proposals) {
		return nil, r.refusals
	}
	for _, comment := range p.Comments {
		r.note(marker.Comment, Subject{Repo: comment.Repo, Number: comment.Number}, "", d.Comment(ctx, comment))
	}
	if c := p.Change; c != nil {
		r.note(marker.Change, Subject{Repo: c.Repo, Number: c.Number}, c.Title, d.Change(ctx, *c))
	}
	if decline := p.Decline; decline != nil {
		r.note(marker.Decline, Subject{Repo: decline.Repo, Number: decline.Number}, "", d.Decline(ctx, *decline))
	}
	if notice := p.Notice; notice != nil {
		r.note(marker.Notice, Subject{Repo: notice.Repo, Number: notice.Number}, "", d.Notice(ctx, *notice))
	}
	if response := p.Response; response != nil {
		r.note(marker.Reply, response.subject(), "", d.Respond(ctx, *response))
	}
	if finding := p.Finding; finding != nil {
		r.note(FindingKind, Subject{Repo: finding.Repo}, "", d.addFinding(ctx, *finding))
	}
	return d.Writes(), r.refusals
}

// review is a draft that is filled from a saved plan, and what it has refused.
type review struct {
	*Draft
	refusals []Refusal
}

// note records the refusal of an action, if err is one.
func (r *review) note(kind marker.Kind, subject Subject, title string, err error) {
	if err == nil {
		return
	}
	refusal := Refusal{Kind: kind, Subject: subject.Repo, Title: markdown.Truncate(title, maxTitle), Err: err}
	if repo, err := r.rules.Project.Find(subject.Repo); err == nil {
		refusal.Subject = subject.nameIn(repo)
	}
	r.refusals = append(r.refusals, refusal)
}

// admitProposals is false when a member's repository could not be found for now, since the group's footer needs it.
func (r *review) admitProposals(ctx context.Context, proposals []Proposal) bool {
	for _, proposal := range proposals {
		admitted, err := r.admitProposal(ctx, proposal)
		r.note(marker.Proposal, Subject{Repo: proposal.Repo}, proposal.Title, err)
		if admitted.repo == nil && PutOff(err) {
			return false
		}
		// A member that is filed, or that a later try may file, still counts for the quota and the footer.
		admitted.held = PutOff(err) || errors.As(err, &Written{})
		if err == nil || admitted.held {
			r.proposals = append(r.proposals, admitted)
		}
	}
	return true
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
