package ledger

import (
	"cmp"
	"fmt"
	"time"
)

// Budget is a calendar month's money. A limit of 0 is no limit.
type Budget struct {
	MonthlyUSD, RunUSD float64
	Month              time.Time
	Spent              Total
}

const (
	// proposingShare leaves the last fifth of a month's money for approved work and open PRs.
	proposingShare = 0.8
	// leastShare is the part of its usual money without which a run is not started.
	leastShare = 0.25
	// typicalRunUSD stands for the usual money of a run that has no limit of its own.
	typicalRunUSD = 10
)

// Budget holds the month of now against the limits.
func (l Ledger) Budget(monthlyUSD, runUSD float64, now time.Time) Budget {
	return Budget{MonthlyUSD: monthlyUSD, RunUSD: runUSD, Month: MonthOf(now), Spent: l.Since(MonthOf(now))}
}

// Grant is what one run may spend.
type Grant struct {
	// USD is 0 for no limit.
	USD float64
	// Reduced is set when that is less than the run would get in a new month.
	Reduced bool
}

// Grant returns a run's money, or false when too little is left to start one.
func (b Budget) Grant(proposes bool) (Grant, bool) {
	if b.MonthlyUSD == 0 {
		return Grant{USD: b.RunUSD}, true
	}
	ceiling := b.MonthlyUSD
	if proposes {
		ceiling *= proposingShare
	}
	usual := min(cmp.Or(b.RunUSD, ceiling), ceiling)
	least := leastShare * min(cmp.Or(b.RunUSD, typicalRunUSD), ceiling)
	left := ceiling - b.Spent.USD
	if left < least {
		return Grant{}, false
	}
	return Grant{USD: min(left, usual), Reduced: left < usual}, true
}

// HasRoomFor reports whether that many more runs would each get their usual money.
func (b Budget) HasRoomFor(runs int, proposes bool) bool {
	each, _ := b.Grant(proposes)
	b.Spent.USD += float64(runs-1) * each.USD
	last, granted := b.Grant(proposes)
	return granted && !last.Reduced
}

// Shortage says why a run gets no money, and the way on. It is empty when the run gets some.
func (b Budget) Shortage(proposes bool) string {
	if _, granted := b.Grant(proposes); granted {
		return ""
	}
	rest := "too little is left for a run"
	if _, granted := b.Grant(false); granted {
		rest = "the rest is kept for approved work and open PRs"
	}
	return fmt.Sprintf("$%.2f of %s's $%.2f is used, and %s. Wait for %s, or raise agent.maxMonthlyUSD.",
		b.Spent.USD, b.Month.Month(), b.MonthlyUSD, rest, b.Month.AddDate(0, 1, 0).Format("January 2"))
}
