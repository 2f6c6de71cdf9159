package forges

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// Label is a label that a repository defines.
type Label struct {
	Name string
	// Color is six hex digits.
	Color       string
	Description string

	id        int
	updatedAt time.Time
}

// DefineLabel adds a label to the repository, unless it has one of that name.
func (r *Repo) DefineLabel(l Label) {
	defer r.s.lock()()
	r.defineLabel(l)
}

// Labels returns the labels that the repository defines, oldest first.
func (r *Repo) Labels() []Label {
	defer r.s.rlock()()
	return slices.Clone(r.labels)
}

func (r *Repo) defineLabel(l Label) Label {
	if known := r.label(l.Name); known.id != 0 {
		return known
	}
	l.id = r.s.nextID()
	l.Color = cmp.Or(l.Color, "ededed")
	l.updatedAt = cmp.Or(l.updatedAt, r.s.now())
	r.labels = append(r.labels, l)
	return l
}

// label returns the zero Label when there is none of that name.
func (r *Repo) label(name string) Label {
	return first(r.labels, func(l Label) bool { return r.sameLabel(l.Name, name) })
}

func (r *Repo) searchLabels(text string) []Label {
	return filter(r.labels, func(l Label) bool { return containsFold(l.Name, text) })
}

func containsFold(s, part string) bool {
	return strings.Contains(strings.ToLower(s), strings.ToLower(part))
}

// sameLabel ignores letter case on GitHub only.
func (r *Repo) sameLabel(a, b string) bool {
	return a == b || r.s.Kind == GitHub && strings.EqualFold(a, b)
}

func (r *Repo) hasLabel(issue *Issue, name string) bool {
	return slices.ContainsFunc(issue.Labels, func(l string) bool { return r.sameLabel(l, name) })
}

// Label adds labels to an issue as actor, defining those that are new.
func (r *Repo) Label(number int, actor string, labels ...string) {
	defer r.s.lock()()
	r.addLabels(r.mustIssue(number), r.s.enrol(actor), r.s.tick(), labels)
}

// Unlabel takes a label off an issue as actor.
func (r *Repo) Unlabel(number int, actor, label string) {
	defer r.s.lock()()
	r.removeLabel(r.mustIssue(number), actor, label)
}

func (r *Repo) removeLabel(issue *Issue, actor, label string) {
	issue.Labels = slices.DeleteFunc(issue.Labels, func(l string) bool { return r.sameLabel(l, label) })
	r.record(issue, Event{Kind: Unlabelled, Actor: r.s.enrol(actor), At: r.s.tick(), Label: label})
}

func (r *Repo) addLabels(issue *Issue, actor string, at time.Time, labels []string) {
	for _, name := range labels {
		if !r.hasLabel(issue, name) {
			name = r.defineLabel(Label{Name: name, updatedAt: at}).Name
			issue.Labels = append(issue.Labels, name)
			r.record(issue, Event{Kind: Labelled, Actor: actor, At: at, Label: name})
		}
	}
}

// withLabels returns a change's labels with more added, and defines those that are new.
func (r *Repo) withLabels(labels, more []string) []string {
	for _, name := range more {
		name = r.defineLabel(Label{Name: name}).Name
		if !slices.Contains(labels, name) {
			labels = append(labels, name)
		}
	}
	return labels
}
