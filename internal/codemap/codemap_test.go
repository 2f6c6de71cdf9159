package codemap

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"tatara/internal/dev/standin/seeded"
)

var start = time.Date(2027, 3, 1, 6, 0, 0, 0, time.UTC)

func after(days int) time.Time { return start.AddDate(0, 0, days) }

// repository has files so large that each is an area.
func repository(paths ...string) Repository {
	repo := Repository{Candidate: Candidate{Name: "acme/api", Head: "1"}}
	for _, path := range paths {
		repo.Files = append(repo.Files, File{Path: path, Blob: "1", Size: 60 << 10})
	}
	return repo
}

// earlier adds commits before those that the repository has, a week apart.
func (r *Repository) earlier(times int, subject string, paths ...string) {
	for range times {
		commit := Commit{Subject: subject, Time: after(-7 * len(r.Commits))}
		for _, path := range paths {
			commit.Changes = append(commit.Changes, Change{Path: path})
		}
		r.Commits = append(r.Commits, commit)
	}
}

// edit moves the head, with a change to one file.
func (r *Repository) edit(path string) {
	r.Head += "1"
	r.Files[slices.IndexFunc(r.Files, func(f File) bool { return f.Path == path })].Blob += "1"
}

func pathsOf(target Target) []string {
	var paths []string
	for _, f := range target.Files {
		paths = append(paths, f.Path)
	}
	slices.Sort(paths)
	return paths
}

func anyRepository(t *rapid.T) Repository {
	folder := rapid.SampledFrom([]string{"", "", "a/", "a/b/", "a.b/", "a/b/c/", "é/", "tests/", "docs/", "scripts/", "vendor/"})
	name := rapid.StringMatching(`[a-dA_é]{1,3}\.(go|go|go|goo|md|png)`)
	path := rapid.Custom(func(t *rapid.T) string { return folder.Draw(t, "folder") + name.Draw(t, "name") })
	paths := rapid.SliceOfNDistinct(path, rapid.IntRange(1, 30).Draw(t, "least"), 35, rapid.ID).Draw(t, "paths")
	repo := repository(paths...)
	for i := range repo.Files {
		repo.Files[i].Size = rapid.SampledFrom([]int64{100, 3000, 20_000, 45_000, 200_000}).Draw(t, "size")
	}
	for range rapid.IntRange(0, 8).Draw(t, "commits") {
		repo.earlier(3, rapid.SampledFrom([]string{"Fix", "Add"}).Draw(t, "subject"), rapid.SampledFrom(paths).Draw(t, "touched"))
	}
	repo.Issues = rapid.SliceOfN(rapid.SampledFrom(paths), 0, 4).Draw(t, "issues")
	return repo
}

func TestWhatRanksFirst(t *testing.T) {
	for name, arrange := range map[string]func(*Repository){
		"changes": func(r *Repository) { r.earlier(2, "Add an option", "z.go") },
		"a few fixes over many features": func(r *Repository) {
			r.earlier(3, "Revert the cache", "z.go")
			r.earlier(60, "Add a file type", "a.go")
		},
		"recent fixes over old ones": func(r *Repository) {
			r.earlier(2, "Fix a crash", "z.go")
			r.earlier(150, "Write", "README.md")
			r.earlier(4, "Fix a crash", "a.go")
		},
		"one fix over chores": func(r *Repository) {
			r.earlier(9, "Fix a typo", "a.go")
			r.earlier(1, "Fix a crash", "z.go")
		},
		"one change over sweeping fixes": func(r *Repository) {
			swept := []string{"a.go"}
			for i := range sweepingFiles {
				swept = append(swept, fmt.Sprintf("docs/%d.md", i))
				r.Files = append(r.Files, File{Path: swept[i+1], Size: 1})
			}
			r.earlier(9, "Fix every caller", swept...)
			r.earlier(1, "Add an option", "z.go")
		},
		"fixes over the commits of one PR": func(r *Repository) {
			r.earlier(4, "Fix", "a.go")
			for i := range r.Commits {
				r.Commits[i].Time = start
			}
			r.earlier(3, "Fix", "z.go")
		},
		"size":          func(r *Repository) { r.Files[1].Size *= 2 },
		"missing tests": func(r *Repository) { r.Files = append(r.Files, File{Path: "tests/test_a.go", Size: 1}) },
		"a stack trace": func(r *Repository) { r.Issues = []string{"panic\n\t/home/me/api/z.go:12 +0x1d"} },
		"product over repaired docs": func(r *Repository) {
			r.Files[0].Path = "a.md"
			r.earlier(9, "Fix", "a.md")
		},
		"product over scripts": func(r *Repository) { r.Files[0].Path = "scripts/a.sh" },
		"the paths":            func(r *Repository) { r.Paths = []string{"./z.go", "a"} },
	} {
		repo := repository("a.go", "z.go")
		arrange(&repo)
		if got := Draw(repo, Memory{}, "", start).Target.Name; got != "z.go" {
			t.Errorf("%s: the target is %q", name, got)
		}
	}
}

func TestTargetsWithoutProductCode(t *testing.T) {
	for want, paths := range map[string][]string{
		"docs/guide.md":   {"CHANGELOG.md", "LICENSE", "docs/guide.md", "docs/logo.png"},
		"deploy/app.yaml": {"deploy/app.yaml", "package-lock.json"},
		"":                {"logo.png", "prices.csv"},
	} {
		if m := Draw(repository(paths...), Memory{}, "", start); m.Target.Name != want || m.Due != (want != "") {
			t.Errorf("%q: the target is %q, and Due is %t", paths, m.Target.Name, m.Due)
		}
	}
}

func TestKinds(t *testing.T) {
	for want, paths := range map[kind]string{
		product: `main.go lib/x.ex src/App.vue infra/main.tf src/x.unheardof src/history.js src/latest.py src/contest.rb utils/io.go
			app/src/main/java/com/example/Demo.java internal/deps/graph.go src/app.config.ts src/Inspect.java`,
		tooling: `scripts/release.sh hack/update.go`,
		test:    `x_test.go tests/x.py test_x.py src/x.spec.ts src/XTest.java Api.Tests/X.cs spec/x_spec.rb t/x.t test-native/X.java`,
		support: `README.md Makefile Dockerfile.dev .github/scripts/x.sh examples/x.go setup.py vite.config.ts site.css pom.xml`,
		ignored: `go.sum Cargo.lock pnpm-lock.yaml CHANGELOG.md History.md NEWS vendor/x.go web/node_modules/x/y.js deps/lua/x.c
			api.pb.go api_pb2.py app.min.js testdata/x.go logo.PNG rows.csv`,
	} {
		for path := range strings.FieldsSeq(paths) {
			if got := (File{Path: path, Size: 100}).kind(); got != want {
				t.Errorf("%s is of kind %d, want %d", path, got, want)
			}
		}
	}
}

func TestInspect(t *testing.T) {
	for content, want := range map[string]Traits{
		"// Copyright\n\n// Code generated by mockgen. DO NOT EDIT.\n": {Generated: true},
		"/* Automatically generated by a script */":                    {Generated: true},
		"# This file is auto-generated.":                               {Generated: true},
		"// <auto-generated>\n":                                        {Generated: true},
		"/**\n * @generated\n */":                                      {Generated: true},
		strings.Repeat("a=1;", 1000):                                   {Generated: true},
		"// Package ids checks the keys generated by clients.":         {},
		"// It reads the tokens that are\n// generated by the lexer.":  {},
		`const header = "// Code generated by us. DO NOT EDIT."`:       {},
		"#!/bin/sh\n":                       {Script: true},
		"fn a() {}\n#[cfg(test)]\nmod t {}": {HasTests: true},
		"\x7fELF\x00":                       {Binary: true},
	} {
		if got := Inspect([]byte(content)); got != want {
			t.Errorf("%.60q: %+v, want %+v", content, got, want)
		}
	}
}

func TestIntents(t *testing.T) {
	for want, subjects := range map[intent][]string{
		fix:     {"fix: lost rows", "fix(build): wrong order", "Fix(build): order", "fmt: fix the padding", `Revert "Cache it"`, "Prevent a race", "修复上传", "Исправлена загрузка", "Fix crash, add a test"},
		feature: {"Add a prefix option", "Use fixtures", "Debug output", ""},
		chore:   {"Fix typo", "docs: fix the example", "Fix flaky test", "Fix compiler warnings", "Run gofmt", "ci(lint): fix", "doc,test: fix it", "Docs：fix it", "deps: fix the pin"},
	} {
		for _, subject := range subjects {
			if got := intentOf(subject); got != want {
				t.Errorf("%q has intent %d, want %d", subject, got, want)
			}
		}
	}
}

func TestPurpose(t *testing.T) {
	const want = "Stores and serves uploads for the shop."
	for _, readme := range []string{
		"# API\n[![CI](https://x/ci.svg)](https://x/ci) [![Docs][a]][b]\n\nStores and serves\r\nuploads for [the shop](https://x).\n\nMore.",
		"<h1 align=center>The API of the whole shop</h1>\n<!-- a note that is long enough -->\n\n<p>" + want + "</p>",
		"The API of the whole shop\n=========\n\n.. image:: https://x/a-long-address.svg\n   :target: https://x/another-long-address\n\n" + want,
	} {
		if got := firstParagraph(readme); got != want {
			t.Errorf("%q gives %q", readme, got)
		}
	}
}

func TestEachTargetFileIsInOneAreaThatFits(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		files := targets(weigh(anyRepository(t)))
		var placed []*file
		keys := map[uint64]bool{}
		for _, a := range split(files) {
			if !fits(a.files) || len(a.files) == 0 || keys[a.key] {
				t.Fatalf("an area has %d files of %d bytes, or another's key", len(a.files), totalSize(a.files))
			}
			keys[a.key] = true
			placed = append(placed, a.files...)
		}
		if slices.SortFunc(placed, byPath); !slices.Equal(placed, files) {
			t.Fatalf("%d files were placed %d times", len(files), len(placed))
		}
	})
}

func TestANewFileDisturbsFewAreas(t *testing.T) {
	var repo Repository
	for i := range 80 {
		repo.Files = append(repo.Files, File{Path: fmt.Sprintf("src/%x.c", digest(areaBits, fmt.Sprint(i))), Size: 12_000})
	}
	before := Draw(repo, Memory{}, "", start).notes.states
	seeded.Check(t, func(t *rapid.T) {
		grown := repo
		added := File{Path: rapid.StringMatching(`src/[0-9a-zA-Z]{1,4}\.c`).Draw(t, "path"), Size: 5000}
		grown.Files = append(slices.Clone(repo.Files), added)
		now := Draw(grown, Memory{}, "", start).notes.states
		disturbed := 0
		for key, state := range before {
			if now[key] != state {
				disturbed++
			}
		}
		if disturbed > 2 {
			t.Fatalf("%d of %d areas changed", disturbed, len(before))
		}
	})
}

func TestTheOrderOfTheInputDoesNotMatter(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		repo := anyRepository(t)
		repo.Paths = rapid.SampledFrom([][]string{nil, {"a", "docs"}}).Draw(t, "scope")
		shuffled := repo
		shuffled.Files = rapid.Permutation(repo.Files).Draw(t, "files")
		shuffled.Issues = rapid.Permutation(repo.Issues).Draw(t, "issues")
		shuffled.Paths = rapid.Permutation(repo.Paths).Draw(t, "paths")
		var memory Memory
		for i, focus := range []string{"", "", "a/", "is abc safe", ""} {
			m := Draw(repo, memory, focus, after(i))
			if other := Draw(shuffled, memory, focus, after(i)); !reflect.DeepEqual(m, other) {
				t.Fatalf("%+v\n%+v", m, other)
			}
			memory.Record(m, false, after(i))
		}
	})
}

func BenchmarkDraw(b *testing.B) {
	var repo Repository
	for i := range 5000 {
		repo.Files = append(repo.Files, File{Path: fmt.Sprintf("src/m%d/p%d/f%d.go", i%20, i%300, i), Size: 8000})
	}
	for i := range 1000 {
		repo.Issues = append(repo.Issues, strings.Repeat("It fails when I save. ", 50)+repo.Files[i].Path)
	}
	for i := range 100_000 {
		repo.earlier(1, "Fix a crash on saving", repo.Files[i*7%5000].Path)
	}
	for b.Loop() {
		Draw(repo, Memory{}, "", start)
	}
}
