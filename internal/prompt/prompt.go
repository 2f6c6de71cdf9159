// Package prompt holds all the text that tatara gives the model: the templates,
// the context blocks, and the form in which forge text is shown.
package prompt

import (
	"embed"
	"errors"
	"strings"
	"sync"
	"text/template"

	"tatara/internal/codemap"
	"tatara/internal/markdown"
	"tatara/internal/marker"
	"tatara/internal/plan"
	"tatara/internal/survey"
)

//go:embed templates/*.md
var files embed.FS

// ProposalGuide is the description of propose_issue. An agent that has no lead never loads it.
//
//go:embed templates/propose_issue.md
var ProposalGuide string

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"line": line, "diff": quoteDiff, "visible": markdown.Visible, "context": Context, "purposes": purposes, "state": state,
		"codemap": codeMap, "excerpts": excerpts, "cited": cited, "nearest": nearest, "declined": declined,
		"quote": func(text string) string { return quote(text, taskBytes) },
	}).ParseFS(files, "templates/*.md"))
})

// Prompt is what one turn tells the model. System is the same for every run of
// an activity, so that it can be cached; all that varies is in User.
type Prompt struct{ System, User string }

// Project is what every prompt says of the project and its settings.
type Project struct {
	Name, Charter string
	// Focus is what the maintainers ask of this one run.
	Focus    string
	Internet bool
	Effort   string
	Scopes   []Scope
}

// Search is the work of an activity that looks for something to propose.
type Search struct {
	View           survey.View
	Lens           Lens
	FreeSlots, Cap int
	// Closed names the repositories in which nothing can be filed.
	Closed string
	// Map is nil in a project with no code. Its repository is checked out in Folder.
	Map    *codemap.Map
	Folder string
	// Proves is set when the agent can run checks. Dependencies says what was fetched for them.
	Proves       bool
	Dependencies []string
}

// data is what a template sees. It has the rules' own numbers, so that the two can't drift apart.
type data[Work any] struct {
	Project                           Project
	Work                              Work
	MaxGroup, MaxComments, MaxFileMiB int
	AllowCILabel                      string
}

// Build renders the templates NAME.system.md and NAME.md for a piece of work.
func Build[Work any](name string, project Project, work Work) (Prompt, error) {
	d := data[Work]{
		Project: project, Work: work,
		MaxGroup: plan.MaxGroup, MaxComments: plan.MaxComments, MaxFileMiB: plan.MaxFileBytes >> 20, AllowCILabel: marker.AllowCILabel,
	}
	var system, user strings.Builder
	err := errors.Join(templates().ExecuteTemplate(&system, name+".system.md", d), templates().ExecuteTemplate(&user, name+".md", d))
	return Prompt{System: system.String(), User: user.String()}, err
}

// Subagent returns the instructions of a kind of subagent, from the template NAME.md.
func Subagent(name string) (string, error) {
	var b strings.Builder
	err := templates().ExecuteTemplate(&b, name+".md", nil)
	return b.String(), err
}
