package survey

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"

	"tatara/internal/forge"
)

// Discussion is an issue with its comments.
type Discussion struct {
	Issue
	Comments []forge.Comment
}

var mention = regexp.MustCompile(`(?i)https?://[^\s<>()\[\]"'` + "`" + `]+|[\w./:-]*[#!]\d+`)

// References finds the issues and changes that a text mentions, in order.
func References(text string) []Reference {
	var refs []Reference
	for _, word := range mention.FindAllString(text, -1) {
		if ref, ok := ParseReference(strings.TrimRight(word, ".,;:")); ok {
			refs = append(refs, ref)
		}
	}
	return refs
}

// LastWords returns, by Ref, the maintainers' last comment on each of the closed ones among issues.
// An issue whose comments can't be read has none.
func LastWords(ctx context.Context, issues []Issue) map[string]string {
	words := map[string]string{}
	var mu sync.Mutex
	closed := slices.DeleteFunc(slices.Clone(issues), func(i Issue) bool { return i.Open })
	eachForge(closed, func(i Issue) *Repo { return i.Repo }, func(account *Account, issues []Issue) {
		comments, _ := account.LastComments(ctx, refs(issues, func(i Issue) Issue { return i }))
		for i, issue := range issues {
			// At worst, an earlier account's comment is then shown as a maintainer's.
			_ = issue.Repo.Recognise(ctx, comments[i])
			if word, ok := issue.Repo.LastWord(comments[i]); ok {
				mu.Lock()
				words[issue.Ref()] = Quote(word)
				mu.Unlock()
			}
		}
	})
	return words
}

// LatelyClosed reads the issues that were closed last, whoever wrote them.
func (r *Repo) LatelyClosed(ctx context.Context) ([]Issue, error) {
	if r.Account == nil {
		return nil, nil
	}
	closed, err := r.Account.LatelyClosed(ctx, r.Repo)
	return r.own(slices.DeleteFunc(closed, r.isDashboard)), err
}

func (r *Repo) own(found []forge.Issue) []Issue {
	issues := make([]Issue, len(found))
	for i := range found {
		issues[i] = Issue{Issue: &found[i], Repo: r}
	}
	return issues
}
