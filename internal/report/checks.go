package report

import (
	"fmt"
	"slices"
)

// Verdict is the result of a check.
type Verdict string

// Only a Fail means that a brainstorm would fail.
const (
	Pass Verdict = "ok"
	Warn Verdict = "warning"
	Fail Verdict = "failed"
)

// Check is one line of `tatara doctor`.
type Check struct {
	Name    string  `json:"name"`
	Verdict Verdict `json:"status"`
	Detail  string  `json:"detail"`
	Fix     string  `json:"fix,omitempty"`
}

// Diagnosis is all that `tatara doctor` found.
type Diagnosis struct {
	OK     bool    `json:"ok"`
	Checks []Check `json:"checks"`
}

// NewDiagnosis sums up checks.
func NewDiagnosis(checks []Check) Diagnosis {
	return Diagnosis{OK: !slices.ContainsFunc(checks, func(c Check) bool { return c.Verdict == Fail }), Checks: checks}
}

// Diagnosis prints the checks.
func (o *Output) Diagnosis(d Diagnosis) {
	signs := map[Verdict]string{Pass: o.good.Render("✓"), Warn: o.notice.Render("!"), Fail: o.bad.Render("✗")}
	for _, check := range d.Checks {
		o.paragraph(signs[check.Verdict]+" ", o.plain, o.cleanLine(check.Name+": "+check.Detail))
		if check.Fix != "" {
			o.paragraph("  "+o.bold.Render("fix:")+" ", o.plain, check.Fix)
		}
	}
	if d.OK {
		fmt.Fprintln(o.file)
		o.paragraph("", o.good, "A brainstorm can run. Try `tatara brainstorm --dry-run`.")
	}
}
