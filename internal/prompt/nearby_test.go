package prompt_test

import (
	"fmt"
	"strings"
	"testing"

	"tatara/internal/codemap"
	"tatara/internal/prompt"
	"tatara/internal/survey"
)

func TestASearchFavoursItsTargetsRepository(t *testing.T) {
	search := prompt.Search{Map: &codemap.Map{Repo: "acme/api"}, View: survey.View{IssuesLeftOut: 100}}
	for number := 1; number <= 20; number++ {
		for _, repo := range []string{"acme/api-docs", "acme/api"} {
			ref := fmt.Sprintf("%s#%d", repo, number)
			search.View.Issues = append(search.View.Issues, &survey.IssueView{Ref: ref, Title: "An issue", Snippet: "about " + ref + ".", BotEngaged: new(false)})
			search.View.Changes = append(search.View.Changes, survey.ChangeView{Ref: fmt.Sprintf("%s!%d", repo, number), Title: "A change"})
		}
	}
	if !strings.Contains(build(t, "brainstorm", search).User, prompt.Context(search.View)) {
		t.Error("a search does not show the whole of its view")
	}
	search.View = prompt.Nearby(search.View, "acme/api")

	shown := build(t, "brainstorm", search).User

	for text, want := range map[string]int{
		"\nacme/api#": 20, "\nacme/api-docs#": 10, "about acme/api#": 5, "about acme/api-docs#": 0, "(110 more open issues left out)": 1,
		"\nacme/api!": 20, "\nacme/api-docs!": 5, "(15 more open MRs left out)": 1,
	} {
		if got := strings.Count(shown, text); got != want {
			t.Errorf("%q is shown %d times, want %d", text, got, want)
		}
	}
}
