package forges

import "net/http"

// glUpdateIssue serves the title, the description, labels and closing.
func glUpdateIssue(c *call, issue *Issue) reply {
	in := struct {
		Title, Description string
		State              string   `json:"state_event"`
		Add                glLabels `json:"add_labels"`
		Remove             glLabels `json:"remove_labels"`
	}{Title: issue.Title, Description: issue.Body}
	r := c.repo
	switch {
	case r.role(c.account) < Triage && issue.Author != c.Login:
		return glFailure(http.StatusForbidden)
	case !c.decode(&in) || in.State != "" && in.State != "close":
		return c.unserved()
	}
	if refusal := glCheckText(in.Title, in.Description); refusal.status != 0 {
		return refusal
	}
	r.postEdit(issue, c.Login, in.Title, in.Description)
	r.addLabels(issue, c.Login, c.s.tick(), in.Add.permitted(c))
	for _, label := range in.Remove.permitted(c) {
		if r.hasLabel(issue, label) {
			r.removeLabel(issue, c.Login, label)
		}
	}
	if in.State == "close" && !issue.Closed {
		r.closeIssue(issue, Completed, Event{Actor: c.Login, At: c.s.tick()})
	}
	return glGetIssue(c, issue)
}

// glUpdateChange serves the title, which says whether it is a draft, and the description.
func glUpdateChange(c *call, change *Change) reply {
	in := struct{ Title, Description string }{change.Title, change.Body}
	switch {
	case c.repo.role(c.account) < Write && change.Author != c.Login:
		return glFailure(http.StatusForbidden)
	case !c.decode(&in):
		return glFailure(http.StatusBadRequest)
	}
	if refusal := glCheckText(in.Title, in.Description); refusal.status != 0 {
		return refusal
	}
	if in.Title != change.Title {
		change.Title = in.Title
		change.Draft = hasDraftTitle(in.Title)
	}
	change.postBody(in.Description)
	return ok(change.glChange())
}
