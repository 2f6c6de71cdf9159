package github

import (
	"context"
	"strings"

	gh "github.com/google/go-github/v62/github"

	"tatara/internal/forge/internal/batch"
)

// actionsJobs lists the jobs of a commit's Actions runs. It stands in for
// the checks where the token is fine-grained: such a token can't be given access to them.
func (c *Client) actionsJobs(ctx context.Context, head commitRef) ([]check, error) {
	runs, err := c.latestRuns(ctx, head)
	if err != nil {
		return nil, err
	}
	owner, name := split(head.path)
	var checks []check
	for run, id := range runs {
		options := &gh.ListWorkflowJobsOptions{Filter: "latest", ListOptions: gh.ListOptions{PerPage: batch.PageSize, Page: 1}}
		for options.Page != 0 {
			jobs, resp, err := c.rest.Actions.ListWorkflowJobs(ctx, owner, name, id, options)
			if err != nil {
				return nil, err
			}
			for _, job := range jobs.Jobs {
				found := check{DatabaseID: job.GetID(), Name: job.GetName(), Conclusion: strings.ToUpper(job.GetConclusion()), DetailsURL: job.GetHTMLURL()}
				found.CheckSuite.WorkflowRun = run
				checks = append(checks, found)
			}
			options.Page = resp.NextPage
		}
	}
	return checks, nil
}

// latestRuns returns the id of each workflow's newest run that is about the commit.
func (c *Client) latestRuns(ctx context.Context, head commitRef) (map[workflowRun]int64, error) {
	owner, name := split(head.path)
	latest := map[workflowRun]int64{}
	options := &gh.ListWorkflowRunsOptions{HeadSHA: head.oid, ListOptions: gh.ListOptions{PerPage: batch.PageSize, Page: 1}}
	for options.Page != 0 {
		runs, resp, err := c.rest.Actions.ListRepositoryWorkflowRuns(ctx, owner, name, options)
		if err != nil {
			return nil, err
		}
		for _, run := range runs.WorkflowRuns {
			key := workflowRun{Event: run.GetEvent()}
			if key.Workflow.Name = run.GetName(); aboutCommit(key.Event) {
				latest[key] = max(latest[key], run.GetID())
			}
		}
		options.Page = resp.NextPage
	}
	return latest, nil
}
