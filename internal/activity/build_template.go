package activity

import (
	"context"
	"path"
	"slices"
	"strings"

	"tatara/internal/forge"
	"tatara/internal/survey"
	"tatara/internal/workspace"
)

// readChangeTemplate returns the repository's template for a PR's description, or "" when it has none.
func readChangeTemplate(ctx context.Context, space *workspace.Workspace, repo *survey.Repo, paths []string) (string, error) {
	source := repo.Source()
	name := findChangeTemplate(repo.Kind, paths)
	if name == "" {
		return "", nil
	}
	file, err := space.File(ctx, source, source.Head, name)
	return strings.TrimSpace(string(file.Content)), err
}

// findChangeTemplate looks where the forge does, in any letter case. Of a folder
// of templates it takes the one named default, or else the only one.
func findChangeTemplate(kind forge.Kind, paths []string) string {
	singles := []string{".github/pull_request_template", "pull_request_template", "docs/pull_request_template"}
	folders := singles
	if kind == forge.GitLab {
		singles = nil
		folders = []string{".gitlab/merge_request_templates"}
	}
	for _, single := range singles {
		if name := findTextFile(paths, single); name != "" {
			return name
		}
	}
	for _, folder := range folders {
		inside := slices.DeleteFunc(slices.Clone(paths), func(name string) bool {
			return !strings.EqualFold(path.Dir(name), folder) || !strings.EqualFold(path.Ext(name), ".md")
		})
		if len(inside) == 1 {
			return inside[0]
		}
		if name := findTextFile(inside, folder+"/default"); name != "" {
			return name
		}
	}
	return ""
}

func findTextFile(paths []string, stem string) string {
	for _, ext := range []string{".md", ".markdown", ".txt", ""} {
		wanted := stem + ext
		if at := slices.IndexFunc(paths, func(name string) bool { return strings.EqualFold(name, wanted) }); at >= 0 {
			return paths[at]
		}
	}
	return ""
}
