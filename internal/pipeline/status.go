package pipeline

import (
	"context"
	"fmt"
	"time"

	"tatara/internal/marker"
	"tatara/internal/report"
	"tatara/internal/standing"
	"tatara/internal/state"
	"tatara/internal/survey"
)

// Status says where a surveyed project stands, and unless since is zero, what it cost and yielded from then on.
func (e *Env) Status(ctx context.Context, project *survey.Project, since time.Time) report.Status {
	var warnings []string
	warn := func(err error) {
		if err != nil {
			warnings = append(warnings, err.Error())
		}
	}
	for _, repo := range project.Repos {
		if err := repo.ReadErr(); err != nil {
			warn(fmt.Errorf("the proposals in %s are not counted: %w", repo.Name, err))
		}
	}
	store := state.Look(ctx, e.whole().Config)
	board := e.findBoard(ctx, project, store)
	warn(board.err)
	record := store.Record()
	budget := e.budget(record.Ledger)
	items, err := e.standings(ctx, project, budget)
	warn(err)

	status := report.NewStatus(project, items, e.Config.MaxOpenProposals, e.Now())
	status.Month = report.NewMonth(budget)
	if board.Board != nil {
		status.Dashboard = board.URL()
		warnings = append(warnings, board.Warnings...)
	}
	if !since.IsZero() {
		status.Period, err = period(ctx, project, record, since)
		warn(err)
	}
	status.Warnings = warnings
	return status
}

func period(ctx context.Context, project *survey.Project, record state.Record, since time.Time) (*report.Period, error) {
	merged, err := standing.MergedSince(ctx, project, since)
	spent := record.Ledger.Since(since)
	p := &report.Period{
		Since: since, Yield: standing.YieldSince(project, since), Merged: merged,
		CostUSD: spent.USD, Estimated: spent.Estimated, CountedSince: record.Began,
		ByActivity: standing.SharesSince(project, since, func(o marker.Origin) string { return o.Activity }),
		ByLens:     standing.SharesSince(project, since, func(o marker.Origin) string { return o.Lens }),
	}
	if merged > 0 {
		p.CostPerMergedUSD = new(spent.USD / float64(merged))
	}
	return p, err
}
