package forges

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

func glRoutes() []route {
	const project = "/projects/{repo}"
	const issue = project + "/issues/{number}"
	const change = project + "/merge_requests/{number}"
	return []route{
		{"GET /version", glSignedIn(glVersion)},
		{"GET /user", glSignedIn(glOwnUser)},
		{"GET /users", glListUsers},
		{"GET /personal_access_tokens/self", glSignedIn(glOwnToken)},
		{"GET /groups/{owner}/projects", glListProjects(false)},
		{"GET /users/{owner}/projects", glListProjects(true)},
		{"GET " + project, glGetProject},
		{"GET " + project + "/push_rule", glGetPushRules},
		{"GET " + project + "/repository/commits", glIn(CodePart, glListCommits)},
		{"GET " + project + "/members/all", glListMembers},
		{"GET " + project + "/members/all/{id}", glGetMember},
		{"GET " + project + "/labels", listLabels},
		{"GET " + project + "/labels/{name}", getLabel},
		{"POST " + project + "/labels", glCreateLabel},
		{"DELETE " + project + "/labels/{name}", deleteLabel(Triage)},
		{"GET " + project + "/issues", glIn(IssuesPart, glListIssues)},
		{"POST " + project + "/issues", glIn(IssuesPart, glCreateIssue)},
		{"GET " + issue, glOnIssue(glGetIssue)},
		{"PUT " + issue, glOnIssue(glUpdateIssue)},
		{"GET " + issue + "/notes", glOnIssue(glListNotes)},
		{"POST " + issue + "/notes", glOnIssue(glCreateNote)},
		{"GET " + issue + "/resource_label_events", glOnIssue(glListLabelEvents)},
		{"GET " + issue + "/resource_state_events", glOnIssue(glListStateEvents)},
		{"GET " + issue + "/closed_by", glOnIssue(glListClosers)},
		{"GET " + issue + "/related_merge_requests", glOnIssue(glListMentioners)},
		{"GET " + project + "/merge_requests", glIn(ChangesPart, glListChanges)},
		{"POST " + project + "/merge_requests", glIn(ChangesPart, glCreateChange)},
		{"GET " + change, glOnChange(glGetChangeWithDiff)},
		{"PUT " + change, glOnChange(glUpdateOrCloseChange)},
		{"POST " + change + "/notes", glOnChange(glCreateChangeNote)},
		{"POST " + change + "/discussions", glOnChange(glStartThread)},
		{"POST " + change + "/discussions/{thread}/notes", glOnChange(glCreateChangeNote)},
		{"GET " + project + "/pipelines", glIn(CIPart, glListPipelines)},
		{"GET " + project + "/pipelines/{id}/jobs", glIn(CIPart, glListJobs(false))},
		{"GET " + project + "/pipelines/{id}/bridges", glIn(CIPart, glListJobs(true))},
		{"GET " + project + "/jobs/{id}/trace", glIn(CIPart, glTrace)},
	}
}

// glLocate follows a rename to read, and refuses to write to a former path.
func glLocate(c *call) reply {
	path := c.params["repo"]
	c.repo = cmp.Or(c.s.find(path), c.s.repoByID(c.number("repo")))
	switch r := c.repo; {
	case r == nil || !r.visibleTo(c.account):
		return failure(http.StatusNotFound, "404 Project Not Found")
	case c.Write && c.number("repo") == 0 && !strings.EqualFold(path, r.Path):
		return failure(http.StatusMethodNotAllowed, "Non GET methods are not allowed for moved projects")
	case c.Write && r.spec.Archived:
		return glFailure(http.StatusForbidden)
	}
	return reply{}
}

func glSignedIn(handle func(*call) reply) func(*call) reply {
	return func(c *call) reply {
		if c.Login == "" {
			return glFailure(http.StatusUnauthorized)
		}
		return handle(c)
	}
}

func glIn(part Part, handle func(*call) reply) func(*call) reply {
	return func(c *call) reply {
		if !c.repo.shows(c.account, part) {
			return glFailure(http.StatusForbidden)
		}
		return handle(c)
	}
}

// glInvalid is a refusal that names the field at fault.
func glInvalid(field, problem string) reply {
	return jsonReply(http.StatusBadRequest, struct {
		Message map[string][]string `json:"message"`
	}{map[string][]string{field: {problem}}})
}

type glUser struct {
	ID       int    `json:"id"`
	Username string `json:"username"`
	State    string `json:"state"`
}

func (s *Server) glUser(login string) glUser {
	u := s.user(login)
	return glUser{u.id, u.login, "active"}
}

// logins returns every login, oldest first.
func (s *Server) logins() []string {
	users := slices.SortedFunc(maps.Values(s.users), func(a, b *user) int { return a.id - b.id })
	return mapped(users, func(u *user) string { return u.login })
}

func glListUsers(c *call) reply {
	return ok(paged(c, filter(c.s.logins(), func(login string) bool { return c.wants("username", login) }), c.s.glUser))
}

func glOwnToken(c *call) reply {
	scopes := []string{"api"}
	if c.account.Kind == ReadOnly {
		scopes = []string{"read_api", "read_repository"}
	}
	return ok(struct {
		UserID int      `json:"user_id"`
		Active bool     `json:"active"`
		Scopes []string `json:"scopes"`
	}{c.s.user(c.Login).id, true, scopes})
}

type glAccessLevel struct {
	Level int `json:"access_level"`
}

type glMember struct {
	glUser
	glAccessLevel
}

func (r *Repo) glMember(login string) glMember {
	return glMember{r.s.glUser(login), glAccessLevel{glRoles[r.roleOf(login)].level}}
}

func (r *Repo) members() []string {
	return filter(r.s.logins(), func(login string) bool { return r.roleOf(login) > NoRole })
}

// glListMembers matches any part of a name, so a query for "dan" also finds "dana".
func glListMembers(c *call) reply {
	found := filter(c.repo.members(), func(login string) bool { return containsFold(login, c.query("query")) })
	return ok(paged(c, found, c.repo.glMember))
}

func glGetMember(c *call) reply {
	if login := first(c.repo.members(), func(login string) bool { return c.s.user(login).id == c.number("id") }); login != "" {
		return ok(c.repo.glMember(login))
	}
	return glFailure(http.StatusNotFound)
}

// glListProjects lists the projects of a user or of a group. Each route knows nothing of the other's names.
func glListProjects(ofUser bool) func(*call) reply {
	type project struct {
		ID   int    `json:"id"`
		Path string `json:"path_with_namespace"`
	}
	return func(c *call) reply {
		owner := c.params["owner"]
		repos := filter(c.visibleUnder(owner), func(r *Repo) bool { return r.spec.UserOwned == ofUser })
		if len(repos) == 0 && (!ofUser || c.s.user(owner) == nil) {
			return glFailure(http.StatusNotFound)
		}
		nested := c.query("include_subgroups") == "true"
		repos = filter(repos, func(r *Repo) bool {
			return (nested || strings.EqualFold(r.owner(), owner)) && c.wants("archived", strconv.FormatBool(r.spec.Archived))
		})
		if c.query("sort") != "asc" {
			slices.Reverse(repos)
		}
		return ok(paged(c, repos, func(r *Repo) project { return project{r.id, r.Path} }))
	}
}

func glGetProject(c *call) reply {
	type permissions struct {
		Project *glAccessLevel `json:"project_access"`
		Group   *glAccessLevel `json:"group_access"`
	}
	r := c.repo
	var access permissions
	if _, direct := r.roles[c.s.user(c.Login)]; r.role(c.account) > NoRole {
		level := &glAccessLevel{glRoles[r.role(c.account)].level}
		if direct {
			access.Project = level
		} else {
			access.Group = level
		}
	}
	return ok(struct {
		ID            int         `json:"id"`
		Path          string      `json:"path_with_namespace"`
		URL           string      `json:"web_url"`
		Description   *string     `json:"description"`
		Visibility    Visibility  `json:"visibility"`
		Archived      bool        `json:"archived"`
		Empty         bool        `json:"empty_repo"`
		DefaultBranch string      `json:"default_branch"`
		CIConfigPath  string      `json:"ci_config_path"`
		IssuesEnabled bool        `json:"issues_enabled"`
		Issues        string      `json:"issues_access_level"`
		Changes       string      `json:"merge_requests_access_level"`
		Code          string      `json:"repository_access_level"`
		CI            string      `json:"builds_access_level"`
		Permissions   permissions `json:"permissions"`
	}{
		r.id, r.Path, r.URL, nullable(r.spec.Description), r.spec.Visibility, r.spec.Archived, r.Head("") == "",
		r.spec.DefaultBranch, r.spec.CIConfigPath, r.shows(c.account, IssuesPart),
		r.glAccess(IssuesPart), r.glAccess(ChangesPart), r.glAccess(CodePart), r.glAccess(CIPart), access,
	})
}
