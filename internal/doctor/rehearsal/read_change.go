package rehearsal

import (
	"context"
	"errors"
	"slices"

	"tatara/internal/forge"
	"tatara/internal/survey"
	"tatara/internal/workspace"
)

func (r *rehearsal) hasChange(changes []forge.Change) bool {
	return slices.ContainsFunc(changes, func(change forge.Change) bool { return change.Number == r.change })
}

func (r *rehearsal) checkChange(f *findings, pull survey.Pull) {
	r.checkPost(f, r.changeBody, pull.Author, pull.Body)
	f.label(pull.Labels, r.ownLabel)
	f.text("the branch", r.branch, pull.Branch)
	equal(f, "the state", forge.ChangeOpen, pull.State)
	equal(f, "it is a draft", true, pull.Draft)
	equal(f, "it is from a fork", false, pull.Fork)
	equal(f, "it conflicts", false, pull.Conflicts)
	equal(f, "it targets the default branch", true, pull.Base == r.repo.DefaultBranch)
	equal(f, "the head", r.head, pull.Head)
	own := slices.DeleteFunc(slices.Clone(pull.Commits), func(c forge.Commit) bool { return !workspace.IsOwnMessage(c.Message) })
	equal(f, "the number of commits that read as tatara's", r.commits, len(own))
}

// onPull makes a step that reads the change anew and checks it.
func (r *rehearsal) onPull(check func(*findings, survey.Pull)) func(context.Context, *findings) error {
	return func(ctx context.Context, f *findings) error {
		pull, err := r.repo.Pull(ctx, r.change)
		if err == nil {
			check(f, pull)
		}
		return err
	}
}

// findChange tries each of the ways to the change on its own, since a run needs any one of them when the others are lost.
func (r *rehearsal) findChange(ctx context.Context, f *findings) error {
	a, err := r.repo.Assignment(ctx, r.issue)
	if err != nil {
		return err
	}
	f.present("the PR among tatara's for the issue", r.hasChange(a.Changes))
	f.present("the PR among those that would close the issue", r.hasChange(a.History.Closers))
	repo := r.repo.Repo
	for _, way := range []struct {
		list string
		read func() ([]forge.Change, error)
	}{
		{"those that mention the issue", func() ([]forge.Change, error) { return r.account.ChangesMentioning(ctx, repo, r.issue) }},
		{"those from its branch", func() ([]forge.Change, error) { return r.account.ChangesFrom(ctx, repo, r.branch) }},
		{"the account's own", func() ([]forge.Change, error) { return r.account.ChangesBy(ctx, repo, r.account.Login, a.CreatedAt) }},
	} {
		changes, err := way.read()
		if err != nil {
			return err
		}
		f.present("the PR among "+way.list, r.hasChange(changes))
	}
	return nil
}

func (r *rehearsal) findThread(f *findings, pull survey.Pull) {
	at := slices.IndexFunc(pull.Remarks, func(remark forge.Remark) bool { return remark.Path == r.file(1) && r.repo.IsBot(remark.Author) })
	if f.present("the bot's comment on the file", at >= 0) {
		r.thread = pull.Remarks[at].Thread
		f.present("the thread's id", r.thread != "")
		equal(f, "the line", 1, pull.Remarks[at].Line)
	}
}

func (r *rehearsal) checkReply(f *findings, pull survey.Pull) {
	if at := r.checkComment(f, r.threadReply(), survey.Comments(pull.Remarks)); at >= 0 {
		equal(f, "it is in the inline thread", true, pull.Remarks[at].Thread == r.thread)
	}
}

func (r *rehearsal) checkChangeComment(f *findings, pull survey.Pull) {
	if at := r.checkComment(f, r.changeComment(), survey.Comments(pull.Remarks)); at >= 0 {
		equal(f, "it is on a file", false, pull.Remarks[at].Path != "")
	}
}

func (r *rehearsal) watch(ctx context.Context) (survey.Watch, error) {
	project, err := look(ctx, r.surveyor.Glance)
	if err != nil {
		return survey.Watch{}, err
	}
	watch := project.Watch(ctx)
	return watch, errors.Join(watch.Errs...)
}

func (r *rehearsal) watchChange(ctx context.Context, f *findings) error {
	watch, err := r.watch(ctx)
	if err != nil {
		return err
	}
	at := slices.IndexFunc(watch.Pulls, func(pull survey.Pull) bool { return pull.Number == r.change })
	if f.present("the PR among tatara's open ones", at >= 0) {
		r.checkChange(f, watch.Pulls[at])
		equal(f, "the number of its issue", r.issue, watch.Pulls[at].Issue())
	}
	return nil
}

func checkClosed(f *findings, pull survey.Pull) {
	equal(f, "the state", forge.ChangeClosed, pull.State)
}
