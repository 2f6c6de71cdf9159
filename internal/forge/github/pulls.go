package github

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"tatara/internal/forge"
	"tatara/internal/forge/internal/batch"
	"tatara/internal/forge/internal/gql"
	"tatara/internal/forge/transport"
	"tatara/internal/parallel"
)

// firstThreadsPage is short because GitHub charges for the comments of every thread asked for.
const firstThreadsPage = 30

// pullReading is one pull request being read.
type pullReading struct {
	batch.PullReading
	ref               forge.ChangeRef
	checks            checkList
	commits           batch.List[forge.ChangeRef, forge.Commit]
	comments, reviews batch.List[forge.ChangeRef, forge.Remark]
	threads           batch.List[forge.ChangeRef, reviewThread]
}

// Pulls implements forge.Reviewer.
func (c *Client) Pulls(ctx context.Context, changes []forge.ChangeRef) []forge.Pull {
	return batch.Pulls(ctx, c.graphql.Policy.Clock, changes, c.readPulls)
}

func (c *Client) readPulls(ctx context.Context, changes []forge.ChangeRef) []batch.PullReading {
	readings := make([]*pullReading, len(changes))
	for i, ref := range changes {
		p := &pullReading{ref: ref}
		p.commits.Key = ref
		p.comments.Key = ref
		p.reviews.Key = ref
		p.threads.Key = ref
		readings[i] = p
	}
	gql.Gather(ctx, c.graphql, batch.Spread{Least: 10, Most: 10}, readings, (*pullReading).firstPages, func(p *pullReading, err error) { p.Err = err })
	pulls := make([]batch.PullReading, len(changes))
	parallel.Each(readings, func(i int, p *pullReading) {
		if p.Err == nil {
			p.Err = c.finishPull(ctx, p)
		}
		p.Err = transport.Describe(p.Err, "reading pull request %s#%d", p.ref.Path, p.ref.Number)
		pulls[i] = p.PullReading
	})
	return pulls
}

func (p *pullReading) firstPages(shrink int) []gql.Part[repository] {
	size := batch.Shrunk(batch.PageSize, shrink)
	// Unlike baseRefOid, the target of baseRef follows the branch.
	facts := fullChangeFields + " mergeable baseRefName baseRef { target { oid } } statusCheckRollup { state }"
	lastCommit := "commits(last: 1) { nodes { commit { " + commitFields(batch.Ask[commitRef]{Size: size}, "") + " } } }"
	return []gql.Part[repository]{
		{Field: inPull(p.ref, facts+" "+lastCommit), Take: p.takeFacts},
		pullCommits.Begin(&p.commits, size),
		pullComments.Begin(&p.comments, size),
		pullReviews.Begin(&p.reviews, size),
		pullThreads.Begin(&p.threads, batch.Shrunk(firstThreadsPage, shrink)),
	}
}

func (p *pullReading) takeFacts(result gql.Result[repository]) {
	errs := result.Errors.Under("pullRequest")
	if result.Value == nil || result.Value.PullRequest == nil {
		p.Err = errs.OrNotFound()
		return
	}
	found := result.Value.PullRequest
	p.Err = cmp.Or(errs.Under("labels").First(), errs.Under("author").First(), errs.Under("baseRef").First())
	p.Change = found.convert()
	p.CI = found.StatusCheckRollup.status(errs.Under("statusCheckRollup"))
	p.Base = found.BaseRefName
	p.BaseHead = found.BaseRef.Target.Oid
	p.Conflicts = p.State == forge.ChangeOpen && found.Mergeable == "CONFLICTING"
	p.Unchecked = p.State == forge.ChangeOpen && found.Mergeable == "UNKNOWN"
	p.checks.Key = commitRef{p.ref.Path, p.Head}
	// Where the last commit that is listed is not the head, the head's checks are asked for later.
	for _, last := range found.Commits.Each() {
		if last.Commit.Oid == p.Head {
			p.checks.Add(last.Commit.checks(errs.Under("commits", "nodes", "0", "commit")))
		}
	}
}

func (c *Client) finishPull(ctx context.Context, p *pullReading) error {
	pullCommits.Finish(ctx, c.graphql, &p.commits)
	pullComments.Finish(ctx, c.graphql, &p.comments)
	pullReviews.Finish(ctx, c.graphql, &p.reviews)
	pullThreads.Finish(ctx, c.graphql, &p.threads)
	if err := cmp.Or(p.commits.Err, p.comments.Err, p.reviews.Err, p.threads.Err); err != nil {
		return err
	}
	inline, err := c.inlineRemarks(ctx, p.threads.Items)
	if err != nil {
		return err
	}
	p.Commits = p.commits.Items
	p.Remarks = slices.Concat(p.comments.Items, p.reviews.Items, inline)
	ci := c.pullCI(ctx, &p.checks, p.CI)
	p.CI = ci.Status
	p.Failed = ci.Failed
	return nil
}

// pullCI judges a head by its checks, or by the rollup's verdict where the token can't read them.
// GitHub reports a failure at the first failed check, while others still run.
func (c *Client) pullCI(ctx context.Context, list *checkList, verdict forge.CIStatus) forge.CI {
	c.checks("").Finish(ctx, list)
	checks := list.Items
	ci := judge(checks)
	if list.Err != nil {
		if verdict != forge.CIFailure {
			return forge.CI{Status: verdict}
		}
		checks, _ = c.actionsChecks(ctx, list.Key) // without them the verdict stands
		ci = explained(checks, verdict)
	}
	if slices.ContainsFunc(current(checks), check.running) {
		return forge.CI{Status: forge.CIPending}
	}
	return ci
}

func (c check) running() bool {
	return slices.Contains([]string{"", "PENDING", "EXPECTED"}, cmp.Or(c.State, c.Conclusion))
}

func inPull(ref forge.ChangeRef, selection string) string {
	return inRepository(ref.Path, fmt.Sprintf("pullRequest(number: %d) { %s }", ref.Number, selection))
}

// pullList describes a list in a pull request, given the fields of its nodes.
func pullList[N, T any](name, fields string, list func(*pullRequest) *gql.Connection[N], convert func(*N) (T, bool)) gql.Listing[forge.ChangeRef, repository, T] {
	return gql.Listing[forge.ChangeRef, repository, T]{
		Field: func(ask batch.Ask[forge.ChangeRef]) string {
			return inPull(ask.Key, fmt.Sprintf("%s(%s) { %s nodes { %s } }", name, gql.First(ask), gql.Forward, fields))
		},
		Page: func(r *repository, errs gql.Errors) batch.Page[T] {
			if r.PullRequest == nil {
				return batch.Page[T]{Err: errs.OrNotFound()}
			}
			return gql.Whole(list(r.PullRequest), errs.Under("pullRequest", name), convert)
		},
	}
}

type pullCommit struct{ Commit commit }

var pullCommits = pullList("commits", "commit { oid message }",
	func(p *pullRequest) *gql.Connection[pullCommit] { return p.Commits },
	func(c *pullCommit) (forge.Commit, bool) {
		return forge.Commit{SHA: c.Commit.Oid, Message: batch.TrimMessage(c.Commit.Message)}, true
	})
