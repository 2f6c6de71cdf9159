package forges

import (
	"net/http"
	"strconv"
	"strings"

	"tatara/internal/dev/standin/forges/graphql"
)

const draftPrefix = "Draft: "

func hasDraftTitle(title string) bool { return strings.HasPrefix(strings.ToLower(title), "draft:") }

// SetDraft marks a PR or MR as a draft or as ready, as a person does.
func (r *Repo) SetDraft(number int, actor string, draft bool) {
	defer r.s.lock()()
	c := r.mustChange(number)
	c.Draft = draft
	c.converted = c.converted || draft
	if r.s.Kind == GitHub {
		return
	}
	c.Title = strings.TrimPrefix(c.Title, draftPrefix)
	note := "marked this merge request as **ready**"
	if draft {
		c.Title = draftPrefix + c.Title
		note = "marked this merge request as **draft**"
	}
	c.addRemark(Remark{Comment: Comment{Author: actor, Body: note, System: true}})
}

// ghConversions serves the one kind of entry that is kept of a PR's timeline.
func (c *Change) ghConversions(a *args) value {
	var events []value
	if allows(a.Strings("itemTypes"), "CONVERT_TO_DRAFT_EVENT") && c.converted {
		events = append(events, graphql.Static("ConvertToDraftEvent", nil))
	}
	return graphql.Connection(a, events, func(event value) value { return event })
}

// mutate serves GitHub's markPullRequestReadyForReview.
func (c *call) mutate(mutation *graphql.Field) reply {
	if c.s.Kind != GitHub || len(mutation.Children) != 1 || !mutation.Selects("markPullRequestReadyForReview") {
		return c.unserved()
	}
	c.Write = true
	id := mutation.Children[0].Args.Input("input").String("pullRequestId")
	defer c.s.lock()()
	for _, repo := range c.s.repos {
		change := first(repo.changes, func(change *Change) bool { return "PR_"+strconv.Itoa(change.id) == id })
		if change != nil && repo.role(c.account) >= Write && c.account.Kind != ReadOnly {
			change.Draft = false
			return rawJSON(http.StatusOK, []byte(`{"data":{"markPullRequestReadyForReview":{"clientMutationId":null}}}`))
		}
	}
	return rawJSON(http.StatusOK, graphql.Refusal(c.s.dialect.fieldFault))
}
