package plan

import (
	"context"
	"fmt"
	"slices"

	"tatara/internal/markdown"
	"tatara/internal/marker"
	"tatara/internal/similar"
	"tatara/internal/survey"
)

const searchResults = 10

// Match is an issue that was ranked against a text.
type Match struct {
	survey.Issue
	// Score is the cosine of the two texts' words, with rare words counting for more: 0 when they
	// share none, and 1 for a copy.
	Score float64
}

// corpus is a set of issues, indexed for ranking.
type corpus struct {
	issues []survey.Issue
	index  *similar.Index
}

func newCorpus(project *survey.Project) *corpus { return corpusOf(knownIssues(project)) }

func knownIssues(project *survey.Project) []survey.Issue {
	return append(project.OpenIssues(), project.PastProposals()...)
}

func corpusOf(issues []survey.Issue) *corpus {
	docs := make([]similar.Doc, len(issues))
	for i, issue := range issues {
		docs[i] = similar.Doc{Title: issue.Title, Body: ownText(issue.Body)}
	}
	return &corpus{issues: issues, index: similar.NewIndex(docs)}
}

// ownText is a body without what tatara or a template adds, which is alike on unrelated issues.
func ownText(body string) string {
	text, _ := marker.Split(body)
	return markdown.WithoutComments(markdown.Truncate(text, maxBody))
}

func (c *corpus) matches(ranked []similar.Match) []Match {
	var matches []Match
	for _, match := range ranked {
		matches = append(matches, Match{Issue: c.issues[match.Doc], Score: match.Score})
	}
	return matches
}

// Warm builds the search index and the issues' wordings, so that the first calls need not wait for them.
func (d *Draft) Warm() {
	d.corpus()
	if slices.Contains(d.activity.Allows, marker.Proposal) {
		d.wordings()
	}
}

// Search returns the open issues and past proposals that share the most with a query, best first.
func (d *Draft) Search(query string) []Match {
	c := d.corpus()
	return c.matches(c.index.Search(query, searchResults))
}

// Neighbours are the issues that a proposal could repeat.
type Neighbours struct{ corpus *corpus }

// Neighbours indexes the open issues, the past proposals and more, each once.
func (d *Draft) Neighbours(more []survey.Issue) Neighbours {
	known := d.corpus()
	issues := eachOnce(slices.Concat(known.issues, more))
	if len(issues) == len(known.issues) {
		return Neighbours{known}
	}
	return Neighbours{corpusOf(issues)}
}

// Nearest ranks the neighbours against a proposal, and returns the best n. Issues that share no
// word fill what room is left, since the same idea can be put in other words.
func (all Neighbours) Nearest(title, body string, n int) []Match {
	return all.corpus.matches(all.corpus.index.Nearest(similar.Doc{Title: title, Body: ownText(body)}, n))
}

func eachOnce(issues []survey.Issue) []survey.Issue {
	type key struct {
		repo   *survey.Repo
		number int
	}
	seen := map[key]bool{}
	return slices.DeleteFunc(issues, func(issue survey.Issue) bool {
		repeated := seen[key{issue.Repo, issue.Number}]
		seen[key{issue.Repo, issue.Number}] = true
		return repeated
	})
}

func describe(issue survey.Issue) string {
	state := "open"
	if !issue.Open {
		state = string(issue.Fate())
	}
	return fmt.Sprintf("%s (%s: %q)", issue.Ref(), state, markdown.Line(issue.Title))
}

// wording is an issue's text in the form in which copies are equal.
type wording struct {
	issue       survey.Issue
	title, body string
}

func wordingsOf(issues []survey.Issue) []wording {
	wordings := make([]wording, len(issues))
	for i, issue := range issues {
		body := ownText(issue.Body)
		if issue.IsProposal() {
			body = markdown.Inert(body) // an earlier release may have posted the same text in another form
		}
		wordings[i] = wording{issue: issue, title: similar.Wording(issue.Title), body: similar.Wording(body)}
	}
	return wordings
}

// checkNovel refuses only a copy. Whether other words hold the same idea is for the checker to judge.
func (d *Draft) checkNovel(ctx context.Context, a admittedProposal) error {
	// A person's issue would hold the text as it was written, and an earlier proposal as it was posted.
	titles := []string{similar.Wording(a.Title), similar.Wording(markdown.InertPlain(a.Title))}
	var bodies []string
	if body := ownText(a.Body); !similar.Trivial(body) {
		bodies = []string{similar.Wording(body), similar.Wording(markdown.Inert(a.Body))}
	}
	for _, known := range d.wordings() {
		issue := known.issue
		var same string
		switch {
		case issue.Repo != a.repo || issue.Done():
			continue
		case slices.Contains(titles, known.title):
			same = "title"
		case slices.Contains(bodies, known.body):
			same = "body"
		default:
			continue
		}
		return overtaken("this is a copy of %s, with the same %s, so it is refused for good%s", describe(issue), same, d.reason(ctx, issue))
	}
	return nil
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
