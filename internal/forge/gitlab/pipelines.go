package gitlab

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"strconv"
	"strings"

	gl "gitlab.com/gitlab-org/api/client-go"

	"tatara/internal/fault"
	"tatara/internal/forge"
	"tatara/internal/forge/internal/batch"
	"tatara/internal/forge/internal/gql"
	"tatara/internal/forge/internal/joblog"
	"tatara/internal/forge/transport"
)

const (
	failedJobs = "jobs(statuses: [FAILED], retried: false, first: 100)"
	jobNames   = failedJobs + " { nodes { name allowFailure } }"
	jobFields  = "id name allowFailure kind webPath failureMessage"
	jobDetails = failedJobs + " { nodes { " + jobFields + " downstreamPipeline { project { fullPath } " +
		failedJobs + " { nodes { " + jobFields + " } } } } }"
)

type pipeline struct {
	Status  string
	Project struct{ FullPath string }
	Jobs    *gql.Connection[job]
}

type job struct {
	ID, Name, Kind, WebPath, FailureMessage string
	AllowFailure                            bool
	DownstreamPipeline                      *pipeline
}

// status is the pipeline's own, which accounts for child pipelines and allowed failures.
func (p *pipeline) status(errs gql.Errors) forge.CIStatus {
	if p == nil {
		if len(errs) > 0 {
			return forge.CIUnknown
		}
		return forge.CINone
	}
	switch p.Status {
	case "SUCCESS":
		return forge.CISuccess
	case "FAILED", "CANCELED", "CANCELING":
		return forge.CIFailure
	case "SKIPPED":
		return forge.CINone
	case "CREATED", "WAITING_FOR_RESOURCE", "PREPARING", "WAITING_FOR_CALLBACK", "PENDING", "RUNNING", "MANUAL", "SCHEDULED":
		return forge.CIPending
	}
	return forge.CIUnknown
}

func (p *pipeline) failures() []*job {
	if p == nil {
		return nil
	}
	var failed []*job
	for _, job := range p.Jobs.Each() {
		if !job.AllowFailure {
			failed = append(failed, job)
		}
	}
	return failed
}

// mainPipeline selects a branch's newest pipeline that a push started, which leaves out tatara's own.
func mainPipeline(branch, jobs string) string {
	return fmt.Sprintf(`pipelines(ref: %s, source: "push", first: 1) { nodes { status %s } }`, gql.String(branch), jobs)
}

// pipeline returns the one that a query selected, of a merge request or of a branch.
func (p *project) pipeline() *pipeline {
	if p.MergeRequest != nil {
		return p.MergeRequest.HeadPipeline
	}
	if found := p.Pipelines.Each(); len(found) > 0 {
		return found[0]
	}
	return nil
}

func mainCI(p *project, errs gql.Errors) forge.CI {
	return p.pipeline().verdict(errs.Under("pipelines"))
}

// verdict is the pipeline's status, with the names of the jobs that failed it.
func (p *pipeline) verdict(errs gql.Errors) forge.CI {
	if status := p.status(errs); status != forge.CIFailure {
		return forge.CI{Status: status}
	}
	var names []string
	for _, job := range p.failures() {
		names = append(names, job.Name)
	}
	return batch.Failure(names)
}

// FailedJobs implements forge.Reader.
func (c *Client) FailedJobs(ctx context.Context, repo forge.Repo, number int) ([]forge.Job, error) {
	selection := mainPipeline(repo.DefaultBranch, jobDetails)
	if number != 0 {
		selection = fmt.Sprintf(`mergeRequest(iid: "%d") { headPipeline { project { fullPath } %s } }`, number, jobDetails)
	} else if repo.DefaultBranch == "" {
		return nil, nil
	}
	p, err := gql.Field[project](ctx, c.graphql, inProject(repo.Path, selection))
	if err == nil && (len(p.Errors) > 0 || number != 0 && p.Value.MergeRequest == nil) {
		err = p.Errors.OrNotFound()
	}
	if err != nil {
		return nil, transport.Describe(err, "reading the pipeline of %s", repo.Path)
	}
	return batch.WithLogs(ctx, c.failedJobs(repo.Path, "", p.Value.pipeline()), joblog.GitLab), nil
}

// failedJobs replaces a trigger job by the failures of its child pipeline. It reads
// no log of another project, be it a fork or a downstream one: that may be private.
func (c *Client) failedJobs(home, prefix string, p *pipeline) []batch.FailedJob {
	ours := func(p *pipeline) bool { return p.Project.FullPath == "" || p.Project.FullPath == home }
	var jobs []batch.FailedJob
	for _, failed := range p.failures() {
		if child := failed.DownstreamPipeline; len(child.failures()) > 0 && child.Project.FullPath == home {
			jobs = append(jobs, c.failedJobs(home, prefix+failed.Name+" / ", child)...)
			continue
		}
		job := batch.FailedJob{Job: forge.Job{Name: prefix + failed.Name, Log: failed.FailureMessage}}
		if strings.HasPrefix(failed.WebPath, "/") {
			// The path includes the installation's subpath.
			job.URL = c.graphql.Policy.API.Scheme + "://" + c.graphql.Policy.API.Host + failed.WebPath
		}
		switch {
		case !ours(p):
			job.LogErr = errors.New("the job ran in a fork, whose logs are not read")
		case failed.Kind != "BRIDGE":
			job.Download = func(ctx context.Context, log io.Writer) error { return c.downloadLog(ctx, home, failed.ID, log) }
		}
		jobs = append(jobs, job)
	}
	return jobs
}

// downloadLog takes the job's id in GraphQL's form, which ends in the number that REST knows it by.
func (c *Client) downloadLog(ctx context.Context, project, id string, log io.Writer) error {
	number, err := strconv.ParseInt(path.Base(id), 10, 64)
	if err != nil {
		return fault.Final.Errorf("%q is not the id of a job", id)
	}
	trace, _, err := c.rest.Jobs.GetTraceFile(project, number, gl.WithContext(ctx))
	if err == nil {
		_, err = trace.WriteTo(log)
	}
	return err
}
