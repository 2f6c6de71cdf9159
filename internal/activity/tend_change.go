package activity

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"sync/atomic"

	"tatara/internal/forge"
	"tatara/internal/pipeline"
	"tatara/internal/plan"
	"tatara/internal/prompt"
	"tatara/internal/survey"
	"tatara/internal/workspace"
)

// mostRepairs is how often tatara mends red CI with no word from a maintainer.
const mostRepairs = 3

func changesDue(ctx context.Context, run *pipeline.Run, pulls []survey.Pull) []due {
	var queue []due
	for _, pull := range pulls {
		item, err := changeDue(ctx, run, pull)
		if err != nil {
			run.Warn("%s waits for the next run: %v", pull.Ref(), err)
		}
		if item != nil {
			queue = append(queue, due{item, pull.CreatedAt})
		}
	}
	return queue
}

// changeDue gives a change at most one item: remarks and trouble come before the end of its time as a draft.
func changeDue(ctx context.Context, run *pipeline.Run, pull survey.Pull) (pipeline.Item, error) {
	if pull.Draft && plan.Unheard.IsIn(pull.Body) {
		informed, err := withUnheard(ctx, pull)
		if plan.PutOff(err) {
			return nil, err
		}
		if len(plan.OwnChange(informed).Respond("").Remarks) > 0 {
			return mendingDue(run, informed), nil
		}
	}
	if item := mendingDue(run, pull); item != nil {
		return item, nil
	}
	return liftDue(ctx, run, pull), nil
}

func mendingDue(run *pipeline.Run, pull survey.Pull) pipeline.Item {
	own := plan.OwnChange(pull)
	events := own.Respond(own.Trouble())
	if own.Saw(events.Situation) {
		events.Situation = ""
	}
	switch {
	case len(events.Remarks) > 0:
	case events.Situation == "" || own.LeftToPerson():
		return nil
	case !pull.Conflicts && own.Repairs() >= mostRepairs:
		events.Situation = own.Stop()
		return announce(run, pull.Ref(), events, fmt.Sprintf("CI is still red after %d repairs, so tatara has stopped. %s", mostRepairs, plan.TryAgainHint))
	}
	return &mending{tending: tending{run: run, ref: pull.Ref(), events: events}, pull: pull, own: own}
}

// mending adds a commit or replies to a change that is red, conflicts or has new remarks.
type mending struct {
	tending
	pull survey.Pull
	own  plan.Own

	// takenOver is set when a person has amended a commit, and nobody has asked for anything.
	takenOver bool
	editor    *editor
	// merge is the commit of the base that is merged into the checkout, if one is.
	merge     string
	conflicts []string
	// These are set when the agent calls an unfinished draft finished, and when its last accepted edits pass the issue's proof.
	finished, proofPassed atomic.Bool
}

func (m *mending) Close()      { m.editor.close() }
func (m *mending) asked() bool { return len(m.events.Remarks) > 0 }

func (m *mending) Admit(ctx context.Context, space *workspace.Workspace) error {
	if err := m.start(space); err != nil {
		return err
	}
	m.editor = &editor{run: m.run, space: space, repo: m.repo, source: m.pull.Source()}
	if m.asked() {
		return nil
	}
	// A commit that a person amended still has tatara's message, so only git can tell.
	allOwn, err := space.AllOwn(ctx, m.pull.Source(), m.pull.BaseHead)
	if err != nil {
		return err
	}
	if !allOwn {
		m.takenOver = true
		return nil
	}
	if err := checkPush(ctx, m.run, m.repo, m.pull.Branch); err != nil {
		return err
	}
	if !m.pull.Conflicts || m.run.PrintPrompt != nil {
		return nil
	}
	// Only a merge tells whether a conflict needs the model.
	if err := m.checkOut(ctx); err != nil {
		return err
	}
	if m.merge == "" {
		return pipeline.ErrNothingToDo // the forge has not yet seen the last merge
	}
	return nil
}

func (m *mending) NeedsModel() bool { return m.asked() || !m.takenOver && !m.resolvedByGit() }

func (m *mending) resolvedByGit() bool {
	return m.pull.Conflicts && m.merge != "" && len(m.conflicts) == 0
}

var (
	// asksForBase matches a wish to have the branch brought up to date, and refusesBase the opposite.
	asksForBase = regexp.MustCompile(`(?i)\brebase\b|\b(merge|pull)( in)?( the)?( latest)? \W?(main|master|develop|base|upstream)\b|\b(update|sync)( the| this| your)? branch\b`)
	refusesBase = regexp.MustCompile(`(?i)\b(no need to|don.t|do not|never|without)( \w+){0,2} (rebas|merg|pull|updat|sync)`)
)

func (m *mending) Brief(ctx context.Context) (pipeline.Turn, error) {
	if !m.NeedsModel() {
		return pipeline.Turn{}, nil
	}
	if m.run.PrintPrompt == nil {
		if err := m.checkOut(ctx); err != nil {
			return pipeline.Turn{}, err
		}
		if err := m.editor.equip(ctx); err != nil {
			return pipeline.Turn{}, err
		}
	}
	work, err := m.describe(ctx)
	if err != nil {
		return pipeline.Turn{}, err
	}
	turn := m.editor.turn(m.draft)
	turn.Tools = append(turn.Tools, replyTool.With(m.reply), changeSummary.With(m.summarize))
	if plan.Unfinished.IsIn(m.pull.Body) {
		turn.Tools = append(turn.Tools, markFinished.With(m.markFinished))
	}
	turn.Prompt, err = prompt.Build(m.run.Definition.Name, m.run.About(), work)
	return turn, err
}

// checkOut checks the branch out and merges its base where that is due, unless Admit has done so.
func (m *mending) checkOut(ctx context.Context) error {
	if m.merge != "" {
		return nil
	}
	if err := m.editor.checkOut(ctx); err != nil {
		return err
	}
	return m.mergeBase(ctx)
}

func (m *mending) mergeBase(ctx context.Context) (err error) {
	wanted := slices.ContainsFunc(m.pull.Remarks, func(r forge.Remark) bool {
		return m.own.IsNew(r) && asksForBase.MatchString(r.Body) && !refusesBase.MatchString(r.Body)
	})
	if !m.pull.Conflicts && !wanted || m.own.Committed(m.events) {
		return nil
	}
	m.conflicts, err = m.space.Merge(ctx, m.pull.Source(), m.pull.BaseHead)
	if errors.Is(err, workspace.ErrMerged) {
		return nil
	}
	m.merge = m.pull.BaseHead
	return err
}

func (m *mending) describe(ctx context.Context) (prompt.Repair, error) {
	pull := m.pull
	paths, err := m.space.Paths(ctx, pull.Source())
	if err != nil {
		return prompt.Repair{}, err
	}
	work := prompt.Repair{
		Ref: m.ref, Title: pull.Title, Body: pull.Body, Folder: pull.Source().Folder, Base: pull.Base, Issue: m.repo.Ref(pull.Issue()),
		Asked: m.asked(), Committed: m.own.Committed(m.events), Merged: m.merge != "", Conflicts: m.conflicts, Notes: m.editor.notes,
		Home: prompt.HomeOf(m.repo, paths),
	}
	if conversation := m.own.Conversation(); len(conversation) > 0 {
		work.Remarks = prompt.Remarks(conversation, m.own.IsNew, work.Home.Shown)
	}
	work.MayChangeCI, err = m.draft.MayChangeCI(ctx, pull)
	if err != nil || pull.CI != forge.CIFailure {
		return work, err
	}
	work.BaseFailures = m.repo.Main.Failed
	jobs, err := m.repo.FailedJobs(ctx, pull.Number)
	for i, job := range jobs {
		jobs[i].Log = m.run.Secrets.Mask(job.Log)
		// A repair without its log would be paid for and blind.
		if plan.PutOff(job.LogErr) {
			err = job.LogErr
		}
	}
	work.Failures = prompt.Failures(m.ref, jobs)
	if !plan.PutOff(err) {
		err = nil
	}
	return work, err
}

func (m *mending) step(w work) *plan.Step {
	return &plan.Step{Parent: m.pull.Head, Merge: m.merge, Title: w.title, Body: w.body, Patch: w.patch, Repair: !m.asked() && !m.pull.Conflicts}
}

func (m *mending) summarize(ctx context.Context, in summaryInput) (string, error) {
	if m.own.Committed(m.events) {
		return "", errors.New("the commit for these remarks is pushed already: only reply")
	}
	var paths []string
	err := m.editor.summarize(ctx, in.Title, in.Body, func(offered work) (err error) {
		if err := m.draft.CheckSummary(in.Title, in.Body); err != nil {
			return err
		}
		step := m.step(offered)
		if len(offered.patch) == 0 && m.merge == "" {
			step = nil
		}
		paths, err = m.amend(ctx, func(r *plan.Response) { r.Step = step })
		return err
	})
	if err != nil {
		return "", err
	}
	return "Accepted. It becomes one commit when you end your turn. " + prompt.Changed(paths) + m.retest(ctx), nil
}

func (m *mending) Conclude(ctx context.Context, ending pipeline.Ending) pipeline.Conclusion {
	if m.takenOver {
		return m.conclusion(ending) // a receipt, so that no later run fetches the same head
	}
	if conclusion, ok := m.unanswered(ending); ok {
		return conclusion
	}
	if ending.Err != nil && m.asked() {
		// The commit is whole, but the replies may not be. The next run writes only those.
		m.response.Replies = nil
		m.response.RepliesOwed = true
		return m.conclusion(ending)
	}
	if err := m.takeUnsummarized(context.WithoutCancel(ctx), ending.LastWords); err != nil {
		return pipeline.Conclusion{Plan: m.draft.Plan(ending.LastWords), Err: refusedChange{err}}
	}
	m.response.Lift = m.lift()
	step := m.response.Step
	silent := len(m.response.Replies) == 0
	switch {
	case step != nil && m.asked() && silent:
		m.say("Done in a new commit: " + step.Title + "\n\n" + step.Body)
	case step == nil && m.asked() && (silent || m.pull.Conflicts):
		m.response.Situation = "" // the remarks are dealt with, and the trouble gets a turn of its own
	case step == nil && silent:
		m.say(cmp.Or(m.draft.Plan(ending.LastWords).Note, "tatara found nothing to change.") + "\n\n" + plan.TryAgainHint)
	}
	return m.conclusion(ending)
}

// takeUnsummarized makes the step where the agent gave no summary: of its edits, or of a conflict that git resolved alone.
func (m *mending) takeUnsummarized(ctx context.Context, lastWords string) error {
	left, err := m.editor.result(ctx, lastWords)
	if err != nil || left.summarized || m.own.Committed(m.events) {
		return err
	}
	if len(left.patch) == 0 && !m.resolvedByGit() {
		return nil
	}
	left.title = plan.UntitledStep
	if m.merge != "" {
		left.title = "Merge " + m.pull.Base + " into " + m.pull.Branch
	}
	_, err = m.amend(ctx, func(r *plan.Response) { r.Step = m.step(left) })
	if err != nil && !plan.Faulty(err) {
		m.response.Step = m.step(left) // the review before the writes tries the rules again
		return nil
	}
	return err
}
