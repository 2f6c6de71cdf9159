package forges

import (
	"slices"
	"strings"
)

// The changes in this file move no date on the issues that they take away or alter, as on the real forges.

// DeleteIssue removes an issue, as an admin can. Unlike the real forges, the stand-in gives the highest number out again.
func (r *Repo) DeleteIssue(number int) {
	defer r.s.lock()()
	r.deleteIssue(number)
}

func (r *Repo) deleteIssue(number int) {
	r.issues = slices.DeleteFunc(r.issues, func(i *Issue) bool { return i.Number == number })
}

// TransferIssue moves an issue to another repository, where it has a new number and its old date of creation.
func (r *Repo) TransferIssue(number int, to *Repo) {
	defer r.s.lock()()
	moved := r.mustIssue(number).snapshot()
	r.deleteIssue(number)
	moved.Number = 0
	moved.UpdatedAt = r.s.tick()
	to.addIssue(moved)
}

// SetConfidential hides a GitLab issue from queries for those that are not confidential, or shows it again.
func (r *Repo) SetConfidential(number int, confidential bool) {
	defer r.s.lock()()
	issue := r.mustIssue(number)
	issue.Confidential = confidential
	issue.UpdatedAt = r.s.tick()
}

// RenameLabel renames a label on all its issues. It does nothing if the label is unknown or the new name is taken.
func (r *Repo) RenameLabel(from, to string) {
	defer r.s.lock()()
	at := slices.IndexFunc(r.labels, func(l Label) bool { return l.Name == from })
	if at < 0 || r.label(to).id != 0 {
		return
	}
	r.labels[at].Name = to
	r.labels[at].updatedAt = r.s.tick()
	for _, issue := range r.issues {
		if i := slices.Index(issue.Labels, from); i >= 0 {
			issue.Labels[i] = to
		}
	}
}

// DeleteLabel takes a label from the repository and all its issues.
func (r *Repo) DeleteLabel(name string) {
	defer r.s.lock()()
	r.labels = slices.DeleteFunc(r.labels, func(l Label) bool { return l.Name == name })
	for _, issue := range r.issues {
		issue.Labels = slices.DeleteFunc(issue.Labels, func(l string) bool { return l == name })
	}
}

// SetVisibility changes who can see the repository, and which of its parts GitLab keeps for members.
func (r *Repo) SetVisibility(visibility Visibility, membersOnly Part) {
	defer r.s.lock()()
	r.spec.Visibility = visibility
	r.spec.MembersOnly = membersOnly
}

// SetIssuesOff turns the repository's issues off, or on again.
func (r *Repo) SetIssuesOff(off bool) {
	defer r.s.lock()()
	r.spec.IssuesOff = off
}

// Rename moves the repository to a new path. The old one redirects.
func (r *Repo) Rename(path string) {
	defer r.s.lock()()
	url := r.s.URL + "/" + path
	for _, issue := range r.issues {
		issue.Repo = path
		issue.URL = url + strings.TrimPrefix(issue.URL, r.URL)
	}
	r.Path = path
	r.URL = url
	r.s.byPath[strings.ToLower(path)] = r
}
