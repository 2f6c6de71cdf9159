package report

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/lipgloss"
	"github.com/charmbracelet/lipgloss/table"
	"github.com/charmbracelet/x/ansi"

	"tatara/internal/markdown"
	"tatara/internal/marker"
	"tatara/internal/standing"
	"tatara/internal/survey"
)

// A proposal is stale when it has waited this long with nobody touching it.
const staleAfter = 30 * 24 * time.Hour

// Status is a project's backlog and record.
type Status struct {
	Project string `json:"project"`
	// Open counts slots under the cap: a systemic group is one.
	Open int `json:"open"`
	Cap  int `json:"cap"`
	// Proposals are oldest first, with a group's members together.
	Proposals []Proposal `json:"proposals"`
	Waiting   int        `json:"waiting"`
	Stale     int        `json:"stale"`
	// Assigned are the issues that tatara was asked to build and did not propose.
	Assigned []Proposal `json:"assigned"`
	// NeedsAction counts the approved proposals and assigned issues that wait for a maintainer.
	NeedsAction int `json:"needsAction"`

	Month Month `json:"month"`
	// Period is there with --since.
	Period    *Period `json:"period,omitempty"`
	Dashboard string  `json:"dashboard,omitempty"`

	Accepted      int      `json:"accepted"`
	Declined      int      `json:"declined"`
	Duplicates    int      `json:"duplicates"`
	Lapsed        int      `json:"lapsed"`
	AcceptedShare float64  `json:"acceptedShare"`
	DeclinedShare float64  `json:"declinedShare"`
	Warnings      []string `json:"warnings,omitempty"`
}

// Proposal is an open proposal.
type Proposal struct {
	Ref     string `json:"ref"`
	URL     string `json:"url"`
	Title   string `json:"title"`
	Group   string `json:"group,omitempty"`
	AgeDays int    `json:"ageDays"`
	// State is approved, waiting (for a decision) or stale.
	State string `json:"state"`
	// RealState and the fields below say where it stands in full. Only a Status has them.
	RealState   standing.State `json:"realState,omitempty"`
	Reason      string         `json:"reason,omitempty"`
	ChangeURL   string         `json:"changeURL,omitempty"`
	NeedsPerson bool           `json:"needsPerson,omitempty"`
}

// NewProposal describes an open proposal.
func NewProposal(issue survey.Issue, now time.Time) Proposal {
	p := Proposal{Ref: issue.Ref(), URL: issue.URL, Title: issue.Title, Group: issue.Systemic(), State: "waiting",
		AgeDays: max(0, int(now.Sub(issue.CreatedAt).Hours()/24))}
	if marker.HasLabel(issue.Labels, marker.ApprovedLabel) {
		p.State = "approved"
	} else if now.Sub(issue.UpdatedAt) >= staleAfter {
		p.State = "stale"
	}
	return p
}

func describe(item standing.Item, now time.Time) Proposal {
	p := NewProposal(item.Issue, now)
	p.RealState = item.State
	p.Reason = item.Reason
	p.NeedsPerson = item.NeedsPerson
	if item.Change != nil {
		p.ChangeURL = item.Change.URL
	}
	return p
}

// shownState is the real state, unless that is only a long wait.
func (p Proposal) shownState() string {
	if p.RealState == "" || p.RealState == standing.Waiting {
		return p.State
	}
	return string(p.RealState)
}

func (p Proposal) needsAction() bool {
	return p.RealState != standing.Waiting && p.NeedsPerson
}

// NewStatus counts a project's proposals.
func NewStatus(project *survey.Project, items []standing.Item, limit int, now time.Time) Status {
	backlog := project.Backlog()
	s := Status{Project: project.Name, Open: len(backlog), Cap: limit, Proposals: []Proposal{}, Assigned: []Proposal{}}
	byURL := map[string]Proposal{}
	for _, item := range items {
		p := describe(item, now)
		byURL[p.URL] = p
		if !item.IsProposal() {
			s.Assigned = append(s.Assigned, p)
		}
		if p.needsAction() {
			s.NeedsAction++
		}
	}
	states := map[string]int{}
	for _, slot := range backlog {
		for _, issue := range slot.Members {
			p := byURL[issue.URL]
			s.Proposals = append(s.Proposals, p)
			states[p.State]++
		}
	}
	s.Stale = states["stale"]
	s.Waiting = states["waiting"] + s.Stale
	s.countFates(project.PastProposals())
	return s
}

func (s *Status) countFates(past []survey.Issue) {
	fates := map[survey.Fate]int{}
	for _, issue := range past {
		fates[issue.Fate()]++
	}
	s.Accepted = fates[survey.Accepted]
	s.Declined = fates[survey.Declined]
	s.Duplicates = fates[survey.Duplicate]
	s.Lapsed = fates[survey.Lapsed]
	if closed := float64(len(past)); closed > 0 {
		s.AcceptedShare = float64(s.Accepted) / closed
		s.DeclinedShare = float64(s.Declined) / closed
	}
}

// Surveyed says how much a survey read.
func Surveyed(project *survey.Project) string {
	var repos, issues, changes int
	for _, repo := range project.Repos {
		if repo.Err == nil {
			repos++
			issues += len(repo.Issues)
			changes += repo.OpenChanges
		}
	}
	return fmt.Sprintf("Read %s: %s, %s", markdown.Count(repos, "repository", "repositories"),
		markdown.Count(issues, "open issue", "open issues"), markdown.Count(changes, "open MR", "open MRs"))
}

func age(days int) string {
	if days == 0 {
		return "today"
	}
	return markdown.Count(days, "day", "days")
}

// Status prints the backlog as a table.
func (o *Output) Status(s Status) {
	headline := fmt.Sprintf("%s: %d of %d proposal slots in use", s.Project, s.Open, s.Cap)
	if s.Open >= s.Cap {
		o.paragraph("", o.notice.Bold(true), headline+" (at the cap)")
	} else {
		o.paragraph("", o.bold, headline)
	}
	if all := slices.Concat(s.Proposals, s.Assigned); len(all) > 0 {
		fmt.Fprintln(o.file, o.proposalTable(all))
		waiting := fmt.Sprintf("Waiting for a decision: %d", s.Waiting)
		if s.Stale > 0 {
			waiting += fmt.Sprintf(" (%d untouched for %s or more)", s.Stale, age(int(staleAfter.Hours()/24)))
		}
		o.paragraph("", o.plain, waiting)
		o.reasons(fmt.Sprintf("Waiting for you otherwise: %d", s.NeedsAction), all, Proposal.needsAction)
		o.reasons("In progress:", all, func(p Proposal) bool { return !p.NeedsPerson })
	}
	record := "Closed: none yet"
	if closed := s.Accepted + s.Declined + s.Duplicates + s.Lapsed; closed > 0 {
		record = fmt.Sprintf("Closed: %d accepted (%.0f%%), %d declined (%.0f%%), %s", s.Accepted, 100*s.AcceptedShare,
			s.Declined, 100*s.DeclinedShare, markdown.Count(s.Duplicates, "duplicate", "duplicates"))
	}
	if s.Lapsed > 0 {
		record += fmt.Sprintf(", %d lapsed with no decision", s.Lapsed)
	}
	o.paragraph("", o.plain, record)
	o.month(s.Month)
	if s.Dashboard != "" {
		o.paragraph("", o.plain, "Dashboard: "+s.Dashboard)
	}
	if s.Period != nil {
		o.period(*s.Period)
	}
}

// reasons says why each of some proposals is in its state. It prints nothing for none.
func (o *Output) reasons(heading string, proposals []Proposal, wanted func(Proposal) bool) {
	if slices.ContainsFunc(proposals, wanted) {
		o.paragraph("", o.plain, heading)
	}
	for _, p := range proposals {
		if wanted(p) {
			o.paragraph("  ", o.plain, strings.TrimSuffix(fmt.Sprintf("%s, %s: %s", p.Ref, p.RealState, p.Reason), ": "))
		}
	}
}

func (o *Output) proposalTable(proposals []Proposal) string {
	const titleColumn, gaps, narrowest = 3, 13, 8
	rows := [][]string{{"Proposal", "Age", "State", "Title"}}
	for i, p := range proposals {
		ref := p.Ref
		if p.Group != "" {
			if i == 0 || proposals[i-1].Group != p.Group {
				rows = append(rows, []string{"group", "", "", o.cleanLine(p.Group)})
			}
			ref = "  " + ref
		}
		rows = append(rows, []string{ref, age(p.AgeDays), p.shownState(), o.cleanLine(p.Title)})
	}
	room := o.width - gaps
	for column := range titleColumn {
		widest := 0
		for _, row := range rows {
			widest = max(widest, lipgloss.Width(row[column]))
		}
		room -= widest
	}
	for i, row := range rows {
		if o.width > 0 && room < narrowest {
			rows[i] = row[:titleColumn]
		} else if o.width > 0 {
			row[titleColumn] = ansi.Truncate(row[titleColumn], room, "…")
		}
	}
	styles := map[string]lipgloss.Style{
		"stale": o.notice, string(standing.InReview): o.good, string(standing.OverBudget): o.notice, string(standing.Declined): o.notice,
		string(standing.Closed): o.notice, string(standing.Stalled): o.bad, string(standing.Red): o.bad, string(standing.Conflicting): o.bad,
	}
	return table.New().Border(lipgloss.RoundedBorder()).BorderStyle(o.faint).Headers(rows[0]...).Rows(rows[1:]...).
		StyleFunc(func(row, column int) lipgloss.Style {
			style := o.plain
			if row == table.HeaderRow {
				style = o.bold
			} else if state := rows[row+1][2]; state == "" {
				style = o.link
			} else if coloured, ok := styles[state]; ok && column == 2 {
				style = coloured
			}
			return style.Padding(0, 1)
		}).String()
}
