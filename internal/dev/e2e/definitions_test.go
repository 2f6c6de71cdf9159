package e2e

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"tatara/internal/activity"
	"tatara/internal/dev/standin/forges"
	"tatara/internal/report"
)

var (
	promptSection = regexp.MustCompile(`(?m)^===== (?:tool|subagent) (\w+)`)
	promptMention = regexp.MustCompile("`([a-z]+(?:_[a-z]+)+)`|`(\\w+)` subagent")
)

// prompts gives an activity work, and returns what it prints for each kind of item that it takes.
func (w *world) prompts(name string, args []string) []string {
	api := w.addRepo(forges.GitHub, "api")
	args = append([]string{name, "--print-prompt"}, args...)
	if name != "follow-up" {
		w.approve(api, "Uploads stall on slow links")
		return []string{w.run(0, args...).Stdout}
	}
	change := w.opened(api)
	api.SetChangeCI(change.Number, red)
	forChange := w.run(0, args...).Stdout
	api.SetChangeCI(change.Number, forges.Job{Name: red.Name, Status: forges.Running})

	web := w.addRepo(forges.GitHub, "web")
	w.savePlan(idea("web"))
	w.expect(report.Proposed, "apply", "plan.json")
	rewrite(web, "package upload\n\n// Send resumes.\nfunc Send() {}\n")
	forEvidence := w.run(0, args...).Stdout
	web.Comment(1, forges.Maintainer, "Does it cover downloads?")
	return []string{forChange, forEvidence, w.run(0, args...).Stdout}
}

func TestAPromptNamesOnlyWhatItsRunServes(t *testing.T) {
	t.Parallel()
	for _, definition := range activity.All {
		t.Run(definition.Name, func(t *testing.T) {
			var args, explained []string
			if definition.Queue != nil {
				args = append(args, "--"+definition.Queue.Flag)
			}
			if definition.Finds {
				args = append(args, "--prove")
			}
			for _, printed := range start(t).prompts(definition.Name, args) {
				var served []string
				for _, match := range promptSection.FindAllStringSubmatch(printed, -1) {
					served = append(served, match[1])
					if strings.Contains(printed, "`"+match[1]+"`") {
						explained = append(explained, match[1])
					}
				}
				for _, match := range promptMention.FindAllStringSubmatch(printed, -1) {
					name := match[1] + match[2]
					if isParameter := strings.Contains(printed, `"`+name+`":`); !isParameter && !slices.Contains(served, name) {
						t.Errorf("it names %s, which it doesn't serve", name)
					}
				}
			}
			for _, tool := range definition.Tools {
				inAnotherTurn := slices.Contains([]string{"verdict", "screen", "mark_finished"}, tool.Name)
				if !inAnotherTurn && !slices.Contains(explained, tool.Name) {
					t.Errorf("it doesn't serve or explain %s", tool.Name)
				}
			}
		})
	}
}
