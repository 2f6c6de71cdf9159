package writeback

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"tatara/internal/fault"
	"tatara/internal/plan"
	"tatara/internal/report"
)

// cannotFilePrivately withholds a finding. It stays pending, in case the token gets the right.
type cannotFilePrivately struct{ repo, advice string }

func (c cannotFilePrivately) Error() string {
	return fmt.Sprintf("a finding in %s was withheld, because the token can't file it privately: %s", c.repo, c.advice)
}

func (p poster) filePrivately(ctx context.Context) (string, error) {
	may, advice := p.Repo.MayFilePrivately(ctx)
	if !may {
		return "", cannotFilePrivately{repo: p.Repo.Name, advice: advice}
	}
	url, err := createOnce(ctx, func() (string, error) {
		filed, err := p.Repo.Account.FilePrivately(ctx, p.Repo.Repo, p.Title, p.Body, p.Labels)
		return filed.URL, err
	}, func() (string, error) {
		filed, err := p.Repo.PrivatelyFiled(ctx)
		for _, issue := range filed {
			if issue.Marker().ID == p.Marker.ID {
				return issue.URL, nil
			}
		}
		return "", err
	})
	if fault.Of(err) == fault.Final && advice != "" {
		return "", cannotFilePrivately{repo: p.Repo.Name, advice: advice}
	}
	return url, err
}

// conceal takes out of a result all that could describe a weakness, where strangers can read it.
// A rule's refusal or a forge's can quote the text, so only tatara's own advice on rights is left.
func (w Writer) conceal(p plan.Plan, result Result) Result {
	if !w.PublicLog || !p.IsSensitive() {
		return result
	}
	for i, action := range result.Actions {
		concealed := report.Action{Kind: action.Kind, Status: action.Status, Subject: action.Subject, URL: action.URL, Private: action.Private}
		if slices.Contains(result.Warnings, action.Reason) {
			concealed.Reason = action.Reason
		}
		result.Actions[i] = concealed
	}
	if result.Err != nil {
		result.Err = errors.New("a sensitive finding could not be filed; the cause is left out, since this log is public")
	}
	return result
}
