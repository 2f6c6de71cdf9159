package forges

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"tatara/internal/dev/standin/forges/graphql"
)

// Rules are what a repository demands of commits. The stand-in reports them, and RefusePushes does the refusing.
type Rules struct {
	Rulesets []Ruleset
	// SignedBranches are those whose GitHub branch protection requires signatures.
	SignedBranches []string
	// Push are GitLab's push rules.
	Push *PushRules
}

// Ruleset is a GitHub ruleset for branches.
type Ruleset struct {
	Name             string
	Include, Exclude []string
	// Evaluate only records what the rules would have refused.
	Evaluate bool
	// Bypass are the logins that it doesn't hold for.
	Bypass []string
	Rules  []Rule
}

// Rule is one rule of a Ruleset. Type is GraphQL's, such as REQUIRED_SIGNATURES.
type Rule struct {
	Type, Operator, Pattern string
	Negate                  bool
}

// PushRules are a GitLab project's.
type PushRules struct {
	RejectUnsigned bool   `json:"reject_unsigned_commits"`
	RejectNonDCO   bool   `json:"reject_non_dco_commits"`
	BranchName     string `json:"branch_name_regex"`
	AuthorEmail    string `json:"author_email_regex"`
}

// SetRules replaces the repository's rules.
func (r *Repo) SetRules(rules Rules) {
	defer r.s.lock()()
	r.rules = rules
}

// NoReplyAddress is the private commit address of an account.
func (s *Server) NoReplyAddress(login string) string {
	defer s.rlock()()
	return s.noReplyAddress(login)
}

func (s *Server) noReplyAddress(login string) string {
	separator := "+"
	if s.Kind == GitLab {
		separator = "-"
	}
	return fmt.Sprintf("%d%s%s@users.noreply.%s", s.user(login).id, separator, login, must(url.Parse(s.URL)).Hostname())
}

func ghConventionRoutes() []route {
	return []route{
		{"GET /users/{login}", ghGetUser},
		{"GET /repos/{owner}/{repo}/rulesets/{id}", ghGetRuleset},
		{"GET /repos/{owner}/{repo}/commits", ghListCommits},
		{"POST /repos/{owner}/{repo}/git/commits", ghCreateCommit},
	}
}

func ghGetUser(c *call) reply {
	u := c.s.user(c.params["login"])
	if u == nil {
		return statusFailure(http.StatusNotFound)
	}
	return ok(struct {
		ghUser
		Name *string `json:"name"`
	}{c.s.ghUser(u.login), nullable(u.name)})
}

func ghGetRuleset(c *call) reply {
	sets := c.repo.rules.Rulesets
	at := c.number("id") - 1
	if at < 0 || at >= len(sets) {
		return statusFailure(http.StatusNotFound)
	}
	bypass := "never"
	if slices.Contains(sets[at].Bypass, c.Login) {
		bypass = "always"
	}
	return ok(map[string]string{"name": sets[at].Name, "current_user_can_bypass": bypass})
}

// ghCreateCommit signs only for an App or the Actions token, and only when the request has no author, committer or signature.
func ghCreateCommit(c *call) reply {
	var request struct {
		Message, Tree, Signature string
		Parents                  []string
		Author, Committer        *struct{ Name, Email string }
	}
	if !c.decode(&request) || request.Message == "" {
		return ghInvalid("Commit", "message", "missing_field", "")
	}
	if c.repo.role(c.account) < Write {
		return statusFailure(http.StatusNotFound)
	}
	commit := Commit{Author: c.Login, Email: c.s.noReplyAddress(c.Login), Message: request.Message}
	if request.Author != nil {
		commit.Author = request.Author.Name
		commit.Email = request.Author.Email
	}
	commit.Signed = c.account.installed() && request.Author == nil && request.Committer == nil && request.Signature == ""
	sha, err := c.repo.git.LooseCommit(request.Tree, request.Parents, commit, c.s.now())
	if err != nil {
		return failure(http.StatusUnprocessableEntity, "Tree SHA does not exist")
	}
	return created(map[string]string{"sha": sha})
}

func (r *Repo) ghRulesets(a *args) value {
	ids := make([]int, len(r.rules.Rulesets))
	for i := range ids {
		ids[i] = i + 1
	}
	return graphql.Connection(a, ids, func(id int) value { return ghRuleset(id, r.rules.Rulesets[id-1]) })
}

func ghRuleset(id int, set Ruleset) value {
	texts := func(items []string) []value { return mapped(items, func(item string) value { return item }) }
	return object{Type: "RepositoryRuleset", Resolve: func(field string, a *args) value {
		switch field {
		case "databaseId":
			return id
		case "name":
			return set.Name
		case "target":
			return "BRANCH"
		case "enforcement":
			if set.Evaluate {
				return "EVALUATE"
			}
			return "ACTIVE"
		case "conditions":
			refs := graphql.Static("RefNameConditionTarget", fields{"include": texts(set.Include), "exclude": texts(set.Exclude)})
			return graphql.Static("RepositoryRuleConditions", fields{"refName": refs})
		case "rules":
			return graphql.Connection(a, set.Rules, ghRule)
		}
		return unknown
	}}
}

var ghRuleParameters = map[string]string{
	"BRANCH_NAME_PATTERN": "BranchNamePatternParameters", "COMMIT_MESSAGE_PATTERN": "CommitMessagePatternParameters",
	"COMMIT_AUTHOR_EMAIL_PATTERN": "CommitAuthorEmailPatternParameters", "COMMITTER_EMAIL_PATTERN": "CommitterEmailPatternParameters",
}

func ghRule(rule Rule) value {
	var parameters value
	if typeName := ghRuleParameters[rule.Type]; typeName != "" {
		parameters = graphql.Static(typeName, fields{"operator": rule.Operator, "pattern": rule.Pattern, "negate": rule.Negate})
	}
	return graphql.Static("RepositoryRule", fields{"type": rule.Type, "parameters": parameters})
}

func (r *Repo) ghProtection(branch string) value {
	if !slices.Contains(r.rules.SignedBranches, branch) {
		return nil
	}
	return graphql.Static("RefUpdateRule", fields{"requiresSignatures": true})
}

func glOwnUser(c *call) reply {
	u := c.s.user(c.Login)
	return ok(struct {
		glUser
		Name        string  `json:"name"`
		CommitEmail *string `json:"commit_email"`
	}{c.s.glUser(c.Login), cmp.Or(u.name, u.login), nullable(u.commitEmail)})
}

func glGetPushRules(c *call) reply {
	if c.repo.role(c.account) < Maintain {
		return glFailure(http.StatusForbidden)
	}
	return ok(c.repo.rules.Push)
}

func (r *Repo) glPushRules() value {
	if r.rules.Push == nil {
		return nil
	}
	return graphql.Static("PushRules", fields{"rejectUnsignedCommits": r.rules.Push.RejectUnsigned})
}

// glBranchNames takes a pattern with no wildcard, which matches one name in any letter case.
func (r *Repo) glBranchNames(a *args) value {
	a.Has("offset")
	a.Has("limit")
	pattern := a.String("searchPattern")
	found := filter(r.Branches(), func(name string) bool { return strings.EqualFold(name, pattern) })
	return mapped(found, func(name string) value { return name })
}
