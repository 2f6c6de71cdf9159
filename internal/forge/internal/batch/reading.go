package batch

import (
	"cmp"
	"slices"

	"tatara/internal/fault"
	"tatara/internal/forge"
	"tatara/internal/forge/transport"
)

// reading is one repository's survey under way.
type reading struct {
	state  forge.State
	repoID string
	// issues holds the open ones first, and then the lists of closed ones.
	issues []*issueList
	// oldest reads a long list of open issues from its other end.
	oldest  *issueList
	changes *changeList
	// update is set while it is not known which lists an earlier survey's memo can fill.
	update   *update
	reported bool
}

func (r *reading) done() bool {
	if r.state.Err != nil {
		return true
	}
	begun := r.changes != nil
	return begun && r.update == nil && r.changes.done && !slices.ContainsFunc(r.issues, func(l *issueList) bool { return !l.done })
}

func (r *reading) begin(overview Overview, first FirstPages) {
	if overview.Err != nil {
		r.state.Err = transport.Describe(overview.Err, "reading %s", r.state.Path)
		return
	}
	r.state.Repo = overview.Repo
	r.repoID = overview.RepoID
	r.state.Commenters = overview.Commenters
	if first.MainCI {
		r.state.Main = overview.Main
	}
	r.changes = &changeList{Key: first.Changes.Key, shrink: first.Shrink}
	r.changes.Key.Path = overview.Repo.Path
	if !first.Changes.Key.Glance {
		r.changes.Limit = forge.ChangesPerRepo
	}
	if first.Changes.Size == 0 {
		overview.Changes = Page[forge.Change]{}
	}
	r.changes.Add(overview.Changes)

	lists := beginLists(overview, first)
	if r.update != nil {
		lists = r.update.begin(overview, lists)
	}
	r.addLists(lists)
	r.advance()
}

// beginLists starts a list for each ask, with what the overview answered.
func beginLists(overview Overview, first FirstPages) []*issueList {
	lists := make([]*issueList, len(first.Issues))
	for i, ask := range first.Issues {
		lists[i] = &issueList{Key: ask.Key, shrink: first.Shrink}
		if ask.Key.Author != "" {
			lists[i].Limit = forge.ClosedByBot
		}
		switch {
		case i >= len(overview.Issues):
		case ask.Size == 0 && overview.Issues[i].Total > 0:
			lists[i].Total = overview.Issues[i].Total
			lists[i].done = first.UnreadFrom > 0 && lists[i].Total >= first.UnreadFrom
		default:
			lists[i].Add(overview.Issues[i])
		}
	}
	return lists
}

// addLists makes lists the repository's own.
func (r *reading) addLists(lists []*issueList) {
	for _, list := range lists {
		list.Key.Path = r.state.Path
		switch {
		case !r.state.IssuesEnabled:
			*list = issueList{Key: list.Key, done: true}
		case list.Limit == 0 && list.Total > forge.MaxIssuesPerRepo:
			list.Add(Page[forge.Issue]{Err: fault.Final.Errorf("there are %d, and the limit is %d", list.Total, forge.MaxIssuesPerRepo)})
		}
	}
	r.issues = append(r.issues, lists...)
}

// advance decides, after some pages have come, what is left to read.
func (r *reading) advance() {
	if r.update != nil {
		if !r.update.done() {
			return
		}
		r.update.fill(r.issues)
		r.update = nil
	}
	if len(r.issues) == 0 || r.issues[0].done || r.issues[0].Key != (IssueList{Path: r.state.Path, State: Open}) {
		return
	}
	switch open := r.issues[0]; {
	case r.oldest != nil:
		meet(open, r.oldest, func(issue forge.Issue) int { return issue.Number })
	case open.Total-len(open.Items) > 2*PageSize:
		r.oldest = &issueList{Key: IssueList{Path: open.Key.Path, State: Open, OldestFirst: true}, shrink: open.shrink}
	}
}

// finish fills in the state. The lists keep their own copies of the issues, for the memo.
func (r *reading) finish() {
	state := &r.state
	var err error
	for _, list := range r.issues {
		err = cmp.Or(err, list.Err)
		list.Items = NewestFirst(list.Items)
		issues := list.Items
		if list.Key.Author != "" {
			issues = writtenBy(slices.Clone(issues), forge.Bot{list.Key.Author})
		}
		if list.Key.State == Open {
			state.Issues = append(state.Issues, issues...)
		} else {
			state.Closed = append(state.Closed, issues...)
		}
	}
	state.Issues = NewestFirst(state.Issues)
	state.Closed = NewestFirst(state.Closed)
	state.IssuesErr = transport.Describe(err, "reading the issues of %s", state.Path)

	state.Changes = r.changes.Items
	state.OpenChanges = r.changes.Total
	for i := range state.Changes {
		if i >= forge.ChangesWithCI || r.changes.Key.Glance {
			state.Changes[i].CI = "" // it was not asked for
		}
	}
	state.ChangesErr = transport.Describe(r.changes.Err, "reading the open changes of %s", state.Path)
}

// NewestFirst sorts issues and keeps each once.
func NewestFirst(issues []forge.Issue) []forge.Issue {
	slices.SortFunc(issues, func(a, b forge.Issue) int {
		return cmp.Or(b.CreatedAt.Compare(a.CreatedAt), cmp.Compare(b.Number, a.Number))
	})
	return slices.CompactFunc(issues, sameIssue)
}

func sameIssue(a, b forge.Issue) bool { return a.Number == b.Number }

func writtenBy(issues []forge.Issue, bot forge.Bot) []forge.Issue {
	return slices.DeleteFunc(issues, func(issue forge.Issue) bool { return !bot.Is(issue.Author) })
}
