package pipeline

import (
	"context"
	"errors"
	"time"

	"tatara/internal/config"
	"tatara/internal/dashboard"
	"tatara/internal/state"
)

// noteTrouble remembers for the dashboard how a run ended, unless a person asked for something particular or stopped it.
func (r *Run) noteTrouble(ctx context.Context, err error) {
	if !r.hasDashboard() || !r.Writes() || r.Issue != nil || r.Focus != "" || ctx.Err() != nil || errors.As(err, &config.Error{}) {
		return
	}
	if err == nil && r.report.Ready != "" {
		return // the agent's job has yet to run
	}
	if r.Definition.Glances && !r.board.opened && (err != nil || r.isShownAsFailing(ctx)) {
		r.openDashboard(ctx, nil)
	}
	if r.board.Board == nil {
		return
	}
	var trouble state.Trouble
	if err != nil {
		trouble = state.Trouble{Since: r.Started.UTC().Truncate(time.Second), Cause: r.Secrets.Mask(err.Error()), RunURL: r.CI.RunURL}
	}
	r.warnIfUnsaved(r.Store.SetTrouble(trouble))
}

// isShownAsFailing spares an idle run the whole survey: its glance holds an open dashboard too.
func (r *Run) isShownAsFailing(ctx context.Context) bool {
	r.Store.Learn(dashboard.Glance(ctx, r.dashboardPlace(r.Store), r.Project))
	return r.Store.InTrouble()
}
