package scaffold

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"tatara/internal/forge"
)

var update = flag.Bool("update", false, "render this repository's CI files again")

func TestOwnFilesAreRendered(t *testing.T) {
	// This repository has its own jobs in the same pipeline file, above the rendered ones.
	const divider = "-update`.\n"
	own, _, _ := strings.Cut(read(t, projectRoot, gitlabRoot), divider)
	for _, f := range append(jobFiles(forge.GitHub, values{}), file{gitlabRoot, own + divider + render("gitlab.yml", values{})}) {
		if *update {
			check(t, os.WriteFile(filepath.Join(projectRoot, f.path), []byte(f.text), 0o644))
		}
		if read(t, projectRoot, f.path) != f.text {
			t.Errorf("%s differs from its template: run `go test ./internal/scaffold -update`", f.path)
		}
	}
}

func TestJobsBuildWithTheModulesGo(t *testing.T) {
	contains(t, read(t, projectRoot, "go.mod"), "\ngo "+goVersion)
	contains(t, read(t, projectRoot, ".github/workflows/release.yml"), "go-version: '"+goVersion+"'")
	contains(t, read(t, projectRoot, gitlabRoot), "test:\n  image: golang:"+goVersion+"-")
}

// examples returns the YAML blocks of a page of the manual.
func examples(t *testing.T, page string) (blocks []string) {
	for _, match := range regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllStringSubmatch(read(t, projectRoot, "docs", page), -1) {
		blocks = append(blocks, match[1])
	}
	return blocks
}

func TestActionlint(t *testing.T) {
	actionlint := []string{tool(t, "TATARA_TEST_ACTIONLINT"), "-ignore", `unexpected key "queue"`}
	t.Run("own", func(t *testing.T) {
		workflows, _ := filepath.Glob(filepath.Join(projectRoot, ".github/workflows/*.yml"))
		succeed(t, execute(t, projectRoot, nil, slices.Concat(actionlint, workflows)...))
	})
	files := jobFiles(forge.GitHub, values{Source: pinned})
	t.Run("init", func(t *testing.T) {
		succeed(t, execute(t, newCheckout(t, "", files...), nil, actionlint...))
	})
	t.Run("manual", func(t *testing.T) {
		for i, text := range examples(t, "github.md") {
			// GitHub added this key after actionlint's release.
			text = strings.Replace(text, "\ncache-mode: read\n", "\n", 1)
			files = append(files, file{fmt.Sprintf(".github/workflows/example-%d.yml", i), text})
		}
		succeed(t, execute(t, newCheckout(t, "", files...), nil, actionlint...))
	})
}

// gitlab-ci-local checks a pipeline against GitLab's schema, and lists the jobs that its rules let in.
func TestGitLabPipelines(t *testing.T) {
	program := tool(t, "TATARA_TEST_GITLAB_CI_LOCAL")
	manual, generated := examples(t, "gitlab.md"), render("gitlab-root.yml", values{})
	const agent, apply = "tatara:implement@tatara/agent", "tatara:apply@tatara/write"
	for name, c := range map[string]struct{ pipeline, source, activity, dryRun, want string }{
		"own push":         {read(t, projectRoot, gitlabRoot), "push", "", "", "test@"},
		"own schedule":     {read(t, projectRoot, gitlabRoot), "schedule", "brainstorm", "", "tatara:propose@tatara/write"},
		"by hand":          {generated, "web", "health-check", "true", "tatara:propose@tatara/write"},
		"implement":        {generated, "schedule", "implement", "", agent + " " + apply},
		"dry implement":    {generated, "web", "implement", "true", agent},
		"a trigger":        {generated, "pipeline", "brainstorm", "", ""},
		"included, push":   {manual[0], "push", "", "", "deploy@"},
		"included":         {manual[0], "schedule", "brainstorm", "", "tatara:propose@tatara/write"},
		"with the sandbox": {manual[1], "schedule", "implement", "", "tatara:implement@tatara/write"},
		"matrix":           {manual[2], "schedule", "brainstorm", "", "tatara:propose: [platform]@tatara/write tatara:propose: [web]@tatara/write"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := newCheckout(t, "git@git.example:acme/dns.git", file{gitlabRoot, c.pipeline}, file{gitlabJobs, render("gitlab.yml", values{Source: pinned})})
			args := []string{program, "--list-csv", "--ignore-predefined-vars=CI_PIPELINE_SOURCE", "--variable=CI_PIPELINE_SOURCE=" + c.source}
			for variable, value := range map[string]string{"TATARA_ACTIVITY": c.activity, "TATARA_DRY_RUN": c.dryRun} {
				if value != "" {
					args = append(args, "--variable="+variable+"="+value)
				}
			}
			var jobs []string
			for _, line := range strings.Split(succeed(t, execute(t, dir, nil, args...)), "\n")[1:] {
				columns := strings.Split(line, ";") // name, stage, when, allowFailure, environment, needs
				jobs = append(jobs, columns[0]+"@"+columns[4])
			}
			if got := strings.Join(jobs, " "); got != c.want {
				t.Errorf("want the jobs %q, got %q", c.want, got)
			}
		})
	}
}
