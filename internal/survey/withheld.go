package survey

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"tatara/internal/forge"
	"tatara/internal/secret"
)

// mostWithheld bounds what a repository's withheld issues cost each survey. With more, it is read whole.
const mostWithheld = 20

// Withhold takes out of a memory the text of each issue in which someone has pasted a secret.
// Such an issue keeps its place in the lists, and each survey reads it anew.
// The bodies that an earlier memory holds were searched before, and are passed over.
func (m Memory) Withhold(secrets *secret.Set, earlier Memory) {
	searched := earlier.bodies()
	hasSecret := func(issue forge.Issue) bool {
		inBody := issue.Body != searched[issue.URL] && secrets.Find(issue.Body) != nil
		return inBody || secrets.Find(issue.Title+"\n"+strings.Join(issue.Labels, "\n")) != nil
	}
	for _, kept := range m.Forges {
		for i := range kept.Memos {
			if withhold(kept.Memos[i].Lists, hasSecret) > mostWithheld {
				kept.Memos[i].Lists = nil
			}
		}
	}
}

// bodies returns those of the memory's issues, by URL.
func (m Memory) bodies() map[string]string {
	bodies := map[string]string{}
	for _, kept := range m.Forges {
		for _, memo := range kept.Memos {
			for _, list := range memo.Lists {
				for _, issue := range list.Issues {
					bodies[issue.URL] = issue.Body
				}
			}
		}
	}
	return bodies
}

func withhold(lists []forge.MemoList, hasSecret func(forge.Issue) bool) (count int) {
	for _, list := range lists {
		for i, issue := range list.Issues {
			if isWithheld(issue) || hasSecret(issue) {
				list.Issues[i] = forge.Issue{Number: issue.Number, Author: issue.Author, CreatedAt: issue.CreatedAt}
				count++
			}
		}
	}
	return count
}

func isWithheld(issue forge.Issue) bool { return issue.URL == "" }

// readWithheld fills in the issues of a state that its memo held no text of.
func (a *Account) readWithheld(ctx context.Context, state *forge.State) {
	for _, issues := range []*[]forge.Issue{&state.Issues, &state.Closed} {
		var withheld []*forge.Issue
		var refs []forge.IssueRef
		for i, issue := range *issues {
			if isWithheld(issue) {
				withheld = append(withheld, &(*issues)[i])
				refs = append(refs, forge.IssueRef{Path: state.Path, Number: issue.Number})
			}
		}
		found, err := a.EachIssue(ctx, refs)
		state.IssuesErr = cmp.Or(state.IssuesErr, err)
		for i, issue := range found {
			*withheld[i] = issue
		}
		*issues = slices.DeleteFunc(*issues, isWithheld)
	}
}
