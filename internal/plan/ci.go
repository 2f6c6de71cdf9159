package plan

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"

	"tatara/internal/forge"
	"tatara/internal/markdown"
	"tatara/internal/marker"
	"tatara/internal/survey"
	"tatara/internal/workspace"
)

// The files that CI systems take their jobs from, and tatara its own settings and setup.
var ciDefinition = regexp.MustCompile(`(?i)^(\.github/(workflows|actions)|\.gitlab/ci|\.circleci|\.buildkite|\.woodpecker|\.tekton|\.tatara)(/|$)` +
	`|^\.(github|gitlab)$` +
	`|(^|/)(action|[^/]*\.gitlab-ci|\.travis|\.drone|\.woodpecker|\.cirrus|\.?appveyor|azure-pipelines|bitbucket-pipelines|cloudbuild|\.tatara)\.ya?ml$` +
	`|(^|/)Jenkinsfile$`)

// isCIDefinition reports whether a file's name alone makes it a CI definition.
func isCIDefinition(repo forge.Repo, file string) bool {
	return ciDefinition.MatchString(file) || file != "" && file == repo.CIConfigPath
}

// checkCI refuses a change to a file that defines CI jobs, or that may do so.
func (d *Draft) checkCI(ctx context.Context, repo *survey.Repo, changed []workspace.ChangedFile) error {
	ci, err := d.findCIFiles(ctx, repo)
	if err != nil {
		return Unchecked{err}
	}
	for _, file := range changed {
		if isCIDefinition(repo.Repo, file.Path) || ci.holds(file.Path) {
			return needsCILabel(file.Path, "a CI definition")
		}
	}
	at := slices.IndexFunc(changed, couldBePipeline)
	if ci.unresolved == "" || at < 0 {
		return nil
	}
	return needsCILabel(changed[at].Path, fmt.Sprintf("possibly a CI definition (tatara can't tell all that %s includes)",
		markdown.Code(d.rules.Secrets.Mask(ci.unresolved))))
}

func needsCILabel(file, what string) error {
	return fmt.Errorf("the patch changes %s, %s, which would run with the repository's secrets: "+
		"that is published only when a maintainer puts the label %s on the issue", markdown.Code(file), what, marker.AllowCILabel)
}

// findCIFiles reads the repository's head. A patch can't add a reference of its own, since that would change a file found here.
func (d *Draft) findCIFiles(ctx context.Context, repo *survey.Repo) (*ciFiles, error) {
	tree, err := d.rules.Facts.Paths(ctx, repo)
	if err != nil {
		return nil, err
	}
	ci := newCIFiles(repo.Repo, tree, func(name string) ([]byte, error) {
		file, err := d.rules.Facts.File(ctx, repo, repo.Head, name)
		if errors.Is(err, fs.ErrNotExist) {
			return nil, nil // a submodule
		}
		return file.Content, err
	})
	for _, name := range tree {
		if isCIDefinition(repo.Repo, name) {
			ci.addTree(name)
		}
	}
	ci.addWorkflows()
	ci.addPipelines(d.rules.Project)
	return ci, ci.err
}
