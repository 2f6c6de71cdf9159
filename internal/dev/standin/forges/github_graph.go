package forges

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"tatara/internal/dev/standin/forges/graphql"
)

// ghGraph resolves GitHub's GraphQL for one call.
type ghGraph struct{ *call }

func ghNotFound(format string, a ...any) *graphql.Error {
	return &graphql.Error{Type: "NOT_FOUND", Message: "Could not resolve to " + fmt.Sprintf(format, a...) + "."}
}

func (g ghGraph) root() object {
	return object{Type: "Query", Resolve: func(field string, a *args) value {
		switch field {
		case "viewer":
			return graphql.Static("User", fields{"login": g.Login})
		case "repository":
			path := a.String("owner") + "/" + a.String("name")
			follow, given := a.Bool("followRenames")
			r := g.s.find(path)
			if r == nil || !r.visibleTo(g.account) || given && !follow && !strings.EqualFold(r.Path, path) {
				return ghNotFound("a Repository with the name '%s'", path)
			}
			return g.repository(r)
		case "node":
			return g.node(a.String("id"))
		case "repositoryOwner":
			return g.owner(a.String("login"))
		case "rateLimit":
			remaining, _ := strconv.Atoi(g.header.Get("X-RateLimit-Remaining"))
			return graphql.Static("RateLimit", fields{
				"cost": g.Cost, "limit": ghQuota(g.call), "remaining": remaining, "resetAt": time.Now().Add(time.Hour),
			})
		case "__type":
			return ghIntrospect(a.String("name"))
		}
		return unknown
	}}
}

// ghIntrospect answers the probes that gh sends to an Enterprise Server before it lists anything.
func ghIntrospect(typeName string) value {
	probed := map[string][]string{"Issue": {"stateReason"}, "WorkflowRun": {"event", "workflow"}}
	return object{Type: "__Type", Resolve: func(field string, a *args) value {
		if field != "fields" {
			return unknown
		}
		a.Has("includeDeprecated")
		return mapped(probed[typeName], func(name string) value { return graphql.Static("__Field", fields{"name": name}) })
	}}
}

func (g ghGraph) owner(login string) value {
	repos := g.s.under(login)
	if len(repos) == 0 && g.s.user(login) == nil {
		return nil
	}
	typeName := "User"
	if len(repos) > 0 {
		if login = repos[0].owner(); !repos[0].spec.UserOwned {
			typeName = "Organization"
		}
	}
	return object{Type: typeName, Resolve: func(field string, a *args) value {
		switch field {
		case "login":
			return login
		case "repositories":
			return g.repositories(login, a)
		}
		return unknown
	}}
}

// repositories includes, unless ownerAffiliations says otherwise, those where the owner only collaborates.
func (g ghGraph) repositories(login string, a *args) value {
	archived, byArchived := a.Bool("isArchived")
	forks, _ := a.Bool("isFork")
	collaborations := !a.Has("ownerAffiliations") || slices.Contains(a.Strings("ownerAffiliations"), "COLLABORATOR")
	repos := filter(g.s.repos, func(r *Repo) bool {
		belongs := strings.EqualFold(r.owner(), login) || collaborations && r.roles[g.s.user(login)] > NoRole
		return belongs && !forks && r.visibleTo(g.account) && (!byArchived || r.spec.Archived == archived)
	})
	order := a.Input("orderBy")
	if order.String("field") == "NAME" {
		slices.SortFunc(repos, func(a, b *Repo) int { return strings.Compare(strings.ToLower(a.name()), strings.ToLower(b.name())) })
	}
	if order.String("direction") == "DESC" {
		slices.Reverse(repos)
	}
	return graphql.Connection(a, repos, g.repository)
}

func (g ghGraph) repository(r *Repo) value {
	return object{Type: "Repository", Scope: r.Path, Resolve: func(field string, a *args) value {
		switch field {
		case "issues":
			return g.issues(r, a)
		case "pullRequests":
			return g.pullRequests(r, a)
		case "issue", "pullRequest", "issueOrPullRequest":
			return g.numbered(r, field, a)
		case "defaultBranchRef":
			return g.ref(r, r.spec.DefaultBranch)
		case "ref":
			return g.ref(r, strings.TrimPrefix(a.String("qualifiedName"), "refs/heads/"))
		case "object":
			name := cmp.Or(a.String("oid"), a.String("expression"))
			if sha := r.resolveRef(name); sha != "" {
				return g.commit(r, sha)
			}
			return nil
		case "rulesets":
			return r.ghRulesets(a)
		case "assignableUsers":
			query := a.String("query")
			return graphql.Connection(a, filter(r.ghPeople(), func(login string) bool { return containsFold(login, query) }), ghActor)
		case "collaborators":
			return g.collaborators(r, a)
		case "labels":
			return graphql.Connection(a, r.searchLabels(a.String("query")), ghLabel)
		case "label":
			return r.labelNode(a.String("name"), ghLabel)
		}
		return g.repositoryFact(r, field)
	}}
}

func (g ghGraph) repositoryFact(r *Repo, field string) value {
	switch field {
	case "id":
		return "R_" + strconv.Itoa(r.id)
	case "databaseId":
		return r.id
	case "name":
		return r.name()
	case "nameWithOwner":
		return r.Path
	case "owner":
		return g.owner(r.owner())
	case "url":
		return r.URL
	case "description":
		return orNull(r.spec.Description)
	case "visibility":
		return strings.ToUpper(string(r.spec.Visibility))
	case "isPrivate":
		return r.spec.Visibility != Public
	case "isArchived":
		return r.spec.Archived
	case "isEmpty":
		return r.Head("") == ""
	case "isFork", "isDisabled", "isLocked":
		return false
	case "hasIssuesEnabled":
		return !r.spec.IssuesOff
	case "viewerPermission":
		if g.account.installed() {
			return nil
		}
		return strings.ToUpper(ghRoleNames[max(r.role(g.account), Read)])
	}
	return unknown
}

var ghRoleNames = [...]string{NoRole: "none", Read: "read", Triage: "triage", Write: "write", Maintain: "maintain", Admin: "admin"}

func (g ghGraph) numbered(r *Repo, field string, a *args) value {
	number, _ := a.Int("number")
	if issue := r.issue(number); issue != nil && field != "pullRequest" && !r.spec.IssuesOff {
		return g.issue(r, issue)
	}
	if change := r.change(number); change != nil && field != "issue" {
		return g.pullRequest(change)
	}
	return ghNotFound("an %s with the number of %d", field, number)
}

func (g ghGraph) ref(r *Repo, branch string) value {
	sha := r.git.Head(branch)
	if sha == "" {
		return nil
	}
	return graphql.Static("Ref", fields{"name": branch, "prefix": "refs/heads/", "target": g.commit(r, sha), "refUpdateRule": r.ghProtection(branch)})
}

func ghLabel(l Label) value {
	return object{Type: "Label", Resolve: func(field string, _ *args) value {
		switch field {
		case "id":
			return "LA_" + strconv.Itoa(l.id)
		case "name":
			return l.Name
		case "color":
			return l.Color
		case "description":
			return orNull(l.Description)
		case "updatedAt":
			return l.updatedAt
		}
		return unknown
	}}
}

// ghActor drops the suffix from an App's login, which only its type then tells from a person's.
func ghActor(login string) value {
	if login == Ghost {
		return nil
	}
	name, isBot := strings.CutSuffix(login, botSuffix)
	typeName := "User"
	if isBot {
		typeName = "Bot"
	}
	return object{Type: typeName, Resolve: func(field string, _ *args) value {
		switch field {
		case "login", "name":
			return name
		case "id":
			return typeName + "_" + name
		}
		return unknown
	}}
}

func (r *Repo) ghAssociation(login string) string {
	switch {
	case strings.EqualFold(login, r.owner()):
		return "OWNER"
	case r.roleOf(login) == NoRole || r.s.user(login).private || strings.HasSuffix(login, botSuffix):
		return "NONE"
	case r.spec.UserOwned || r.roles[r.s.user(login)] > NoRole:
		return "COLLABORATOR"
	}
	return "MEMBER"
}

// ghOrder reads an orderBy argument.
func ghOrder(a *args) order {
	by := a.Input("orderBy")
	return order{byUpdate: by.String("field") == "UPDATED_AT", descending: by.String("direction") == "DESC"}
}
