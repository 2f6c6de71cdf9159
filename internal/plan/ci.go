package plan

import (
	"bytes"
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"tatara/internal/forge"
	"tatara/internal/survey"
)

// The files that CI systems take their jobs from, and tatara its own settings.
var ciDefinition = regexp.MustCompile(`(?i)^(\.github/(workflows|actions)|\.gitlab/ci|\.circleci|\.buildkite|\.woodpecker|\.tekton)(/|$)` +
	`|^\.(github|gitlab)$` +
	`|(^|/)(action|[^/]*\.gitlab-ci|\.travis|\.drone|\.woodpecker|\.cirrus|\.?appveyor|azure-pipelines|bitbucket-pipelines|cloudbuild|\.tatara)\.ya?ml$` +
	`|(^|/)Jenkinsfile$`)

func isCIDefinition(repo forge.Repo, file string) bool {
	return ciDefinition.MatchString(file) || file != "" && file == repo.CIConfigPath
}

// firstCIDefinition returns one of paths that defines CI jobs, or "". On GitLab a
// pipeline can include any YAML file, so the includes are followed.
func (d *Draft) firstCIDefinition(ctx context.Context, repo *survey.Repo, paths []string) (string, error) {
	if at := slices.IndexFunc(paths, func(file string) bool { return isCIDefinition(repo.Repo, file) }); at >= 0 {
		return paths[at], nil
	}
	if repo.Repo.Kind != forge.GitLab {
		return "", nil
	}
	tree, err := d.rules.Facts.Paths(ctx, repo)
	if err != nil {
		return "", err
	}
	for queue, i := []string{".gitlab-ci.yml", repo.Repo.CIConfigPath}, 0; i < len(queue); i++ {
		pattern := includePattern(queue[i])
		if at := slices.IndexFunc(paths, pattern.MatchString); at >= 0 {
			return paths[at], nil
		}
		for _, name := range tree {
			if !pattern.MatchString(name) {
				continue
			}
			file, err := d.rules.Facts.File(ctx, repo, repo.Repo.Head, name)
			if err != nil {
				return "", err
			}
			for _, include := range includes(file.Content) {
				if !slices.Contains(queue, include) {
					queue = append(queue, include)
				}
			}
		}
	}
	return "", nil
}

func includes(pipeline []byte) (found []string) {
	for decoder := yaml.NewDecoder(bytes.NewReader(pipeline)); ; {
		var document yaml.Node
		if decoder.Decode(&document) != nil {
			return found
		}
		found = append(found, yamlPaths(&document, false)...)
	}
}

// yamlPaths returns the YAML files named under any include key, a child pipeline's too.
func yamlPaths(node *yaml.Node, included bool) []string {
	if ext := path.Ext(node.Value); included && (ext == ".yml" || ext == ".yaml") {
		return []string{path.Clean(strings.TrimPrefix(node.Value, "/"))}
	}
	var found []string
	for i, child := range node.Content {
		underInclude := node.Kind == yaml.MappingNode && i%2 == 1 && node.Content[i-1].Value == "include"
		found = append(found, yamlPaths(child, included || underInclude)...)
	}
	return found
}

var wildcard = regexp.MustCompile(`(\\\*)+/?|\\\$(\\\{\w+\\\}|\w+)`)

// includePattern matches at least what GitLab would: a wildcard or a variable stands for anything.
func includePattern(include string) *regexp.Regexp {
	return regexp.MustCompile("^" + wildcard.ReplaceAllLiteralString(regexp.QuoteMeta(strings.ToValidUTF8(include, "?")), ".*") + "$")
}
