package activity

import (
	"tatara/internal/pipeline"
	"tatara/internal/plan"
)

// queue is what the builds of one run share.
type queue struct {
	maxOpen int
	// open counts tatara's changes that were open, or paid for and pending, when the run began. A preflight adds those that it hands over.
	open int
	// made holds the patches of this run's changes, by their issue's Ref.
	made map[string]plan.Patch
}

func newQueue(run *pipeline.Run) *queue {
	q := &queue{maxOpen: run.Config.PullRequests.MaxOpen, made: map[string]plan.Patch{}}
	for _, pending := range run.Pending {
		if pending.Change != nil {
			q.open++
		}
	}
	return q
}

// full says why no further approval is taken; it is empty while there is room.
func (q *queue) full() string {
	if err := plan.CheckMaxOpen(q.open+len(q.made), q.maxOpen); err != nil {
		return "Further approvals wait: " + err.Error() + "."
	}
	return ""
}
