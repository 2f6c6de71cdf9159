package plan

import (
	"fmt"
	"slices"
	"strings"

	"tatara/internal/forge"
	"tatara/internal/markdown"
	"tatara/internal/marker"
	"tatara/internal/survey"
)

const (
	decisionsHeading = "\n## Decisions\n"
	footerRule       = "\n---\n"
)

// Write is an admitted action in the form in which it is posted. Its Marker's kind says what it is.
type Write struct {
	Marker marker.Marker
	Repo   *survey.Repo
	// Issue is the one that is commented on, declined or implemented.
	Issue  survey.Issue
	Title  string
	Body   string
	Labels []string
	// Private makes a proposal a confidential issue or a draft advisory.
	Private bool
	// These belong to a change.
	Branch, Tree string
	Paths        []string
	Patch        Patch
	Draft        bool

	// The rest belongs to a response. Pull is the change that it is for, in place of Issue.
	Pull *survey.Pull
	// Chained is set on a write that must not be made once an earlier one of its plan has failed.
	Chained bool
	Thread  string
	// Merge and Trailers are a commit's.
	Merge    string
	Trailers []string
	Reason   forge.CloseReason
	Events   []marker.Event
}

// Subject names the issue that the write is aimed at, or else its repository.
func (w Write) Subject() string {
	if w.Pull != nil {
		return w.Pull.Ref()
	}
	if w.Issue.Issue != nil {
		return w.Issue.Ref()
	}
	return w.Repo.Name
}

// Shown is the body as a reader sees it, without tatara's hidden lines.
func (w Write) Shown() string {
	_, markerLine := marker.Leading(w.Body)
	text, appendix := marker.Split(strings.TrimPrefix(marker.WithoutSeen(w.Body), markerLine))
	return strings.TrimSpace(text + strings.TrimPrefix(appendix, "\n"))
}

// render writes a proposal as an issue; span is its group's repositories, if it has a group.
func (a admittedProposal) render(span []*survey.Repo) Write {
	w := Write{
		Marker: marker.Marker{Kind: marker.Proposal, ID: a.ID, Origin: a.Origin}, Repo: a.repo,
		Title: markdown.InertPlain(a.Title), Labels: []string{marker.ProposalLabel},
	}
	w.Private = a.private()
	var b strings.Builder
	fmt.Fprintf(&b, "%s\n\n%s\n\n## Evidence\n\n", strings.TrimRight(markdown.Inert(a.Body), "\n"), marker.Appendix)
	for _, e := range a.evidence {
		fmt.Fprintf(&b, "- %s\n", e.render())
	}
	if a.Proof != nil {
		b.WriteString(renderProof(*a.Proof, *a.Observed))
	} else {
		b.WriteString(noProof)
	}
	if len(a.Decisions) > 0 {
		b.WriteString(decisionsHeading + renderDecisions(a.Decisions))
	}
	b.WriteString(footerRule + "\n")
	// A group's label would show its id to everyone.
	if a.SystemicID != "" && span != nil && !w.Private {
		var names []string
		for _, repo := range span {
			names = append(names, repo.Name)
			w.Marker.Span = append(w.Marker.Span, spanName(repo))
		}
		w.Marker.Systemic = a.SystemicID
		w.Labels = append(w.Labels, marker.SystemicPrefix+a.SystemicID)
		fmt.Fprintf(&b, "Part of systemic improvement %s spanning: %s\n\n", a.SystemicID, strings.Join(names, ", "))
	}
	w.Body = w.Marker.String() + "\n\n" + b.String() + a.footer()
	return w
}

// footer tells the maintainers what they can do next.
func (a admittedProposal) footer() string {
	if a.private() {
		return "Found by tatara, and filed privately because it could be exploited. tatara won't build it from here, since a PR would make it public.\n"
	}
	next := "add the label `" + marker.ApprovedLabel + "`"
	if len(a.Decisions) > 0 {
		next = "tick one option in each decision (no tick means the recommended one) and " + next
	}
	footer := "Proposed by tatara. To have it built, " + next + ". To decline, close it and say why; it won't come back. A maintainer's question in a comment will be answered.\n"
	if a.touchesCI() {
		footer += "\nA change to CI definitions runs with this repository's secrets, so to build one tatara also needs the label `" + marker.AllowCILabel + "`.\n"
	}
	return footer
}

// touchesCI reports whether the evidence or the text names a CI definition.
func (a admittedProposal) touchesCI() bool {
	words := strings.FieldsFunc(fmt.Sprintln(a.Title, a.Body, a.Decisions), func(r rune) bool { return strings.ContainsRune(" \t\n`'\"()[]{},:;", r) })
	for _, e := range a.evidence {
		words = append(words, e.path)
	}
	return slices.ContainsFunc(words, func(word string) bool { return isCIDefinition(a.repo.Repo, strings.TrimRight(word, ".")) })
}

// renderChange writes a PR's body. The agent's summary is inert, so the only closing reference is tatara's.
func renderChange(m marker.Marker, c Change, unheard []forge.Comment) string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s\n\n", m)
	if c.Unfinished {
		b.WriteString(unfinishedLead + " The agent was stopped while it worked, so the code may not even build.\n\n")
	}
	if c.Retest.StillFails() {
		b.WriteString(proofFailsLead + " so it is a draft.\n\n")
	}
	b.WriteString(renderUnheard(unheard))
	fmt.Fprintf(&b, "%s\n\n", strings.TrimRight(markdown.Inert(c.Body), "\n"))
	if c.Retest != nil {
		b.WriteString(renderRetest(*c.Retest))
	}
	b.WriteString(renderChoices(c.Choices))
	b.WriteString("Opened by tatara. A maintainer's comment or review here will be answered, and red CI and conflicts mended.\n\n")
	if c.isDraft() {
		b.WriteString(partOfLine(c.Number) + "\n")
	} else {
		b.WriteString(closingLine(c.Number) + "\n")
	}
	return b.String()
}

func closingLine(issue int) string { return fmt.Sprintf("Closes #%d", issue) }

// Closes reports whether a change's description has the line with which tatara closes an issue.
func Closes(change forge.Change, issue int) bool {
	return slices.Contains(strings.Split(strings.ReplaceAll(change.Body, "\r\n", "\n"), "\n"), closingLine(issue))
}
