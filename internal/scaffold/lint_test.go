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
	for _, f := range append(jobFiles(forge.GitHub, ownValues), file{gitlabRoot, own + divider + render("gitlab.yml", ownValues)}) {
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
	files := jobFiles(forge.GitHub, usersValues)
	t.Run("init", func(t *testing.T) {
		succeed(t, execute(t, newCheckout(t, "", files...), nil, actionlint...))
	})
	t.Run("archive on Enterprise Server", func(t *testing.T) {
		v := values{Activities: append(slices.Clone(scheduled[:1]), Activity{Name: "first", Before: scheduled[0].Name}), SelfHosted: true, Source: Source{URL: "https://git.example/tatara.tar.gz", SHA256: strings.Repeat("a", 64)}}
		succeed(t, execute(t, newCheckout(t, "", jobFiles(forge.GitHub, v)...), nil, actionlint...))
	})
	t.Run("manual", func(t *testing.T) {
		for i, text := range examples(t, "github.md") {
			// GitHub added this key after actionlint's release.
			text = strings.Replace(text, "\n    cache-mode: read\n", "\n", 1)
			files = append(files, file{fmt.Sprintf(".github/workflows/example-%d.yml", i), text})
		}
		succeed(t, execute(t, newCheckout(t, "", files...), nil, actionlint...))
	})
}
