package rehearsal

import (
	"context"
	"errors"
	"slices"
	"time"

	"tatara/internal/forge"
	"tatara/internal/report"
)

// A step either writes or reads.
type step struct {
	name string
	// needs are the earlier steps without whose success it would say nothing.
	needs []*step
	write func(context.Context) error
	read  func(context.Context, *findings) error

	passed bool
}

func writing(name string, write func(context.Context) error, needs ...*step) *step {
	return &step{name: name, write: write, needs: needs}
}

func reading(name string, read func(context.Context, *findings) error, needs ...*step) *step {
	return &step{name: name, read: read, needs: needs}
}

// script lists the steps in order.
func (r *rehearsal) script() []*step {
	issue := writing("file an issue", r.fileIssue)
	label := writing("add a label", r.addLabel, issue)
	comment := writing("comment", r.comment, issue)
	tick := writing("tick a box", r.tick, issue)
	edit := writing("edit the issue", r.editIssue, issue)
	push := writing("push a branch", r.publish)
	change := writing("open a draft PR", r.openChange, push)
	remark := writing("start an inline thread", r.startThread, change)
	thread := reading("find the thread", r.onPull(r.findThread), remark)
	reply := writing("reply in the thread", r.replyInThread, thread)
	answer := writing("comment on the PR", r.commentOnChange, change)
	closeChange := writing("close the PR", r.closeChange, change)
	closeIssue := writing("close the issue", r.closeIssue, issue)
	unlabel := writing("take a label off", r.unlabel, closeIssue)
	return []*step{
		writing("create labels", r.createLabels),
		issue, reading("survey the issue", r.surveyIssue, issue),
		label, reading("read the labels' events", r.readLabels, label),
		comment, reading("read the comment", r.readComment, comment),
		tick, reading("read the tick", r.readTick, tick),
		edit, reading("read the edit", r.readEdit, edit),
		push, change, reading("read the PR", r.onPull(r.checkChange), change),
		reading("find the PR for its issue", r.findChange, issue, change),
		remark, thread, reply, reading("read the reply", r.onPull(r.checkReply), reply),
		answer, reading("read the PR's comment", r.onPull(r.checkChangeComment), answer),
		writing("add a commit", r.appendCommit, push),
		writing("edit the PR", r.editChange, change),
		reading("read the PR again", r.onPull(r.checkChange), change),
		reading("glance at the issue", r.watchIssue, issue),
		reading("glance at the PR", r.watchChange, issue, change),
		closeChange, reading("read the closed PR", r.onPull(checkClosed), closeChange),
		closeIssue, reading("find the closed issue by its label", r.findByLabel, closeIssue),
		unlabel, reading("find the closed issue without its label", r.findUnlabelled, unlabel),
		reading("read the issue's fate", r.readFate, closeIssue),
	}
}

func (r *rehearsal) perform(ctx context.Context, steps []*step) []report.Trial {
	var trials []report.Trial
	for _, s := range steps {
		trial := report.Trial{Name: s.name, Status: report.TrialSkipped}
		lacking := slices.IndexFunc(s.needs, func(need *step) bool { return !need.passed })
		switch {
		case ctx.Err() != nil:
			return trials
		case lacking >= 0:
			trial.Needs = s.needs[lacking].name
		default:
			r.env.Log.Log(ctx, report.Tick, "Trying to "+s.name)
			trial = r.try(ctx, s)
		}
		s.passed = trial.Status == report.TrialSame
		// What a step found after an interruption says nothing of the forge.
		if s.passed || ctx.Err() == nil {
			trials = append(trials, trial)
		}
	}
	return trials
}

func (r *rehearsal) try(ctx context.Context, s *step) report.Trial {
	trial := report.Trial{Name: s.name, Status: report.TrialSame}
	var found findings
	if s.write != nil {
		found.noError("the write", r.write(ctx, s.write))
	} else {
		lag := r.await(ctx, func() bool {
			found = nil
			found.noError("the read", s.read(ctx, &found))
			return found == nil
		})
		trial.LagSeconds = lag.Round(100 * time.Millisecond).Seconds()
	}
	if found != nil {
		trial.Status = report.TrialDiffers
		trial.Differences = found
	}
	return trial
}

// write lets a request that has begun come to its end. One that was cut off could take effect after the cleaning up.
func (r *rehearsal) write(ctx context.Context, write func(context.Context) error) (err error) {
	r.await(ctx, func() bool {
		err = write(context.WithoutCancel(ctx))
		return !errors.Is(err, forge.ErrDiffPending)
	})
	r.lastWrite = time.Now()
	return err
}

// await repeats a try until it succeeds, or the forge has had its time to show the last write.
// It returns how long after that write a repeat succeeded, and otherwise 0.
func (r *rehearsal) await(ctx context.Context, try func() bool) time.Duration {
	const longestPause = 4 * time.Second
	if try() {
		return 0
	}
	deadline := r.lastWrite.Add(r.patience)
	for pause := 250 * time.Millisecond; time.Now().Before(deadline); pause = min(2*pause, longestPause) {
		select {
		case <-ctx.Done():
			return 0
		case <-time.After(min(pause, time.Until(deadline))):
		}
		if try() {
			return time.Since(r.lastWrite)
		}
	}
	return 0
}
