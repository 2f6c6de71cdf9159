package writeback

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"tatara/internal/config"
	"tatara/internal/forge"
	"tatara/internal/marker"
	"tatara/internal/plan"
	"tatara/internal/workspace"
)

// poster makes one write, exactly once.
type poster struct {
	plan.Write
	// change is the plan's, if it has one.
	change *plan.Change
	config *config.Config
	space  *workspace.Workspace
	warn   func(format string, args ...any)
}

// post returns the address of what was written.
func (p poster) post(ctx context.Context) (url string, err error) {
	if p.Private {
		return p.filePrivately(ctx)
	}
	p.ensureLabels(ctx)
	switch p.Marker.Kind {
	case marker.Proposal:
		return p.fileIssue(ctx)
	case marker.Change:
		return p.openChange(ctx)
	case marker.Comment, marker.Decline, marker.Notice:
		return p.comment(ctx)
	case marker.Reply:
		return p.reply(ctx)
	case marker.Commit:
		return p.addCommit(ctx)
	case marker.Revision:
		if p.Pull != nil {
			return p.lift(ctx)
		}
		return p.revise(ctx)
	case marker.Closing:
		return p.close(ctx)
	case marker.Receipt:
		return p.acknowledge(ctx)
	}
	return "", fmt.Errorf("tatara has no way to write a %q", p.Marker.Kind)
}

// createOnce creates something, and after an unclear reply looks for its marker before it
// tries again. It waits before it looks, since the forge may still be at work on the request.
func createOnce(ctx context.Context, create, find func() (url string, err error)) (url string, err error) {
	for _, wait := range []time.Duration{time.Second, 2 * time.Second, 4 * time.Second, 8 * time.Second} {
		url, err = create()
		if err == nil {
			return url, nil
		}
		unclear := errors.Is(err, forge.ErrUnclear)
		if unclear {
			select {
			case <-ctx.Done():
				return "", err
			case <-time.After(wait):
			}
		}
		// A clear refusal can be "it exists already", when an earlier try came through late.
		found, findErr := find()
		switch {
		case found != "":
			return found, nil
		case !unclear:
			return "", err
		case findErr != nil:
			return "", fmt.Errorf("%w; looking for it failed too: %w", err, findErr)
		}
	}
	return "", err
}

func (p poster) fileIssue(ctx context.Context) (string, error) {
	repo := p.Repo.Repo
	account := p.Repo.Account
	var filed forge.Issue
	url, err := createOnce(ctx, func() (_ string, err error) {
		filed, err = account.CreateIssue(ctx, repo, p.Title, p.Body, p.Labels)
		return filed.URL, err
	}, func() (string, error) {
		issues, err := account.IssuesBy(ctx, repo, account.Login)
		for _, issue := range issues {
			if p.Repo.Marker(issue.Author, issue.Body).ID == p.Marker.ID {
				filed = issue
				return filed.URL, nil
			}
		}
		return "", err
	})
	if err == nil {
		p.checkLabels(filed.Labels)
	}
	return url, err
}

func (p poster) comment(ctx context.Context) (string, error) {
	repo := p.Repo.Repo
	account := p.Repo.Account
	// The label goes first: the comment's marker then says that the whole action is done.
	p.addLabels(ctx)
	return createOnce(ctx, func() (string, error) {
		comment, err := account.CreateComment(ctx, repo, p.Issue.Number, p.Body)
		return comment.URL, err
	}, func() (string, error) {
		thread, err := p.Repo.Thread(ctx, p.Issue.Number)
		return p.Repo.Posted(thread.Comments, p.Marker.ID), err
	})
}

// retryHarmless retries a write that does no harm when it is made twice.
func retryHarmless(ctx context.Context, write func() error) error {
	_, err := createOnce(ctx, func() (string, error) { return "", write() }, func() (string, error) { return "", nil })
	return err
}

// ensureLabels creates the write's labels, and those that its text asks a maintainer
// to pick. It lets a failure pass: checkLabels reports the labels that then don't stick.
func (p poster) ensureLabels(ctx context.Context) {
	asked := slices.DeleteFunc([]string{marker.ApprovedLabel, marker.AllowCILabel}, func(name string) bool { return !strings.Contains(p.Body, name) })
	var labels []forge.Label
	for _, name := range slices.Concat(p.Labels, asked) {
		labels = append(labels, marker.Describe(name))
	}
	if labels != nil {
		_ = retryHarmless(ctx, func() error { return p.Repo.Account.EnsureLabels(ctx, p.Repo.Repo, labels) })
	}
}

func (p poster) checkLabels(kept []string) {
	dropped := slices.DeleteFunc(slices.Clone(p.Labels), func(name string) bool { return marker.HasLabel(kept, name) })
	if len(dropped) > 0 {
		p.warn("%s dropped the label %s, because %s may not label there; tatara still knows its own work by a hidden marker. "+
			"`tatara doctor` says which right is missing", p.Repo.Name, strings.Join(dropped, " and "), p.Repo.Account.Login)
	}
}

// addLabels puts the write's labels on its issue. A failure is only a warning.
func (p poster) addLabels(ctx context.Context) {
	if len(p.Labels) == 0 {
		return
	}
	var labels []string
	err := retryHarmless(ctx, func() (err error) {
		labels, err = p.Repo.Account.AddLabels(ctx, p.Repo.Repo, p.Issue.Number, p.Labels)
		return err
	})
	if err != nil {
		p.warn("%s could not be labelled: %v", p.Issue.Ref(), err)
		return
	}
	p.checkLabels(labels)
}
