package dashboard

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"tatara/internal/codemap"
	"tatara/internal/forge"
	"tatara/internal/markdown"
	"tatara/internal/standing"
	"tatara/internal/state"
	"tatara/internal/survey"
)

// drawFaults lists failing runs and tokens, red default branches, and what could not be read.
func (d *drawing) drawFaults() {
	lines := slices.Concat(d.failingRuns(), d.failingTokens())
	for _, warning := range d.shown.Warnings {
		lines = append(lines, "⚠️ "+quote(warning))
	}
	for _, repo := range d.shown.Repos {
		if repo.Main.Status == forge.CIFailure {
			lines = append(lines, redBranch(repo))
		}
	}
	unnamed := 0
	for _, repo := range d.Project.Repos {
		err := cmp.Or(repo.ReadErr(), repo.ChangesErr)
		switch {
		case err == nil || repo.Account.Err != nil:
		case d.strangers:
			unnamed++
		default:
			lines = append(lines, fmt.Sprintf("⚠️ %s could not be read: %s", reference(repo.Name), quote(err.Error())))
		}
	}
	if unnamed > 0 {
		lines = append(lines, fmt.Sprintf("⚠️ %s could not be read. `tatara doctor` says why.", markdown.Count(unnamed, "repository", "repositories")))
	}
	if len(lines) > 0 {
		d.paragraph("### Problems")
		d.list(lines)
	}
}

func (d *drawing) failingRuns() []string {
	var lines []string
	for _, activity := range slices.Sorted(maps.Keys(d.record.Troubles)) {
		trouble := d.record.Troubles[activity].Value
		if trouble.Since.IsZero() {
			continue
		}
		line := fmt.Sprintf("❌ %s has been failing since %s", quote(activity), date(trouble.Since))
		if trouble.RunURL != "" {
			line += " (" + link("log", trouble.RunURL) + ")"
		}
		if trouble.Cause == "" {
			lines = append(lines, line+". Its log says why.")
		} else {
			lines = append(lines, line+": "+quote(trouble.Cause))
		}
	}
	return lines
}

var forgeNames = map[forge.Kind]string{forge.GitHub: "GitHub", forge.GitLab: "GitLab"}

func (d *drawing) failingTokens() []string {
	var lines []string
	for _, repo := range d.Project.Repos {
		if repo.Account.Err == nil {
			continue
		}
		line := fmt.Sprintf("🔑 tatara can't sign in to %s, so it sees no repository there. `tatara doctor` says why.", forgeNames[repo.Account.Host.Kind])
		if !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	return lines
}

func redBranch(repo *survey.Repo) string {
	line := fmt.Sprintf("🔴 %s is red in %s", quote(repo.DefaultBranch), link(repo.Name, repo.URL))
	if len(repo.Main.Failed) > 0 {
		line += ": " + quote(strings.Join(repo.Main.Failed, ", "))
	}
	return line
}

// drawMonth gives the month's spending and yield.
func (d *drawing) drawMonth() {
	spent := d.budget.Spent
	line := fmt.Sprintf("**%s** spent, with no monthly limit", dollars(spent.USD))
	if limit := d.budget.MonthlyUSD; limit > 0 {
		line = fmt.Sprintf("%s **%s** of %s", gauge(spent.USD/limit), dollars(spent.USD), dollars(limit))
	}
	if spent.Estimated {
		line += " (an estimate)"
	}
	yield := standing.YieldSince(d.shown, d.budget.Month)
	d.paragraph("### " + d.budget.Month.Format("January 2006"))
	d.paragraph(fmt.Sprintf("%s · %d proposed · %d accepted · %d declined", line, yield.Proposals, yield.Accepted, yield.Declined))

	var caveats []string
	if spent.HeldUSD > 0 {
		caveats = append(caveats, dollars(spent.HeldUSD)+" of that is set aside for runs that are under way, or were killed before they could report.")
	}
	if d.record.Began.After(d.budget.Month) {
		caveats = append(caveats, "Counting began on "+date(d.record.Began)+", and what was spent before is not included.")
	}
	if d.record.Damaged.After(d.budget.Month) {
		caveats = append(caveats, "⚠️ This issue's record was found damaged on "+date(d.record.Damaged)+", so more may have been spent.")
	}
	if len(caveats) > 0 {
		d.paragraph(strings.Join(caveats, " "))
	}
}

func gauge(share float64) string {
	const cells = 10
	full := int(math.Round(cells * min(max(share, 0), 1)))
	return strings.Repeat("🟦", full) + strings.Repeat("⬜", cells-full)
}

// drawAreas lists the latest targets of all activities, folded away.
func (d *drawing) drawAreas() {
	const shownVisits = 10
	type examined struct {
		codemap.Visit
		activity string
	}
	var visits []examined
	for _, activity := range slices.Sorted(maps.Keys(d.record.Areas)) {
		for _, visit := range state.AreasIn(d.record.Areas[activity].Value).Recent {
			visits = append(visits, examined{visit, activity})
		}
	}
	if len(visits) == 0 {
		return
	}
	slices.SortStableFunc(visits, func(a, b examined) int { return b.At.Compare(a.At) })
	var lines []string
	for _, visit := range visits[:min(len(visits), shownVisits)] {
		line := fmt.Sprintf("%s, %s: %s in %s", date(visit.At), quote(visit.activity), quote(visit.Area), reference(visit.Repo))
		if visit.Yielded {
			line += " 💡"
		}
		lines = append(lines, line)
	}
	d.paragraph("<details><summary>Code examined lately</summary>")
	d.list(lines)
	d.paragraph("</details>")
}
