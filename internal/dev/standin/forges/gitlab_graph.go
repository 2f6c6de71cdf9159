package forges

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"tatara/internal/dev/standin/forges/graphql"
)

// glGraph resolves GitLab's GraphQL for one call. What the token can't see is null or absent, with no error.
type glGraph struct{ *call }

func glID(typeName string, id int) string { return fmt.Sprintf("gid://gitlab/%s/%d", typeName, id) }

// glRoles gives each role its name and its access level.
var glRoles = [...]struct {
	name  string
	level int
}{NoRole: {}, Read: {"Guest", 10}, Triage: {"Reporter", 20}, Write: {"Developer", 30}, Maintain: {"Maintainer", 40}, Admin: {"Owner", 50}}

func (g glGraph) root() object {
	return object{Type: "Query", Resolve: func(field string, a *args) value {
		switch field {
		case "currentUser":
			return g.user("CurrentUser", g.Login)
		case "user":
			return g.user("UserCore", a.String("username"))
		case "project":
			if r := g.present(a.String("fullPath")); r != nil {
				return g.project(r)
			}
			return nil
		case "projects":
			return g.projects(a)
		case "group", "namespace":
			return g.namespace(field, a.String("fullPath"))
		case "queryComplexity":
			return graphql.Static("QueryComplexity", fields{"score": g.Cost, "limit": glMaxComplexity})
		}
		return unknown
	}}
}

// present finds a project by its present path. Unlike REST, GraphQL follows no rename.
func (g glGraph) present(path string) *Repo {
	if r := g.s.find(path); r != nil && strings.EqualFold(r.Path, path) && r.visibleTo(g.account) {
		return r
	}
	return nil
}

// projects answers newest first, whatever the order of the paths.
func (g glGraph) projects(a *args) value {
	paths := a.Strings("fullPaths")
	if len(paths) > glMaxFullPaths {
		g.Problem = fmt.Sprintf("You cannot provide more than %d full_paths", glMaxFullPaths)
		return &graphql.Error{Message: g.Problem}
	}
	repos := mapped(paths, g.present)
	if len(paths) == 0 {
		repos = g.s.repos
	}
	repos = filter(repos, func(r *Repo) bool { return r != nil && r.visibleTo(g.account) })
	slices.SortFunc(repos, func(a, b *Repo) int { return b.id - a.id })
	return graphql.Connection(a, slices.Compact(repos), g.project)
}

func (g glGraph) namespace(field, path string) value {
	repos := g.visibleUnder(path)
	if len(repos) == 0 || field == "group" && repos[0].spec.UserOwned {
		return nil
	}
	typeName := strings.ToUpper(field[:1]) + field[1:]
	return object{Type: typeName, Resolve: func(field string, a *args) value {
		switch field {
		case "id":
			return glID("Group", groupID(path))
		case "fullPath":
			return repos[0].Path[:len(path)]
		case "projects":
			nested, _ := a.Bool("includeSubgroups")
			archived, given := a.Bool("includeArchived")
			a.Has("notAimedForDeletion")
			return graphql.Connection(a, filter(reversed(repos), func(r *Repo) bool {
				return (nested || strings.EqualFold(r.owner(), path)) && (archived || !given || !r.spec.Archived)
			}), g.project)
		}
		return unknown
	}}
}

func (g glGraph) user(typeName, login string) value {
	u := g.s.user(login)
	if u == nil {
		return nil
	}
	return object{Type: typeName, Resolve: func(field string, _ *args) value {
		switch field {
		case "id":
			return glID("User", u.id)
		case "username", "name":
			return u.login
		case "bot":
			return u.bot
		case "type":
			if u.bot {
				return "PROJECT_BOT"
			}
			return "HUMAN"
		}
		return unknown
	}}
}

func (g glGraph) project(r *Repo) value {
	return object{Type: "Project", Scope: r.Path, Resolve: func(field string, a *args) value {
		switch field {
		case "issues":
			return sortedConnection(a, g.issues(r, a), glOrder(a), func(i *Issue) value { return g.issue(r, i) })
		case "issue":
			if found := g.issues(r, a); len(found) > 0 {
				return g.issue(r, found[len(found)-1])
			}
			return nil
		case "mergeRequests":
			return sortedConnection(a, g.mergeRequests(r, a), glOrder(a), g.mergeRequest)
		case "mergeRequest":
			if found := g.mergeRequests(r, a); len(found) > 0 {
				return g.mergeRequest(found[0])
			}
			return nil
		case "pipelines":
			return g.pipelines(r, a)
		case "repository":
			return g.repository(r)
		case "workItems":
			return sortedConnection(a, g.issues(r, a), glOrder(a), func(i *Issue) value { return g.workItem(r, i) })
		case "label":
			return r.labelNode(a.String("title"), glLabel)
		case "labels":
			a.Has("includeAncestorGroups")
			titles := a.Strings("title")
			labels := filter(r.searchLabels(a.String("searchTerm")), func(l Label) bool { return allows(titles, l.Name) })
			return graphql.Connection(a, labels, glLabel)
		}
		return g.projectFact(r, field)
	}}
}

// glAccessFields lacks code and CI, whose settings only REST reports.
var glAccessFields = map[string]Part{"issuesAccessLevel": IssuesPart, "mergeRequestsAccessLevel": ChangesPart}

func (r *Repo) glAccess(part Part) string {
	switch {
	case part == IssuesPart && r.spec.IssuesOff:
		return "disabled"
	case r.spec.MembersOnly&part != 0:
		return "private"
	}
	return "enabled"
}

func (g glGraph) projectFact(r *Repo, field string) value {
	switch field {
	case "id":
		return glID("Project", r.id)
	case "name", "path":
		return r.name()
	case "fullPath":
		return r.Path
	case "webUrl":
		return r.URL
	case "description":
		return orNull(r.spec.Description)
	case "visibility":
		return string(r.spec.Visibility)
	case "archived":
		return r.spec.Archived
	case "issuesEnabled":
		return r.shows(g.account, IssuesPart)
	case "mergeRequestsEnabled":
		return r.shows(g.account, ChangesPart)
	case "jobsEnabled":
		return r.shows(g.account, CIPart)
	case "publicJobs":
		// This is a setting of its own, which keeping CI for members doesn't change.
		return true
	case "ciConfigPathOrDefault":
		return cmp.Or(r.spec.CIConfigPath, ".gitlab-ci.yml")
	case "maxAccessLevel":
		role := glRoles[r.role(g.account)]
		return graphql.Static("AccessLevel", fields{"integerValue": role.level, "stringValue": strings.ToUpper(cmp.Or(role.name, "no_access"))})
	case "pushRules":
		return r.glPushRules()
	case "userPermissions":
		return g.permissions(r)
	}
	if part, found := glAccessFields[field]; found {
		return graphql.Static("ProjectFeatureAccess", fields{"stringValue": strings.ToUpper(r.glAccess(part))})
	}
	return unknown
}

// permissions are the account's, whatever the token's scopes.
func (g glGraph) permissions(r *Repo) value {
	has := func(role Role) bool { return g.Login != "" && !r.spec.Archived && r.role(g.account) >= role }
	issues := r.shows(g.account, IssuesPart)
	return graphql.Static("ProjectPermissions", fields{
		"createIssue": issues && has(NoRole), "adminIssue": issues && has(Triage),
		"adminProject": has(Maintain), "pushCode": has(Write), "createMergeRequestFrom": has(Write), "createMergeRequestIn": has(NoRole) && r.shows(g.account, ChangesPart),
		"downloadCode": r.shows(g.account, CodePart), "readMergeRequest": r.shows(g.account, ChangesPart),
		"readCommitStatus": r.shows(g.account, CIPart),
	})
}

func (g glGraph) repository(r *Repo) value {
	if !r.shows(g.account, CodePart) {
		return nil
	}
	return object{Type: "Repository", Resolve: func(field string, a *args) value {
		empty := r.Head("") == ""
		switch field {
		case "exists":
			return true
		case "empty":
			return empty
		case "rootRef":
			if empty {
				return nil
			}
			return r.spec.DefaultBranch
		case "commit", "lastCommit":
			return glCommit(r.resolveRef(a.String("ref")))
		case "branchNames":
			return r.glBranchNames(a)
		case "tree":
			return r.glTree(a.String("ref"), a.String("path"))
		case "blobs":
			return r.glBlobs(a)
		}
		return unknown
	}}
}

func glLabel(l Label) value {
	return object{Type: "Label", Resolve: func(field string, _ *args) value {
		switch field {
		case "id":
			return glID("ProjectLabel", l.id)
		case "title":
			return l.Name
		case "color":
			return "#" + l.Color
		case "description":
			return orNull(l.Description)
		case "updatedAt":
			return l.updatedAt
		}
		return unknown
	}}
}

func glOrder(a *args) order {
	sort := strings.ToLower(a.String("sort"))
	return order{byUpdate: strings.HasPrefix(sort, "updated"), byClosing: strings.HasPrefix(sort, "closed_at"), descending: !strings.HasSuffix(sort, "_asc")}
}
