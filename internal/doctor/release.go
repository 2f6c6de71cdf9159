package doctor

import (
	"context"
	"fmt"

	"tatara/internal/report"
	"tatara/internal/survey"
)

// checkRelease says whether a forge is new enough. It has nothing to say of one that is always current.
func checkRelease(ctx context.Context, account *survey.Account) []report.Check {
	release, err := account.Release(ctx)
	if release.Oldest == "" {
		return nil
	}
	check := verdict("server", fmt.Sprintf("%s runs %s %s", account.Host.URL, release.Product, release.Version), nil)
	needed := fmt.Sprintf("tatara needs %s %s or later", release.Product, release.Oldest)
	switch {
	case err != nil:
		check.Verdict = report.Warn
		check.Detail = fmt.Sprintf("%v; %s", err, needed)
	case !release.Version.Known():
		check.Verdict = report.Warn
		check.Detail = fmt.Sprintf("%s gives no version number; %s", account.Host.URL, needed)
	case release.Version.Before(release.Oldest):
		check.Verdict = report.Fail
		check.Detail += ", and " + needed
		check.Fix = "ask the server's administrator to upgrade it"
	case release.Version.Before(release.Checked):
		check.Verdict = report.Warn
		check.Detail += fmt.Sprintf(", and tatara's queries are checked against %s", release.Checked)
		check.Fix = "if a run says that a field doesn't exist, ask the server's administrator to upgrade it"
	}
	return []report.Check{check}
}
