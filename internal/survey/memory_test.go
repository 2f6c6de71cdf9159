package survey

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"tatara/internal/dev/standin/forges"
	"tatara/internal/forge"
	"tatara/internal/marker"
	"tatara/internal/secret"
)

const pastedKey = "npm_" + "k3Jd8Qw1Zr5Tb7Yx2Vn9Mc4Lf6Hg0Ps8Ua1E"

// timeline is an estate whose forge has a clock of its own, years behind this machine's.
type timeline struct {
	*estate
	seconds atomic.Int64
	memory  Memory
}

func onBothTimelines(t *testing.T, test func(*timeline)) {
	t.Parallel()
	for _, kind := range bothKinds {
		t.Run(string(kind), func(t *testing.T) {
			t.Parallel()
			l := &timeline{memory: Memory{Silences: Silences{}}}
			l.seconds.Store(time.Date(2024, time.March, 1, 0, 0, 0, 0, time.UTC).Unix())
			l.estate = newEstate(t, kind, forges.Options{Now: func() time.Time { return time.Unix(l.seconds.Load(), 0) }})
			test(l)
		})
	}
}

func (l *timeline) pass(d time.Duration) { l.seconds.Add(int64(d.Seconds())) }

// survey reads the project with the last survey's memory, compares that with
// a survey from nothing, and returns how many list items the forge sent for the first.
func (l *timeline) survey(after string) (items int) {
	l.Helper()
	surveyor := l.surveyor()
	surveyor.Earlier = l.memory
	l.server.ResetLog()
	warm, err := surveyor.Read(l.Context())
	l.check(err)
	l.memory = warm.Memory
	l.memory.Withhold(&secret.Set{}, surveyor.Earlier)
	if strings.Contains(fmt.Sprint(l.memory), pastedKey) {
		l.Fatal("the memory holds a secret")
	}
	for _, request := range l.server.Requests() {
		items += request.Items
	}
	cold, err := l.surveyor().Read(l.Context())
	l.check(err)
	l.equal("after "+after, l.describeAll(warm), l.describeAll(cold))
	if l.Failed() {
		l.FailNow()
	}
	return items
}

func (l *timeline) describeAll(p *Project) []string {
	view, err := json.Marshal(p.View(l.Context(), time.Time{}.AddDate(2025, 0, 0)))
	l.check(err)
	lines := []string{p.Fingerprint(), string(view)}
	for _, r := range p.Repos {
		r.Commenters = nil // it only spares the view a request
		for _, issue := range r.allIssues() {
			if !strings.Contains(issue.Body, "tatara:") && !strings.Contains(fmt.Sprint(issue.Labels), "tatara/") {
				issue.Author = "" // whoever needs the author of an ordinary issue asks ByMaintainers
			}
		}
		lines = append(lines, fmt.Sprintf("%+v %+v %+v\n", r.State, r.Dashboards, r.closings), fmt.Sprint(r.Bots()))
	}
	return lines
}

func (l *timeline) crowded(name string, issues int) *forges.Repo {
	repo := l.repo(name)
	for i := range issues {
		repo.AddIssue(forges.Issue{Title: fmt.Sprint("Issue ", i), Body: "Text", Author: "someone", Labels: []string{"bug"}})
	}
	return repo
}

func TestASurveyWithMemoryReadsOnlyWhatChanged(t *testing.T) {
	const issues = 600
	onBothTimelines(t, func(l *timeline) {
		api := l.crowded("api", issues)
		l.pass(time.Hour)
		whole := l.survey("nothing")
		for _, step := range []struct {
			name  string
			do    func()
			cheap bool
		}{
			{"nothing", func() {}, true},
			{"an edit, a close and a new issue", func() {
				api.EditBody(7, "dana", "Edited")
				api.Label(8, "dana", marker.ProposalLabel)
				api.Close(8, "dana", forges.NotPlanned)
				api.AddIssue(forges.Issue{Title: "New", Author: "visitor"})
			}, true},
			{"more edits than a first page holds", func() {
				for number := 20; number < 30; number++ {
					api.EditTitle(number, "dana", "Retitled")
				}
			}, true},
			{"a label that no issue has was renamed", func() {
				api.DefineLabel(forges.Label{Name: "unused"})
				api.RenameLabel("unused", "spare")
			}, true},
			{"a label was added", func() { api.Label(10, "dana", "new") }, true},
			{"a secret was pasted", func() { api.EditBody(11, "someone", pastedKey) }, true},
			{"nothing since the secret", func() {}, true},
			{"a deletion that a new issue makes up for", func() {
				api.DeleteIssue(9)
				api.AddIssue(forges.Issue{Title: "In its place"})
			}, false},
			{"a label renamed", func() { api.RenameLabel("bug", "defect") }, false},
			{"a new login for an author of ordinary issues", func() { l.server.RenameAccount("visitor", "traveller") }, true},
			{"a new login for the bot", func() { l.server.RenameAccount("bot", "robot") }, false},
			{"a new account", func() { l.bot = l.server.AddAccount(forges.Account{Login: "other-bot", Role: forges.Write}) }, false},
			{"a week", func() { l.memory.Began = l.memory.Began.Add(-MemoryLifetime) }, false},
			{"nothing again", func() {}, true},
			{"many secrets were pasted", func() {
				for n := range mostWithheld {
					api.EditBody(100+n, "someone", pastedKey)
				}
				l.pass(time.Hour)
				l.survey("the pasting")
			}, false},
		} {
			step.do()
			l.pass(time.Hour)
			if items := l.survey(step.name); step.cheap != (items < whole/20) {
				l.Errorf("after %s, %d items were read; a whole survey reads %d", step.name, items, whole)
			}
		}
	})
}

func TestAFreedLoginInheritsNoTrust(t *testing.T) {
	onBothTimelines(t, func(l *timeline) {
		api := l.repo("api")
		proposal := marker.Marker{Kind: marker.Proposal, ID: "1"}.String()
		api.AddIssue(forges.Issue{Title: "Filed with Dana's token", Body: proposal, Author: "dana"})
		api.AddIssue(forges.Issue{Title: "Forged", Body: strings.Replace(proposal, "id=1", "id=2", 1), Author: "eve"})
		l.pass(time.Hour)
		l.survey("nothing")

		l.server.RenameAccount("dana", "dana-smith")
		api.AddIssue(forges.Issue{Title: "By the new dana", Author: "dana", Labels: []string{marker.ApprovedLabel}})
		l.pass(time.Hour)
		l.survey("a stranger took the login of tatara's earlier account")

		l.server.RenameAccount("eve", "mallory")
		api.Grant("eve", forges.Write)
		l.survey("a maintainer took a forger's login")

		l.server.RenameAccount("bot", "robot")
		api.AddIssue(forges.Issue{Title: "By the new bot", Body: strings.Replace(proposal, "id=1", "id=3", 1), Author: "bot"})
		l.survey("a stranger took the bot's login")
	})
}

func TestMaintainersIssuesAreToldByTheirPresentAuthors(t *testing.T) {
	onBothTimelines(t, func(l *timeline) {
		api := l.repo("api")
		for _, author := range slices.Repeat([]string{"bot", "eve", "dana"}, 3) {
			api.AddIssue(forges.Issue{Title: "Ordinary", Author: author})
		}
		project, err := l.surveyor().Read(l.Context())
		l.check(err)
		l.server.RenameAccount("dana", "dana-smith")
		l.server.RenameAccount("eve", "mallory")
		api.Grant("eve", forges.Write)
		api.DeleteIssue(3)

		got, err := ByMaintainers(l.Context(), project.OpenIssues())
		l.check(err)
		l.equal("newest first", got, []bool{true, false, true, true, false, true, false, false, true})
	})
}

func TestLabelsAreReadOnlyAsFarAsTheIssuesNeed(t *testing.T) {
	const issues = 400
	onBothTimelines(t, func(l *timeline) {
		api := l.crowded("api", issues)
		for n := range 250 {
			api.DefineLabel(forges.Label{Name: fmt.Sprint("area/", n)})
		}
		api.Label(1, "dana", "area/150")
		l.pass(time.Hour)
		l.survey("nothing")
		if items := l.survey("nothing again"); l.server.Kind == forge.GitHub && items > 20 {
			l.Errorf("%d items were read, and the two labels in use could be asked for by name", items)
		}
		api.RenameLabel("area/150", "Area/150")
		l.survey("a label changed its case")

		for n := range 30 {
			api.Label(1, "dana", fmt.Sprint("area/", n))
		}
		l.pass(time.Hour)
		l.survey("many labels came into use")
		if items := l.survey("nothing again"); items < 200 || items > 220 {
			l.Errorf("%d items were read, and two pages of labels would do", items)
		}
		api.RenameLabel("Area/150", "area/core")
		l.survey("a label on the second page was renamed")
	})
}

func TestACommentInTheSecondOfAViewIsSeenByTheNext(t *testing.T) {
	onBothTimelines(t, func(l *timeline) {
		api := l.crowded("api", 3)
		l.pass(time.Hour)
		l.survey("nothing")
		l.server.InOneSecond(func() {
			api.Comment(1, "dana", "First")
			l.survey("a comment")
			api.Comment(1, "bot", "Second")
		})
		l.pass(time.Hour)
		l.survey("the bot's comment")
	})
}

func TestAnEditInTheSecondOfASurveyIsSeenByTheNext(t *testing.T) {
	onBothTimelines(t, func(l *timeline) {
		api := l.crowded("api", 3)
		l.pass(time.Hour)
		l.server.InOneSecond(func() {
			api.EditBody(1, "dana", "First")
			l.survey("the first edit")
			api.EditBody(1, "dana", "Second")
		})
		l.pass(time.Hour)
		l.survey("the second edit")
	})
}

func TestMemoryHoldsOnlyTheNewestOfTheBotsClosedIssues(t *testing.T) {
	onBothTimelines(t, func(l *timeline) {
		api := l.repo("api")
		api.AddIssue(forges.Issue{Title: "The oldest, and still open", Author: "bot"})
		for range forge.ClosedByBot + 5 {
			api.AddIssue(forges.Issue{Title: "Closed", Author: "bot", Closed: true})
		}
		l.pass(time.Hour)
		l.survey("nothing")
		api.Reopen(100, "dana")
		api.Close(1, "dana", forges.Completed)
		l.pass(time.Hour)
		l.survey("a new one was reopened and an old one closed")
	})
}

func TestMemoryForgetsARepositoryThatIsLostOrReplaced(t *testing.T) {
	onBothTimelines(t, func(l *timeline) {
		l.crowded("api", 2)
		web := l.crowded("web", 2)
		created := web.Issue(1).CreatedAt
		l.pass(time.Hour)
		l.survey("nothing")

		l.server.RemoveRepo("acme/web")
		web = l.repo("web")
		for range 2 {
			web.AddIssue(forges.Issue{Title: "Imported", CreatedAt: created, Labels: []string{"bug"}})
		}
		l.survey("another repository took the name")

		web.SetVisibility(forges.Private, 0)
		web.Grant("bot", forges.NoRole)
		l.survey("the right was lost")
		if paths := l.memory.Forges[l.server.URL].Paths; !slices.Equal(paths, []string{"acme/api"}) {
			l.Errorf("the memory holds %q", paths)
		}
	})
}

func TestAVisibilityIsAskedOnceInEachSurvey(t *testing.T) {
	onBothEstates(t, func(e *estate) {
		e.repo("api")
		jobs := e.server.AddRepo(forges.RepoSpec{Path: "other/jobs", Visibility: forges.Private})
		surveyor := e.surveyor()
		account := surveyor.Accounts[e.server.Kind]
		for range 3 {
			e.equal("visibility", account.Visibility(e.Context(), jobs.Path), forge.Private)
		}
		e.equal("requests", len(e.server.Requests()), 1)

		jobs.SetVisibility(forges.Public, 0)
		_, err := surveyor.Read(e.Context())
		e.check(err)
		e.equal("after the next survey", account.Visibility(e.Context(), jobs.Path), forge.Public)
	})
}
