package plan

import "slices"

// GiveUp returns the plan that says why this one can't be written, so that its work is not paid
// for again. It is false where no issue waits for that answer, or where the plan is such an answer itself.
func (p Plan) GiveUp(cause, runURL string) (Plan, bool) {
	answer := p.Bare()
	change := p.Change
	response := p.Response
	switch {
	case change != nil && change.Approved:
		reason := Explain("The change was made, but it could not be published: "+cause+".", runURL)
		answer.Decline = &Decline{ID: change.Approval, Repo: change.Repo, Number: change.Number, Reason: reason}
	case response != nil && (response.Step != nil || response.Revision != nil || response.inThreads()):
		reason := Explain("tatara's answer could not be published: "+cause+". "+TryAgainHint, runURL)
		answer.Response = response.saying(reason)
	}
	return answer, !answer.Empty()
}

// saying returns a response that deals with the same events by one reply in the conversation.
func (r Response) saying(words string) *Response {
	return &Response{Repo: r.Repo, Number: r.Number, OnChange: r.OnChange, Remarks: r.Remarks, Situation: r.Situation, Replies: []Reply{{Body: words}}}
}

func (r Response) inThreads() bool {
	return slices.ContainsFunc(r.Replies, func(reply Reply) bool { return reply.Thread != "" })
}

// Tentative returns the key of the item that the plan gives up on for a failure of unknown cause, if it does.
func (p Plan) Tentative() (key string, ok bool) {
	switch {
	case p.Decline != nil && p.Decline.IfRepeated:
		return ApprovalKey(p.Decline.Repo, p.Decline.ID), true
	case p.Response != nil && p.Response.IfRepeated:
		return p.Response.Key(), true
	}
	return "", false
}
