package batch

import (
	"maps"
	"slices"
	"strings"
	"time"

	"tatara/internal/forge"
)

const (
	// firstChangedPage is short, since GitHub charges for it in every repository.
	firstChangedPage = 3
	// lateChanges is how long before a survey a change may be dated that the survey doesn't yet see.
	// GitLab moves an issue's date at most once a minute, and both forges read from replicas that lag.
	lateChanges = 5 * time.Minute
)

// update brings a repository's lists of issues up to date from a memo. Most changes move an issue's date of
// update, and those issues are read. Two kinds don't, and each has a witness of its own:
//   - An issue that is deleted, transferred or hidden just goes. The length of its list shows that.
//   - A label that is renamed or deleted changes on all its issues. The repository's labels show that.
//
// A list that a witness speaks against is read whole.
type update struct {
	memo    forge.Memo
	changed *issueList
	labels  *labelList
	// abandoned is set when the memo is of no use.
	abandoned bool
}

// firstUpdate turns the first pages of a whole survey into those of an update: the length of each list, and then the changed issues.
// GitLab asks the same of all repositories in a request, so the oldest memo sets the time.
func firstUpdate(whole FirstPages, batch []*reading) FirstPages {
	first := whole
	first.Issues = nil
	for _, ask := range whole.Issues {
		first.Issues = append(first.Issues, Ask[IssueList]{Key: ask.Key})
	}
	oldest := slices.MinFunc(batch, func(a, b *reading) int { return a.update.memo.Since.Compare(b.update.memo.Since) })
	first.Issues = append(first.Issues, Ask[IssueList]{Key: IssueList{UpdatedSince: oldest.update.memo.Since}, Size: firstChangedPage})
	first.Labels.Size = Shrunk(PageSize, whole.Shrink)
	first.LabelsInUse = map[string][]string{}
	for _, r := range batch {
		first.LabelsInUse[r.state.Path] = labelsOf(r.update.memo)
	}
	return first
}

// begin takes the list of changed issues, which is the last, and returns the others.
func (u *update) begin(overview Overview, lists []*issueList) []*issueList {
	last := len(lists) - 1
	u.changed = lists[last]
	u.changed.Key.Path = overview.Repo.Path

	// Past these many labels or changed issues, reading the lists whole is as quick.
	worthReading := PageSize
	for _, list := range u.memo.Lists {
		worthReading += len(list.Issues) / 2
	}
	u.labels = &labelList{Key: overview.Repo.Path, Limit: worthReading, Until: allSeen(labelsOf(u.memo))}
	u.labels.Add(overview.Labels)

	sameRepo := u.memo.RepoID == overview.RepoID && u.memo.Path == overview.Repo.Path
	answered := len(overview.Issues) == len(lists) && len(u.memo.Lists) == last
	u.abandoned = !sameRepo || !answered || !overview.Repo.IssuesEnabled || u.changed.Total > worthReading
	return lists[:last]
}

// labelsOf returns the names of the labels that a memo's issues have.
func labelsOf(memo forge.Memo) []string {
	names := map[string]bool{}
	for _, list := range memo.Lists {
		for _, issue := range list.Issues {
			for _, name := range issue.Labels {
				names[name] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(names))
}

// allSeen returns a function that is shown labels, and is true once it has seen all of names, which it uses up.
func allSeen(names []string) func(Label) bool {
	return func(label Label) bool {
		names = slices.DeleteFunc(names, func(name string) bool { return name == label.Name })
		return len(names) == 0
	}
}

func (u *update) done() bool { return u.abandoned || u.changed.done && u.labels.done }

// fill completes each list that the memo and the changed issues account for.
func (u *update) fill(lists []*issueList) {
	if u.abandoned || u.changed.Err != nil {
		return
	}
	changed := map[int]bool{}
	for _, issue := range u.changed.Items {
		changed[issue.Number] = true
	}
	standing := map[string]bool{}
	for _, label := range u.labels.Items {
		standing[label.Name] = label.UpdatedAt.Before(u.memo.Since)
	}
	relabelled := func(issue forge.Issue) bool {
		return slices.ContainsFunc(issue.Labels, func(name string) bool { return !standing[name] })
	}

	for i, list := range lists {
		earlier := u.memo.Lists[i]
		kept := slices.DeleteFunc(slices.Clone(earlier.Issues), func(issue forge.Issue) bool { return changed[issue.Number] })
		fresh := slices.DeleteFunc(slices.Clone(u.changed.Items), func(issue forge.Issue) bool { return !list.Key.holds(issue) })
		if list.done || slices.ContainsFunc(kept, relabelled) {
			continue
		}
		issues := NewestFirst(append(kept, fresh...))
		if isAccountedFor(list, issues, earlier) {
			list.Add(Page[forge.Issue]{Items: issues})
		}
	}
}

// isAccountedFor reports whether issues, which were derived from an earlier state of the list, are what the forge would list now.
func isAccountedFor(l *issueList, issues []forge.Issue, earlier forge.MemoList) bool {
	if l.Total-earlier.Total != len(issues)-len(earlier.Issues) {
		return false
	}
	if l.Limit == 0 || earlier.Total <= l.Limit {
		return true
	}
	// The memo has only the start of the list, so it can't tell who moves up when a member goes.
	return slices.EqualFunc(issues, earlier.Issues, sameIssue)
}

// holds reports whether an issue belongs in the list.
func (l IssueList) holds(issue forge.Issue) bool {
	labelled := slices.ContainsFunc(issue.Labels, func(name string) bool { return strings.EqualFold(name, l.Label) })
	return issue.Open == (l.State == Open) && (l.Label == "" || labelled) && (l.Author == "" || strings.EqualFold(issue.Author, l.Author))
}

// memo returns what to keep of a finished reading that began at a time on the forge's clock, or nil if it is incomplete.
func (r *reading) memo(began time.Time) *forge.Memo {
	if r.state.Err != nil || r.state.IssuesErr != nil {
		return nil
	}
	memo := &forge.Memo{RepoID: r.repoID, Path: r.state.Path, Since: began.Add(-lateChanges).UTC().Truncate(time.Second)}
	for _, list := range r.issues {
		memo.Lists = append(memo.Lists, forge.MemoList{Issues: list.Items, Total: list.Total})
	}
	return memo
}
