package forge_test

import (
	"encoding/json"
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/vektah/gqlparser/v2"

	"tatara/internal/dev/standin/forges"
	"tatara/internal/dev/standin/forges/graphql"
	"tatara/internal/forge"
)

func TestEveryQueryFitsThePublishedSchema(t *testing.T) {
	onBothWith(t, forges.Options{NoSchema: true}, func(f *fixture) {
		variable := "TATARA_TEST_" + strings.ToUpper(string(f.server.Kind)) + "_SCHEMA"
		if os.Getenv(variable) == "" {
			f.Skip(variable + " is not set")
		}
		schema, err := graphql.LoadSchema(os.Getenv(variable))
		f.ok(err)
		askEverything(f)
		queries := 0
		for _, request := range f.server.Requests() {
			if request.Protocol != forges.GraphQL {
				continue
			}
			queries++
			var body struct{ Query string }
			f.ok(json.Unmarshal([]byte(request.Body), &body))
			if _, problems := gqlparser.LoadQueryWithRules(schema, body.Query, nil); len(problems) > 0 {
				f.Errorf("%v in %s", problems, body.Query)
			}
		}
		if queries < 20 {
			f.Errorf("only %d queries were checked", queries)
		}
	})
}

// askEverything calls each method that reads GraphQL, on lists long enough to need a second page.
func askEverything(f *fixture) {
	r := f.server.AddRepo(forges.RepoSpec{Path: "acme/api", DefaultBranch: "trunk", Visibility: forges.Public})
	r.AddIssue(forges.Issue{Title: "Long", Author: f.bot, Comments: chatter(101)})
	addIssues(r, 300, forges.Issue{})
	addIssues(r, 11, forges.Issue{Author: f.bot, Labels: []string{proposalLabel}, Closed: true})
	addChanges(r, 21)
	change := r.AddChange(forges.Change{Title: "Fix", Body: "Closes #1", CI: forges.Failed})
	r.Merge(change.Number, "")
	for range 101 {
		r.SetCI(job("test", forges.Failed))
	}
	ctx, repo, issues := f.Context(), f.repo(r), refs([]string{r.Path}, 2)
	same(f, "closed by code", f.Closings(ctx, issues)[0].ByCode, true)
	thread := r.AddInlineComment(change.Number, forges.Inline{Body: "Why?", Path: "a.go", Line: 1}).Thread
	for range 101 {
		r.Reply(change.Number, thread, "", "Because")
	}
	watched := []forge.WatchedIssue{{IssueRef: issues[1], Label: proposalLabel}}
	snapshots := []forge.Snapshot{{Repo: r.Path, Commit: repo.Head, Paths: []string{"absent"}}}
	f.whole(f.Survey(ctx, forge.SurveyRequest{Paths: []string{r.Path}, Extent: forge.Glance, ProposalLabel: proposalLabel, Bot: forge.Bot{f.bot}})...)
	f.ok(errors.Join(
		f.pull(r, change.Number).Err, f.Activities(ctx, watched)[0].Err, f.ObjectIDs(ctx, snapshots)[0].Err,
		f.CanPushEach(ctx, []forge.AuthorRef{{Path: r.Path, Login: forges.Maintainer}})[0].Err,
		errOf(f.Viewer(ctx)), errOf(f.Owned(ctx, "acme")),
		errOf(f.Engaged(ctx, issues, forge.Bot{f.bot})), errOf(f.LastComments(ctx, issues)),
		errOf(f.Thread(ctx, repo, 1)), errOf(f.History(ctx, repo, 1)), errOf(f.Change(ctx, repo, change.Number)),
		errOf(f.IssuesBy(ctx, repo, f.bot)), errOf(f.Rights(ctx, repo)), errOf(f.LatelyClosed(ctx, repo)),
		errOf(f.ChangesFrom(ctx, repo, "topic")), errOf(f.ChangesMentioning(ctx, repo, 1)), errOf(f.Members(ctx, repo, 100)),
		errOf(f.IsInstalled(ctx, repo, "group_1_bot")), errOf(f.ClosedIssuesBy(ctx, []forge.AuthorRef{{Path: r.Path, Login: f.bot}})),
		errOf(f.FailedJobs(ctx, repo, 0)), errOf(f.FailedJobs(ctx, repo, change.Number)),
		f.EnsureLabels(ctx, repo, []forge.Label{{Name: proposalLabel}}),
	))
}

func errOf[T any](_ T, err error) error { return err }
