package github

import (
	"context"
	"fmt"
	"net/http"

	gh "github.com/google/go-github/v62/github"

	"tatara/internal/fault"
	"tatara/internal/forge"
	"tatara/internal/forge/internal/batch"
	"tatara/internal/forge/internal/rights"
	"tatara/internal/forge/transport"
)

// An advisory's limits, in characters.
const (
	maxSummary     = 1024
	maxDescription = 65535
)

// FilePrivately implements forge.Writer. The client library has no call for it.
func (c *Client) FilePrivately(ctx context.Context, repo forge.Repo, title, body string, _ []string) (forge.Issue, error) {
	// An advisory must name an affected package, and the repository stands for it.
	affected := &gh.AdvisoryVulnerability{Package: &gh.VulnerabilityPackage{Ecosystem: new("other"), Name: &repo.Path}}
	request := gh.SecurityAdvisory{
		Summary: new(batch.Cut(title, maxSummary)), Description: new(batch.Cut(body, maxDescription)),
		Vulnerabilities: []*gh.AdvisoryVulnerability{affected},
	}
	var made gh.SecurityAdvisory
	err := c.send(ctx, http.MethodPost, "repos/"+repo.Path+"/security-advisories", request, &made)
	failure := transport.Describe(transport.Confirm(err, made.GetHTMLURL() != ""), "drafting a security advisory in %s", repo.Path)
	switch {
	case failure == nil:
		return advisoryAsIssue(&made), nil
	case fault.Of(err) == fault.Final && (transport.Refusal(err, http.StatusForbidden, "") || transport.Refusal(err, http.StatusNotFound, "")):
		return forge.Issue{}, fmt.Errorf("%w; %s", failure, c.advisoryDoubt().Advice())
	}
	return forge.Issue{}, failure
}

// advisoryDoubt is what the token most likely lacks if GitHub refuses it an advisory.
func (c *Client) advisoryDoubt() rights.Lack {
	if c.hasPermissions() {
		return rights.AdvisoryPermissionUntold
	}
	return rights.AdvisoryRoleUntold
}

// PrivatelyFiled implements forge.Reader.
func (c *Client) PrivatelyFiled(ctx context.Context, repo forge.Repo, bot forge.Bot) ([]forge.Issue, error) {
	owner, name := split(repo.Path)
	advisories, err := batch.Pages(func(after string) ([]*gh.SecurityAdvisory, string, error) {
		page := gh.ListCursorOptions{PerPage: batch.PageSize, After: after}
		options := &gh.ListRepositorySecurityAdvisoriesOptions{ListCursorOptions: page, Direction: "desc"}
		advisories, resp, err := c.rest.SecurityAdvisories.ListRepositorySecurityAdvisories(ctx, owner, name, options)
		if err != nil {
			return nil, "", err
		}
		return advisories, resp.After, nil
	})
	var filed []forge.Issue
	for _, advisory := range advisories {
		if bot.Is(advisory.GetAuthor().GetLogin()) {
			filed = append(filed, advisoryAsIssue(advisory))
		}
	}
	return filed, transport.Describe(err, "listing the security advisories of %s", repo.Path)
}

func advisoryAsIssue(a *gh.SecurityAdvisory) forge.Issue {
	return forge.Issue{
		Title: a.GetSummary(), Body: a.GetDescription(), URL: a.GetHTMLURL(), Author: a.GetAuthor().GetLogin(),
		Open:      a.GetState() == "draft" || a.GetState() == "triage",
		CreatedAt: a.GetCreatedAt().Time, UpdatedAt: a.GetUpdatedAt().Time, ClosedAt: a.GetClosedAt().Time,
	}
}

// advisoryLack returns what keeps the token from drafting an advisory, or the zero Lack if nothing does.
func (c *Client) advisoryLack(ctx context.Context, repo *gh.Repository, t token) rights.Lack {
	switch {
	case t.login == actionsLogin:
		return rights.AdvisoryToken
	case t.classic && !t.has("repo") && !t.has("repository_advisories:write"):
		return rights.AdvisoryScope
	}
	owner, name := split(repo.GetFullName())
	justOne := &gh.ListRepositorySecurityAdvisoriesOptions{ListCursorOptions: gh.ListCursorOptions{PerPage: 1}}
	role := forge.Allowed
	if !t.isApp() && !repo.GetPermissions()["admin"] {
		// Only its owners and security managers may list an organisation's advisories.
		role = mayList(c.rest.SecurityAdvisories.ListRepositorySecurityAdvisoriesForOrg(ctx, owner, justOne))
	}
	if role == forge.Denied {
		return rights.AdvisoryRole
	}
	served := mayList(c.rest.SecurityAdvisories.ListRepositorySecurityAdvisories(ctx, owner, name, justOne))
	switch {
	case served == forge.Denied && t.classic:
		return rights.AdvisoryAPI
	case served == forge.Denied:
		return rights.AdvisoryPermission
	case t.classic && role == forge.Allowed && served == forge.Allowed:
		return rights.Lack{}
	}
	return c.advisoryDoubt()
}

// mayList judges by how a request for a list of advisories went.
func mayList(_ []*gh.SecurityAdvisory, _ *gh.Response, err error) forge.Right {
	switch {
	case err == nil:
		return forge.Allowed
	case fault.Of(err) == fault.Final:
		return forge.Denied
	}
	return forge.Untold
}
