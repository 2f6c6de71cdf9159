package survey

import (
	"context"
	"slices"
	"strings"
	"time"

	"tatara/internal/forge"
	"tatara/internal/marker"
)

// Silences spares a view the search of threads in which an earlier one found no comment by the bot. It holds a digest of
// each such issue, and true for those that this run has met. The opposite isn't kept, since a comment can be deleted with no date moved.
type Silences map[string]bool

// silenceKey returns a digest that any new comment on the issue changes. It is empty while the issue's last update
// is so recent that the forge may yet show, or take, a comment without moving the date.
func (i Issue) silenceKey(bot forge.Bot, memoryBegan time.Time) string {
	if !i.UpdatedAt.Before(i.Repo.settledUntil) {
		return ""
	}
	return marker.ID(i.URL, i.UpdatedAt.UTC().String(), strings.Join(bot, " "), memoryBegan.UTC().String())
}

// markEngaged says of each issue whether the bot has commented on it. It asks the forge only where neither the survey nor Silences tells.
func (p *Project) markEngaged(ctx context.Context, views []*IssueView) {
	bots := p.botsByAccount()
	key := func(view *IssueView) string {
		return view.issue.silenceKey(bots[view.issue.Repo.Account], p.memoryBegan)
	}
	var unknown []*IssueView
	for _, view := range views {
		r := view.issue.Repo
		logins, surveyed := r.Commenters[view.issue.Number]
		_, silent := p.silences[key(view)]
		if surveyed || silent {
			view.BotEngaged = new(slices.ContainsFunc(logins, bots[r.Account].Is))
		} else {
			unknown = append(unknown, view)
		}
	}
	eachForge(unknown, func(v *IssueView) *Repo { return v.issue.Repo }, func(account *Account, views []*IssueView) {
		engaged, err := account.Engaged(ctx, refs(views, func(v *IssueView) Issue { return v.issue }), bots[account])
		for i := range engaged {
			if err == nil || engaged[i] {
				views[i].BotEngaged = &engaged[i]
			}
		}
	})
	for _, view := range views {
		silent := view.BotEngaged != nil && !*view.BotEngaged
		if silent && p.silences != nil && key(view) != "" {
			p.silences[key(view)] = true
		}
	}
}
