package report

import (
	"fmt"
	"time"

	"tatara/internal/ledger"
	"tatara/internal/markdown"
	"tatara/internal/standing"
)

// Month is the calendar month's spending.
type Month struct {
	Start    time.Time `json:"start"`
	SpentUSD float64   `json:"spentUSD"`
	// HeldUSD is the part of it that runs have set aside and not settled.
	HeldUSD float64 `json:"heldUSD"`
	// LimitUSD is left out when there is no limit.
	LimitUSD  float64 `json:"limitUSD,omitempty"`
	Estimated bool    `json:"estimated,omitempty"`
	// Shortage says why some or all activities are paused, if they are.
	Shortage string `json:"shortage,omitempty"`
}

// NewMonth describes a budget.
func NewMonth(b ledger.Budget) Month {
	return Month{Start: b.Month, SpentUSD: b.Spent.USD, HeldUSD: b.Spent.HeldUSD, LimitUSD: b.MonthlyUSD, Estimated: b.Spent.Estimated, Shortage: b.Shortage(true)}
}

// Period is what a project cost and yielded from a time on.
type Period struct {
	Since time.Time `json:"since"`
	standing.Yield
	Merged  int     `json:"mergedPRs"`
	CostUSD float64 `json:"costUSD"`
	// CostPerMergedUSD is nil when nothing was merged.
	CostPerMergedUSD *float64 `json:"costPerMergedPRUSD"`
	Estimated        bool     `json:"estimated,omitempty"`
	// CountedSince is when the counting of dollars began, if it has.
	CountedSince time.Time        `json:"countedSince,omitzero"`
	ByActivity   []standing.Share `json:"byActivity"`
	ByLens       []standing.Share `json:"byLens"`
}

func dollars(usd float64, estimated bool) string {
	if estimated {
		return fmt.Sprintf("$%.2f (an estimate)", usd)
	}
	return fmt.Sprintf("$%.2f", usd)
}

func (o *Output) month(m Month) {
	line := fmt.Sprintf("Spent in %s: %s", m.Start.Month(), dollars(m.SpentUSD, m.Estimated))
	if m.LimitUSD > 0 {
		line += fmt.Sprintf(" of $%.2f", m.LimitUSD)
	}
	if m.HeldUSD > 0 {
		line += fmt.Sprintf(", with $%.2f set aside for runs that have not reported", m.HeldUSD)
	}
	o.paragraph("", o.plain, line)
	if m.Shortage != "" {
		o.paragraph("", o.notice, m.Shortage)
	}
}

func (o *Output) period(p Period) {
	fmt.Fprintln(o.file)
	o.paragraph("", o.bold, "Since "+p.Since.Format(time.DateOnly))
	o.paragraph("  ", o.plain, fmt.Sprintf("%s, %d of them approved; %s",
		markdown.Count(p.Proposals, "proposal", "proposals"), p.Approvals, markdown.Count(p.Merged, "merged PR", "merged PRs")))
	cost := dollars(p.CostUSD, p.Estimated) + " spent"
	if p.CostPerMergedUSD != nil {
		cost += fmt.Sprintf(", $%.2f for each merged PR", *p.CostPerMergedUSD)
	}
	if p.CountedSince.After(p.Since) {
		cost += "; counting began on " + p.CountedSince.Format(time.DateOnly)
	}
	o.paragraph("  ", o.plain, cost)
	o.shares("By activity", p.ByActivity)
	o.shares("By lens", p.ByLens)
}

func (o *Output) shares(heading string, shares []standing.Share) {
	if len(shares) == 0 {
		return
	}
	o.paragraph("  ", o.bold, heading)
	for _, share := range shares {
		line := fmt.Sprintf("%s: %d proposed, %d accepted, %d declined", o.cleanLine(share.Name), share.Proposals, share.Accepted, share.Declined)
		if share.Acceptance != nil {
			line += fmt.Sprintf(" (%.0f%% accepted)", 100**share.Acceptance)
		}
		o.paragraph("    ", o.plain, line)
	}
}
