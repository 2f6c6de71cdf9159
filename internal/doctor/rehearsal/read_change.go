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

func (r *rehearsal) readChange(ctx context.Context, f *findings) error {
	pull, err := r.repo.Pull(ctx, r.change)
	if err != nil {
		return err
	}
	r.checkChange(f, pull)
	return nil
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

func (r *rehearsal) findThread(ctx context.Context, f *findings) error {
	pull, err := r.repo.Pull(ctx, r.change)
	if err != nil {
		return err
	}
	at := slices.IndexFunc(pull.Remarks, func(remark forge.Remark) bool { return remark.Path == r.file(1) && r.repo.IsBot(remark.Author) })
	if !f.present("the bot's comment on the file", at >= 0) {
		return nil
	}
	r.thread = pull.Remarks[at].Thread
	f.present("the thread's id", r.thread != "")
	equal(f, "the line", 1, pull.Remarks[at].Line)
	return nil
}

// readRemark checks a comment on the change, and that it is in a thread, or with an empty one in the conversation.
func (r *rehearsal) readRemark(ctx context.Context, f *findings, written, thread string) error {
	pull, err := r.repo.Pull(ctx, r.change)
	if err != nil {
		return err
	}
	at := r.checkComment(f, written, survey.Comments(pull.Remarks))
	switch {
	case at < 0:
	case thread == "":
		equal(f, "it is on a file", false, pull.Remarks[at].Path != "")
	default:
		equal(f, "it is in the inline thread", true, pull.Remarks[at].Thread == thread)
	}
	return nil
}

func (r *rehearsal) readReply(ctx context.Context, f *findings) error {
	return r.readRemark(ctx, f, r.threadReply(), r.thread)
}

func (r *rehearsal) readChangeComment(ctx context.Context, f *findings) error {
	return r.readRemark(ctx, f, r.changeComment(), "")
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

func (r *rehearsal) readClosedChange(ctx context.Context, f *findings) error {
	pull, err := r.repo.Pull(ctx, r.change)
	if err != nil {
		return err
	}
	equal(f, "the state", forge.ChangeClosed, pull.State)
	return nil
}
