package plan

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"tatara/internal/markdown"
	"tatara/internal/marker"
	"tatara/internal/similar"
	"tatara/internal/survey"
)

const (
	searchResults = 10
	// One refusal names this many look-alikes, and distinctFrom must list them.
	namedLookAlikes = 5
)

// corpus is every open issue and past proposal of a project, ranked by likeness.
type corpus struct {
	issues []survey.Issue
	index  *similar.Index
}

func newCorpus(project *survey.Project) *corpus {
	issues := append(project.OpenIssues(), project.PastProposals()...)
	docs := make([]similar.Doc, len(issues))
	for i, issue := range issues {
		// What tatara appends is the same on every proposal, so it says nothing about likeness.
		text, _ := marker.Split(issue.Body)
		docs[i] = similar.Doc{Title: issue.Title, Body: text}
	}
	return &corpus{issues: issues, index: similar.NewIndex(docs)}
}

// Warm builds the search index, so that the first search need not wait for it.
func (d *Draft) Warm() { d.corpus() }

// Search returns the open issues and past proposals nearest to a query, best first.
func (d *Draft) Search(query string) []survey.Issue {
	c := d.corpus()
	var found []survey.Issue
	for _, match := range c.index.Search(query, searchResults) {
		found = append(found, c.issues[match.Doc])
	}
	return found
}

func describe(issue survey.Issue) string {
	state := "open"
	if !issue.Open {
		state = string(issue.Fate())
	}
	return fmt.Sprintf("%s (%s: %q)", issue.Ref(), state, markdown.Line(issue.Title))
}

func (d *Draft) checkNovel(ctx context.Context, a admittedProposal) error {
	c := d.corpus()
	var lookAlikes []survey.Issue
	for _, match := range c.index.Alike(similar.Doc{Title: a.Title, Body: a.Body}) {
		switch issue := c.issues[match.Doc]; {
		case a.SystemicID != "" && issue.Systemic() == a.SystemicID:
		case match.Likeness == similar.NearCopy && issue.Repo == a.repo && !issue.Done():
			return overtaken("this is a near copy of %s, so it is refused for good%s", describe(issue), d.reason(ctx, issue))
		case len(lookAlikes) < namedLookAlikes:
			lookAlikes = append(lookAlikes, issue)
		}
	}
	listed := func(issue survey.Issue) bool {
		return slices.ContainsFunc(a.DistinctFrom, func(text Ref) bool {
			repo, number, err := d.resolveIssue(text, a.repo)
			return err == nil && repo == issue.Repo && number == issue.Number
		})
	}
	var unlisted []string
	for _, issue := range slices.DeleteFunc(lookAlikes, listed) {
		unlisted = append(unlisted, describe(issue))
	}
	if len(unlisted) == 0 {
		return nil
	}
	return overtaken("this looks like %s. If one of them is the same idea, drop the proposal; "+
		"if it differs from each, add them to distinctFrom and try again", strings.Join(unlisted, "; "))
}

// reason quotes the maintainer's last word on a closed issue, where there is one to read.
func (d *Draft) reason(ctx context.Context, issue survey.Issue) string {
	if issue.Open {
		return ""
	}
	thread, _ := d.rules.Facts.Thread(ctx, issue.Repo, issue.Number) // the refusal stands without it
	if word, ok := issue.Repo.LastWord(thread.Comments); ok {
		return fmt.Sprintf(". The maintainer's last word was %q", survey.Quote(word))
	}
	return ""
}

func (d *Draft) resolveIssue(text Ref, home *survey.Repo) (*survey.Repo, int, error) {
	ref, ok := survey.ParseReference(string(text))
	if !ok || ref.Change {
		return nil, 0, fmt.Errorf("%q is not an issue: write repo#N", text)
	}
	repo, err := d.rules.Project.Resolve(ref, home)
	return repo, ref.Number, err
}
