package config

import (
	"cmp"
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
	// RunURL is the page of this run, where the job says it.
	RunURL string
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
			RunURL:      actionsRunURL(),
			SummaryFile: os.Getenv("GITHUB_STEP_SUMMARY"), OutputFile: os.Getenv("GITHUB_OUTPUT"),
		}
	case os.Getenv("GITLAB_CI") == "true":
		ci := CI{
			Kind: forge.GitLab, Plain: true, Repo: os.Getenv("CI_PROJECT_PATH"),
			RunURL: cmp.Or(os.Getenv("CI_PIPELINE_URL"), os.Getenv("CI_JOB_URL")),
		}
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

func actionsRunURL() string {
	run := os.Getenv("GITHUB_RUN_ID")
	if run == "" {
		return ""
	}
	return os.Getenv("GITHUB_SERVER_URL") + "/" + os.Getenv("GITHUB_REPOSITORY") + "/actions/runs/" + run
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
