package github

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"tatara/internal/fault"
	"tatara/internal/forge"
	"tatara/internal/forge/internal/batch"
	"tatara/internal/forge/internal/gql"
	"tatara/internal/forge/internal/joblog"
	"tatara/internal/forge/transport"
)

type (
	commitRef struct{ path, oid string }
	checkList = batch.List[commitRef, check]
)

type commit struct {
	Oid, Message string
	// Verdict is the rollup once more, alone: a fine-grained token can read its
	// state but not its contexts, and their refusal nulls the rollup they are in.
	Verdict           *rollup
	StatusCheckRollup *rollup
}

type rollup struct {
	State    string
	Contexts *gql.Connection[check]
}

func (r *rollup) status(errs gql.Errors) forge.CIStatus {
	switch {
	case r != nil:
		return statusOf(r.State)
	case len(errs) > 0:
		return forge.CIUnknown
	}
	return forge.CINone
}

// statusOf reads a rollup's or a commit status's state, or a check run's conclusion.
func statusOf(state string) forge.CIStatus {
	switch state {
	case "SUCCESS", "NEUTRAL", "SKIPPED":
		return forge.CISuccess
	case "FAILURE", "ERROR", "TIMED_OUT", "STARTUP_FAILURE", "CANCELLED":
		return forge.CIFailure
	case "", "PENDING", "EXPECTED", "ACTION_REQUIRED", "STALE":
		return forge.CIPending
	}
	return forge.CIUnknown
}

// check is a check run or, when it has a Context, a commit status.
type check struct {
	DatabaseID                                   int64
	Name, Conclusion, DetailsURL, Title, Summary string
	CheckSuite                                   struct{ WorkflowRun workflowRun }
	Context, State, TargetURL, Description       string

	superseded bool
	// originErr says why the workflow run that the check belongs to could not be read.
	originErr error
}

// workflowRun is zero for a check that doesn't come from Actions.
type workflowRun struct {
	Event    string
	Workflow struct{ Name string }
}

func (c check) name() string           { return cmp.Or(c.Name, c.Context) }
func (c check) status() forge.CIStatus { return statusOf(cmp.Or(c.State, c.Conclusion)) }

// aboutCommit tells the runs that test a commit from those that only happen to start on it: schedules,
// dispatches, and reactions to issues or other runs all attach to the default branch's head.
func aboutCommit(event string) bool {
	return event == "" || event == "push" || event == "merge_group" || strings.HasPrefix(event, "pull_request")
}

// commitFields selects a page of a commit's checks; details are further fields of each.
func commitFields(ask batch.Ask[commitRef], details string) string {
	return fmt.Sprintf(`oid ... on Commit { verdict: statusCheckRollup { state } statusCheckRollup { contexts(%s) { %s nodes {
		... on CheckRun { databaseId name conclusion checkSuite { workflowRun { event workflow { name } } } }
		... on StatusContext { context state } %s } } } }`, gql.First(ask), gql.Forward, details)
}

const checkDetails = "... on CheckRun { detailsUrl title summary } ... on StatusContext { targetUrl description }"

func (c *commit) checks(errs gql.Errors) batch.Page[check] {
	errs = errs.Under("statusCheckRollup")
	if c.StatusCheckRollup == nil {
		return batch.Page[check]{Err: errs.First()}
	}
	return gql.Page(c.StatusCheckRollup.Contexts, errs.Under("contexts"), func(c *check, errs gql.Errors) (check, bool) {
		c.originErr = errs.Under("checkSuite").First()
		if fault.Of(c.originErr) == fault.Final {
			c.originErr = fmt.Errorf(`%w; give the token the permission "Actions: read"`, c.originErr)
		}
		return *c, true
	})
}

func (c *Client) checks(details string) batch.Pager[commitRef, check] {
	return gql.Pager(c.graphql, batch.Spread{Least: 5, Most: 5}, func(ask batch.Ask[commitRef]) string {
		return inRepository(ask.Key.path, fmt.Sprintf("object(oid: %s) { %s }", gql.String(ask.Key.oid), commitFields(ask, details)))
	}, func(r *repository, errs gql.Errors) batch.Page[check] {
		return gql.PageOf(gql.Result[commit]{Value: r.Object, Errors: errs.Under("object")}, (*commit).checks)
	})
}

// current keeps the latest attempt of each check that is about the commit.
func current(checks []check) []check {
	type identity struct {
		run           workflowRun
		name, context string
	}
	checks = slices.SortedStableFunc(slices.Values(checks), func(a, b check) int { return cmp.Compare(b.DatabaseID, a.DatabaseID) })
	seen := map[identity]bool{}
	return slices.DeleteFunc(checks, func(c check) bool {
		id := identity{c.CheckSuite.WorkflowRun, c.Name, c.Context}
		superseded := c.superseded || seen[id]
		seen[id] = true
		return superseded || !aboutCommit(id.run.Event)
	})
}

// failures leaves out stopped jobs when others failed, since a matrix stops the siblings of the job that did.
func failures(checks []check) []check {
	stopped := func(c check) bool { return c.Conclusion == "CANCELLED" }
	failed := slices.DeleteFunc(slices.Clone(checks), func(c check) bool { return c.status() != forge.CIFailure })
	if causes := slices.DeleteFunc(slices.Clone(failed), stopped); len(causes) > 0 {
		return causes
	}
	return failed
}

func judge(checks []check) forge.CI {
	checks = current(checks)
	var names []string
	for _, c := range failures(checks) {
		names = append(names, c.name())
	}
	switch {
	case len(names) > 0:
		return batch.Failure(names)
	case len(checks) == 0:
		return forge.CI{Status: forge.CINone}
	case slices.ContainsFunc(checks, func(c check) bool { return c.status() != forge.CISuccess }):
		return forge.CI{Status: forge.CIPending}
	}
	return forge.CI{Status: forge.CISuccess}
}

// ofKnownOrigin leaves out those checks of a branch's head that may come from a schedule.
// Unless one of the rest has failed, the verdict depends on them, and the error says why they can't be told apart.
func ofKnownOrigin(checks []check) ([]check, error) {
	var known []check
	var err error
	for _, c := range checks {
		if c.originErr == nil {
			known = append(known, c)
		}
		err = cmp.Or(err, c.originErr)
	}
	if judge(known).Status == forge.CIFailure {
		return known, nil
	}
	return known, err
}

func judgeBranch(checks []check) forge.CI {
	known, err := ofKnownOrigin(checks)
	if err != nil {
		return forge.CI{Status: forge.CIUnknown}
	}
	return judge(known)
}

// FailedJobs implements forge.Reader.
func (c *Client) FailedJobs(ctx context.Context, repo forge.Repo, number int) ([]forge.Job, error) {
	head := commitRef{repo.Path, repo.Head}
	if number != 0 {
		change, err := c.Change(ctx, repo, number)
		if err != nil {
			return nil, err
		}
		head.oid = change.Head
	}
	if head.oid == "" {
		return nil, nil
	}
	checks, err := c.checks(checkDetails).All(ctx, head)
	if err == nil && number == 0 {
		checks, err = ofKnownOrigin(checks)
	}
	if err != nil {
		// Actions can show that a job failed, but not that no other check did.
		checks, _ = c.actionsChecks(ctx, head)
		if judge(checks).Status != forge.CIFailure {
			return nil, transport.Describe(err, "reading the checks of %s", repo.Path)
		}
	}
	var jobs []batch.FailedJob
	for _, check := range failures(current(checks)) {
		job := batch.FailedJob{Job: forge.Job{Name: check.name(), URL: cmp.Or(check.DetailsURL, check.TargetURL), LogErr: check.originErr}}
		if check.CheckSuite.WorkflowRun.Event == "" {
			job.Log = strings.TrimSpace(check.Title + "\n" + check.Summary + check.Description)
		} else {
			// An Actions job has the id of its check run.
			job.Download = func(ctx context.Context, log io.Writer) error {
				return c.send(ctx, http.MethodGet, fmt.Sprintf("repos/%s/actions/jobs/%d/logs", repo.Path, check.DatabaseID), nil, log)
			}
		}
		jobs = append(jobs, job)
	}
	return batch.WithLogs(ctx, jobs, joblog.GitHub), nil
}
