// Package prompt holds all the text that tatara gives the model: the templates,
// the context blocks, and the form in which forge text is shown.
package prompt

import (
	"embed"
	"strings"
	"sync"
	"text/template"
	"time"

	"tatara/internal/agent"
	"tatara/internal/forge"
	"tatara/internal/marker"
	"tatara/internal/plan"
	"tatara/internal/survey"
)

//go:embed templates/*.md
var files embed.FS

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"line": line, "quote": quoteBody, "context": Context, "purposes": purposes, "state": state,
		"comments": func(thread []forge.Comment) string { return comments(thread, taskBytes) },
	}).ParseFS(files, "templates/*.md"))
})

// Prompt is what one run tells the model. System is the same for every run of
// an activity, so that it can be cached; all that varies is in User.
type Prompt struct {
	System, User string
	Subagents    []agent.Subagent
}

// Input is what varies between runs.
type Input struct {
	View     survey.View
	Charter  string
	Internet bool
	Effort   string

	// For brainstorm and health-check.
	Lens           Lens
	FreeSlots, Cap int
	// Closed names the repositories in which nothing can be filed.
	Closed string

	// For implement.
	Task Task
}

// Task is the issue to implement.
type Task struct {
	Ref, Title, Body string
	Folder           string
	Choices          []plan.Choice
	Comments         []forge.Comment
	Siblings         []survey.Issue
	MayChangeCI      bool
}

// data gives the templates the rules' own numbers, so that the two can't drift apart.
type data struct {
	Input
	MaxGroup, MaxComments, MaxFileMiB int
	AllowCILabel                      string
}

// Build renders an activity's prompt.
func Build(activity plan.Activity, in Input) (Prompt, error) {
	d := data{Input: in, MaxGroup: plan.MaxGroup, MaxComments: plan.MaxComments, MaxFileMiB: plan.MaxFileBytes >> 20, AllowCILabel: marker.AllowCILabel}
	var failure error
	render := func(name string) string {
		var b strings.Builder
		if err := templates().ExecuteTemplate(&b, name, d); err != nil {
			failure = err
		}
		return b.String()
	}
	p := Prompt{
		System: render(string(activity) + ".system.md"),
		User:   render(string(activity) + ".md"),
		Subagents: []agent.Subagent{
			{Name: "scout", Description: "Researches one question in one repository; read-only.", Prompt: render("scout.md")},
		},
	}
	if activity == plan.Implement {
		p.Subagents = append(p.Subagents,
			agent.Subagent{Name: "builder", Description: "Makes one part of the change, in files of its own.", Prompt: render("builder.md"), Edit: true})
	}
	return p, failure
}

// Lens is the angle from which a brainstorm looks first.
type Lens struct{ Name, Question string }

var lenses = []Lens{
	{"failure modes", "what happens on a timeout, a retry, a half-finished write or bad input?"},
	{"simplification", "what could be deleted or merged with nothing lost?"},
	{"operability", "when this breaks at night, how would anyone see it, find the cause and roll back?"},
	{"tests", "which behaviour that matters could break with every test still green?"},
	{"security", "where does outside input gain trust, and what holds more privilege than it needs?"},
	{"users' needs", "what do people keep asking for or working around?"},
	{"dependencies", "what is unmaintained, unpinned, duplicated, or heavier than its job?"},
}

// LensOn returns a day's lens.
func LensOn(now time.Time) Lens { return lenses[survey.Turn(survey.Day(now), len(lenses))] }
