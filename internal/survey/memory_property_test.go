package survey

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"tatara/internal/dev/standin/forges"
	"tatara/internal/forge"
	"tatara/internal/marker"
)

// meddler makes random changes to a project.
type meddler struct {
	*timeline
	*rand.Rand
	repos []*forges.Repo
}

var (
	someLabels  = []string{"bug", "idea", "wontfix", marker.ProposalLabel}
	someAuthors = []string{"someone", "dana", "bot"}
)

func oneOf[T any](m *meddler, items []T) T { return items[m.IntN(len(items))] }

func (m *meddler) text() string {
	switch m.IntN(20) {
	case 0:
		return "The key is " + pastedKey
	case 1, 2:
		return marker.Marker{Kind: marker.Proposal, ID: marker.ID(fmt.Sprint(m.Int()))}.String()
	}
	return fmt.Sprint("Text ", m.Int())
}

func (m *meddler) addIssue(r *forges.Repo) {
	r.AddIssue(forges.Issue{
		Title: m.text(), Body: m.text(), Author: oneOf(m, someAuthors), Labels: []string{oneOf(m, someLabels)}, Closed: m.IntN(3) == 0,
	})
}

type meddling struct {
	name string
	do   func(m *meddler, r *forges.Repo, issue forges.Issue)
}

var meddlings = []meddling{
	{"a new issue", func(m *meddler, r *forges.Repo, _ forges.Issue) { m.addIssue(r) }},
	{"an edit", func(m *meddler, r *forges.Repo, i forges.Issue) { r.EditBody(i.Number, "dana", m.text()) }},
	{"a new title", func(m *meddler, r *forges.Repo, i forges.Issue) { r.EditTitle(i.Number, "dana", m.text()) }},
	{"a comment", func(m *meddler, r *forges.Repo, i forges.Issue) { r.Comment(i.Number, oneOf(m, someAuthors), m.text()) }},
	{"a close", func(m *meddler, r *forges.Repo, i forges.Issue) {
		r.Close(i.Number, "dana", oneOf(m, []forges.CloseReason{forges.Completed, forges.NotPlanned, forges.Duplicate}))
	}},
	{"a reopening", func(_ *meddler, r *forges.Repo, i forges.Issue) { r.Reopen(i.Number, "dana") }},
	{"a label", func(m *meddler, r *forges.Repo, i forges.Issue) { r.Label(i.Number, "dana", oneOf(m, someLabels)) }},
	{"a label taken off", func(m *meddler, r *forges.Repo, i forges.Issue) { r.Unlabel(i.Number, "dana", oneOf(m, someLabels)) }},
	{"a label deleted", func(m *meddler, r *forges.Repo, _ forges.Issue) { r.DeleteLabel(oneOf(m, someLabels)) }},
	{"two labels swapped", func(m *meddler, r *forges.Repo, _ forges.Issue) {
		one := oneOf(m, someLabels)
		other := oneOf(m, someLabels)
		r.RenameLabel(one, "aside")
		r.RenameLabel(other, one)
		r.RenameLabel("aside", other)
	}},
	{"a deletion", func(_ *meddler, r *forges.Repo, i forges.Issue) { r.DeleteIssue(i.Number) }},
	{"a transfer", func(m *meddler, r *forges.Repo, i forges.Issue) { r.TransferIssue(i.Number, oneOf(m, m.repos)) }},
	{"an import", func(m *meddler, r *forges.Repo, i forges.Issue) {
		// An issue with old dates is seen by the length of its list, so it must not come with a deletion.
		m.survey("the changes before an import")
		r.AddIssue(forges.Issue{Title: m.text(), CreatedAt: i.CreatedAt})
		m.survey("an import")
	}},
	{"a turn to confidential or back", func(m *meddler, r *forges.Repo, i forges.Issue) {
		if m.server.Kind == forge.GitLab {
			r.SetConfidential(i.Number, !i.Confidential)
		}
	}},
	{"a turn to private or back", func(m *meddler, r *forges.Repo, _ forges.Issue) {
		r.SetVisibility(oneOf(m, []forges.Visibility{forges.Public, forges.Private}), oneOf(m, []forges.Part{0, 0, forges.IssuesPart}))
	}},
	{"a right lost or regained", func(m *meddler, r *forges.Repo, _ forges.Issue) {
		if r != m.repos[0] { // a project with nothing to read is an error
			r.Grant("bot", oneOf(m, []forges.Role{forges.NoRole, forges.Read, forges.Write, forges.Write}))
		}
	}},
	{"issues turned off or on", func(m *meddler, r *forges.Repo, _ forges.Issue) { r.SetIssuesOff(m.IntN(4) == 0) }},
	{"a rename", func(m *meddler, r *forges.Repo, _ forges.Issue) { r.Rename(fmt.Sprint("acme/named-", m.Int())) }},
	{"a new login", func(m *meddler, _ *forges.Repo, i forges.Issue) {
		// The old login is free then, and a later issue or comment takes it for another account.
		if i.Author != "bot" && i.Author != forges.Ghost {
			m.server.RenameAccount(i.Author, fmt.Sprint("named-", m.Int()))
		}
	}},
	{"an account deleted", func(m *meddler, _ *forges.Repo, i forges.Issue) {
		if strings.HasPrefix(i.Author, "named-") {
			m.server.DeleteAccount(i.Author)
		}
	}},
	{"write access for an author", func(_ *meddler, r *forges.Repo, i forges.Issue) { r.Grant(i.Author, forges.Write) }},
	{"a pull request", func(m *meddler, r *forges.Repo, _ forges.Issue) {
		r.AddChange(forges.Change{Title: m.text(), CI: oneOf(m, []forges.Status{forges.Success, forges.Failed})})
	}},
	{"a run of CI", func(m *meddler, r *forges.Repo, _ forges.Issue) {
		r.SetCI(forges.Job{Name: "test", Status: oneOf(m, []forges.Status{forges.Success, forges.Failed})})
	}},
}

func TestASurveyWithMemoryEqualsOneWithout(t *testing.T) {
	onBothTimelines(t, func(l *timeline) {
		m := &meddler{timeline: l, Rand: rand.New(rand.NewPCG(1, 0))}
		for _, name := range []string{"api", "web", "docs"} {
			m.repos = append(m.repos, l.repo(name))
		}
		for range 150 {
			var done []string
			for range 1 + m.IntN(4) {
				r := oneOf(m, m.repos)
				for len(r.Issues()) < 12 {
					m.addIssue(r)
				}
				change := oneOf(m, meddlings)
				change.do(m, r, oneOf(m, r.Issues()))
				done = append(done, change.name+" in "+r.Path)
			}
			l.pass(oneOf(m, []time.Duration{0, time.Hour, time.Hour}))
			l.survey(fmt.Sprint(done))
			l.pass(oneOf(m, []time.Duration{0, time.Hour}))
		}
	})
}
