package gitlab

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"tatara/internal/forge"
	"tatara/internal/forge/internal/batch"
	"tatara/internal/forge/internal/gql"
	"tatara/internal/forge/transport"
	"tatara/internal/parallel"
)

const pullFields = fullChangeFields + " closedAt mergedAt targetBranch mergeStatusEnum headPipeline { status " + jobNames + " }"

// pullReading is one merge request being read.
type pullReading struct {
	batch.PullReading
	ref     forge.ChangeRef
	commits batch.List[forge.ChangeRef, forge.Commit]
	notes   batch.List[forge.ChangeRef, note]
}

// Pulls implements forge.Reviewer.
func (c *Client) Pulls(ctx context.Context, changes []forge.ChangeRef) []forge.Pull {
	return batch.Pulls(ctx, c.graphql.Policy.Clock, changes, c.readPulls)
}

func (c *Client) readPulls(ctx context.Context, changes []forge.ChangeRef) []batch.PullReading {
	readings := make([]*pullReading, len(changes))
	for i, ref := range changes {
		readings[i] = &pullReading{ref: ref}
	}
	// Complexity grows by a twentieth with each iid.
	batch.Run(ctx, readings, batch.Spread{Least: 10, Most: 10}, c.beginPulls, func(p *pullReading, err error) { p.Err = err })
	c.readBaseHeads(ctx, readings)
	pulls := make([]batch.PullReading, len(changes))
	parallel.Each(readings, func(i int, p *pullReading) {
		if p.Err == nil {
			p.Err = c.finishPull(ctx, p)
		}
		p.Err = transport.Describe(p.Err, "reading %s!%d", p.ref.Path, p.ref.Number)
		pulls[i] = p.PullReading
	})
	return pulls
}

// beginPulls asks every project for every number. That costs the complexity of
// one merge request, where a field for each would pass the limit at the third.
func (c *Client) beginPulls(ctx context.Context, readings []*pullReading, shrink int) error {
	var paths, iids, branches []string
	for _, p := range readings {
		paths = append(paths, p.ref.Path)
		iids = append(iids, strconv.Itoa(p.ref.Number))
		branches = append(branches, p.ref.Branch)
	}
	arguments := fmt.Sprintf("iids: %s, first: %d", gql.Strings(iids), len(iids))
	if !slices.Contains(branches, "") {
		arguments += ", sourceBranches: " + gql.Strings(branches)
	}
	ask := batch.Ask[forge.ChangeRef]{Size: batch.Shrunk(batch.PageSize, shrink)}
	found, err := c.inProjects(ctx, paths, fmt.Sprintf("%s mergeRequests(%s) { nodes { %s %s %s } }",
		defaultBranchFields, arguments, pullFields, commitsSelection(ask), notesSelection(ask)))
	if err != nil {
		return err
	}
	for _, p := range readings {
		p.begin(found[strings.ToLower(p.ref.Path)])
	}
	return nil
}

func (p *pullReading) begin(result gql.Result[project]) {
	p.Err = result.Errors.OrNotFound()
	if result.Value == nil || result.Value.MergeRequests == nil {
		return
	}
	for i, m := range result.Value.MergeRequests.Nodes {
		if m != nil && m.IID == p.ref.Number {
			p.take(m, result.Errors.Under("mergeRequests", "nodes", strconv.Itoa(i)))
		}
	}
	if repository := result.Value.Repository; repository.RootRef == p.Base {
		p.BaseHead = repository.Tree.LastCommit.Sha
	}
}

func (p *pullReading) take(m *mergeRequest, errs gql.Errors) {
	p.Change = m.convert()
	p.Base = m.TargetBranch
	p.Conflicts = p.State == forge.ChangeOpen && m.MergeStatusEnum == "CANNOT_BE_MERGED"
	p.Unchecked = p.State == forge.ChangeOpen && !p.Conflicts && m.MergeStatusEnum != "CAN_BE_MERGED"
	// The head pipeline is null until the present head has one.
	ci := m.HeadPipeline.verdict(errs.Under("headPipeline"))
	if m.HeadPipeline != nil && m.HeadPipeline.Status == "CANCELING" {
		ci = forge.CI{Status: forge.CIPending}
	}
	p.CI = ci.Status
	p.Failed = ci.Failed
	p.commits.Key = p.ref
	p.commits.Add(commitsPage(m, errs))
	p.notes.Key = p.ref
	p.notes.Add(notesPage(m, errs))
	// An error in the pipeline only leaves CI unknown.
	p.Err = slices.DeleteFunc(errs, func(e *gql.Error) bool { return len(e.Path) > 0 && e.Path[0] == "headPipeline" }).First()
}

// readBaseHeads reads the tips of those bases that are not default branches.
// A merge request itself knows only where its base stood at its last push.
func (c *Client) readBaseHeads(ctx context.Context, readings []*pullReading) {
	unread := slices.DeleteFunc(slices.Clone(readings), func(p *pullReading) bool { return p.Err != nil || p.BaseHead != "" })
	bases := make([]gitRef, len(unread))
	for i, p := range unread {
		bases[i] = gitRef{p.ref.Path, "refs/heads/" + p.Base}
	}
	for i, tip := range c.resolve(ctx, bases) {
		unread[i].BaseHead = tip.sha
		unread[i].Err = tip.err
	}
}

func (c *Client) finishPull(ctx context.Context, p *pullReading) error {
	changeList(commitsSelection, commitsPage).Finish(ctx, c.graphql, &p.commits)
	changeList(notesSelection, notesPage).Finish(ctx, c.graphql, &p.notes)
	if err := cmp.Or(p.commits.Err, p.notes.Err); err != nil {
		return err
	}
	p.Commits = p.commits.Items
	slices.Reverse(p.Commits)
	p.Remarks = remarks(p.notes.Items)
	p.Writers = writersOf(p.notes.Items)
	if p.Unchecked {
		// Only a read through REST starts the check. If that fails, the answer stays unknown.
		_, _ = c.Change(ctx, forge.Repo{Path: p.ref.Path}, p.ref.Number)
	}
	return nil
}

// changeList describes a list in a merge request.
func changeList[T any](selection func(batch.Ask[forge.ChangeRef]) string, page func(*mergeRequest, gql.Errors) batch.Page[T]) gql.Listing[forge.ChangeRef, project, T] {
	return gql.Listing[forge.ChangeRef, project, T]{
		Field: func(ask batch.Ask[forge.ChangeRef]) string {
			return inProject(ask.Key.Path, fmt.Sprintf(`mergeRequest(iid: "%d") { %s }`, ask.Key.Number, selection(ask)))
		},
		Page: func(p *project, errs gql.Errors) batch.Page[T] {
			return gql.PageOf(gql.Result[mergeRequest]{Value: p.MergeRequest, Errors: errs.Under("mergeRequest")}, page)
		},
	}
}

type commit struct{ Sha, Message string }

// commitsSelection lists the newest first.
func commitsSelection(ask batch.Ask[forge.ChangeRef]) string {
	return fmt.Sprintf("commits(%s) { %s nodes { sha message } }", gql.First(ask), gql.Forward)
}

func commitsPage(m *mergeRequest, errs gql.Errors) batch.Page[forge.Commit] {
	return gql.Whole(m.Commits, errs.Under("commits"), func(c *commit) (forge.Commit, bool) {
		return forge.Commit{SHA: c.Sha, Message: batch.TrimMessage(c.Message)}, true
	})
}
