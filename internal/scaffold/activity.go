package scaffold

import (
	"slices"
	"strings"
)

// Activity is a command of tatara that the jobs run on a schedule.
type Activity struct {
	Name string
	// Cron should avoid minute 0, when forges delay or drop runs.
	Cron string
	// When is Cron in words, such as "every weekday".
	When string
	// Before, in place of a Cron, names the activity whose job runs this one first, with the rights
	// that it has anyway. A job runs at most two activities.
	Before string
	// Args follow the name on the command line. Each is a word that a shell takes as it is.
	Args []string
	// Edits is set when the agent changes code. The job then needs the right to push, and
	// either the sandbox or the two-job form, which passes --preflight.
	Edits bool
	// Focus is set for an activity that proposes. Its job takes a focus.
	Focus bool
	// Proves is set for an activity that its job lets run proofs.
	Proves bool
}

// Command is what follows `tatara` in the activity's job.
func (a Activity) Command() string {
	return strings.Join(slices.Concat([]string{a.Name}, a.Args), " ")
}

type activities []Activity

// job is an activity that has a schedule of its own.
type job struct {
	Activity
	// First names the activity that runs before it, if there is one.
	First string
}

type jobs []job

// Scheduled returns the activities that have a job.
func (all activities) Scheduled() jobs {
	first := map[string]string{}
	for _, activity := range all {
		first[activity.Before] = activity.Name
	}
	var scheduled jobs
	for _, activity := range all {
		if activity.Before == "" {
			scheduled = append(scheduled, job{Activity: activity, First: first[activity.Name]})
		}
	}
	return scheduled
}

// Editing returns the jobs that change code.
func (all jobs) Editing() jobs {
	return slices.DeleteFunc(slices.Clone(all), func(j job) bool { return !j.Edits })
}

// Reading returns the jobs that change no code.
func (all jobs) Reading() jobs {
	return slices.DeleteFunc(slices.Clone(all), func(j job) bool { return j.Edits })
}

// Names joins the jobs' names.
func (all jobs) Names(separator string) string {
	var names []string
	for _, j := range all {
		names = append(names, j.Name)
	}
	return strings.Join(names, separator)
}
