package config

import (
	"encoding/json"
	"os"

	"tatara/internal/forge"
)

// CI is the CI job that tatara runs in. Outside one it is the zero value.
type CI struct {
	// Kind is set in GitHub Actions and GitLab CI.
	Kind forge.Kind
	// Repo is the repository that the job belongs to, whose readers can read its log.
	Repo string
	// Visibility is Repo's, or empty when the job doesn't say.
	Visibility forge.Visibility
	// Plain is set in any CI system: its log wants lines and no animation.
	Plain bool
	// SummaryFile and OutputFile are where Actions takes a job summary and step outputs.
	SummaryFile, OutputFile string
}

// DetectCI reads the CI system's own variables.
func DetectCI() CI {
	switch {
	case os.Getenv("GITHUB_ACTIONS") == "true":
		return CI{
			Kind: forge.GitHub, Plain: true, Repo: os.Getenv("GITHUB_REPOSITORY"), Visibility: actionsVisibility(),
			SummaryFile: os.Getenv("GITHUB_STEP_SUMMARY"), OutputFile: os.Getenv("GITHUB_OUTPUT"),
		}
	case os.Getenv("GITLAB_CI") == "true":
		ci := CI{Kind: forge.GitLab, Plain: true, Repo: os.Getenv("CI_PROJECT_PATH")}
		switch os.Getenv("CI_PROJECT_VISIBILITY") {
		case "public":
			ci.Visibility = forge.Public
		case "private", "internal":
			ci.Visibility = forge.Private
		}
		return ci
	}
	return CI{Plain: os.Getenv("CI") != "" && os.Getenv("CI") != "false"}
}

func actionsVisibility() forge.Visibility {
	var event struct {
		Repository struct{ Private *bool }
	}
	data, err := os.ReadFile(os.Getenv("GITHUB_EVENT_PATH"))
	switch {
	case err != nil || json.Unmarshal(data, &event) != nil || event.Repository.Private == nil:
		return ""
	case *event.Repository.Private:
		return forge.Private
	}
	return forge.Public
}
