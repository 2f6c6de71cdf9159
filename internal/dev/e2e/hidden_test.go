package e2e

import (
	"strings"
	"testing"

	"tatara/internal/dev/standin/forges"
	"tatara/internal/dev/standin/model"
	"tatara/internal/report"
)

// withHiddenWords is a text whose page prints no UNSEEN, with a link to a file of the repository.
func withHiddenWords(api *forges.Repo) string {
	return "Uploads: see [this](" + api.URL + "/blob/UNSEEN/parts.txt#L1), [that](https://a.example/UNSEEN), [more](" + api.URL + "/blob/main/UNSEEN) and " +
		api.URL + "/issues/1#UNSEEN\n\n```mermaid\ngraph TD\nUNSEEN[a]\n```"
}

func TestAnAgentThatEditsGetsNoTargetOrDiagram(t *testing.T) {
	onEachForge(t, func(w *world, server *forges.Server, api *forges.Repo) {
		api.Push("", forges.Commit{Message: "Count parts", Files: map[string]string{"parts.txt": "3\n"}})
		text := withHiddenWords(api)
		w.file(idea("api"))
		api.EditBody(1, forges.Maintainer, strings.NewReplacer(
			"restarts the upload.", "restarts the upload. "+text+"\n",
			"- [ ] **In memory**: needs no table", "- [x] **In [memory**: needs](https://a.example/UNSEEN) no [table](/UNSEEN)",
		).Replace(w.filed(1)[0].Body))
		api.Comment(1, forges.Maintainer, text)
		grant(api, 1)

		w.script(model.Call("read_issue", model.Input{"repo": "api", "number": 1}), model.Call("search_issues", model.Input{"query": "uploads"}),
			edit, summarize(prTitle))
		w.expect(report.Implemented, "implement", "--approved")
		w.answers("", "", "", "")
		w.has(w.prompted(), "[this](parts.txt#L1)", "[that]()", api.URL+"/issues/1\n", "Chosen: In [memory")
		w.lacks(w.sent(), "UNSEEN")

		change := w.changes(api, 1)[0]
		api.AddInlineComment(change.Number, forges.Inline{Body: text, Path: "parts.txt", Line: 1})
		w.script(model.Call("read_issue", model.Input{"repo": "api", "number": change.Number, "mr": server.Kind == forges.GitLab}), reply("", "It stays."))
		w.followUp(report.FollowedUp)
		w.has(w.prompted(), "PULL REQUEST:", "[this](parts.txt#L1)")
		w.lacks(w.prompted()+w.answers("", "")[0].Text, "UNSEEN")
	})
}
