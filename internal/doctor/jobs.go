package doctor

import (
	"context"
	"strings"

	"tatara/internal/activity"
	"tatara/internal/report"
	"tatara/internal/scaffold"
)

// checkJobs never fails, since older jobs still work.
func checkJobs(ctx context.Context) []report.Check {
	stale, err := scaffold.Stale(ctx, activity.Jobs())
	if err != nil {
		return []report.Check{{Name: "CI jobs", Verdict: report.Warn, Detail: "they could not be compared with this release's: " + err.Error()}}
	}
	if len(stale) == 0 {
		return nil
	}
	return []report.Check{{
		Name: "CI jobs", Verdict: report.Warn, Detail: "these are not as this release writes them: " + strings.Join(stale, ", "),
		Fix: "run `tatara init --upgrade`, which keeps your edits",
	}}
}
