package dashboard

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"tatara/internal/config"
	"tatara/internal/ledger"
	"tatara/internal/markdown"
	"tatara/internal/marker"
	"tatara/internal/standing"
	"tatara/internal/state"
	"tatara/internal/survey"
)

// Page is what a dashboard shows, beside what its record holds.
type Page struct {
	Project *survey.Project
	Items   []standing.Item
	Config  *config.Config
	// Now decides the month. The page has dates and no ages, so that time alone does not change it.
	Now time.Time
}

// drawing is a page being written for its readers.
type drawing struct {
	Page
	audience
	record state.Record
	budget ledger.Budget
	// rows is the most entries of one list.
	rows int
	strings.Builder
}

// render returns the page's Markdown, with lists as long as fit.
func (p Page) render(readers audience, record state.Record) string {
	const mostRows = 20
	agent := p.Config.Agent
	budget := record.Ledger.Budget(agent.MaxMonthlyUSD, agent.MaxBudgetUSD, p.Now)
	for rows := mostRows; ; rows /= 2 {
		d := &drawing{Page: p, audience: readers, record: record, budget: budget, rows: rows}
		d.draw()
		if d.Len() <= maxPageBytes || rows == 0 {
			return d.String()
		}
	}
}

func (d *drawing) draw() {
	var yours, tataras []standing.Item
	for _, item := range d.Items {
		switch {
		case !slices.Contains(d.shown.Repos, item.Repo):
		case item.NeedsPerson:
			yours = append(yours, item)
		default:
			tataras = append(tataras, item)
		}
	}
	d.drawPauses()
	d.paragraph("### Your turn")
	if len(yours) == 0 {
		d.paragraph("Nothing waits for you.")
	}
	d.drawItems("Next", yours)
	if slices.ContainsFunc(yours, func(i standing.Item) bool { return i.State == standing.Waiting }) {
		d.paragraph("To have a proposal built, add the label `" + marker.ApprovedLabel + "`. To decline it, close it and say why.")
	}
	d.drawFaults()
	if len(tataras) > 0 {
		d.paragraph("### In progress")
		d.drawItems("State", tataras)
	}
	d.drawMonth()
	d.drawAreas()
	d.drawFooter()
}

func (d *drawing) paragraph(text string) { d.WriteString(text + "\n\n") }

// list writes the first of some lines, and counts the rest.
func (d *drawing) list(lines []string) {
	for _, line := range lines[:min(len(lines), d.rows)] {
		d.WriteString("- " + line + "\n")
	}
	if more := len(lines) - d.rows; more > 0 {
		fmt.Fprintf(d, "- and %d more\n", more)
	}
	d.WriteString("\n")
}

// drawPauses says why tatara does less than it would.
func (d *drawing) drawPauses() {
	var pauses []string
	if shortage := d.budget.Shortage(false); shortage != "" {
		pauses = append(pauses, "**Over budget: tatara is paused.** "+prose(shortage))
	} else if shortage := d.budget.Shortage(true); shortage != "" {
		pauses = append(pauses, "**Over budget: no new proposals.** "+prose(shortage))
	}
	if used := len(d.Project.Backlog()); used >= d.Config.MaxOpenProposals {
		pauses = append(pauses, fmt.Sprintf("**At the cap: no new proposals.** %d of %d slots are in use. Decide on some, or raise `maxOpenProposals`.",
			used, d.Config.MaxOpenProposals))
	}
	for _, pause := range pauses {
		d.paragraph("> ⏸️ " + pause)
	}
}

// heading is how a state is shown.
type heading struct {
	state standing.State
	words string
}

// headings are in the order of the page: what is nearly done or stuck comes before what is new.
var headings = []heading{
	{standing.InReview, "👀 **Review**"},
	{standing.Stalled, "🚧 **Unblock**"},
	{standing.Draft, "📝 **Draft**"},
	{standing.Declined, "🙅 **tatara declined**"},
	{standing.Closed, "🚪 **PR closed**"},
	{standing.Merged, "🟣 **Merged**"},
	{standing.Waiting, "💡 **Decide**"},
	{standing.Red, "🔴 CI is red"},
	{standing.Conflicting, "🔀 Conflicts"},
	{standing.Pending, "🟡 CI is running"},
	{standing.Queued, "⏳ Queued"},
	{standing.OverBudget, "⏸️ Over budget"},
	{standing.Unknown, "❔ Approved"},
}

func rank(item standing.Item) int {
	return slices.IndexFunc(headings, func(h heading) bool { return h.state == item.State })
}

func (d *drawing) drawItems(column string, items []standing.Item) {
	if len(items) == 0 {
		return
	}
	slices.SortStableFunc(items, func(a, b standing.Item) int { return cmp.Compare(rank(a), rank(b)) })
	d.WriteString("| " + column + " | Issue | Details |\n|:--|:--|:--|\n")
	for _, item := range items[:min(len(items), d.rows)] {
		words := strings.ReplaceAll(headings[rank(item)].words, " ", "\u00a0")
		fmt.Fprintf(d, "| %s | %s %s | %s |\n", words, link(item.Title, item.URL), reference(item.Ref()), details(item))
	}
	if more := len(items) - d.rows; more > 0 {
		fmt.Fprintf(d, "| | and %d more | `tatara status` lists them all |\n", more)
	}
	d.WriteString("\n")
}

func details(item standing.Item) string {
	switch {
	case item.State == standing.Waiting:
		return "proposed on " + date(item.CreatedAt)
	case item.Change == nil:
		return prose(item.Reason)
	}
	change := link(changeName(item), item.Change.URL)
	if item.Reason == "" {
		return change
	}
	return change + ": " + prose(item.Reason)
}

func (d *drawing) drawFooter() {
	footer := "tatara edits this issue in place and keeps its memory in it, so please don't edit or delete it. Closing it only puts it out of sight."
	if d.hidden > 0 {
		footer += fmt.Sprintf(" Anyone can read it, so it leaves out %s not known to be public; `tatara status` covers all.",
			markdown.Count(d.hidden, "repository that is", "repositories that are"))
	}
	d.paragraph("<sub>" + footer + "</sub>")
}
