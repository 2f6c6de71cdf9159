package tools

import (
	"context"
	"fmt"

	"tatara/internal/plan"
	"tatara/internal/prompt"
	"tatara/internal/survey"
)

// readAsEditor is read_issue for an agent that can edit code, which hears only from those who could edit it themselves.
func readAsEditor(ctx context.Context, repo *survey.Repo, number int) (string, error) {
	a, err := repo.Assignment(ctx, number)
	if err != nil {
		return "", err
	}
	if !repo.IsBot(a.Author) {
		writers, err := repo.Writers(ctx, []string{a.Author})
		if err != nil {
			return "", err
		}
		a.Writers[a.Author] = writers[a.Author]
	}
	shown := a.Issue
	if !plan.IsVouchedFor(a) {
		shown = withoutText(shown)
	}
	comments := repo.FromMaintainers(a.Comments, a.Writers)
	return prompt.Thread(shown, comments, len(a.Comments)-len(comments), prompt.HomeOf(repo, nil).Shown), nil
}

// asShown returns an issue with only the words that its page prints.
func asShown(issue survey.Issue) survey.Issue {
	shown := *issue.Issue
	shown.Body = prompt.HomeOf(issue.Repo, nil).Shown(issue.Body)
	return survey.Issue{Issue: &shown, Repo: issue.Repo}
}

func withoutText(issue survey.Issue) survey.Issue {
	bare := *issue.Issue
	bare.Title = "(by someone without write access: its text is left out)"
	bare.Body = ""
	return survey.Issue{Issue: &bare, Repo: issue.Repo}
}

// checkMaintainersChange refuses a stranger's change, whose CI prints whatever the stranger likes.
func checkMaintainersChange(ctx context.Context, repo *survey.Repo, number int) error {
	pull, err := repo.Pull(ctx, number)
	if err == nil && !pull.IsMaintainers() {
		return fmt.Errorf("%s is by someone without write access, so its logs are left out", pull.Ref())
	}
	return err
}
