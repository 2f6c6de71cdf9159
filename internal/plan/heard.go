package plan

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"tatara/internal/forge"
	"tatara/internal/markdown"
	"tatara/internal/marker"
	"tatara/internal/survey"
)

// Heard names the maintainers' comments on an issue as they read now. It is never nil.
func Heard(a survey.Assignment) []string {
	ids := []string{}
	for _, comment := range a.Repo.FromMaintainers(a.Comments, a.Writers) {
		ids = append(ids, commentID(comment))
	}
	return ids
}

func commentID(c forge.Comment) string {
	return marker.ID(c.Author, c.CreatedAt.UTC().Format(time.RFC3339), c.Body)
}

// unheard returns the maintainers' comments that were written or edited after the agent read the issue, and that may ask for something.
func unheard(a survey.Assignment, c Change, plannedAt time.Time) []forge.Comment {
	return slices.DeleteFunc(a.Repo.FromMaintainers(a.Comments, a.Writers), func(comment forge.Comment) bool {
		if asksNothing(comment) {
			return true
		}
		if c.Heard == nil {
			return !comment.CreatedAt.After(plannedAt)
		}
		return slices.Contains(c.Heard, commentID(comment))
	})
}

func renderUnheard(comments []forge.Comment) string {
	const most = 100
	if len(comments) == 0 {
		return ""
	}
	var b strings.Builder
	b.WriteString(unheardLead + " so this is a draft until follow-up has dealt with that, or you mark it as ready. The agent did not see:\n\n")
	for _, comment := range comments[max(0, len(comments)-most):] {
		fmt.Fprintf(&b, "- [a comment](%s) by %s\n", comment.URL, markdown.Code(comment.Author))
	}
	return b.String() + "\n"
}

// renderChoices says what a change followed for each decision, and on whose word.
func renderChoices(choices []Choice) string {
	if len(choices) == 0 {
		return ""
	}
	var b strings.Builder
	b.WriteString("## Decisions taken\n\n")
	for _, choice := range choices {
		answer, how := choice.account()
		fmt.Fprintf(&b, "- %s (%s)\n", markdown.InertLine(choice.Question+" **"+answer+"**"), markdown.InertLine(how))
	}
	return b.String() + "\n"
}

func (c Choice) account() (answer, how string) {
	ticked := "ticked"
	if c.From != "" {
		ticked += " on " + c.From
	}
	switch {
	case c.Other && c.Followed != "":
		return c.Followed, "the maintainers' own answer; " + otherName + " was " + ticked
	case c.Other && c.Tradeoff != "":
		return c.Tradeoff, "the maintainers' own answer; " + otherName + " was " + ticked
	case c.Other:
		return c.Option, ticked + "; the maintainers' comments say what"
	case c.Followed != "" && c.Ticked:
		return c.Followed, "from the maintainers' comments, in place of the option that was " + ticked
	case c.Followed != "":
		return c.Followed, "from the maintainers' comments, in place of the recommended option"
	case c.Ticked:
		return c.Option, ticked
	case c.Unconfirmed:
		return c.Option, "recommended; the agent did not say whether the maintainers' comments led it elsewhere"
	}
	return c.Option, "recommended; nothing was ticked"
}
