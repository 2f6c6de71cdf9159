package pipeline

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"tatara/internal/config"
	"tatara/internal/dashboard"
	"tatara/internal/ledger"
	"tatara/internal/report"
	"tatara/internal/standing"
	"tatara/internal/state"
	"tatara/internal/survey"
)

// How long the dashboard's update may take, and how long after the run was told to stop.
const (
	syncTime        = 2 * time.Minute
	stoppedSyncTime = 5 * time.Second
)

// board is a run's view of the dashboard.
type board struct {
	// Board is nil when the dashboard is off, or when err kept it from being read.
	*dashboard.Board
	err    error
	opened bool
	// project is the survey in which it was looked for.
	project *survey.Project
}

func (e *Env) hasDashboard() bool { return e.Config.Dashboard.On && e.Config.Local == nil }

// whole is the environment of the whole project, also where --repo names a part of it.
func (e *Env) whole() *Env {
	if e.Whole != nil {
		return e.Whole
	}
	return e
}

// surveyWhole reads the project for its dashboard alone, and logs nothing of it.
func (e *Env) surveyWhole(ctx context.Context) (*survey.Project, error) {
	whole := e.whole()
	for _, kind := range whole.Config.Forges() {
		if whole.Accounts[kind] == nil {
			return nil, fmt.Errorf("the rest of the project is on %s, for which there is no token", kind)
		}
	}
	return whole.readChanges(ctx, &survey.Surveyor{Config: whole.Config, Accounts: whole.Accounts})
}

// findBoard looks for the dashboard, and has the store learn its record. surveyed may be nil.
func (e *Env) findBoard(ctx context.Context, surveyed *survey.Project, store *state.Store) board {
	b := board{opened: true, project: surveyed}
	if !e.hasDashboard() {
		return b
	}
	if surveyed == nil || e.Whole != nil {
		b.project, b.err = e.surveyWhole(ctx)
	}
	if b.err == nil {
		place := dashboard.Place{Config: e.whole().Config, CI: e.CI, Accounts: e.whole().Accounts}
		b.Board, b.err = dashboard.Find(ctx, place, b.project, e.Now())
	}
	if b.err != nil {
		b.err = fmt.Errorf("the dashboard can't be read: %w", b.err)
		return b
	}
	store.Learn(b.Record)
	return b
}

// openDashboard reads the dashboard, unless that is done. surveyed is a full survey, or nil.
func (r *Run) openDashboard(ctx context.Context, surveyed *survey.Project) {
	if r.board.opened {
		return
	}
	r.board = r.findBoard(ctx, surveyed, r.Store)
	if r.board.err != nil {
		r.Warn("%v; only what this machine's cache holds is remembered", r.board.err)
	}
	if r.board.Board == nil {
		return
	}
	for _, warning := range r.board.Warnings {
		r.Warn("%s", warning)
	}
	hasHistory := len(r.board.project.Backlog())+len(r.board.project.PastProposals()) > 0
	if r.Writes() && r.board.URL() == "" && hasHistory && r.Store.Record().Began.IsZero() {
		r.Warn("the project has no dashboard, so one is started; what was spent earlier this month is unknown, and does not count towards agent.maxMonthlyUSD")
	}
}

// syncDashboard writes the record, and with a page that too. Its failure is only ever a warning.
func (r *Run) syncDashboard(ctx context.Context, page *dashboard.Page) {
	if r.board.Board == nil || !r.Writes() {
		return
	}
	limit := syncTime
	if ctx.Err() != nil {
		limit = stoppedSyncTime
		ctx = context.WithoutCancel(ctx)
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	unlock, err := r.Store.LockDashboard(ctx)
	if err == nil {
		defer unlock()
		r.Store.Learn(state.Record{Began: r.Started.UTC().Truncate(time.Second)})
		var merged state.Record
		merged, err = r.board.Sync(ctx, r.Store.Record(), page)
		r.warnIfUnsaved(r.Store.Add(merged))
	}
	if err != nil {
		r.Warn("the dashboard could not be updated, so the memory and the month's spending depend on this machine's cache: %v", err)
	}
	r.report.Dashboard = r.board.URL()
}

func (r *Run) warnIfUnsaved(err error) {
	if err != nil {
		r.Warn("the cache could not be written: %v", err)
	}
}

// closeDashboard ends a run with the dashboard showing the project as the run leaves it.
func (r *Run) closeDashboard(ctx context.Context) {
	if !r.Writes() || !r.hasDashboard() {
		return
	}
	wrote := slices.ContainsFunc(r.report.Actions, func(a report.Action) bool { return a.Status == report.Written })
	outdated := r.board.opened && (wrote || r.report.Agent != nil)
	if wrote && ctx.Err() == nil {
		r.openDashboard(ctx, nil)
	}
	if r.board.Board == nil {
		return
	}
	r.Log.Log(ctx, report.Stage, "Updating the dashboard")
	r.syncDashboard(ctx, r.page(ctx, outdated))
}

// page returns nil, which leaves the old page, when the project can't be read.
func (r *Run) page(ctx context.Context, outdated bool) *dashboard.Page {
	project := r.board.project
	if outdated {
		project, _ = r.surveyWhole(ctx)
	}
	if project == nil || ctx.Err() != nil {
		return nil
	}
	items, _ := r.standings(ctx, project, r.budget(r.Store.Ledger(false))) // the page says which are unknown
	return &dashboard.Page{Project: project, Items: items, Config: r.Config, Now: r.Now()}
}

func (e *Env) standings(ctx context.Context, project *survey.Project, budget ledger.Budget) ([]standing.Item, error) {
	_, granted := budget.Grant(false)
	return standing.Read(ctx, project, standing.Limits{MaxOpen: e.Config.PullRequests.MaxOpen, OverBudget: !granted})
}

// noteTrouble remembers for the dashboard how a run ended, unless a person asked for something particular or stopped it.
func (r *Run) noteTrouble(ctx context.Context, err error) {
	if r.board.Board == nil || !r.Writes() || r.Issue != nil || r.Focus != "" || ctx.Err() != nil || errors.As(err, &config.Error{}) {
		return
	}
	if r.Definition.Glances {
		return // its next run may be idle, and would then leave the failure on the page
	}
	var trouble state.Trouble
	if err != nil {
		trouble = state.Trouble{Since: r.Started.UTC().Truncate(time.Second), Cause: r.Secrets.Mask(err.Error()), RunURL: r.CI.RunURL}
	}
	r.warnIfUnsaved(r.Store.SetTrouble(trouble))
}
