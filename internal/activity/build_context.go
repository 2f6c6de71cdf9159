package activity

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"tatara/internal/fault"
	"tatara/internal/forge"
	"tatara/internal/markdown"
	"tatara/internal/plan"
	"tatara/internal/prompt"
	"tatara/internal/survey"
)

// Bounds on what the agent is shown beside its issue.
const (
	shownSubjects     = 15
	subjectChars      = 120
	shownSiblingDiffs = 3
	shownMentions     = 5
)

// describe gathers all that the agent is told of its issue.
func (b *build) describe(ctx context.Context) (work prompt.Task, err error) {
	task := b.task
	source := task.Repo.Source()
	paths, err := b.space.Paths(ctx, source)
	if err != nil {
		return work, err
	}
	work = prompt.Task{
		Ref: task.Ref(), Title: task.Title, Body: task.Body, Folder: source.Folder, Choices: b.choices, HasProof: b.proof != nil,
		Comments: task.Repo.FromMaintainers(task.Comments, task.Writers), MayChangeCI: plan.MayChangeCI(task), Paths: task.Repo.Paths,
		Home: prompt.HomeOf(task.Repo, paths),
	}
	for _, change := range task.Mentions[:min(len(task.Mentions), shownMentions)] {
		work.Mentions = append(work.Mentions, prompt.EarlierChange{Ref: task.Repo.ChangeRef(change.Number), Title: change.Title, Body: change.Body})
	}
	messages, err := b.space.Messages(ctx, source, shownSubjects)
	if err != nil {
		return work, err
	}
	for _, message := range messages {
		work.Subjects = append(work.Subjects, markdown.Truncate(message.Subject, subjectChars))
	}
	if work.Template, err = readChangeTemplate(ctx, b.space, task.Repo, paths); err != nil {
		return work, err
	}
	if work.Siblings, err = b.siblings(ctx); err != nil {
		return work, err
	}
	work.Rejected, err = b.rejected(ctx)
	return work, err
}

// doWithout lets the agent work without something that is gone for good. What a later run may read is worth waiting for.
func (b *build) doWithout(what string, err error) error {
	if fault.Of(err) != fault.Final {
		return err
	}
	b.run.Warn("the agent is not shown %s: %v", what, err)
	return nil
}

// siblings returns the other members of the issue's group, with the first few changes that were made for them.
func (b *build) siblings(ctx context.Context) ([]prompt.Sibling, error) {
	var siblings []prompt.Sibling
	diffs := 0
	for _, issue := range plan.Siblings(b.run.Project, b.task.Issue) {
		sibling := prompt.Sibling{Issue: issue}
		if slices.ContainsFunc(b.choices, func(c plan.Choice) bool { return c.From == issue.Ref() }) {
			full, err := b.facts.Assignment(ctx, issue.Repo, issue.Number)
			if err != nil {
				return nil, err
			}
			sibling.Comments = full.Repo.FromMaintainers(full.Comments, full.Writers)
		}
		// The agent would copy from the diff, so non-public code stays out of a change that strangers can see.
		if diffs < shownSiblingDiffs && (!b.task.Repo.Exposed() || issue.Repo.Visibility == forge.Public) {
			diff, err := b.diffFor(ctx, issue)
			if err := b.doWithout("the change for "+issue.Ref(), err); err != nil {
				return nil, err
			}
			sibling.Diff = diff
		}
		if sibling.Diff != "" {
			diffs++
		}
		siblings = append(siblings, sibling)
	}
	return siblings, nil
}

// diffFor returns the diff of tatara's open or merged change for an issue, or of one that this run has made.
func (b *build) diffFor(ctx context.Context, issue survey.Issue) (string, error) {
	if patch := b.queue.made[issue.Ref()]; patch != nil {
		return string(patch), nil
	}
	changes, err := issue.Repo.ChangesFor(ctx, *issue.Issue)
	at := slices.IndexFunc(changes, func(c forge.Change) bool { return c.State != forge.ChangeClosed })
	if err != nil || at < 0 {
		return "", err
	}
	pull, err := issue.Repo.Pull(ctx, changes[at].Number)
	if err != nil {
		return "", err
	}
	return b.diffOf(ctx, pull)
}

func (b *build) diffOf(ctx context.Context, pull survey.Pull) (string, error) {
	first := pull.Head
	if len(pull.Commits) > 0 {
		first = pull.Commits[0].SHA
	}
	return b.space.BranchDiff(ctx, pull.Repo.Source(), first, pull.Head)
}

// rejected returns tatara's last change for the issue, if that was closed without a merge.
func (b *build) rejected(ctx context.Context) (*prompt.EarlierChange, error) {
	if len(b.task.Changes) == 0 || b.task.Changes[0].State != forge.ChangeClosed {
		return nil, nil
	}
	pull, err := b.task.Repo.Pull(ctx, b.task.Changes[0].Number)
	if err != nil {
		return nil, b.doWithout(b.task.Changes[0].URL, err)
	}
	earlier := &prompt.EarlierChange{Ref: pull.Ref(), Title: pull.Title, Body: pull.Body}
	for _, remark := range pull.Remarks {
		for _, comment := range pull.Repo.FromMaintainers([]forge.Comment{remark.Comment}, pull.Writers) {
			comment.Body = strings.TrimSpace(placeOf(remark) + "\n\n" + comment.Body)
			earlier.Remarks = append(earlier.Remarks, comment)
		}
	}
	earlier.Diff, err = b.diffOf(ctx, pull)
	return earlier, b.doWithout("the diff of "+earlier.Ref, err)
}

// placeOf says what a remark is beyond its words: a review's verdict, or a comment on a place in the diff.
func placeOf(remark forge.Remark) string {
	switch {
	case remark.Line > 0:
		return fmt.Sprintf("(on %s:%d)", remark.Path, remark.Line)
	case remark.Path != "":
		return "(on " + remark.Path + ")"
	case remark.Verdict != forge.NoVerdict:
		return "(review: " + string(remark.Verdict) + ")"
	}
	return ""
}
