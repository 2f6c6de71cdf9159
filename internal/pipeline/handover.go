package pipeline

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"tatara/internal/marker"
	"tatara/internal/report"
)

// Handover lists the items that the preflights of a job found ready for the model, in the order
// in which their activities run. The agent's job has neither the write token nor the state, so it
// can't tell by itself which items could not be published, or are paid for already.
type Handover []ticket

// ticket gives one item to one activity. The item's name is digested, so that scripts carry only plain words.
type ticket struct{ activity, item string }

func (t ticket) String() string { return t.activity + ":" + t.item }

var ticketForm = regexp.MustCompile(`^([a-z-]+):([0-9a-f]+)$`)

// ParseHandover reads what one or more preflights gave as `ready`, with white space between them.
func ParseHandover(text string) (Handover, error) {
	var handover Handover
	for word := range strings.FieldsSeq(text) {
		match := ticketForm.FindStringSubmatch(word)
		if match == nil {
			return nil, fmt.Errorf("%q is not an item that a preflight names: pass its output `ready` as it is", word)
		}
		handover = append(handover, ticket{activity: match[1], item: match[2]})
	}
	return handover, nil
}

func (r *Run) ticketFor(item Item) ticket {
	return ticket{activity: r.Definition.Name, item: marker.ID(item.Name())}
}

// handOver leaves an item to the job that follows a preflight.
func (r *Run) handOver(item Item) {
	r.offer()
	r.report.Ready = strings.TrimSpace(r.report.Ready + " " + r.ticketFor(item).String())
	r.note("There is work for the model: " + item.Name() + ".")
}

// concludePreflight lets the work that is left for the model, if there is any, name the run's outcome.
func (r *Run) concludePreflight() {
	if r.report.Ready != "" {
		r.report.Outcome = report.Ready
		r.handOverKey()
	}
}

// wasHandedWork reports whether a preflight left an item to this run.
func (r *Run) wasHandedWork() bool {
	return slices.ContainsFunc(r.Only, func(t ticket) bool { return t.activity == r.Definition.Name })
}

// mayTake reports whether the handover, if the run has one, gives it an item. Of two activities that have
// the same item only the first takes it: its plan is not applied yet, and may undo the reason for the second's.
func (r *Run) mayTake(item Item) bool {
	if len(r.Only) == 0 {
		return true
	}
	own := r.ticketFor(item)
	if !slices.Contains(r.Only, own) {
		r.Log.Info(item.Name() + " is left out, since the preflight did not find it ready")
		return false
	}
	first := r.Only[slices.IndexFunc(r.Only, func(t ticket) bool { return t.item == own.item })]
	if first != own {
		r.Warn("%s waits for the next run, since %s deals with it in this one", item.Name(), first.activity)
	}
	return first == own
}
