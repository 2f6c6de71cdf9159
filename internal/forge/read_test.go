package forge_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"tatara/internal/dev/standin/forges"
	"tatara/internal/forge"
)

// chatter is a thread in which each comment has its own author, and its place for a body.
func chatter(count int) []forges.Comment {
	comments := make([]forges.Comment, count)
	for i := range comments {
		comments[i] = forges.Comment{Author: fmt.Sprint("user", i), Body: fmt.Sprint(i)}
	}
	return comments
}

func TestEngagedFindsTheBotAnywhereInAThread(t *testing.T) {
	onBoth(t, func(f *fixture) {
		r := f.add("acme/api")
		for _, at := range []int{2, 149} {
			comments := chatter(150)
			comments[at].Author = f.bot
			r.AddIssue(forges.Issue{Title: "Engaged", Comments: comments})
		}
		r.AddIssue(forges.Issue{Title: "Only written and edited by the bot", Author: f.bot, Comments: chatter(150)})
		r.EditBody(3, f.bot, "Edited")
		if f.onGitHub() {
			r.Comment(3, "tatara", "A person with the App's name")
		}
		engaged, err := f.Engaged(f.Context(), refs([]string{r.Path}, 4), forge.Bot{f.bot})
		f.ok(err)
		same(f, "engaged", engaged, []bool{true, true, false, false})

		f.always(forges.Fault{Status: 503})
		_, err = f.Engaged(f.Context(), refs([]string{r.Path}, 1), forge.Bot{f.bot})
		f.fails(err, nil, "acme/api#1")
	})
}

func TestLastComments(t *testing.T) {
	onBoth(t, func(f *fixture) {
		r := f.add("acme/api")
		r.AddIssue(forges.Issue{Title: "Long", Comments: chatter(25)})
		r.AddIssue(forges.Issue{Title: "Silent"})
		r.AddIssue(forges.Issue{Title: "Declined"})
		asked, answered := r.Comment(3, "stranger", "Please"), r.Comment(3, forges.Maintainer, "No")
		r.EditTitle(3, "", "Declined for good")
		threads, err := f.LastComments(f.Context(), refs([]string{r.Path}, 3))
		f.ok(err)
		same(f, "long", bodies(threads[0]), []string{"15", "16", "17", "18", "19", "20", "21", "22", "23", "24"})
		same(f, "silent", len(threads[1]), 0)
		same(f, "declined", threads[2], []forge.Comment{
			{ID: anchor(asked.URL), Author: "stranger", Body: "Please", URL: asked.URL, CreatedAt: asked.CreatedAt},
			{ID: anchor(answered.URL), Author: forges.Maintainer, Body: "No", URL: answered.URL, Insider: true, CreatedAt: answered.CreatedAt},
		})
	})
}

func TestThread(t *testing.T) {
	onBoth(t, func(f *fixture) {
		r := f.add("acme/api")
		issue := r.AddIssue(forges.Issue{Title: "Long", Body: "Text", Closed: true, Comments: chatter(230)})
		thread, err := f.Thread(f.Context(), f.repo(r), issue.Number)
		f.ok(err)
		same(f, "issue", fmt.Sprint(thread.Title, thread.Body, thread.URL, thread.Open), fmt.Sprint("Long", "Text", issue.URL, false))
		same(f, "comments", bodies(thread.Comments), pick(issue.Comments, func(c forges.Comment) string { return c.Body }))

		r.AddChange(forges.Change{Number: 2, Title: "Not an issue"})
		for _, number := range []int{2, 99} {
			_, err = f.Thread(f.Context(), f.repo(r), number)
			f.fails(err, forge.ErrNotFound, fmt.Sprint("acme/api#", number))
		}
	})
}

func TestHistory(t *testing.T) {
	onBoth(t, func(f *fixture) {
		r := f.add("acme/api")
		r.AddIssue(forges.Issue{Title: "Idea", Body: "- [ ] Option", Author: f.bot})
		history, err := f.History(f.Context(), f.repo(r), 1)
		f.ok(err)
		same(f, "events of a new issue", len(history.Labellings)+len(history.Edits)+len(history.Closers), 0)

		for i := range 110 {
			r.Label(1, f.bot, fmt.Sprint("noise", i))
		}
		r.Tick(1, "ticker", "Option")
		r.Label(1, "dana", "approved")
		r.Unlabel(1, "dana", "noise0")
		r.EditTitle(1, "titler", "Another idea")
		r.EditBody(1, "writer", "Something else")
		r.Comment(1, "talker", "changed the description")
		open := r.AddChange(forges.Change{Title: "Open", Body: "Closes #1"})
		r.CloseChange(r.AddChange(forges.Change{Title: "Abandoned", Body: "Closes #1"}).Number)
		r.AddChange(forges.Change{Title: "Mention", Body: "See #1"})

		history, err = f.History(f.Context(), f.repo(r), 1)
		f.ok(err)
		same(f, "labellings", len(history.Labellings), 111)
		approval := history.Labellings[110]
		same(f, "approval", approval.Actor+" "+approval.Label, "dana approved")
		same(f, "first labeller", history.Labellings[0].Actor, f.bot)
		same(f, "edits", pick(history.Edits, func(e forge.Event) string { return fmt.Sprint(e.Actor, " ", e.At.After(approval.At)) }),
			[]string{"ticker false", "titler true", "writer true"})
		same(f, "closers", pick(history.Closers, func(c forge.Change) string { return c.URL + c.Body }), []string{open.URL + "Closes #1"})

		_, err = f.History(f.Context(), f.repo(r), 99)
		f.fails(err, forge.ErrNotFound, "acme/api#99")
	})
}

func TestChangeAndChangesBy(t *testing.T) {
	onBoth(t, func(f *fixture) {
		r := f.add("acme/api")
		r.AddChange(forges.Change{Title: "Too old", Author: f.bot, CreatedAt: day(1)})
		merged := r.AddChange(forges.Change{Title: "Merged", Body: "a", Author: f.bot, State: forges.ChangeMerged, CreatedAt: day(3), ClosedAt: day(9)})
		r.AddChange(forges.Change{Title: "Closed", Body: "b", Author: f.bot, State: forges.ChangeClosed, CreatedAt: day(4)})
		r.AddChange(forges.Change{Title: "Open", Body: "c", Author: f.bot, CreatedAt: day(5)})
		r.AddChange(forges.Change{Title: "Not the bot's", CreatedAt: day(6)})
		addIssues(r, 120, forges.Issue{Author: f.bot})

		changes, err := f.ChangesBy(f.Context(), f.repo(r), f.bot, day(2))
		f.ok(err)
		same(f, "changes", pick(changes, func(c forge.Change) string { return c.Body + " " + string(c.State) }), []string{"c open", "b closed", "a merged"})
		changes, err = f.ChangesBy(f.Context(), f.repo(r), f.bot, time.Time{})
		f.ok(err)
		same(f, "changes of all time", len(changes), 4)

		change, err := f.Change(f.Context(), f.repo(r), merged.Number)
		f.ok(err)
		same(f, "change", change, forge.Change{
			Number: merged.Number, Title: "Merged", Body: "a", URL: merged.URL, Author: f.bot,
			State: forge.ChangeMerged, Branch: "change-2", Head: merged.Head, CreatedAt: day(3), ClosedAt: day(9),
		})
		_, err = f.Change(f.Context(), f.repo(r), 50)
		f.fails(err, forge.ErrNotFound, "acme/api")
	})
}

func TestIssuesBy(t *testing.T) {
	onBoth(t, func(f *fixture) {
		r := f.add("acme/api")
		addIssues(r, 110, forges.Issue{Author: f.bot})
		r.AddIssue(forges.Issue{Title: "Closed", Author: f.bot, Closed: true})
		addIssues(r, 105, forges.Issue{Author: "dana"})
		r.AddChange(forges.Change{Title: "Not an issue", Author: f.bot})
		issues, err := f.IssuesBy(f.Context(), f.repo(r), f.bot)
		f.ok(err)
		same(f, "issues", titles(issues), append([]string{"Closed"}, slices.Repeat([]string{"One of many"}, 99)...))
		same(f, "oldest", issues[99].Number, 12)
	})
}

func TestGitLabKeepsItsSecrets(t *testing.T) {
	f := start(t, forge.GitLab)
	r := f.add("acme/api")
	secret := forges.Issue{Title: "Secret", Author: f.bot, Labels: []string{proposalLabel}, Confidential: true, Comments: chatter(1)}
	r.AddIssue(secret)
	secret.Closed = true
	r.AddIssue(secret)
	internal := slices.Repeat([]forges.Comment{{Body: "Secret", Internal: true}}, 25)
	r.AddIssue(forges.Issue{Title: "Plain", Comments: append(chatter(2), internal...)})

	state := f.state(r)
	same(f, "surveyed", titles(append(state.Issues, state.Closed...)), []string{"Plain"})
	own, err := f.IssuesBy(f.Context(), state.Repo, f.bot)
	f.ok(err)
	same(f, "the bot's", titles(own), nil)
	last, err := f.LastComments(f.Context(), refs([]string{r.Path}, 3))
	f.ok(err)
	same(f, "last comments", pick(last, bodies), [][]string{nil, nil, {"0", "1"}})
	thread, err := f.Thread(f.Context(), state.Repo, 3)
	f.ok(err)
	same(f, "thread", bodies(thread.Comments), []string{"0", "1"})

	f.server.ResetLog()
	_, err = f.Thread(f.Context(), state.Repo, 1)
	f.fails(err, forge.ErrNotFound)
	_, err = f.History(f.Context(), state.Repo, 1)
	f.fails(err, forge.ErrNotFound)
	same(f, "items fetched", pick(f.server.Requests(), func(r forges.Request) int { return r.Items }), []int{0, 0, 0})
}

func TestGitLabProjectsThatArePartlyPublic(t *testing.T) {
	f := start(t, forge.GitLab)
	// GitLab doesn't let merge requests or CI be more open than the code.
	code := forges.CodePart | forges.ChangesPart | forges.CIPart
	var paths []string
	for _, part := range []forges.Part{0, forges.IssuesPart, forges.ChangesPart, forges.CIPart, code} {
		paths = append(paths, f.server.AddRepo(forges.RepoSpec{Path: fmt.Sprint("acme/r", part), Visibility: forges.Public, MembersOnly: part}).Path)
	}
	for _, limited := range []bool{false, true} {
		f.server.OnRequest(func(r forges.Request) forges.Fault { return forges.Fault{RateLimit: limited && r.Token == ""} })
		same(f, "visibility", pick(f.survey(paths...), func(s forge.State) forge.Visibility { return s.Visibility }),
			[]forge.Visibility{forge.Public, forge.Mixed, forge.Mixed, forge.Mixed, forge.Mixed})
	}
	same(f, "waits", f.clock.Slept(), nil)
}

func TestPublicGitLabProjectsAreConfirmedTogether(t *testing.T) {
	f := start(t, forge.GitLab)
	var paths []string
	for i := range 50 {
		paths = append(paths, f.server.AddRepo(forges.RepoSpec{Path: fmt.Sprint("acme/r", i), Visibility: forges.Public}).Path)
	}
	f.whole(f.survey(paths...)...)
	same(f, "requests", len(f.server.Requests()), 9)
}

func TestAGitLabGuestIsNotToldThatAllIsQuiet(t *testing.T) {
	f := start(t, forge.GitLab)
	r := f.add("acme/api")
	usual(r)
	state := f.as(forges.Account{Login: "guest", Role: forges.Read}).survey(r.Path)[0]
	same(f, "issues", len(state.Issues), 30)
	same(f, "main", state.Main.Status, forge.CIUnknown)
	f.fails(state.ChangesErr, nil, "acme/api", "role")
}
