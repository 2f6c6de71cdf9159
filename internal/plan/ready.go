package plan

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"tatara/internal/forge"
	"tatara/internal/marker"
	"tatara/internal/survey"
)

// DraftCause is why tatara opened a change as a draft. Each stands as a paragraph in the description until it is lifted.
type DraftCause string

// The agent was stopped, the issue's proof still failed, or a maintainer commented after the agent had read the issue.
const (
	Unfinished DraftCause = "unfinished"
	ProofFails DraftCause = "proof"
	Unheard    DraftCause = "unheard"
)

// The words that open those paragraphs.
const (
	unfinishedLead = "**This change is unfinished.**"
	proofFailsLead = "**The issue's proof still fails with this change,**"
	unheardLead    = "**A maintainer commented on the issue after the agent had read it,**"
)

func paragraphOpening(lead string) *regexp.Regexp {
	return regexp.MustCompile(`(?m)^` + regexp.QuoteMeta(lead) + `.*\n\r?\n((- \[a comment\].*\n)+\r?\n)?`)
}

var (
	draftParagraphs = map[DraftCause]*regexp.Regexp{
		Unfinished: paragraphOpening(unfinishedLead),
		ProofFails: paragraphOpening(proofFailsLead),
		Unheard:    paragraphOpening(unheardLead),
	}
	failedRetest = regexp.MustCompile(`(?m)^- After the change it ` + regexp.QuoteMeta(stillFails))
)

// IsIn reports whether a change's description gives the cause.
func (c DraftCause) IsIn(body string) bool {
	paragraph, known := draftParagraphs[c]
	return known && paragraph.MatchString(body)
}

// UnheardComments returns the maintainers' comments on a change's issue that its description lists as not seen.
func UnheardComments(change forge.Change, a survey.Assignment) []forge.Comment {
	listed := draftParagraphs[Unheard].FindString(change.Body)
	return slices.DeleteFunc(a.Repo.FromMaintainers(a.Comments, a.Writers), func(c forge.Comment) bool {
		return !strings.Contains(listed, "("+c.URL+")")
	})
}

// Lift takes causes out of a draft's description. With the last, the change is marked as ready.
type Lift struct {
	Causes []DraftCause `json:"causes"`
	// Head is the commit on which, with the response's step, the proof passed.
	Head string `json:"head"`
}

func (d *Draft) admitLift(_ context.Context, r Response, own Own) ([]Write, error) {
	if r.Lift == nil {
		return nil, nil
	}
	body := own.pull.Body
	movedOn := r.Lift.Head != own.pull.Head && !own.Committed(r)
	for _, cause := range r.Lift.Causes {
		if !cause.IsIn(body) || cause == ProofFails && movedOn {
			continue
		}
		body = draftParagraphs[cause].ReplaceAllString(body, "")
		if cause == ProofFails {
			body = failedRetest.ReplaceAllString(body, "- With the later commits it passes. After the first it failed")
		}
	}
	if body == own.pull.Body {
		return nil, nil
	}
	w := own.write(marker.Marker{Kind: marker.Revision, ID: r.ID()})
	w.Body = body
	incomplete := Unfinished.IsIn(body) || ProofFails.IsIn(body)
	if !incomplete {
		w.Body = strings.Replace(body, partOfLine(own.pull.Issue()), closingLine(own.pull.Issue()), 1)
	}
	w.Draft = incomplete || Unheard.IsIn(body)
	return []Write{w}, nil
}

func partOfLine(issue int) string { return fmt.Sprintf("Part of #%d, which stays open.", issue) }
