package plan

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"tatara/internal/markdown"
	"tatara/internal/marker"
	"tatara/internal/survey"
)

// FindingKind is the kind of write that files a Finding.
const FindingKind marker.Kind = "finding"

// Finding is what an agent wrote for an issue or a change, and what was kept from the public. It is filed privately.
type Finding struct {
	Subject
	Text string `json:"text,omitempty"`
	// Sealed is the encrypted Text, in a plan that strangers can read.
	Sealed []byte `json:"sealed,omitempty"`
}

// Subject is the issue or the change that a plan answers.
type Subject struct {
	Repo     string `json:"repo"`
	Number   int    `json:"number"`
	OnChange bool   `json:"onChange,omitempty"`
}

func (s Subject) nameIn(repo *survey.Repo) string {
	switch {
	case s.Number == 0:
		return repo.Name
	case s.OnChange:
		return repo.ChangeRef(s.Number)
	}
	return repo.Ref(s.Number)
}

func (r Response) subject() Subject {
	return Subject{Repo: r.Repo, Number: r.Number, OnChange: r.OnChange}
}

// Work is what a plan would publish of an agent's, on one subject.
type Work struct {
	Subject
	Words []string
	Patch Patch
}

// Work returns the agent's part of a change, a decline or a response. It is false where there is none.
func (p Plan) Work() (Work, bool) {
	var w Work
	switch {
	case p.Change != nil:
		w = p.Change.work()
	case p.Decline != nil:
		w = Work{Subject: Subject{Repo: p.Decline.Repo, Number: p.Decline.Number}, Words: []string{p.Decline.Reason}}
	case p.Response != nil:
		w = p.Response.work()
	}
	w.Words = slices.DeleteFunc(w.Words, func(text string) bool { return strings.TrimSpace(text) == "" })
	return w, len(w.Words) > 0 || len(w.Patch) > 0
}

func (c Change) work() Work {
	w := Work{Subject: Subject{Repo: c.Repo, Number: c.Number}, Words: []string{c.Title, c.Body}, Patch: c.Patch}
	for _, choice := range c.Choices {
		w.Words = append(w.Words, choice.Followed)
	}
	return w
}

func (r Response) work() Work {
	w := Work{Subject: r.subject()}
	if r.Step != nil {
		w.Words = append(w.Words, r.Step.Title, r.Step.Body)
		w.Patch = r.Step.Patch
	}
	if r.Revision != nil {
		w.Words = append(w.Words, r.Revision.Title, r.Revision.Body, renderDecisions(r.Revision.Decisions))
	}
	for _, reply := range r.Replies {
		w.Words = append(w.Words, reply.Body)
	}
	return w
}

const withheldNotice = "tatara withheld %s, as unfit for a public page. " +
	"Where its token may, it files that among the repository's confidential issues or draft security advisories."

// Withhold splits a plan in two. The first has a notice in place of the agent's words, and with
// codeToo it has no patch either. The finding holds all that was taken out.
func (p Plan) Withhold(codeToo bool) (Plan, Finding) {
	w, _ := p.Work()
	finding := Finding{Subject: w.Subject, Text: strings.Join(w.Words, "\n\n")}
	notice := fmt.Sprintf(withheldNotice, "what the agent wrote")
	if codeToo && len(w.Patch) > 0 {
		finding.Text += "\n\n" + markdown.Fence("diff", strings.ToValidUTF8(string(w.Patch), "?"))
		notice = fmt.Sprintf(withheldNotice, "what the agent wrote and changed")
	}
	public := p.Bare()
	switch {
	case p.Response != nil:
		public.Response = p.Response.withheld(notice, codeToo)
	case p.Decline != nil:
		public.Decline = &Decline{ID: p.Decline.ID, Repo: w.Repo, Number: w.Number, Reason: notice}
	case codeToo:
		public.Decline = &Decline{ID: p.Change.Approval, Repo: w.Repo, Number: w.Number, Reason: notice}
	default:
		public.Change = p.Change.withheld(notice)
	}
	return public, finding
}

// withheld leaves it to the rules to give the change a title.
func (c Change) withheld(notice string) *Change {
	c.Title = ""
	c.Body = notice
	c.Choices = slices.Clone(c.Choices)
	for i, choice := range c.Choices {
		c.Choices[i].Unconfirmed = choice.Unconfirmed || choice.Followed != ""
		c.Choices[i].Followed = ""
	}
	return &c
}

func (r Response) withheld(notice string, codeToo bool) *Response {
	public := r.saying(notice)
	if r.Step != nil && !codeToo {
		public.Step = new(*r.Step)
		public.Step.Title = UntitledStep
		public.Step.Body = ""
	}
	return public
}

// UntitledStep is the subject of a commit for which the agent's own can't be used.
const UntitledStep = "Address the review and the failing checks"

// addFinding puts a finding among the writes, or says why not.
func (d *Draft) addFinding(ctx context.Context, f Finding) error {
	// Making a text inert can lengthen it.
	const mostChars = maxBody / 2
	repo, err := d.find(f.Repo, marker.Notice)
	if err != nil {
		return err
	}
	if err := d.Writable(repo); err != nil {
		return err
	}
	if f.Text == "" {
		return Overtaken{errors.New("its text is encrypted for the token of the preflight, which this job does not have")}
	}
	m := marker.Marker{Kind: FindingKind, ID: marker.ID(f.Repo, f.Text)}
	if err := d.checkNotFiledPrivately(ctx, repo, m.ID); err != nil {
		return err
	}
	ref := f.nameIn(repo)
	text := markdown.Inert(markdown.Truncate(d.rules.Secrets.Mask(f.Text), mostChars))
	w := Write{
		Marker: m, Repo: repo, Private: true, Title: "What tatara withheld on " + ref,
		Body: fmt.Sprintf("%s\n\ntatara's agent wrote this for %s. It was not posted there, because it may describe a weakness that could be exploited.\n\n---\n\n%s", m, ref, text),
	}
	if err := checkRendered(w); err != nil {
		return err
	}
	d.writes = append(d.writes, w)
	return nil
}
