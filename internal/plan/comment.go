package plan

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"tatara/internal/markdown"
	"tatara/internal/marker"
	"tatara/internal/survey"
)

// MaxComments is the most comments that one run posts.
const MaxComments = 3

// Comment adds a comment to the plan, or says why not.
func (d *Draft) Comment(ctx context.Context, c Comment) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	repo, err := d.find(c.Repo, marker.Comment)
	if err != nil {
		return err
	}
	c.Repo = repo.Address()
	if err := d.checkText(field{"body", c.Body, maxBody}); err != nil {
		return err
	}
	if slices.ContainsFunc(d.plan.Comments, func(other Comment) bool { return other.Repo == c.Repo && other.Number == c.Number }) {
		return fmt.Errorf("the plan already holds a comment on %s", repo.Ref(c.Number))
	}
	if len(d.plan.Comments) >= MaxComments {
		return fmt.Errorf("a run posts at most %d comments, and the plan holds them", MaxComments)
	}
	if err := d.Writable(repo); err != nil {
		return err
	}
	m := marker.Marker{Kind: marker.Comment, ID: marker.ID(strconv.Itoa(c.Number), c.Body)}
	w := Write{Marker: m, Repo: repo, Body: m.String() + "\n\n" + markdown.Inert(c.Body)}
	if w.Issue, err = d.checkUnengaged(ctx, repo, c.Number, m.ID); err != nil {
		return err
	}
	if c.DuplicateOf != "" {
		original, err := d.checkOriginal(ctx, w.Issue, c.DuplicateOf)
		if err != nil {
			return fmt.Errorf("duplicateOf: %w", err)
		}
		w.Body += "\n\nThis looks like a duplicate of " + original.render() + "."
		w.Labels = []string{marker.DuplicateLabel}
	}
	if err := checkRendered(w); err != nil {
		return err
	}
	d.plan.Comments = append(d.plan.Comments, c)
	d.writes = append(d.writes, w)
	return nil
}

// checkUnengaged reads the whole thread, since the bot's comment can be anywhere in it.
func (d *Draft) checkUnengaged(ctx context.Context, repo *survey.Repo, number int, id string) (survey.Issue, error) {
	thread, err := d.rules.Facts.Thread(ctx, repo, number)
	issue := survey.Issue{Issue: &thread.Issue, Repo: repo}
	if err != nil {
		return issue, lookupError("the issue "+repo.Ref(number), err)
	}
	if url := repo.Posted(thread.Comments, id); url != "" {
		return issue, Written{URL: url}
	}
	if slices.ContainsFunc(survey.Authors(thread.Comments), repo.IsBot) {
		return issue, overtaken("the bot has already commented on %s, and never does so twice: leave it be", issue.Ref())
	}
	return issue, checkOpen(issue)
}

func checkOpen(issue survey.Issue) error {
	if !issue.Open {
		return overtaken("%s is closed", issue.Ref())
	}
	return nil
}

func (d *Draft) checkOriginal(ctx context.Context, issue survey.Issue, text Ref) (evidence, error) {
	repo, number, err := d.resolveIssue(text, issue.Repo)
	if err != nil {
		return evidence{}, err
	}
	if repo == issue.Repo && number == issue.Number {
		return evidence{}, errors.New("an issue is no duplicate of itself")
	}
	thread, err := d.rules.Facts.Thread(ctx, repo, number)
	if err != nil {
		return evidence{}, lookupError(repo.Ref(number), err)
	}
	return evidence{label: repo.Ref(number), url: thread.URL}, nil
}
