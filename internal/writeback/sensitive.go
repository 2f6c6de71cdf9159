package writeback

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"tatara/internal/fault"
	"tatara/internal/forge"
	"tatara/internal/marker"
	"tatara/internal/plan"
	"tatara/internal/report"
	"tatara/internal/state"
	"tatara/internal/survey"
)

// cannotFilePrivately withholds a finding. It stays pending, in case the token gets the right.
type cannotFilePrivately struct {
	repo   *survey.Repo
	advice string
}

func (c cannotFilePrivately) Error() string {
	return fmt.Sprintf("a finding in %s was withheld, because the token can't file it privately: %s", c.repo.Name, c.advice)
}

// tokenID changes with the token's account, and with what the forge says that it lacks.
func tokenID(repo *survey.Repo, advice string) string { return marker.ID(repo.Account.Login, advice) }

// MayFileNow reports whether a finding that was withheld is worth seeking again. GitHub does not tell what an App or a
// fine-grained token may write. So a token that is not refused counts, unless it is the same as the one that failed.
func MayFileNow(ctx context.Context, project *survey.Project, note state.Withheld) bool {
	return slices.ContainsFunc(project.Repos, func(repo *survey.Repo) bool {
		failed, noted := note.Tokens[marker.ID(repo.Address())]
		if !noted || repo.Err != nil {
			return false
		}
		rights, err := repo.Account.Rights(ctx, repo.Repo)
		return err == nil && rights.FilePrivately != forge.Denied && tokenID(repo, rights.PrivateAdvice) != failed
	})
}

// noteWithheld remembers that a plan waits for the right, if it does.
func (w Writer) noteWithheld(p plan.Plan, result Result) error {
	if len(result.withheld) == 0 {
		return nil
	}
	note := state.Withheld{Made: p.CreatedAt, Tokens: map[string]string{}}
	for _, lack := range result.withheld {
		note.Tokens[marker.ID(lack.repo.Address())] = tokenID(lack.repo, lack.advice)
	}
	return w.Store.SetWithheld(note)
}

func (p poster) filePrivately(ctx context.Context) (string, error) {
	may, advice := p.Repo.MayFilePrivately(ctx)
	if !may {
		return "", cannotFilePrivately{repo: p.Repo, advice: advice}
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
		return "", cannotFilePrivately{repo: p.Repo, advice: advice}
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
