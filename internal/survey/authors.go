package survey

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"tatara/internal/forge"
	"tatara/internal/marker"
	"tatara/internal/parallel"
)

// An account can be renamed or deleted, and its login taken by someone else, with no date moved on its issues.
// So a survey checks the authors that it remembers wherever tatara judges by them, and ByMaintainers asks anew.

// authorsStand reports whether the remembered logins that matter still name the same accounts.
// One issue tells that for all of a login's. The token's own login is left out, since signing in checks it.
func (a *Account) authorsStand(ctx context.Context, memory ForgeMemory) bool {
	var samples []forge.IssueRef
	var logins []string
	sampled := map[string]bool{"": true, memory.Bot[0]: true}
	for _, memo := range memory.Memos {
		for _, list := range memo.Lists {
			for _, issue := range list.Issues {
				if !sampled[issue.Author] && authorMatters(issue) {
					sampled[issue.Author] = true
					samples = append(samples, forge.IssueRef{Path: memo.Path, Number: issue.Number})
					logins = append(logins, issue.Author)
				}
			}
		}
	}
	present, err := a.EachIssue(ctx, samples)
	return err == nil && slices.EqualFunc(present, logins, func(issue forge.Issue, login string) bool { return issue.Author == login })
}

// authorMatters reports whether an issue is, or claims to be, one that tatara wrote or has to act on.
func authorMatters(issue forge.Issue) bool {
	labelled := func(label string) bool { return marker.HasLabel(issue.Labels, label) }
	return marker.Parse(issue.Body).Kind != "" ||
		labelled(marker.ProposalLabel) || labelled(marker.ApprovedLabel) || labelled(marker.DashboardLabel)
}

// ByMaintainers reports, in order, whether tatara or someone with write access wrote each of a survey's issues.
func ByMaintainers(ctx context.Context, issues []Issue) ([]bool, error) {
	trusted := make([]bool, len(issues))
	failures := make([]error, len(issues))
	parallel.Each(issues, func(i int, issue Issue) { trusted[i], failures[i] = issue.isByMaintainer(ctx) })
	return trusted, cmp.Or(failures...)
}

func (i Issue) isByMaintainer(ctx context.Context) (bool, error) {
	r := i.Repo
	present, err := r.Issue(ctx, i.Number)
	switch {
	case errors.Is(err, forge.ErrNotFound):
		return false, nil
	case err != nil:
		return false, err
	case r.IsBot(present.Author):
		return true, nil
	}
	return r.Account.CanPush(ctx, r.Repo, present.Author)
}
