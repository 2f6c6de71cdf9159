package forges

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"tatara/internal/dev/standin/forges/prose"
)

// ChangeState is where a PR or MR stands.
type ChangeState string

// The states of a change. The empty one means ChangeOpen.
const (
	ChangeOpen   ChangeState = "open"
	ChangeMerged ChangeState = "merged"
	ChangeClosed ChangeState = "closed"
)

// Change is a PR or MR to add, or a snapshot of one. Only Title is required.
type Change struct {
	Number int
	Title  string
	Body   string
	Author string
	// Branch is created, with one commit, unless it exists. It defaults to "change-<Number>".
	Branch string
	// Fork says that Branch is in another repository. The commit is then kept on "fork/<Number>".
	Fork bool
	// Base defaults to the default branch.
	Base   string
	State  ChangeState
	Draft  bool
	Labels []string
	// Reviewers are logins, and GitHub's teams as "organisation/team".
	Reviewers []string
	// CI is short for Jobs with one job, "test", of that status. With neither there is no CI.
	CI   Status
	Jobs []Job

	CreatedAt, ClosedAt time.Time

	// The server fills in the rest.

	URL  string
	Head string
	// Closes lists, as "path#number", the issues that its text would close.
	Closes []string
	// mentions lists the issues that its text has ever named: an edit takes no entry out of their timelines.
	mentions []string
	remarks  []*Remark
	// converted is set once someone has turned it into a draft.
	converted bool
	// lastBase is the base's tip when the change was added or finished.
	lastBase string
	// conflictedHead is a head that the forge takes to conflict, whatever git says.
	conflictedHead string
	// unchecked is set while it is not known whether the change conflicts. A read can clear it.
	unchecked *atomic.Bool
	id        int
	repo      *Repo
}

// AddChange adds a PR or MR as it is given, and returns its snapshot.
// One that is added as merged leaves the default branch and the issues alone.
func (r *Repo) AddChange(spec Change) Change {
	defer r.s.lock()()
	return r.addChange(spec).snapshot()
}

func (r *Repo) addChange(c Change) *Change {
	c.id, c.repo = r.s.nextID(), r
	c.Number = r.nextNumber(c.Number, r.lastChange(), r.lastIssue())
	c.URL = r.URL + r.s.dialect.changePath + strconv.Itoa(c.Number)
	c.Author, c.State, c.Base = r.s.enrol(c.Author), cmp.Or(c.State, ChangeOpen), r.branch(c.Base)
	c.Branch = cmp.Or(c.Branch, "change-"+strconv.Itoa(c.Number))
	c.CreatedAt = r.s.stamp(cmp.Or(c.CreatedAt, c.ClosedAt))
	if c.State != ChangeOpen {
		c.ClosedAt = r.s.stamp(c.ClosedAt)
	}
	if c.Head = r.git.Head(c.source()); c.Head == "" {
		files := map[string]string{fmt.Sprintf("change-%d.txt", c.Number): c.Title + "\n"}
		c.Head = r.commit(c.source(), Commit{Author: c.Author, Message: c.Title, Files: files})
	}
	c.lastBase = r.Head(c.Base)
	c.unchecked = new(atomic.Bool)
	c.Closes = r.closedByChange(c.Title, c.Body)
	c.mentions = r.resolve(prose.Mentioned(c.Title + "\n" + c.Body))
	c.Labels = r.withLabels(nil, c.Labels)
	if c.CI != "" && len(c.Jobs) == 0 {
		c.Jobs = []Job{{Name: "test", Status: c.CI}}
	}
	if len(c.Jobs) > 0 {
		r.addRun(Run{Trigger: ByChange, Branch: c.source(), Jobs: c.Jobs})
	}
	r.changes = append(r.changes, &c)
	return &c
}

func (r *Repo) lastChange() int {
	if len(r.changes) == 0 {
		return 0
	}
	return r.changes[len(r.changes)-1].Number
}

func (r *Repo) change(number int) *Change {
	return first(r.changes, func(c *Change) bool { return c.Number == number })
}

func (r *Repo) mustChange(number int) *Change {
	c := r.change(number)
	if c == nil {
		panic(fmt.Sprintf("stand-in forge: %s has no change %d", r.Path, number))
	}
	return c
}

// onChange finds the PR or MR that a route names.
func onChange(handle func(*call, *Change) reply) func(*call) reply {
	return func(c *call) reply {
		change := c.repo.change(c.number("number"))
		if change == nil {
			return statusFailure(http.StatusNotFound)
		}
		return handle(c, change)
	}
}

func (r *Repo) openChangeFrom(branch, base string) *Change {
	return first(r.changes, func(c *Change) bool { return c.State == ChangeOpen && c.source() == branch && c.Base == base })
}

// source is the branch of this repository that holds the change's commits.
func (c *Change) source() string {
	if c.Fork {
		return "fork/" + strconv.Itoa(c.Number)
	}
	return c.Branch
}

// head follows the branch for as long as the change is open.
func (c *Change) head() string {
	if c.State == ChangeOpen {
		return cmp.Or(c.repo.git.Head(c.source()), c.Head)
	}
	return c.Head
}

func (c *Change) updatedAt() time.Time { return cmp.Or(c.ClosedAt, c.CreatedAt) }

func (c *Change) mergedAt() time.Time {
	if c.State == ChangeMerged {
		return c.ClosedAt
	}
	return time.Time{}
}

func (c *Change) snapshot() Change {
	s := *c
	s.Head, s.Jobs, s.Closes, s.repo = c.head(), slices.Clone(c.Jobs), slices.Clone(c.Closes), nil
	s.Labels = slices.Clone(c.Labels)
	s.Reviewers = slices.Clone(c.Reviewers)
	return s
}

// Changes returns snapshots of all PRs or MRs, by rising number.
func (r *Repo) Changes() []Change {
	defer r.s.rlock()()
	return mapped(r.changes, (*Change).snapshot)
}

// EditChangeBody replaces the description of a PR or MR, and with it the issues that it closes.
func (r *Repo) EditChangeBody(number int, body string) {
	defer r.s.lock()()
	r.mustChange(number).setBody(body)
}

func (c *Change) setBody(body string) {
	c.Body = body
	c.Closes = c.repo.closedByChange(c.Title, body)
	c.mentions = slices.Concat(c.mentions, c.repo.resolve(prose.Mentioned(body)))
}

// CloseChange closes a PR or MR without a merge. Its branch stays.
func (r *Repo) CloseChange(number int) {
	defer r.s.lock()()
	r.finish(number, ChangeClosed)
}

// Merge merges a PR or MR into the default branch as actor, and closes the issues that its text closes.
func (r *Repo) Merge(number int, actor string) {
	defer r.s.lock()()
	c := r.finish(number, ChangeMerged)
	merge := Commit{Author: r.s.enrol(actor), Message: "Merge " + c.Branch}
	must(c, r.git.Merge(c.Head, merge, c.ClosedAt))
	for _, other := range r.s.repos {
		for _, issue := range other.issues {
			if !issue.Closed && c.closes(issue) {
				other.closeIssue(issue, Completed, Event{Actor: actor, At: c.ClosedAt, by: c})
			}
		}
	}
}

func (r *Repo) finish(number int, state ChangeState) *Change {
	c := r.change(number)
	if c == nil || c.State != ChangeOpen {
		panic(fmt.Sprintf("stand-in forge: %s has no open change %d", r.Path, number))
	}
	c.Head = c.head()
	c.lastBase = r.Head(c.Base)
	c.State, c.ClosedAt = state, r.s.tick()
	return c
}

func (c *Change) closes(issue *Issue) bool {
	return len(c.Closes) > 0 && c.Base == c.repo.spec.DefaultBranch && slices.Contains(c.Closes, issueName(issue.Repo, issue.Number))
}

// closers returns the changes, in any state, that close an issue and that an account can see.
func (s *Server) closers(issue *Issue, a Account) []*Change {
	return s.visibleChanges(a, func(c *Change) bool { return c.closes(issue) })
}

// mentioners returns the changes, in any state, that have mentioned an issue and that an account can see.
func (s *Server) mentioners(issue *Issue, a Account) []*Change {
	return s.visibleChanges(a, func(c *Change) bool { return slices.Contains(c.mentions, issueName(issue.Repo, issue.Number)) })
}

func (s *Server) visibleChanges(a Account, keep func(*Change) bool) []*Change {
	var found []*Change
	for _, r := range s.repos {
		found = append(found, filter(r.changes, func(c *Change) bool { return keep(c) && r.shows(a, ChangesPart) })...)
	}
	return found
}
