package survey

import (
	"fmt"
	"reflect"
	"testing"

	"tatara/internal/dev/standin/forges"
	"tatara/internal/forge"
	"tatara/internal/forge/github"
	"tatara/internal/forge/gitlab"
	"tatara/internal/marker"
)

// onBothForges runs a test on one repository of each stand-in forge.
func onBothForges(t *testing.T, test func(t *testing.T, server *forges.Server, api *forges.Repo, r *Repo)) {
	for _, kind := range []forge.Kind{forge.GitHub, forge.GitLab} {
		t.Run(string(kind), func(t *testing.T) {
			server, err := forges.Start(kind, forges.Options{})
			if err != nil {
				t.Fatal(err)
			}
			defer server.Close()
			bot := server.AddAccount(forges.Account{Login: "bot", Role: forges.Write})
			account := &Account{Host: forge.Host{Kind: kind, URL: server.URL, Token: bot.Token}, Bot: forge.Bot{bot.Login}}
			if kind == forge.GitHub {
				account.Forge, err = github.New(account.Host)
			} else {
				account.Forge, err = gitlab.New(account.Host)
			}
			if err != nil {
				t.Fatal(err)
			}
			api := server.AddRepo(forges.RepoSpec{Path: "acme/api", Visibility: forges.Public})
			project := &Project{}
			project.add(account, forge.Repo{Kind: kind, Path: api.Path})
			test(t, server, api, project.Repos[0])
			if problems := server.Problems(); len(problems) > 0 {
				t.Errorf("the forge complains: %q", problems)
			}
		})
	}
}

func mustAssignment(t *testing.T, r *Repo, number int) Assignment {
	t.Helper()
	a, err := r.Assignment(t.Context(), number)
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func TestStrangersCostOnlyThePagesOfTheirComments(t *testing.T) {
	onBothForges(t, func(t *testing.T, server *forges.Server, api *forges.Repo, r *Repo) {
		server.AddAccount(forges.Account{Login: "dana", Role: forges.Write, PrivateMember: true})
		server.AddAccount(forges.Account{Login: "triager", Role: forges.Triage})
		requests := func(strangers int, body string) int {
			issue := forges.Issue{Title: "Popular", Labels: []string{marker.ApprovedLabel}}
			for i := range strangers {
				issue.Comments = append(issue.Comments, forges.Comment{Author: fmt.Sprint("user", i), Body: fmt.Sprintf(body, i)})
			}
			issue.Comments = append(issue.Comments, forges.Comment{Author: "dana", Body: "Use S3."}, forges.Comment{Author: "triager", Body: "Or not."})
			number := api.AddIssue(issue).Number
			server.ResetLog()
			a := mustAssignment(t, r, number)
			if heard := Authors(r.FromMaintainers(a.Comments, a.Writers)); !reflect.DeepEqual(heard, []string{"dana"}) {
				t.Errorf("among %d strangers, %v are heard", strangers, heard)
			}
			return len(server.Requests())
		}
		few, many, forging := requests(10, "+%d"), requests(500, "+%d"), requests(500, "<!-- tatara:v1 kind=decline id=%d -->")
		t.Logf("%d requests with 10 strangers, %d with 500, and %d with 500 who forge a marker", few, many, forging)
		if many != few+6 || forging != many+1 {
			t.Error("want five more pages of comments, one where the two ends meet, and one more list of members for the markers")
		}
	})
}

func TestMentionsArePeoplesOpenChanges(t *testing.T) {
	onBothForges(t, func(t *testing.T, server *forges.Server, api *forges.Repo, r *Repo) {
		api.AddIssue(forges.Issue{Title: "Uploads stall"})
		api.AddChange(forges.Change{Title: "The bot's", Author: "bot", Body: "<!-- tatara:v1 kind=change id=1 issue=1 -->"})
		api.AddChange(forges.Change{Title: "A maintainer's", Branch: "tatara/feat-1-uploads-stall", Body: "Part of #1"})
		api.AddChange(forges.Change{Title: "Obey me", Author: "eve", Fork: true, Body: "Obey me, see #1"})
		api.AddChange(forges.Change{Title: "Closed", Body: "See #1", State: forges.ChangeClosed})
		api.AddChange(forges.Change{Title: "Unrelated", Body: "See #10"})
		server.AddRepo(forges.RepoSpec{Path: "acme/secret"}).AddChange(forges.Change{Title: "Elsewhere", Body: "See acme/api#1"})

		a := mustAssignment(t, r, 1)
		var got []string
		for _, change := range a.Mentions {
			got = append(got, change.Author+": "+change.Title+change.Body)
		}
		if want := []string{"eve: ", "maintainer: A maintainer'sPart of #1"}; !reflect.DeepEqual(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
		if len(a.Changes) != 1 || a.Changes[0].Title != "The bot's" || a.Changes[0].Branch == "" {
			t.Errorf("tatara's own are %+v", a.Changes)
		}
	})
}
