package plan

import (
	"regexp"
	"slices"
	"time"

	"tatara/internal/forge"
	"tatara/internal/markdown"
	"tatara/internal/marker"
	"tatara/internal/survey"
)

// Own is one of tatara's proposals or changes, with all that was said on it.
type Own struct {
	repo     *survey.Repo
	ref, url string
	open     bool
	remarks  []forge.Remark
	writers  map[string]bool
	seen     []marker.Event
	// One of these is set.
	proposal survey.Assignment
	pull     *survey.Pull
}

// OwnProposal wraps a proposal that tatara wrote.
func OwnProposal(a survey.Assignment) Own {
	own := Own{repo: a.Repo, ref: a.Ref(), url: a.URL, open: a.Open, writers: a.Writers, proposal: a}
	for _, comment := range a.Comments {
		own.remarks = append(own.remarks, forge.Remark{Comment: comment})
	}
	own.seen = own.recorded(a.Body)
	return own
}

// OwnChange wraps a change that tatara opened.
func OwnChange(pull survey.Pull) Own {
	own := Own{repo: pull.Repo, ref: pull.Ref(), url: pull.URL, open: pull.State == forge.ChangeOpen, writers: pull.Writers, remarks: pull.Remarks, pull: &pull}
	own.seen = own.recorded(pull.Body)
	return own
}

func (o Own) recorded(body string) []marker.Event {
	events := marker.Seen(body)
	for _, remark := range o.remarks {
		if o.isTataras(remark) {
			events = append(events, marker.Seen(remark.Body)...)
		}
	}
	return events
}

// isTataras goes by the marker, since with a personal token the account is a maintainer's too.
func (o Own) isTataras(remark forge.Remark) bool {
	return o.repo.Marker(remark.Author, remark.Body).Kind != ""
}

func (o Own) isMaintainers(remark forge.Remark) bool {
	return o.writers[remark.Author] && !o.isTataras(remark) && !survey.IsAutomaton(remark.Author)
}

// Saw reports whether an event has been dealt with.
func (o Own) Saw(event marker.Event) bool { return slices.Contains(o.seen, event) }

// Conversation returns what the maintainers and tatara said, oldest first.
func (o Own) Conversation() []forge.Remark {
	return slices.DeleteFunc(slices.Clone(o.remarks), func(r forge.Remark) bool { return !o.isMaintainers(r) && !o.isTataras(r) })
}

func remarkEvent(remark forge.Remark) marker.Event { return marker.Happening(remark.ID) }

// assent matches a remark that asks for nothing.
var assent = regexp.MustCompile(`(?i)^(lgtm|looks good( to me)?|approved?|ship it|thanks|thank you|thx|nice|great|\+1|:\+1:|:shipit:|:tada:|[\s.,!\p{So}\p{Sk}\x{FE0F}])*$`)

func asksNothing(comment forge.Comment) bool {
	return assent.MatchString(markdown.Visible(comment.Body))
}

// IsNew reports whether a remark is a maintainer's that may ask for something, and has not been dealt with.
func (o Own) IsNew(remark forge.Remark) bool {
	return o.isMaintainers(remark) && !remark.Resolved && !o.Saw(remarkEvent(remark)) && !asksNothing(remark.Comment)
}

// Respond starts a response to the new remarks, and to a situation if there is one.
func (o Own) Respond(situation marker.Event) Response {
	r := Response{Repo: o.repo.Address(), Situation: situation}
	if o.pull != nil {
		r.Number = o.pull.Number
		r.OnChange = true
	} else {
		r.Number = o.proposal.Number
	}
	for _, remark := range o.remarks {
		if o.IsNew(remark) {
			r.Remarks = append(r.Remarks, remarkEvent(remark))
		}
	}
	return r
}

// LastWord names the maintainers' latest remark of any kind. It changes whenever one of them speaks.
func (o Own) LastWord() marker.Event {
	for _, remark := range slices.Backward(o.remarks) {
		if o.isMaintainers(remark) {
			return remarkEvent(remark)
		}
	}
	return marker.Happening()
}

// SaidAt returns when tatara replied to an event, if it did.
func (o Own) SaidAt(event marker.Event) (time.Time, bool) {
	for _, remark := range o.remarks {
		if o.isTataras(remark) && slices.Contains(marker.Seen(remark.Body), event) {
			return remark.CreatedAt, true
		}
	}
	return time.Time{}, false
}

func (o Own) write(m marker.Marker) Write {
	return Write{Marker: m, Repo: o.repo, Issue: o.proposal.Issue, Pull: o.pull, Chained: true}
}

// LastTouch is when a person last did anything to a proposal.
func LastTouch(a survey.Assignment) time.Time {
	events := slices.Concat(a.History.Edits, a.History.Reopenings)
	for _, labelling := range a.History.Labellings {
		events = append(events, labelling.Event)
	}
	events = slices.DeleteFunc(events, func(e forge.Event) bool { return a.Repo.IsBot(e.Actor) })
	for _, comment := range a.Comments {
		if a.Repo.Marker(comment.Author, comment.Body).Kind == "" {
			events = append(events, forge.Event{Actor: comment.Author, At: comment.CreatedAt})
		}
	}
	last := a.CreatedAt
	for _, event := range events {
		if event.At.After(last) && !survey.IsAutomaton(event.Actor) {
			last = event.At
		}
	}
	return last
}

// ExpiryNotice names the warning that a proposal will expire. A person's touch makes it void.
func ExpiryNotice(a survey.Assignment) marker.Event {
	return marker.Happening(string(Expired), LastTouch(a).UTC().Format(time.RFC3339))
}
