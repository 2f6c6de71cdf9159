package survey

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"tatara/internal/forge"
	"tatara/internal/parallel"
)

// fewInBatch is how many authors of one item join a batch without a look at the list of members first.
const fewInBatch = 20

// inquiry is who must be asked about for one issue or change, and what has gone wrong with it so far.
type inquiry struct {
	repo *Repo
	ref  string
	// actors are always asked about, since no stranger can raise their number. Authors can be anyone.
	actors, authors []string
	// writers holds the answers.
	writers map[string]bool
	err     error
}

func newInquiry(repo *Repo, ref string, told map[string]bool, err error) *inquiry {
	if told == nil {
		told = map[string]bool{}
	}
	return &inquiry{repo: repo, ref: ref, writers: told, err: err}
}

func (q *inquiry) fail(err error) {
	if err != nil {
		q.err = cmp.Or(q.err, fmt.Errorf("reading %s: %w", q.ref, err))
	}
}

// unanswered returns the logins that are still to be asked about. Of many authors it keeps only members.
func (q *inquiry) unanswered(ctx context.Context) []string {
	if q.err != nil {
		return nil
	}
	answered := func(login string) bool {
		_, told := q.writers[login]
		return told
	}
	authors := slices.DeleteFunc(distinct(q.authors), answered)
	if len(authors) > fewInBatch {
		var err error
		authors, err = q.repo.withoutStrangers(ctx, authors)
		q.fail(err)
	}
	return slices.DeleteFunc(distinct(slices.Concat(q.actors, authors)), answered)
}

// readWriters answers the inquiries together, and asks about each account once in each repository.
func (a *Account) readWriters(ctx context.Context, inquiries []*inquiry) {
	logins := make([][]string, len(inquiries))
	parallel.Each(inquiries, func(i int, q *inquiry) { logins[i] = q.unanswered(ctx) })
	var accounts []forge.AuthorRef
	askers := map[forge.AuthorRef][]*inquiry{}
	for i, q := range inquiries {
		for _, login := range logins[i] {
			account := forge.AuthorRef{Path: q.repo.Path, Login: login}
			if askers[account] == nil {
				accounts = append(accounts, account)
			}
			askers[account] = append(askers[account], q)
		}
	}
	for i, access := range a.CanPushEach(ctx, accounts) {
		for _, q := range askers[accounts[i]] {
			q.writers[accounts[i].Login] = access.CanPush
			q.fail(access.Err)
		}
	}
}
