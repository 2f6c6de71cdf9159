package survey

import (
	"cmp"
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"tatara/internal/fault"
	"tatara/internal/forge"
	"tatara/internal/marker"
)

// ChangesFor returns the changes, in any state, that tatara opened for an issue, newest first.
func (r *Repo) ChangesFor(ctx context.Context, issue forge.Issue) ([]forge.Change, error) {
	own, _, err := Issue{&issue, r}.changes(ctx)
	return own, err
}

// changes returns tatara's changes for the issue, and other people's open ones that mention it.
func (i Issue) changes(ctx context.Context) (own, mentions []forge.Change, err error) {
	mentioning, candidates, err := i.findChanges(ctx)
	if err != nil {
		return nil, nil, err
	}
	if err := i.Repo.recogniseChanges(ctx, candidates); err != nil {
		return nil, nil, err
	}
	for _, change := range slices.Backward(candidates) {
		isOwn, err := i.owns(ctx, change)
		switch {
		case err != nil:
			return nil, nil, err
		case isOwn:
			own = append(own, change)
		case change.State == forge.ChangeOpen && hasChange(mentioning, change.Number):
			mentions = append(mentions, change)
		}
	}
	return own, mentions, nil
}

// recogniseChanges is Recognise for the descriptions of changes, given oldest first. A fork's claims nothing.
func (r *Repo) recogniseChanges(ctx context.Context, changes []forge.Change) error {
	var texts []forge.Comment
	for _, change := range changes {
		if !change.Fork {
			texts = append(texts, forge.Comment{Author: change.Author, Body: change.Body})
		}
	}
	return r.Recognise(ctx, texts)
}

// findChanges looks in three ways, since a description, a title and the account can each change. The
// candidates are oldest first: those that mention the issue, those on its branch, and the bot's with its marker.
func (i Issue) findChanges(ctx context.Context) (mentioning, candidates []forge.Change, err error) {
	account := i.Repo.Account
	repo := i.Repo.Repo
	branches := i.branches()
	onBranch := make([][]forge.Change, len(branches))
	byBot := make([][]forge.Change, len(account.Bot))
	var group errgroup.Group
	group.Go(func() (err error) {
		mentioning, err = account.ChangesMentioning(ctx, repo, i.Number)
		return err
	})
	for n, branch := range branches {
		group.Go(func() (err error) {
			onBranch[n], err = account.ChangesFrom(ctx, repo, branch)
			return err
		})
	}
	for n, login := range account.Bot {
		group.Go(func() (err error) {
			byBot[n], err = account.ChangesBy(ctx, repo, login, i.CreatedAt)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, nil, err
	}
	candidates = slices.Concat(mentioning, slices.Concat(onBranch...))
	for _, change := range slices.Concat(byBot...) {
		if hasChange(candidates, change.Number) || !i.isNamedBy(marker.Parse(change.Body)) && !onBranchFor(change, i.Number) {
			continue
		}
		// GitHub's list by author doesn't tell the branch.
		full, err := account.Change(ctx, repo, change.Number)
		if err != nil {
			return nil, nil, err
		}
		candidates = append(candidates, full)
	}
	slices.SortFunc(candidates, func(a, b forge.Change) int { return cmp.Compare(a.Number, b.Number) })
	return mentioning, slices.CompactFunc(candidates, func(a, b forge.Change) bool { return a.Number == b.Number }), nil
}

func hasChange(changes []forge.Change, number int) bool {
	return slices.ContainsFunc(changes, func(c forge.Change) bool { return c.Number == number })
}

func (i Issue) isNamedBy(m marker.Marker) bool { return m.Kind == marker.Change && m.Issue == i.Number }

// owns reports whether tatara opened a change for the issue. The branch alone doesn't show that:
// people get the same names from branch-name, and on GitHub anyone can open a pull request from a branch.
func (i Issue) owns(ctx context.Context, change forge.Change) (bool, error) {
	r := i.Repo
	if m := r.Marker(change.Author, change.Body); m.Kind == marker.Change {
		return i.isNamedBy(m) && !change.Fork, nil
	}
	if !onBranchFor(change, i.Number) {
		return false, nil
	}
	if r.IsBot(change.Author) || change.Author == i.Author && i.Marker().Kind == marker.Proposal {
		return true, nil
	}
	// On GitLab it takes write access to open one from the project's own branch, whatever became of the account since.
	if m, _ := marker.Leading(change.Body); r.Kind == forge.GitLab && (change.Author == "" || i.isNamedBy(m)) {
		return true, nil
	}
	installed, err := r.Account.IsInstalled(ctx, r.Repo, change.Author)
	if fault.Of(err) == fault.Final {
		return false, nil
	}
	return installed, err
}
