package forges

import (
	"cmp"
	"net/http"
	"slices"
)

// ghUpdateIssue serves the title, the body and closing. An issue's author may do all three.
func ghUpdateIssue(c *call, issue *Issue) reply {
	in := struct {
		Title, Body, State string
		Reason             CloseReason `json:"state_reason"`
	}{Title: issue.Title, Body: issue.Body}
	r := c.repo
	if !c.decode(&in) {
		return ghBadJSON()
	}
	needed := Triage
	if in.Title != issue.Title || in.Body != issue.Body {
		needed = Write
	}
	switch {
	case r.role(c.account) < needed && issue.Author != c.Login:
		return failure(http.StatusForbidden, "Must have admin rights to Repository.")
	case in.State != "" && in.State != "closed":
		return c.unserved()
	case !slices.Contains([]CloseReason{Completed, NotPlanned, Duplicate}, cmp.Or(in.Reason, Completed)):
		return ghInvalid("Issue", "state_reason", "invalid", "")
	}
	if refusal := ghCheckText("Issue", in.Title, in.Body); refusal.status != 0 {
		return refusal
	}
	r.postEdit(issue, c.Login, in.Title, in.Body)
	if in.State == "closed" && !issue.Closed {
		r.closeIssue(issue, in.Reason, Event{Actor: c.Login, At: c.s.tick()})
	}
	return ghGetIssue(c, issue)
}

func ghRemoveLabel(c *call, issue *Issue) reply {
	switch {
	case c.repo.role(c.account) < Triage:
		return failure(http.StatusForbidden, "Must have admin rights to Repository.")
	case !c.repo.hasLabel(issue, c.params["name"]):
		return failure(http.StatusNotFound, "Label does not exist")
	}
	c.repo.removeLabel(issue, c.Login, c.params["name"])
	return ok(c.repo.ghLabels(issue.Labels))
}

// ghUpdatePull serves the title and the body.
func ghUpdatePull(c *call, change *Change) reply {
	in := struct{ Title, Body string }{change.Title, change.Body}
	switch {
	case c.repo.role(c.account) < Write && change.Author != c.Login:
		return statusFailure(http.StatusForbidden)
	case !c.decode(&in):
		return ghBadJSON()
	}
	if refusal := ghCheckText("PullRequest", in.Title, in.Body); refusal.status != 0 {
		return refusal
	}
	change.Title = in.Title
	change.postBody(in.Body)
	return ok(change.ghPull())
}
