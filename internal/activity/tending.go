package activity

import (
	"context"
	"slices"
	"strings"
	"sync"

	"tatara/internal/agent"
	"tatara/internal/pipeline"
	"tatara/internal/plan"
	"tatara/internal/survey"
	"tatara/internal/tools"
	"tatara/internal/workspace"
	"tatara/internal/writeback"
)

var replyTool = tools.Declare[plan.Reply]("reply", tools.Acts,
	"Reply in a review thread, by its id, or with no thread in the conversation. It is posted when you end your turn; a second reply to one thread replaces the first.")

// tending is what every item of a follow-up has: one of tatara's proposals or changes, and a response that grows.
type tending struct {
	run *pipeline.Run
	ref string
	// events is the response with nothing in it yet.
	events plan.Response

	repo  *survey.Repo
	space *workspace.Workspace
	draft *plan.Draft

	mu       sync.Mutex
	response plan.Response
}

func (t *tending) Name() string { return t.ref }
func (t *tending) Key() string  { return t.events.Key() }

// start gives the item its workspace, and its repository as the latest survey has it.
func (t *tending) start(space *workspace.Workspace) (err error) {
	t.space = space
	t.draft = t.run.NewDraft(writeback.Facts{Space: space})
	t.response = t.events
	t.repo, err = t.run.Project.Find(t.events.Repo)
	return err
}

// amend changes the response, if the rules admit the result. It returns the paths that the response's commit changes.
func (t *tending) amend(ctx context.Context, change func(*plan.Response)) ([]string, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	amended := t.response
	amended.Replies = slices.Clone(amended.Replies)
	change(&amended)
	paths, err := t.draft.TryResponse(ctx, amended)
	err = unlessWritten(err)
	if err == nil {
		t.response = amended
	}
	return paths, err
}

func (t *tending) reply(ctx context.Context, reply plan.Reply) (string, error) {
	reply.Thread = strings.TrimSpace(reply.Thread)
	_, err := t.amend(ctx, func(r *plan.Response) {
		r.Replies = append(slices.DeleteFunc(r.Replies, func(earlier plan.Reply) bool { return earlier.Thread == reply.Thread }), reply)
	})
	return "Accepted. It is posted when you end your turn.", err
}

// say adds tatara's own words to the reply in the conversation.
func (t *tending) say(words string) {
	words = t.run.Secrets.Mask(words)
	at := slices.IndexFunc(t.response.Replies, func(r plan.Reply) bool { return r.Thread == "" })
	if at < 0 {
		t.response.Replies = append(t.response.Replies, plan.Reply{Body: words})
		return
	}
	t.response.Replies[at].Body += "\n\n" + words
}

// conclusion puts the response in a plan. The review before the writes holds it to the rules.
func (t *tending) conclusion(ending pipeline.Ending) pipeline.Conclusion {
	p := t.draft.Plan(ending.LastWords)
	p.Response = new(t.response)
	return pipeline.Conclusion{Plan: p, Err: ending.Err}
}

// unanswered reports whether a turn's end leaves the events for another try: it failed,
// or it missed something and then said nothing.
func (t *tending) unanswered(ending pipeline.Ending) (pipeline.Conclusion, bool) {
	r := t.response
	if r.Step != nil || r.Revision != nil || r.Close != "" {
		return pipeline.Conclusion{}, false // that was paid for, and is whole
	}
	err := ending.Err
	if err == nil && ending.Incomplete && len(r.Replies) == 0 {
		err = errIncomplete
	}
	return pipeline.Conclusion{Plan: t.draft.Plan(ending.LastWords), Err: err}, err != nil
}

// GiveUp says why, once. The events then count as dealt with, and a maintainer's next comment starts a new try.
func (t *tending) GiveUp(_ context.Context, failure pipeline.Failure) (plan.Plan, error) {
	if t.draft == nil {
		return plan.Plan{}, failure.Err
	}
	t.response = t.events
	t.response.IfRepeated = failure.IfRepeated
	cause := explain(failure)
	if agent.RanOut(failure.Err) {
		cause = "The agent ran out of time or budget: ask for less at once, or raise `agent.timeout` or `agent.maxBudgetUSD`."
	}
	t.say(plan.Explain("tatara could not follow up here. "+cause+" "+plan.TryAgainHint, t.run.CI.RunURL))
	return t.conclusion(pipeline.Ending{}).Plan, nil
}

// announcement is an item whose response needs no model and no clone.
type announcement struct{ tending }

func announce(run *pipeline.Run, ref string, events plan.Response, words string) *announcement {
	events.Remarks = nil // they still get their own answer
	events.Replies = []plan.Reply{{Body: words}}
	return &announcement{tending{run: run, ref: ref, events: events}}
}

func (a *announcement) Close() {}

func (a *announcement) Admit(_ context.Context, space *workspace.Workspace) error {
	return a.start(space)
}

func (a *announcement) NeedsModel() bool { return false }

func (a *announcement) Brief(context.Context) (pipeline.Turn, error) {
	return pipeline.Turn{}, nil
}

func (a *announcement) Conclude(_ context.Context, ending pipeline.Ending) pipeline.Conclusion {
	return a.conclusion(ending)
}
