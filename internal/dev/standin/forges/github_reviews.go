package forges

import (
	"cmp"
	"net/http"
	"strconv"
	"strings"

	"tatara/internal/dev/standin/forges/graphql"
)

const ghThreadPrefix = "PRRT_"

// reviewed resolves what is said about a pull request, and how it stands to its base.
func (g ghGraph) reviewed(c *Change, field string, a *args) value {
	switch field {
	case "baseRef":
		return g.ref(c.repo, c.Base)
	case "timelineItems":
		return c.ghConversions(a)
	case "mergeable":
		return c.ghMergeable()
	case "commits":
		return graphql.Connection(a, reversed(c.comparison().Commits), func(commit Commit) value { return g.pullCommit(c.repo, commit) })
	case "comments":
		comments := g.shown(c.remarks, func(r *Remark) bool { return !r.isReview && r.Thread == "" })
		return graphql.Connection(a, comments, func(r *Remark) value { return g.comment(c.repo, r.Comment) })
	case "reviews":
		return graphql.Connection(a, g.shown(c.remarks, func(r *Remark) bool { return r.isReview }), func(r *Remark) value { return g.review(c, r) })
	case "reviewThreads":
		firsts := g.shown(c.remarks, func(r *Remark) bool { return r.Thread == strconv.Itoa(r.id) })
		return graphql.Connection(a, firsts, func(r *Remark) value { return g.reviewThread(c, r) })
	}
	return g.written(c.repo, field, c.Author, c.Body, c.CreatedAt)
}

// shown hides what other people have only drafted.
func (g ghGraph) shown(remarks []*Remark, keep func(*Remark) bool) []*Remark {
	return filter(remarks, func(r *Remark) bool { return keep(r) && (!r.Pending || r.Author == g.Login) })
}

// ghMergeable starts the check when its result is not known.
func (c *Change) ghMergeable() string {
	switch {
	case c.unchecked.Swap(false) || c.State == ChangeMerged:
		return "UNKNOWN"
	case c.comparison().Conflicts:
		return "CONFLICTING"
	}
	return "MERGEABLE"
}

func (g ghGraph) pullCommit(r *Repo, commit Commit) value {
	return graphql.Static("PullRequestCommit", fields{"commit": object{Type: "Commit", Resolve: func(field string, a *args) value {
		if field == "message" {
			return commit.Message
		}
		return g.commit(r, commit.SHA).(object).Resolve(field, a)
	}}})
}

var ghReviewStates = map[Verdict]string{Approved: "APPROVED", ChangesRequested: "CHANGES_REQUESTED"}

func (r *Remark) ghState(published string) string {
	if r.Pending {
		return "PENDING"
	}
	return published
}

func (g ghGraph) review(c *Change, r *Remark) value {
	return object{Type: "PullRequestReview", Resolve: func(field string, _ *args) value {
		switch field {
		case "url":
			return r.URL
		case "state":
			return r.ghState(cmp.Or(ghReviewStates[r.Verdict], "COMMENTED"))
		case "submittedAt":
			return r.submittedAt
		}
		return g.written(c.repo, field, r.Author, r.Body, r.CreatedAt)
	}}
}

func (g ghGraph) reviewThread(c *Change, first *Remark) value {
	return object{Type: "PullRequestReviewThread", Resolve: func(field string, a *args) value {
		switch field {
		case "id":
			return ghThreadPrefix + first.Thread
		case "path":
			return first.Path
		case "line", "originalLine":
			return lineOrNull(first.Line)
		case "isResolved":
			return first.Resolved
		case "comments":
			comments := g.shown(c.remarks, func(r *Remark) bool { return r.Thread == first.Thread })
			return graphql.Connection(a, comments, func(r *Remark) value { return g.inlineComment(c, r) })
		}
		return unknown
	}}
}

func (g ghGraph) inlineComment(c *Change, r *Remark) value {
	return object{Type: "PullRequestReviewComment", Resolve: func(field string, _ *args) value {
		switch field {
		case "fullDatabaseId":
			return strconv.Itoa(r.id)
		case "url":
			return r.URL
		case "state":
			return r.ghState("SUBMITTED")
		case "diffHunk":
			return r.Hunk
		case "pullRequestReview":
			return g.review(c, r.review)
		}
		return g.written(c.repo, field, r.Author, r.Body, r.CreatedAt)
	}}
}

// node finds review threads, and nothing else.
func (g ghGraph) node(id string) value {
	wanted := strings.TrimPrefix(id, ghThreadPrefix)
	for _, c := range g.s.visibleChanges(g.account, func(c *Change) bool { return len(c.thread(wanted)) > 0 }) {
		return g.reviewThread(c, c.thread(wanted)[0])
	}
	return ghNotFound("a node with the global id of '%s'", id)
}

// collaborators takes push access. An App is not shown an organisation's private members.
func (g ghGraph) collaborators(r *Repo, a *args) value {
	login := a.String("login")
	a.Has("first")
	if !r.ghTellsRoles(g.account) {
		return &graphql.Error{Type: "FORBIDDEN", Message: "Must have push access to view repository collaborators."}
	}
	found := filter(r.ghPeople(), func(member string) bool {
		return strings.EqualFold(member, login) && (!r.s.user(member).private || !g.account.installed())
	})
	return graphql.Static("RepositoryCollaboratorConnection", fields{"edges": mapped(found, func(member string) value {
		return graphql.Static("RepositoryCollaboratorEdge", fields{"node": ghActor(member), "permission": strings.ToUpper(ghRoleNames[r.roleOf(member)])})
	})})
}

func (r *Repo) ghPeople() []string {
	return filter(r.members(), func(login string) bool { return !strings.HasSuffix(login, botSuffix) })
}

func (r *Repo) ghTellsRoles(a Account) bool {
	return r.role(a) >= Write || a.installed() && r.role(a) != NoRole
}

// ghCreateAnyComment comments on an issue, or in the conversation of a PR.
func ghCreateAnyComment(c *call) reply {
	change := c.repo.change(c.number("number"))
	if change == nil {
		return ghOnIssue(ghCreateComment)(c)
	}
	return ghPostComment(c, func(body string) Comment {
		return change.addRemark(Remark{Comment: Comment{Author: c.Login, Body: change.postText(body)}}).Comment
	})
}

// ghCreateReply serves replies only, which must go to the first comment of a thread.
func ghCreateReply(c *call, change *Change) reply {
	var in struct {
		To int `json:"in_reply_to"`
	}
	if !c.decode(&in) || in.To == 0 {
		return c.unserved()
	}
	thread := change.thread(strconv.Itoa(in.To))
	switch {
	case len(thread) == 0 || thread[0].Pending:
		return failure(http.StatusNotFound, "Parent comment not found")
	case len(filter(change.remarks, func(r *Remark) bool { return r.Pending && r.Author == c.Login })) > 0:
		return ghInvalid("PullRequestReview", "user_id", "custom", "user_id can only have one pending review per pull request")
	}
	return ghPostComment(c, func(body string) Comment { return change.reply(thread[0], c.Login, change.postText(body)).Comment })
}
