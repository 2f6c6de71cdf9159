package github

import (
	"context"
	"errors"
	"slices"
	"strings"

	gh "github.com/google/go-github/v62/github"

	"tatara/internal/forge"
	"tatara/internal/forge/internal/batch"
)

// explain improves on the bare verdict of a rollup whose checks the token can't read. Actions may
// name the failed jobs, or show that the verdict comes from a run that doesn't count.
// Where Actions can't be asked, nothing rules that out. A server without Actions has no such runs.
func (c *Client) explain(ctx context.Context, head commitRef, verdict forge.CIStatus) forge.CI {
	checks, err := c.actionsChecks(ctx, head)
	if err != nil && !errors.Is(err, forge.ErrNotFound) {
		return forge.CI{Status: forge.CIUnknown}
	}
	return explained(checks, verdict)
}

// explained judges by the checks that Actions shows, provided that they account for the verdict.
func explained(checks []check, verdict forge.CIStatus) forge.CI {
	accounted := slices.ContainsFunc(checks, func(c check) bool { return c.status() == verdict })
	if ci := judge(checks); accounted || ci.Status == forge.CIFailure {
		return ci
	}
	return forge.CI{Status: verdict}
}

// actionsChecks stands in for a commit's checks, to which a fine-grained token can't be given access.
// It lists the jobs of the failed runs that count, and any other run as a single check.
func (c *Client) actionsChecks(ctx context.Context, head commitRef) ([]check, error) {
	owner, name := split(head.path)
	runs, err := batch.Pages(func(page int) ([]*gh.WorkflowRun, int, error) {
		options := &gh.ListWorkflowRunsOptions{HeadSHA: head.oid, ListOptions: fullPage(page)}
		found, resp, err := c.rest.Actions.ListRepositoryWorkflowRuns(ctx, owner, name, options)
		if err != nil {
			return nil, 0, err
		}
		return found.WorkflowRuns, resp.NextPage, nil
	})
	var checks []check
	seen := map[workflowRun]bool{}
	for _, run := range runs {
		whole := check{Name: run.GetName(), Conclusion: strings.ToUpper(run.GetConclusion())}
		from := &whole.CheckSuite.WorkflowRun
		from.Event = run.GetEvent()
		from.Workflow.Name = run.GetName()
		// Runs come newest first.
		whole.superseded = seen[*from]
		seen[*from] = true
		if whole.superseded || !aboutCommit(from.Event) || whole.status() != forge.CIFailure {
			checks = append(checks, whole)
			continue
		}
		jobs, err := c.actionsJobs(ctx, head.path, run.GetID(), whole)
		if err != nil {
			return nil, err
		}
		checks = append(checks, jobs...)
	}
	return checks, err
}

func (c *Client) actionsJobs(ctx context.Context, path string, runID int64, run check) ([]check, error) {
	owner, name := split(path)
	return batch.Pages(func(page int) ([]check, int, error) {
		options := &gh.ListWorkflowJobsOptions{Filter: "latest", ListOptions: fullPage(page)}
		found, resp, err := c.rest.Actions.ListWorkflowJobs(ctx, owner, name, runID, options)
		if err != nil {
			return nil, 0, err
		}
		var checks []check
		for _, job := range found.Jobs {
			checks = append(checks, check{
				DatabaseID: job.GetID(), Name: job.GetName(), Conclusion: strings.ToUpper(job.GetConclusion()),
				DetailsURL: job.GetHTMLURL(), CheckSuite: run.CheckSuite,
			})
		}
		return checks, resp.NextPage, nil
	})
}

func fullPage(page int) gh.ListOptions {
	return gh.ListOptions{Page: max(page, 1), PerPage: batch.PageSize}
}
