package pipeline

import (
	"context"
	"fmt"
	"slices"
	"time"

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

func (e *Env) dashboardPlace(store *state.Store) dashboard.Place {
	return dashboard.Place{Owner: store.Owner(), Config: e.whole().Config, CI: e.CI, Accounts: e.whole().Accounts}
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
		b.Board, b.err = dashboard.Find(ctx, e.dashboardPlace(store), b.project, e.Now())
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
		r.Warn("no dashboard was found, so one is started, and agent.maxMonthlyUSD counts only what is spent from now on")
	}
}

// recordToSync is all that the run knows, with the counting begun.
func (r *Run) recordToSync() state.Record {
	r.Store.Learn(state.Record{Began: r.Started.UTC().Truncate(time.Second)})
	return r.Store.Record()
}

// syncBoard writes a record, and with a page that too. It changes nothing of the run but its board.
func (r *Run) syncBoard(ctx context.Context, known state.Record, page *dashboard.Page, pause dashboard.Pause) (state.Record, error) {
	limit := syncTime
	if ctx.Err() != nil {
		limit = stoppedSyncTime
		ctx = context.WithoutCancel(ctx)
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	unlock, err := r.Store.LockDashboard(ctx)
	if err != nil {
		return known, err
	}
	defer unlock()
	return r.board.Sync(ctx, known, page, pause)
}

// takeSynced takes in the result of syncBoard. Its failure is only ever a warning.
func (r *Run) takeSynced(merged state.Record, err error) {
	r.warnIfUnsaved(r.Store.Add(merged))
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
	page := r.page(ctx, outdated)
	r.endConfirmation()
	pause := func(ctx context.Context, _ state.Record, wait time.Duration) bool { return sleep(ctx.Done(), wait) }
	r.takeSynced(r.syncBoard(ctx, r.recordToSync(), page, pause))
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
	r.rememberCounts(project)
	items, _ := r.standings(ctx, project, r.budget(r.Store.Ledger(false))) // the page says which are unknown
	return &dashboard.Page{Project: project, Items: items, Config: r.Config, Now: r.Now()}
}

func (e *Env) standings(ctx context.Context, project *survey.Project, budget ledger.Budget) ([]standing.Item, error) {
	_, granted := budget.Grant(false)
	return standing.Read(ctx, project, standing.Limits{MaxOpen: e.Config.PullRequests.MaxOpen, OverBudget: !granted})
}
