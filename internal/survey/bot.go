package survey

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"tatara/internal/fault"
	"tatara/internal/forge"
	"tatara/internal/marker"
	"tatara/internal/parallel"
)

// IsBot reports whether login is tatara's, or was before the token changed.
func (r *Repo) IsBot(login string) bool { return r.isPresentBot(login) || r.earlier.list().Is(login) }

func (r *Repo) isPresentBot(login string) bool { return r.Account != nil && r.Account.Bot.Is(login) }

// Marker returns the marker of a text, provided that the bot wrote it. An earlier account may have
// other uses, in which it quotes strangers, so there only a marker at the very start counts.
func (r *Repo) Marker(author, text string) marker.Marker {
	switch {
	case r.isPresentBot(author):
		return marker.Parse(text)
	case r.IsBot(author):
		m, _ := marker.Leading(text)
		return m
	}
	return marker.Marker{}
}

// Posted returns the URL of the bot's comment with a marker's id, or "" when there is none.
func (r *Repo) Posted(comments []forge.Comment, id string) string {
	for _, comment := range comments {
		if r.Marker(comment.Author, comment.Body).ID == id {
			return cmp.Or(comment.URL, r.URL)
		}
	}
	return ""
}

// earlierBots grows as texts are read. A nil one stays empty.
type earlierBots struct {
	mu     sync.Mutex
	logins forge.Bot
}

func (e *earlierBots) list() forge.Bot {
	if e == nil {
		return nil
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.Clip(e.logins)
}

func (e *earlierBots) add(login string) {
	if e == nil {
		return
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.logins = append(e.logins, login)
}

// Recognise finds tatara's earlier accounts among the authors of texts, given oldest first, so that
// Marker, Posted and IsBot know them. Such an account began a text with a marker, and is either a machine
// account that an admin installed or someone with write access. Without such a text it sends no request.
func (r *Repo) Recognise(ctx context.Context, texts []forge.Comment) error {
	claimants := r.claimants(texts)
	var people []string
	for _, login := range claimants {
		installed, err := r.Account.IsInstalled(ctx, r.Repo, login)
		if fault.Of(err) != fault.Final && err != nil {
			return err
		}
		if installed {
			r.earlier.add(login)
		} else {
			people = append(people, login)
		}
	}
	writers, err := r.Writers(ctx, people)
	for _, login := range people {
		if writers[login] {
			r.earlier.add(login)
		}
	}
	// A token that may not ask trusts nobody, so that a forged marker can't make its reading fail.
	if fault.Of(err) == fault.Final {
		return nil
	}
	return err
}

// claimants returns the unknown authors who began a text with a marker. A marker
// that an older text holds too is an echo, such as a translating bot makes, and claims nothing.
func (r *Repo) claimants(texts []forge.Comment) []string {
	var logins []string
	for i, text := range texts {
		_, line := marker.Leading(text.Body)
		if line == "" || text.Author == "" || r.IsBot(text.Author) || slices.Contains(logins, text.Author) {
			continue
		}
		if !slices.ContainsFunc(texts[:i], func(older forge.Comment) bool { return strings.Contains(older.Body, line) }) {
			logins = append(logins, text.Author)
		}
	}
	return logins
}

// proposers returns the accounts, other than the present ones, that filed the proposals in the survey.
func (r *Repo) proposers() []string {
	var logins []string
	for _, issue := range r.allIssues() {
		if issue.Author != "" && !r.isPresentBot(issue.Author) && issue.Marker().Kind == marker.Proposal {
			logins = append(logins, issue.Author)
		}
	}
	return distinct(logins)
}

// readEarlierProposals completes a survey with the proposals that an earlier account filed and that have
// lost their label. The closed ones are found only through that account's other proposals in the repository.
func (a *Account) readEarlierProposals(ctx context.Context, repos []*Repo) {
	var authors []forge.AuthorRef
	var asked []*Repo
	for _, r := range repos {
		for _, login := range r.proposers() {
			authors = append(authors, forge.AuthorRef{Path: r.Path, Login: login})
			asked = append(asked, r)
		}
	}
	if len(authors) == 0 {
		return
	}
	closed, err := a.ClosedIssuesBy(ctx, authors)
	var grown []*Repo
	for i, r := range asked {
		r.IssuesErr = cmp.Or(r.IssuesErr, err)
		if r.addClosed(closed[i]) && !slices.Contains(grown, r) {
			grown = append(grown, r)
		}
	}
	recogniseProposers(ctx, grown)
}

// addClosed adds those issues that the survey lacks and that start with a marker, and reports whether there were any.
func (r *Repo) addClosed(issues []forge.Issue) bool {
	had := len(r.Closed)
	for _, issue := range issues {
		_, line := marker.Leading(issue.Body)
		if line != "" && !slices.ContainsFunc(r.Closed, func(known forge.Issue) bool { return known.Number == issue.Number }) {
			r.Closed = append(r.Closed, issue)
		}
	}
	return len(r.Closed) > had
}

// recogniseProposers passes over the issues whose label already vouches for their marker.
func recogniseProposers(ctx context.Context, repos []*Repo) {
	parallel.Each(repos, func(_ int, r *Repo) {
		unvouched := slices.DeleteFunc(r.allIssues(), func(i Issue) bool { return !strings.Contains(i.Body, "<!--") || i.Marker().Kind != "" })
		slices.SortFunc(unvouched, OldestFirst)
		texts := make([]forge.Comment, len(unvouched))
		for i, issue := range unvouched {
			texts[i] = forge.Comment{Author: issue.Author, Body: issue.Body}
		}
		r.IssuesErr = cmp.Or(r.IssuesErr, r.Recognise(ctx, texts))
	})
}

// botsByAccount returns the present logins of the bot on each forge, and the earlier ones that the survey shows.
func (p *Project) botsByAccount() map[*Account]forge.Bot {
	bots := map[*Account]forge.Bot{}
	for _, r := range p.Repos {
		bots[r.Account] = distinct(slices.Concat(bots[r.Account], r.Account.Bot, r.proposers()))
	}
	return bots
}
