package survey

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"tatara/internal/config"
	"tatara/internal/dev/standin/forges"
	"tatara/internal/forge"
	"tatara/internal/forge/github"
	"tatara/internal/forge/gitlab"
	"tatara/internal/marker"
	"tatara/internal/naming"
)

// estate is a stand-in forge whose project is all of acme.
type estate struct {
	testing.TB
	server *forges.Server
	bot    forges.Account
}

var bothKinds = []forge.Kind{forge.GitHub, forge.GitLab}

func newEstate(t testing.TB, kind forge.Kind, options forges.Options) *estate {
	server, err := forges.Start(kind, options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if problems := server.Problems(); len(problems) > 0 {
			t.Errorf("the forge complains: %q", problems)
		}
		server.Close()
	})
	server.AddAccount(forges.Account{Login: "dana", Role: forges.Write})
	return &estate{t, server, server.AddAccount(forges.Account{Login: "bot", Role: forges.Write})}
}

func onBothEstates(t *testing.T, test func(*estate)) {
	for _, kind := range bothKinds {
		t.Run(string(kind), func(t *testing.T) { test(newEstate(t, kind, forges.Options{})) })
	}
}

func (e *estate) check(err error) {
	e.Helper()
	if err != nil {
		e.Fatal(err)
	}
}

func (e *estate) equal(what string, got, want any) {
	e.Helper()
	if !reflect.DeepEqual(got, want) {
		e.Errorf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

// surveyor has not signed in, and knows nothing yet.
func (e *estate) surveyor() *Surveyor {
	kind := e.server.Kind
	account := &Account{Host: forge.Host{Kind: kind, URL: e.server.URL, Token: e.bot.Token}}
	var err error
	if kind == forge.GitHub {
		account.Forge, err = github.New(account.Host)
	} else {
		account.Forge, err = gitlab.New(account.Host)
	}
	e.check(err)
	root, err := url.Parse(e.server.URL)
	e.check(err)
	settings := &config.Config{Hosts: config.Hosts{GitHub: root, GitLab: root}, Repos: []config.Address{{Kind: kind, Path: "acme", All: true}}}
	return &Surveyor{Config: settings, Accounts: map[forge.Kind]*Account{kind: account}}
}

func (e *estate) glance() *Project {
	project, err := e.surveyor().Glance(e.Context())
	e.check(err)
	return project
}

// bothProjects returns a project from Glance and one from Read.
func (e *estate) bothProjects() []*Project {
	project, err := e.surveyor().Read(e.Context())
	e.check(err)
	return []*Project{e.glance(), project}
}

func (e *estate) repo(name string) *forges.Repo {
	files := map[string]string{"README.md": "Hello", "src/a.go": "a", "src/deep/b.go": "b"}
	return e.server.AddRepo(forges.RepoSpec{Path: "acme/" + name, Visibility: forges.Public, Files: files})
}

func proposeIn(r *forges.Repo, labels ...string) int {
	body := marker.Marker{Kind: marker.Proposal, ID: marker.ID(r.Path)}.String() + "\n- [ ] An option"
	return r.AddIssue(forges.Issue{Title: "Resume uploads", Body: body, Author: "bot", Labels: labels}).Number
}

func changeFor(issue int) forges.Change {
	body := fmt.Sprintf("%s\nCloses #%d", marker.Marker{Kind: marker.Change, ID: marker.ID("change"), Issue: issue}, issue)
	return forges.Change{Title: "Resume uploads", Body: body, Author: "bot", Branch: naming.Branch(naming.Feat, issue, "Resume uploads")}
}

func writersAmong(answers map[string]bool) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(answers)), func(login string) bool { return !answers[login] })
}

func refsOf[T interface{ Ref() string }](items []T) []string {
	var names []string
	for _, item := range items {
		names = append(names, item.Ref())
	}
	slices.Sort(names)
	return names
}

// fillWithPasts adds issues and changes with every kind of past, and returns what is tatara's to watch.
func (e *estate) fillWithPasts() (issues, pulls int) {
	api, web := e.repo("api"), e.repo("web")
	busy := proposeIn(api, marker.ProposalLabel, "bug", "area/core")
	api.Comment(busy, "eve", "Me too")
	api.Comment(busy, "dana", "Why?")
	api.AddComment(busy, forges.Comment{Author: "dana", Body: "Between us", Internal: e.server.Kind == forge.GitLab})
	api.Tick(busy, "dana", "An option")
	api.EditTitle(busy, "eve", "Resume all uploads")
	api.Unlabel(busy, "dana", "bug")
	api.Close(busy, "bot", forges.Completed)
	api.Reopen(busy, forges.Maintainer)
	api.Label(busy, "dana", marker.ApprovedLabel)
	own := changeFor(busy)
	own.Labels = []string{"bug"}
	change := api.AddChange(own).Number
	api.SetChangeCI(change, forges.Job{Name: "lint", Status: forges.Failed})
	api.Reply(change, api.AddInlineComment(change, forges.Inline{Author: "dana", Body: "Rename", Path: "a.go", Line: 1}).Thread, "eve", "Yes")
	api.AddChange(forges.Change{Title: "Dana's own", Author: "dana", Branch: naming.Branch(naming.Fix, busy, "By hand")})
	for range forge.ChangesPerRepo + 20 {
		api.AddChange(forges.Change{Title: "Newer"})
	}

	proposeIn(web)
	long := proposeIn(web, marker.ProposalLabel)
	for i := range 130 {
		web.Comment(long, fmt.Sprint("stranger", i), "Me too")
	}
	web.Comment(long, "dana", "Yes")
	edited := proposeIn(web, marker.ProposalLabel)
	for i := range 110 {
		web.EditBody(edited, "dana", fmt.Sprint("Version ", i))
	}
	web.AddIssue(forges.Issue{Title: "A person's, approved", Author: "dana", Labels: []string{marker.ApprovedLabel}})
	web.AddIssue(forges.Issue{Title: "A person's"})
	web.AddIssue(forges.Issue{Title: "The token's other use", Author: "bot"})
	web.Close(proposeIn(web, marker.ProposalLabel), "dana", forges.NotPlanned)
	earlier := changeFor(long)
	earlier.Author = "dana"
	web.AddChange(earlier)
	forked := changeFor(edited)
	forked.Fork = true
	web.AddChange(forked)
	return 5, 2
}

func TestWatchAgreesWithReadingEachAlone(t *testing.T) {
	onBothEstates(t, func(e *estate) {
		issues, pulls := e.fillWithPasts()
		for _, project := range e.bothProjects() {
			watch := project.Watch(e.Context())
			e.check(errors.Join(watch.Errs...))
			e.equal("issues and pulls", []int{len(watch.Issues), len(watch.Pulls)}, []int{issues, pulls})
			for _, got := range watch.Issues {
				want, err := got.Repo.Assignment(e.Context(), got.Number)
				e.check(err)
				e.equal(got.Ref(), *got.Issue.Issue, *want.Issue.Issue)
				e.equal("comments of "+got.Ref(), fmt.Sprint(got.Comments), fmt.Sprint(want.Comments))
				e.equal("history of "+got.Ref(), fmt.Sprint(got.History), fmt.Sprint(want.History))
				e.equal("changes of "+got.Ref(), got.Changes, want.Changes)
				e.equal("writers of "+got.Ref(), writersAmong(got.Writers), writersAmong(want.Writers))
			}
			for _, got := range watch.Pulls {
				want, err := got.Repo.Pull(e.Context(), got.Number)
				e.check(err)
				e.equal(got.Ref(), got, want)
			}
		}
	})
}

func TestAGlanceHoldsOnlyWhatIsTatarasToWatch(t *testing.T) {
	onBothEstates(t, func(e *estate) {
		issues, pulls := e.fillWithPasts()
		projects := e.bothProjects()
		glance, full := projects[0], projects[1]
		e.equal("issues", len(glance.OpenIssues()), issues)
		e.equal("changes", len(glance.Repos[0].Changes)+len(glance.Repos[1].Changes), pulls)
		for i, r := range glance.Repos {
			e.equal("repository", r.Repo, full.Repos[i].Repo)
			e.equal("closed issues", len(r.Closed), 0)
		}
	})
}

func TestAPullKnowsItsIssueAndWhoseItIs(t *testing.T) {
	onBothEstates(t, func(e *estate) {
		api := e.repo("api")
		type verdict struct {
			issue int
			own   bool
		}
		want := map[int]verdict{}
		add := func(own bool, alter func(*forges.Change)) {
			issue := proposeIn(api, marker.ProposalLabel)
			change := changeFor(issue)
			alter(&change)
			want[api.AddChange(change).Number] = verdict{issue, own}
		}
		add(true, func(*forges.Change) {})
		add(true, func(c *forges.Change) { c.Body = "Rewritten" })
		add(true, func(c *forges.Change) { c.Branch = "renamed" })
		add(true, func(c *forges.Change) { c.State = forges.ChangeClosed })
		add(true, func(c *forges.Change) { c.Author = "dana" })
		add(false, func(c *forges.Change) { c.Fork = true })
		add(false, func(c *forges.Change) {
			c.Author = forges.Maintainer
			c.Body = "By hand"
		})
		r := e.glance().Repos[0]
		for number, expected := range want {
			pull, err := r.Pull(e.Context(), number)
			e.check(err)
			e.equal(pull.Ref(), verdict{pull.Issue(), pull.IsOwn()}, expected)
			assignment, err := r.Assignment(e.Context(), expected.issue)
			e.check(err)
			e.equal("among the issue's changes", hasChange(assignment.Changes, number), pull.IsOwn())
			e.equal("source", []string{pull.Source().Branch, pull.Source().Head}, []string{pull.Branch, pull.Head})
		}
	})
}

func TestStrangersAddNoRequestToAPull(t *testing.T) {
	onBothEstates(t, func(e *estate) {
		api := e.repo("api")
		number := api.AddChange(changeFor(1)).Number
		api.CommentOnChange(number, "dana", "Fix it")
		r := e.glance().Repos[0]
		for i := range 90 {
			api.CommentOnChange(number, fmt.Sprint("stranger", i), "Me too")
			e.server.ResetLog()
			pull, err := r.Pull(e.Context(), number)
			e.check(err)
			e.equal("writers", writersAmong(pull.Writers), []string{"dana"})
			if requests := len(e.server.Requests()); requests > 3 {
				e.Fatalf("%d strangers took %d requests", i+1, requests)
			}
		}
	})
}

func TestOneFailureCostsAWatchOneItem(t *testing.T) {
	onBothEstates(t, func(e *estate) {
		for _, name := range []string{"api", "gone", "web"} {
			r := e.repo(name)
			r.AddChange(changeFor(proposeIn(r, marker.ProposalLabel)))
		}
		project := e.glance()
		e.server.RemoveRepo("acme/gone")
		e.server.OnRequest(func(forges.Request) forges.Fault { return forges.Fault{Field: "commits", Repo: "acme/web"} })
		watch := project.Watch(e.Context())
		e.equal("issues", refsOf(watch.Issues), []string{"acme/api#1", "acme/web#1"})
		e.equal("pulls", len(watch.Pulls), 1)
		e.equal("errors", len(watch.Errs), 3)
		for _, issue := range watch.Issues {
			e.equal("open changes of "+issue.Ref(), len(issue.Changes), 1)
		}
	})
}

func TestVersionsDifferWhereThePathsDid(t *testing.T) {
	onBothEstates(t, func(e *estate) {
		api := e.repo("api")
		then := api.Head("")
		api.Push("", forges.Commit{Files: map[string]string{"src/a.go": "changed", "README.md": "For a while", "new/c.go": "c"}})
		api.Push("", forges.Commit{Files: map[string]string{"README.md": "Hello"}})
		project := e.glance()
		r := project.Repos[0]
		many := []string{"src/a.go"}
		for i := range 60 {
			many = append(many, fmt.Sprint("absent/", i))
		}
		changed := map[string]bool{
			"src/a.go": true, "src": true, "./src/": true, "new": true, "new/c.go": true, ".": true, "README.md src/a.go": true, strings.Join(many, " "): true,
			"README.md": false, "src/deep": false, "src/deep/b.go": false, "absent": false, `odd"name`: false, "": false,
		}
		names := slices.Sorted(maps.Keys(changed))
		var queries []FileQuery
		for _, paths := range names {
			queries = append(queries, FileQuery{Repo: r, Commit: then, Paths: strings.Fields(paths)})
		}
		for _, commit := range []string{strings.Repeat("0", 40), "nonsense", ""} {
			queries = append(queries, FileQuery{Repo: r, Commit: commit, Paths: []string{"README.md"}})
		}
		for i, versions := range project.Versions(e.Context(), queries) {
			if i >= len(names) {
				e.equal("a missing commit is not found", errors.Is(versions.Err, forge.ErrNotFound), true)
				continue
			}
			e.check(versions.Err)
			e.equal("changed: "+names[i], versions.Then != versions.Now, changed[names[i]])
		}

		e.server.ResetLog()
		e.equal("at the head", project.Versions(e.Context(), []FileQuery{{Repo: r, Commit: r.Head, Paths: many}}), []FileVersions{{}})
		e.equal("requests", len(e.server.Requests()), 0)
	})
}

// fillIdle adds 50 public repositories of 30 issues and 10 changes. Ten have a discussed proposal
// and have moved on since, and five of those have a reviewed change. It returns the proposals' commits.
func (e *estate) fillIdle() map[string]string {
	commits := map[string]string{}
	for i := range 50 {
		r := e.repo(fmt.Sprintf("service-%03d", i))
		for range 30 + i {
			r.AddIssue(forges.Issue{Title: "A person's"})
		}
		for range 10 {
			r.AddChange(forges.Change{Title: "A person's"})
		}
		if i%5 != 0 {
			continue
		}
		commits[r.Path] = r.Head("")
		r.Push("", forges.Commit{Files: map[string]string{"other.txt": "Moved on"}})
		issue := proposeIn(r, marker.ProposalLabel)
		r.Comment(issue, "dana", "Why?")
		r.Comment(issue, fmt.Sprint("stranger", i), "Me too")
		if i%10 == 0 {
			r.Label(issue, forges.Maintainer, marker.ApprovedLabel)
			change := r.AddChange(changeFor(issue)).Number
			r.SetChangeCI(change, forges.Job{Name: "test"})
			r.AddReview(change, forges.Review{Author: "dana", Verdict: forges.Approved, Inline: []forges.Inline{{Body: "Nice", Path: "a.go", Line: 1}}})
		}
	}
	return commits
}

// idle does all the reading of a follow-up that finds nothing to do, and returns its requests.
func (e *estate) idle(commits map[string]string) []forges.Request {
	e.server.ResetLog()
	project := e.glance()
	watch := project.Watch(e.Context())
	e.check(errors.Join(watch.Errs...))
	e.equal("issues and pulls", []int{len(watch.Issues), len(watch.Pulls)}, []int{10, 5})
	var queries []FileQuery
	for _, issue := range watch.Issues {
		queries = append(queries, FileQuery{Repo: issue.Repo, Commit: commits[issue.Repo.Name], Paths: []string{"README.md", "src/a.go", "src/deep"}})
	}
	for _, versions := range project.Versions(e.Context(), queries) {
		e.check(versions.Err)
		e.equal("versions", versions.Then, versions.Now)
	}
	return e.server.Requests()
}

func TestAnIdleRunTakesFewRequests(t *testing.T) {
	onBothEstates(t, func(e *estate) {
		requests := e.idle(e.fillIdle())
		e.equal("requests", len(requests), map[forge.Kind]int{forge.GitHub: 9, forge.GitLab: 10}[e.server.Kind])
		for _, request := range requests {
			if request.Write || request.Protocol != forges.GraphQL && request.Protocol != forges.REST {
				e.Errorf("%v is not a read of the API", request)
			}
		}
	})
}

func BenchmarkIdle(b *testing.B) {
	for _, kind := range bothKinds {
		b.Run(string(kind), func(b *testing.B) {
			e := newEstate(b, kind, forges.Options{Latency: 100 * time.Millisecond, ItemLatency: 500 * time.Microsecond, NoSchema: true})
			commits := e.fillIdle()
			requests := e.idle(commits) // the stand-ins compute some of their data on first use
			for b.Loop() {
				e.idle(commits)
			}
			b.ReportMetric(float64(len(requests)), "requests")
			b.ReportMetric(float64(e.server.Points()), "points")
		})
	}
}
