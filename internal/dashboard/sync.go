package dashboard

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"tatara/internal/fault"
	"tatara/internal/forge"
	"tatara/internal/marker"
	"tatara/internal/state"
	"tatara/internal/survey"
)

// Neither forge can make an edit depend on what was read. So a run that has changed the record waits for longer than
// another run takes from its reading to its writing, reads again, and merges once more if its news is gone.
const (
	leastSettling = 2 * time.Second
	mostSettling  = 10 * time.Second
	mostWrites    = 6
)

const (
	firstPage = "tatara's first run is under way. This page is filled in when it ends."
	// retiredID is in the marker of a dashboard that another has replaced.
	retiredID = "retired"
)

// Pause waits before an edit is read back, and is told all that is known so far. With false the edit stays unconfirmed.
type Pause func(ctx context.Context, known state.Record, wait time.Duration) bool

// Sync brings the dashboard and a record level, and returns all that both know, also when it fails.
// With a nil page, the one that is there stays. What would change nothing is not written.
func (b *Board) Sync(ctx context.Context, known state.Record, page *Page, pause Pause) (state.Record, error) {
	known = state.Merge(known, b.readSpares(ctx))
	var sent *state.Record
	for writes := 0; ; writes++ {
		started := time.Now()
		stored, err := b.read(ctx)
		if err != nil {
			return known, err
		}
		known = state.Merge(known, stored)
		if sent != nil && b.issue != nil && stored.Covers(*sent) {
			return known, b.retireSpares(ctx)
		}
		hasNews := b.issue == nil || !stored.Covers(known)
		if hasNews {
			stored = known
			sent = new(known)
		}
		if writes == mostWrites {
			return known, fault.Passing.Errorf("%d edits in a row did not hold", mostWrites)
		}
		err = b.write(ctx, stored, page)
		switch {
		case err == nil && !hasNews:
			return known, b.retireSpares(ctx)
		case err != nil && !errors.Is(err, forge.ErrUnclear):
			return known, err
		}
		wait := min(max(leastSettling, 2*time.Since(started)), mostSettling)
		if !pause(ctx, known, wait) {
			return known, err
		}
	}
}

// read fetches the dashboard as it is now. A record that is damaged counts as empty, and so is written anew.
func (b *Board) read(ctx context.Context) (state.Record, error) {
	if b.issue != nil {
		issue, err := b.home.Account.Issue(ctx, b.home.Repo, b.issue.Number)
		switch {
		case errors.Is(err, forge.ErrNotFound), err == nil && marker.Parse(issue.Body).ID == retiredID:
			b.issue = nil
		case err != nil:
			return state.Record{}, err
		default:
			b.issue = &issue
		}
	}
	if b.issue == nil {
		if err := b.lookAgain(ctx); err != nil {
			return state.Record{}, err
		}
	}
	if b.issue == nil {
		return state.Record{}, nil
	}
	record, err := decode(b.issue.Body)
	if errors.Is(err, errDamaged) {
		return record, nil
	}
	return record, err
}

// lookAgain finds a dashboard that this run or another has made since the survey.
func (b *Board) lookAgain(ctx context.Context) error {
	issues, err := b.home.Account.IssuesBy(ctx, b.home.Repo, b.home.Account.Login)
	if b.made != nil && !slices.ContainsFunc(issues, func(i forge.Issue) bool { return i.Number == b.made.Number }) {
		issues = append(issues, *b.made)
	}
	b.made = nil
	var found []survey.Issue
	for i, issue := range issues {
		if b.matches(issue, b.owner.Is) {
			found = append(found, survey.Issue{Issue: &issues[i], Repo: b.home})
		}
	}
	b.choose(found, func(survey.Issue) bool { return true })
	return err
}

func (b *Board) write(ctx context.Context, record state.Record, page *Page) error {
	project := b.project
	if page != nil {
		project = page.Project
	}
	readers := newAudience(project, b.home)
	record = readers.redact(record)
	line, err := encode(record)
	if err != nil {
		return err
	}
	text := firstPage
	if page != nil {
		text = page.render(readers, record)
	} else if b.issue != nil && len(pageOf(b.issue.Body)) <= maxPageBytes {
		text = cmp.Or(pageOf(b.issue.Body), text)
	}
	if b.issue == nil {
		return b.create(ctx, readers.title(), compose(b.owner.Identity, text, line))
	}
	before := identityIn(b.issue.Body)
	after := b.owner.Update(before)
	body := compose(after, text, line)
	if body == tidy(b.issue.Body) {
		return nil
	}
	title := ""
	if after.Name != before.Name {
		title = readers.title()
	}
	return b.home.Account.EditIssue(ctx, b.home.Repo, b.issue.Number, title, body)
}

// create leaves it to the next read to choose between the new dashboard and one that another run made at the same moment.
func (b *Board) create(ctx context.Context, title, body string) error {
	account := b.home.Account
	// The marker identifies the dashboard, so it does without a label that can't be made.
	_ = account.EnsureLabels(ctx, b.home.Repo, []forge.Label{marker.Describe(marker.DashboardLabel)})
	made, err := account.CreateIssue(ctx, b.home.Repo, title, body, []string{marker.DashboardLabel})
	if err == nil {
		b.made = &made
	}
	return err
}

// readSpares returns what the spare dashboards hold now. One that can't be read is left for the next run.
func (b *Board) readSpares(ctx context.Context) state.Record {
	var merged state.Record
	b.spares = slices.DeleteFunc(b.spares, func(spare survey.Issue) bool {
		issue, err := spare.Repo.Account.Issue(ctx, spare.Repo.Repo, spare.Number)
		record, _ := decode(issue.Body)
		merged = state.Merge(merged, record)
		return err != nil
	})
	return merged
}

// retireSpares empties and closes the dashboards whose records this one has taken over. It gives
// no link, since this one may be in a repository that their readers must not hear of.
func (b *Board) retireSpares(ctx context.Context) error {
	spares := b.spares
	b.spares = nil
	body := marker.Marker{Kind: marker.Dashboard, ID: retiredID}.String() + "\n\nAnother issue with the label `" + marker.DashboardLabel + "` has taken the place of this one."
	for _, spare := range spares {
		account := spare.Repo.Account
		err := account.EditIssue(ctx, spare.Repo.Repo, spare.Number, "", body)
		if err == nil && spare.Open {
			err = account.CloseIssue(ctx, spare.Repo.Repo, spare.Number, forge.NotPlanned)
		}
		if err != nil {
			return fmt.Errorf("closing the second dashboard %s: %w", spare.URL, err)
		}
	}
	return nil
}
