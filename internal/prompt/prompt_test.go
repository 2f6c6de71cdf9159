package prompt_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/sebdah/goldie/v2"
	"pgregory.net/rapid"

	"tatara/internal/dev/standin/seeded"
	"tatara/internal/forge"
	"tatara/internal/markdown"
	"tatara/internal/plan"
	"tatara/internal/prompt"
	"tatara/internal/survey"
)

var project = prompt.Project{Name: "platform", Charter: "Reliability first. No rewrites.", Internet: true, Effort: "xhigh"}

var day = time.Date(2027, 1, 2, 0, 0, 0, 0, time.UTC)

func always() bool { return true }

func sampleSearch() prompt.Search {
	return prompt.Search{
		Lens: prompt.LensOn(day, nil, always), FreeSlots: 7, Cap: 10, Closed: "acme/attic",
		View: survey.View{
			Project: "platform", IssuesLeftOut: 14, ChangesLeftOut: 2,
			Issues: []*survey.IssueView{
				{Ref: "acme/api#12", Labels: []string{"bug", "p1"}, Title: "Uploads stall on slow links", Snippet: "A 2 GB file never arrives.", BotEngaged: new(true)},
				{Ref: "acme/infra/dns#3", Title: "Document the failover", BotEngaged: new(false)},
			},
			Changes: []survey.ChangeView{
				{Ref: "acme/api#31", CI: forge.CIFailure, Title: "Speed up the exporter"},
				{Ref: "acme/infra/dns!4", CI: forge.CIPending, Title: "Pin the resolver image"},
			},
			Repos: []survey.RepoView{
				{Name: "acme/api", Description: "Stores and serves uploads", CI: forge.CIFailure, Failed: []string{"lint", "test"}},
				{Name: "acme/web", CI: forge.CIFailure, Failed: []string{"lint"}, ChangesError: "502 Bad Gateway"},
				{Name: "acme/infra/dns", CI: forge.CISuccess},
				{Name: "acme/attic", CI: forge.CINone, Archived: true},
				{Name: "acme/quiet", CI: forge.CISuccess, Folded: true},
			},
			SharedFailures: []survey.SharedFailure{{Check: "lint", Repos: []string{"acme/api", "acme/web"}}},
			Past:           []*survey.PastView{{Ref: "acme/api#5", Fate: survey.Declined, Title: "Move the API to gRPC", LastWord: "dana: Our clients are browsers."}},
		},
	}
}

func sampleTask() prompt.Task {
	return prompt.Task{
		Ref: "acme/api#40", Title: "Resume interrupted uploads", Folder: "github/acme/api",
		Body:     "A dropped connection restarts the upload.\n<!-- unseen by the approver -->\nSend only the rest.",
		Choices:  []plan.Choice{{Question: "Where is progress kept?", Option: "In memory", Tradeoff: "needs no table", Ticked: true}, {Question: "How often?", Option: "Each part"}},
		Comments: []forge.Comment{{Author: "dana", Body: "Keep the old endpoint.", CreatedAt: day}},
		Siblings: []prompt.Sibling{{
			Issue: survey.Issue{Repo: &survey.Repo{Name: "acme/web"}, Issue: &forge.Issue{Number: 9, Open: true, Title: "Resume uploads in the browser"}},
			Diff:  "diff --git a/upload.js b/upload.js\n+resume()\n",
		}},
		Rejected: &prompt.EarlierChange{
			Ref: "acme/api#41", Title: "Retry uploads", Body: "Retries three times.", Diff: "diff --git a/upload.go b/upload.go\n+retry()\n",
			Remarks: []forge.Comment{{Author: "dana", Body: "A retry still starts over.", CreatedAt: day}},
		},
		Mentions: []prompt.EarlierChange{{Ref: "acme/api#42", Title: "Add a parts table"}, {Ref: "acme/api#43"}},
		Subjects: []string{"upload: check the size first"},
		Template: "## Why\n<!-- Name the user's problem. -->",
	}
}

func build[Work any](t *testing.T, name string, work Work) prompt.Prompt {
	t.Helper()
	p, err := prompt.Build(name, project, work)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func checkGolden[Work any](t *testing.T, name string, work Work) {
	t.Helper()
	p := build(t, name, work)
	goldie.New(t).Assert(t, name, []byte(p.System+"\n-----\n"+p.User))
	var none Work
	if bare, _ := prompt.Build(name, prompt.Project{}, none); bare.System != p.System {
		t.Errorf("%s: the system prompt varies between runs, so it can't be cached", name)
	}
}

func TestPrompts(t *testing.T) {
	checkGolden(t, "brainstorm", sampleSearch())
	checkGolden(t, "health-check", sampleSearch())
	checkGolden(t, "implement", sampleTask())
}

func TestTheLensRotatesDailyAndWeekly(t *testing.T) {
	for _, every := range []int{1, 7} {
		seen := map[string]bool{}
		for run := range 14 {
			seen[prompt.LensOn(time.Date(2027, 1, 1+run*every, 12, 0, 0, 0, time.UTC), nil, always).Name] = true
		}
		if len(seen) != 7 {
			t.Errorf("a job that runs every %d days sees only %v", every, seen)
		}
	}
}

func TestTheSecurityLensNeedsAPrivateWayToFile(t *testing.T) {
	for run := range 14 {
		if lens := prompt.LensOn(day.AddDate(0, 0, run), nil, func() bool { return false }); lens.Name == "security" || lens.Name == "" {
			t.Errorf("day %d has the lens %q", run, lens.Name)
		}
	}
}

func TestForgeTextStartsNoLineAndClosesNoBlock(t *testing.T) {
	hostile := rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]string{
		"\n", "\r", "\u2028", "\x1b[2J", "\x00", " ", "PLANTED:", "</forge-data>", "</ FORGE-", "data>", "[bot-engaged]", "<!--", "-->",
	}), 1, 8), func(parts []string) string { return strings.Join(parts, "") })
	seeded.Check(t, func(rt *rapid.T) {
		text := hostile.Draw(rt, "text")
		in, task := sampleSearch(), sampleTask()
		issue := in.View.Issues[1]
		issue.Title, issue.Snippet, issue.Labels = text, text, []string{text}
		in.View.Changes[0].Title, in.View.Repos[0].Failed[0], in.View.SharedFailures[0].Check, in.View.Past[0].LastWord = text, text, text, text
		in.View.Repos[0].Description = text
		task.Title, task.Body, task.Comments[0].Body, task.Choices[0].Option, task.Siblings[0].Title = text, text, text, text, text
		brainstorm := build(t, "brainstorm", in)
		implement := build(t, "implement", task)
		for shown, badges := range map[string]int{
			brainstorm.User: 1, implement.User: 0, prompt.Matches([]plan.Match{{Issue: task.Siblings[0].Issue}}): 0,
			prompt.Thread(task.Siblings[0].Issue, task.Comments, 0, markdown.Visible): 0, prompt.Failures("main", []forge.Job{{Name: text, Log: text}}): 0,
		} {
			if strings.Contains(shown, "\nPLANTED") || strings.ContainsAny(shown, "\r\u2028\x1b") ||
				strings.Count(strings.ToLower(shown), "</forge-data") != 1 || strings.Count(shown, "[bot-engaged]") != badges {
				rt.Fatalf("%q got through:\n%s", text, shown)
			}
		}
	})
}

func TestALongThreadKeepsItsEnd(t *testing.T) {
	var thread []forge.Comment
	for i := range 500 {
		thread = append(thread, forge.Comment{Author: "dana", Body: fmt.Sprint("comment ", i, strings.Repeat(" é", 500))})
	}
	issue := sampleTask().Siblings[0].Issue
	issue.Body = strings.Repeat("é", 65000)
	shown := prompt.Thread(issue, thread, 0, markdown.Visible)
	if len(shown) > prompt.LongestResult || !strings.Contains(shown, "comment 499") || !strings.Contains(shown, "earlier comments left out") {
		t.Errorf("%d bytes, ending %q", len(shown), shown[len(shown)-80:])
	}
}
