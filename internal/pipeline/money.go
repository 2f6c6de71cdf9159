package pipeline

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"

	"tatara/internal/agent"
	"tatara/internal/dashboard"
	"tatara/internal/fault"
	"tatara/internal/ledger"
	"tatara/internal/plan"
	"tatara/internal/report"
	"tatara/internal/survey"
)

// A run reserves all that it may spend before it calls the model, and settles when it ends. So one that is
// killed counts in full. In the two-job form the agent's job can't write, so the preflight before it makes
// an offer, the job takes over the offer's id, and applying its plan settles it.

// offerTime is how long after a preflight its offer may be taken over.
const offerTime = 3 * time.Hour

// errOverBudget passes an item over because too little of the month's money is left.
var errOverBudget = errors.New("the month's money is used up")

// purse is a run's part of the month's money.
type purse struct {
	// charge has no ID until the run has reserved money or taken over an offer.
	charge ledger.Charge
	grant  ledger.Grant
	// shortage says why an item was passed over, if one was.
	shortage string
}

func (e *Env) budget(spending ledger.Ledger) ledger.Budget {
	return spending.Budget(e.Config.Agent.MaxMonthlyUSD, e.Config.Agent.MaxBudgetUSD, e.Now())
}

// takeOffer makes a preflight's offer this run's charge. A dry run can settle it only through its plan.
func (r *Run) takeOffer() {
	if r.purse.charge.ID == "" && r.CI.Plain && !r.Preflight && (r.Writes() || r.Out != "") {
		r.purse.charge, _ = r.Store.Ledger(r.DryRun).Offer(r.Definition.Name, r.Started.Add(-offerTime))
	}
}

// checkMoney finds what the run may spend, unless it has begun to. It reserves nothing.
func (r *Run) checkMoney(ctx context.Context) error {
	if r.PrintPrompt != nil || r.purse.charge.Stage == ledger.Reserved {
		return nil
	}
	r.openDashboard(ctx, nil)
	r.takeOffer()
	if err := r.checkCountable(); err != nil {
		return err
	}
	return r.findGrant()
}

// checkCountable keeps a run with a monthly limit from the model when the month's spending is unknown.
func (r *Run) checkCountable() error {
	if r.board.err == nil || r.Config.Agent.MaxMonthlyUSD == 0 {
		return nil
	}
	if !r.Store.Record().Began.IsZero() && !errors.Is(r.board.err, dashboard.ErrNewer) {
		return nil // the cache is a second witness
	}
	return fault.Passing.Errorf("the month's spending is unknown, so the model is not called (dashboard: false goes by the cache alone): %w", r.board.err)
}

func (r *Run) findGrant() error {
	budget := r.budget(r.Store.Ledger(r.DryRun).Without(r.purse.charge.ID))
	grant, granted := budget.Grant(r.Definition.Finds)
	if !granted {
		r.purse.shortage = budget.Shortage(r.Definition.Finds)
		return errOverBudget
	}
	r.purse.grant = grant
	return nil
}

// reserve sets the run's money aside, unless that is done. Of two runs that do so at
// the same moment each then sees the other, and makes do with what the other leaves.
func (r *Run) reserve(ctx context.Context) error {
	if r.purse.charge.Stage == ledger.Reserved {
		return nil
	}
	if err := r.checkMoney(ctx); err != nil {
		return err
	}
	r.setAside(ledger.Reserved)
	r.writeReservation(ctx)
	reserved := r.purse.grant
	if err := r.findGrant(); err != nil {
		r.settleCharge()
		r.purse.charge = ledger.Charge{}
		return err
	}
	if r.purse.grant.USD > reserved.USD {
		r.purse.grant = reserved
	}
	r.allowance.limits.MaxBudgetUSD = r.purse.grant.USD
	return nil
}

// offer sets aside what checkMoney found, for the job that follows a preflight. The run's last update of the dashboard writes it.
func (r *Run) offer() {
	if r.CI.Plain && r.Writes() && r.board.Board != nil {
		r.setAside(ledger.Offered)
	}
}

func (r *Run) setAside(stage ledger.Stage) {
	const idChars = 12
	charge := &r.purse.charge
	if charge.ID == "" {
		*charge = ledger.Charge{ID: rand.Text()[:idChars], At: r.Now().UTC().Truncate(time.Second), Activity: r.Definition.Name}
	}
	charge.Stage = stage
	charge.USD = r.purse.grant.USD
	r.warnIfUnsaved(r.Store.Book(r.DryRun, *charge))
}

// cost is what the run has spent so far. It is nil for a run with no charge to settle.
func (r *Run) cost() *plan.Cost {
	if r.purse.charge.ID == "" || r.Preflight {
		return nil
	}
	cost := &plan.Cost{ID: r.purse.charge.ID, At: r.purse.charge.At}
	if usage := r.report.Agent; usage != nil {
		cost.USD = usage.CostUSD
		cost.Estimated = usage.Estimated
	}
	return cost
}

func (r *Run) book(dryRun bool, cost plan.Cost) {
	charge := ledger.Charge{ID: cost.ID, At: cost.At, Activity: r.Definition.Name, Stage: ledger.Settled, USD: cost.USD, Estimated: cost.Estimated}
	r.warnIfUnsaved(r.Store.Book(dryRun, charge))
}

func (r *Run) settleCharge() {
	if cost := r.cost(); cost != nil {
		r.book(r.DryRun, *cost)
	}
}

// closeBooks settles the run's charge, and sees to it that a saved plan carries the whole cost and says how the job ended.
func (r *Run) closeBooks(runErr error) error {
	if r.purse.shortage != "" && r.report.Outcome != report.OverBudget {
		r.Warn("%s", r.purse.shortage)
	}
	r.settleCharge()
	if r.wasHandedWork() {
		r.job = &plan.Job{}
		if runErr != nil {
			r.job.Failure = r.Secrets.Mask(runErr.Error())
		}
	}
	if r.Out == "" || r.cost() == nil && r.job == nil {
		return nil
	}
	r.report.Unbooked = r.DryRun
	if len(r.plans) == 0 {
		return r.saveOut(plan.Plan{Version: plan.Version, Project: r.Config.Project, Activity: r.Definition.Name, CreatedAt: r.Now().UTC()})
	}
	_ = r.writeOut() // where the file can't be written, its first saving has failed the run
	return nil
}

// bookPlan enters the cost of a plan that is applied, once, unless it is another project's.
// A job that ended before it took over its preflight's offer has cost nothing.
func (r *Run) bookPlan(ctx context.Context, p plan.Plan, surveyed *survey.Project) {
	if !r.Writes() || r.board.opened { // only its booking opens the dashboard this early
		return
	}
	r.openDashboard(ctx, surveyed)
	spending := r.Store.Ledger(false)
	offer, offered := spending.Offer(r.Definition.Name, p.CreatedAt.Add(-offerTime))
	sameName := strings.EqualFold(p.Project, r.Config.Project)
	switch {
	case p.Cost != nil && (sameName || p.Cost.ID == offer.ID):
		r.book(false, *p.Cost)
	case p.Job != nil && sameName && offered && !offer.At.After(p.CreatedAt):
		r.book(false, plan.Cost{ID: offer.ID, At: offer.At})
	}
}

// unfunded goes on to the next item when money is short, since that may have something to say for free.
func unfunded(err error) (progress, error) {
	if errors.Is(err, errOverBudget) {
		return passedOver, nil
	}
	return halted, err
}

// idle is how a run ends that took no item.
func (r *Run) idle(otherwise Idle) Idle {
	if r.purse.shortage == "" {
		return otherwise
	}
	return Idle{Outcome: report.OverBudget, Note: r.purse.shortage}
}

// excuse makes it a passing failure to run out of less money than usual, so that it uses up no approval.
func (r *Run) excuse(err error) error {
	if !r.purse.grant.Reduced || !errors.Is(err, agent.ErrBudget) {
		return err
	}
	return fault.Passing.Mark(fmt.Errorf("%w of $%.2f, all that agent.maxMonthlyUSD left for it: the work is tried again when there is money", agent.ErrBudget, r.purse.grant.USD))
}
