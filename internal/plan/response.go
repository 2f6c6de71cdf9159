package plan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"tatara/internal/forge"
	"tatara/internal/markdown"
	"tatara/internal/marker"
	"tatara/internal/survey"
)

// MaxReplies is the most replies that one response posts.
const MaxReplies = 30

// Response is what tatara does about one of its own proposals or changes. Its parts
// are written in the order of the fields, and each only once those before it are.
type Response struct {
	Repo   string `json:"repo"`
	Number int    `json:"number"`
	// OnChange says that Number is a PR's or an MR's.
	OnChange bool `json:"onChange,omitempty"`
	// Remarks are the maintainers' comments that it deals with, and Situation the state, if any.
	Remarks   []marker.Event `json:"remarks,omitempty"`
	Situation marker.Event   `json:"situation,omitempty"`

	Step     *Step     `json:"step,omitempty"`
	Lift     *Lift     `json:"lift,omitempty"`
	Revision *Revision `json:"revision,omitempty"`
	Replies  []Reply   `json:"replies,omitempty"`
	// Close ends a proposal.
	Close Ending `json:"close,omitempty"`
	// RepliesOwed leaves the remarks for a later response, which adds no commit of its own.
	RepliesOwed bool `json:"repliesOwed,omitempty"`
	// IfRepeated is as in a Decline.
	IfRepeated bool `json:"ifRepeated,omitempty"`
}

// Reply is a comment in a review thread or, with no Thread, in the conversation.
type Reply struct {
	Body   string `json:"body"`
	Thread string `json:"thread,omitempty"`
}

// Ending is why tatara closes its proposal.
type Ending string

// A proposal is Fixed when its fault went away, and Expired when nobody touched it.
const (
	Fixed   Ending = "fixed"
	Expired Ending = "expired"
)

// ID is the same for every response to the same events. Comments outrank the situation, which a commit changes.
func (r Response) ID() string {
	if len(r.Remarks) > 0 {
		return marker.ID(fmt.Sprint(r.Number, r.OnChange, r.Remarks))
	}
	return marker.ID(fmt.Sprint(r.Number, r.OnChange, r.Situation))
}

// Key tells the response from those in a project's other repositories.
func (r Response) Key() string { return r.Repo + " " + r.ID() }

// TryAgainHint ends a reply with which tatara gives up.
const TryAgainHint = "A maintainer's comment starts a new try."

// toRecord returns the events that would come up again unless they are recorded as seen.
func (r Response) toRecord() []marker.Event {
	switch {
	case r.Close != "" || r.RepliesOwed:
		return nil // until it is closed or answered, it must come up again
	case r.Step != nil || r.Situation == "":
		return r.Remarks
	}
	return append(slices.Clone(r.Remarks), r.Situation)
}

// Respond puts a response in the plan, in place of any earlier one, or says why not.
func (d *Draft) Respond(ctx context.Context, r Response) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	writes, err := d.admitResponse(ctx, r)
	if err == nil {
		d.plan.Response = &r
		d.writes = writes
	}
	return err
}

// TryResponse holds a response against the rules without adding it, and returns the paths that its step changes.
func (d *Draft) TryResponse(ctx context.Context, r Response) (paths []string, err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	writes, err := d.admitResponse(ctx, r)
	for _, w := range writes {
		paths = append(paths, w.Paths...)
	}
	return paths, err
}

func (d *Draft) admitResponse(ctx context.Context, r Response) ([]Write, error) {
	if err := d.checkResponseForm(r); err != nil {
		return nil, err
	}
	own, err := d.readOwn(ctx, r)
	if err != nil {
		return nil, err
	}
	recorded := r.toRecord()
	if len(recorded) > 0 && !slices.ContainsFunc(recorded, func(e marker.Event) bool { return !own.Saw(e) }) {
		return nil, Written{URL: own.url}
	}
	if !own.open {
		if r.Close != "" {
			return nil, Written{URL: own.url}
		}
		return nil, overtaken("%s is no longer open", own.ref)
	}
	var writes []Write
	for _, part := range []func(context.Context, Response, Own) ([]Write, error){d.admitStep, d.admitLift, d.admitRevision, d.admitReplies, d.admitClose} {
		more, err := part(ctx, r, own)
		if err != nil {
			return nil, err
		}
		writes = append(writes, more...)
	}
	writes = withRecord(writes, own, recorded)
	if len(writes) == 0 {
		return nil, Written{URL: own.url}
	}
	for _, w := range writes {
		if err := checkRendered(w); err != nil {
			return nil, err
		}
	}
	return writes, nil
}

func (d *Draft) checkResponseForm(r Response) error {
	events := slices.DeleteFunc(append(slices.Clone(r.Remarks), r.Situation), func(e marker.Event) bool { return e == "" })
	switch {
	case len(events) == 0 || slices.ContainsFunc(events, func(e marker.Event) bool { return !e.Valid() }):
		return errors.New(`"remarks" and "situation" must stay as tatara wrote them`)
	case r.OnChange && (r.Revision != nil || r.Close != "") || !r.OnChange && (r.Step != nil || r.Lift != nil):
		return errors.New("only a change takes a commit or is marked as ready, and only a proposal is revised or closed")
	case !slices.Contains([]Ending{"", Fixed, Expired}, r.Close):
		return fmt.Errorf(`"close" must be %s or %s`, Fixed, Expired)
	case len(r.Replies) > MaxReplies:
		return fmt.Errorf("there are %d replies, and the limit is %d: answer the rest in one, with no thread", len(r.Replies), MaxReplies)
	}
	return nil
}

func (d *Draft) readOwn(ctx context.Context, r Response) (Own, error) {
	if !r.OnChange {
		a, err := d.assignment(ctx, marker.Reply, r.Repo, r.Number)
		if err == nil && a.Marker().Kind != marker.Proposal {
			err = fmt.Errorf("%s is not a proposal that tatara wrote", a.Ref())
		}
		if err != nil {
			return Own{}, err
		}
		return OwnProposal(a), nil
	}
	repo, err := d.find(r.Repo, marker.Reply)
	if err != nil {
		return Own{}, err
	}
	if err := d.Writable(repo); err != nil {
		return Own{}, err
	}
	pull, err := d.rules.Facts.Pull(ctx, repo, r.Number)
	if err != nil {
		return Own{}, lookupError(repo.ChangeRef(r.Number), err)
	}
	if !pull.IsOwn() {
		return Own{}, fmt.Errorf("%s is not a change that tatara opened", pull.Ref())
	}
	return OwnChange(pull), nil
}

func (d *Draft) admitReplies(_ context.Context, r Response, own Own) ([]Write, error) {
	var writes []Write
	var threads []string
	for _, reply := range r.Replies {
		if err := d.checkText(field{"body", reply.Body, maxBody}); err != nil {
			return nil, err
		}
		known := reply.Thread == "" || slices.ContainsFunc(own.remarks, func(remark forge.Remark) bool { return remark.Thread == reply.Thread })
		if !known || slices.Contains(threads, reply.Thread) {
			return nil, errors.New("thread must be the id of one of the threads shown, or left out for the conversation; each takes one reply")
		}
		threads = append(threads, reply.Thread)
		// A closing remark is the same whatever led to it, so that no proposal gets two.
		m := marker.Marker{Kind: marker.Reply, ID: marker.ID(cmp.Or(string(r.Close), r.ID()), reply.Thread)}
		if own.repo.Posted(survey.Comments(own.remarks), m.ID) == "" {
			w := own.write(m)
			w.Thread = reply.Thread
			w.Body = m.String() + "\n\n" + strings.TrimRight(markdown.Inert(reply.Body), "\n") + "\n"
			writes = append(writes, w)
		}
	}
	return writes, nil
}

func (d *Draft) admitClose(_ context.Context, r Response, own Own) ([]Write, error) {
	if r.Close == "" {
		return nil, nil
	}
	if len(own.proposal.History.Reopenings) > 0 {
		return nil, overtaken("%s was reopened, so tatara leaves it open", own.ref)
	}
	w := own.write(marker.Marker{Kind: marker.Closing, ID: r.ID()})
	w.Labels = []string{marker.FixedLabel}
	w.Reason = forge.Completed
	if r.Close == Expired {
		if !own.Saw(ExpiryNotice(own.proposal)) {
			return nil, overtaken("%s was touched since the notice of its expiry", own.ref)
		}
		w.Labels = []string{marker.ExpiredLabel}
		w.Reason = forge.NotPlanned
	}
	return []Write{w}, nil
}

// withRecord has the last write record the events, so that they count as dealt with only once all is written.
func withRecord(writes []Write, own Own, events []marker.Event) []Write {
	if len(events) == 0 {
		return writes
	}
	if last := len(writes) - 1; last >= 0 && writes[last].Marker.Kind != marker.Commit {
		writes[last].Body = marker.WithSeen(writes[last].Body, events)
		return writes
	}
	receipt := own.write(marker.Marker{Kind: marker.Receipt})
	receipt.Events = events
	return append(writes, receipt)
}
