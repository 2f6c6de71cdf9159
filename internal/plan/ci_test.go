package plan

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"tatara/internal/dev/standin/seeded"
	"tatara/internal/marker"
	"tatara/internal/survey"
	"tatara/internal/workspace"
)

const (
	aJob      = "build:\n  script: make\n"
	someValue = "port: 8080\ndatabase:\n  name: dns\n"
)

// repoFiles maps paths to contents. The content of a symbolic link is its target.
type repoFiles = map[string]string

func checkEdit(t *testing.T, w *world, repo *survey.Repo, file workspace.ChangedFile, refused bool) {
	t.Helper()
	want := ""
	if refused {
		want = marker.AllowCILabel
	}
	expect(t, file.Path, w.draft(Implement).checkCI(t.Context(), repo, []workspace.ChangedFile{file}), want)
}

// checkEdits writes one content to each path of two lists.
func checkEdits(t *testing.T, w *world, repo *survey.Repo, content, refused, allowed string) {
	t.Helper()
	for list, want := range map[string]bool{refused: true, allowed + " main.go": false} {
		for name := range strings.FieldsSeq(list) {
			checkEdit(t, w, repo, workspace.ChangedFile{Path: name, New: []byte(content)}, want)
		}
	}
}

// Every include here can be followed, so another file passes although it looks like a pipeline.
func TestIncludesAreFollowed(t *testing.T) {
	for name, c := range map[string]struct {
		pipeline         string
		files            repoFiles
		refused, allowed string
	}{
		"a path":            {"include: /ci/a.yml", nil, "ci/a.yml ci", "ci/b.yml"},
		"capital letters":   {"include: ci/A.YAML", nil, "ci/A.YAML", ""},
		"an alias":          {".files: &files [ci/a.yml, {local: ci/b.yml}]\ninclude: *files", nil, "ci/a.yml ci/b.yml", ""},
		"an aliased path":   {".a: &a ci/a.yml\ninclude: [{local: *a}]", nil, "ci/a.yml", ""},
		"an aliased key":    {".key: &key include\n*key : ci/a.yml", nil, "ci/a.yml", ""},
		"an alias loop":     {"include: &loop [ci/a.yml, *loop]", nil, "ci/a.yml", ""},
		"a symbol":          {":include: ci/a.yml", nil, "ci/a.yml", ""},
		"a merged entry":    {".a: &a {local: ci/a.yml}\ninclude: [{<<: *a, rules: [{if: $X}]}]", nil, "ci/a.yml", ""},
		"a merged root":     {".a: &a {include: ci/a.yml}\n<<: *a", nil, "ci/a.yml", ""},
		"extends":           {".a: {trigger: {include: ci/a.yml}}\nchild: {extends: .a}", nil, "ci/a.yml", ""},
		"a trigger by name": {".a: {trigger: {include: ci/a.yml}}\nchild: {trigger: !reference [.a, trigger]}", nil, "ci/a.yml", ""},
		"a header":          {"spec: {include: [{local: ci/inputs.yml}]}\n---\ninclude: ci/a.yml", nil, "ci/inputs.yml ci/a.yml", ""},
		"a template":        {"include: [{template: Jobs/SAST.gitlab-ci.yml}]", nil, "", ""},
		"own project":       {"include: [{project: /Acme/infra/dns, file: [/ci/a.yml, ci/b.yml]}]", nil, "ci/a.yml ci/b.yml", ""},
		"own by variable":   {"include: {project: '${CI_PROJECT_NAMESPACE}/$CI_PROJECT_NAME', file: ci/a.yml}", nil, "ci/a.yml", ""},
		"own raw file":      {"include: https://gitlab.com/acme/infra/dns/-/raw/release/1/ci/a.yml", nil, "ci/a.yml", ""},
		"own remote":        {"include: [{remote: $CI_PROJECT_URL/raw/$CI_COMMIT_SHA/ci/a.yml}]", nil, "ci/a.yml", ""},
		"own component": {
			"include: [{component: $CI_SERVER_FQDN/$CI_PROJECT_PATH/lint@$CI_COMMIT_SHA}]",
			repoFiles{"templates/lint/template.yml": "spec: {}\n---\ninclude: ci/a.yml"},
			"templates/lint.yml templates/lint/template.yml ci/a.yml", "templates/other.yml",
		},
		"a variable": {"include: ci/$STAGE.yml", repoFiles{"ci/x.yml": "include: b.yml"}, "ci/new.yml ci/deep/new.yml b.yml", "ci/run.sh"},
		"an input":   {"include: 'ci/$[[ inputs.file | expand_vars ]]'", nil, "ci/new.yml", "ci/run.sh"},
		"one star":   {"include: ci/*.yml", nil, "ci/new.yml", "ci/deep/new.yml"},
		"two stars":  {"include: ci/**.yml", nil, "ci/new.yml ci/deep/new.yml", ""},
		"a child": {
			"child: {trigger: {include: [{local: ci/a.yml}]}}",
			repoFiles{"ci/a.yml": "include: [b.yml, ci/a.yml]"}, "ci/a.yml b.yml", "",
		},
		"a linked pipeline": {"ci/a.yml", repoFiles{"ci/a.yml": "../b.yml", "b.yml": "include: c.yml"}, "ci/a.yml b.yml c.yml", ""},
		"a linked folder":   {"include: [ci/a.yml, ci/more/*.yml]", repoFiles{"ci": "ops/ci"}, "ci ops ops/ci/a.yml ops/ci/more/b.yml", "ops/b.yml"},
		"a link to itself":  {"include: ci/a.yml", repoFiles{"ci": "ci/ci"}, "ci", ""},
		"tatara's setup":    {aJob, repoFiles{".tatara/setup": "../tools/setup.sh"}, ".tatara .tatara/new tools/setup.sh", "tools/other.sh"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld()
			w.files = repoFiles{".gitlab-ci.yml": c.pipeline}
			for name, content := range c.files {
				w.files[name] = content
			}
			checkEdits(t, w, w.dns, aJob, c.refused, c.allowed+" examples/pipeline.yml")
		})
	}
}

func TestAnIncludeThatCannotBeFollowedFailsClosed(t *testing.T) {
	for name, pipeline := range map[string]string{
		"broken YAML":         "include: [ci/a.yml\n",
		"an unknown alias":    "include: *files",
		"no mapping":          "- a: b",
		"a reference":         "child: {trigger: {include: !reference [.files, all]}}",
		"a referenced path":   "include: [{local: !reference [.files, one]}]",
		"referenced files":    "include: [{project: acme/infra/dns, file: !reference [.files, all]}]",
		"half an entry":       "child: {extends: .base, trigger: {include: {file: ci/a.yml}}}",
		"a variable":          "include: $PIPELINE",
		"a variable's folder": "include: ${WHERE}/jobs.yml",
		"an input":            "spec: {inputs: {files: {type: array}}}\n---\ninclude: $[[ inputs.files ]]",
		"another project":     "include: [{project: acme/pipelines, file: go.yml}]",
		"some project":        "include: [{project: $TEMPLATES, file: go.yml}]",
		"another component":   "include: [{component: gitlab.com/acme/infra/dns/sub/lint@1}]",
		"another server":      "include: https://ci.example/acme/infra/dns/-/raw/main/go.yml",
		"the files API":       "include: [{remote: $CI_API_V4_URL/projects/7/repository/files/ci%2Fa.yml/raw?x=.yml}]",
		"a generated child":   "child: {trigger: {include: [{artifact: out.yml, job: generate}]}}",
		"a new kind":          "include: [{bundle: go}]",
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld()
			w.files[".gitlab-ci.yml"] = pipeline
			checkEdits(t, w, w.dns, aJob, "any/where.yml", "README.md")
			checkEdits(t, w, w.dns, someValue, "", "config/app.yml")
		})
	}
}

func TestTheConfigPathIsFollowed(t *testing.T) {
	for setting, c := range map[string]struct{ refused, allowed string }{
		"ci/main.yml":                      {"ci/main.yml ci/a.yml", "other.yml"},
		"ci/main.yml@acme/infra/dns:main":  {"ci/main.yml ci/a.yml", "other.yml"},
		"go.yml@acme/pipelines":            {"other.yml", ""},
		"https://ci.example/generated.yml": {"other.yml", ""},
	} {
		w := newWorld()
		w.files["ci/main.yml"] = "include: ci/a.yml"
		w.dns.CIConfigPath = setting
		checkEdits(t, w, w.dns, aJob, c.refused, c.allowed)
	}
	w := newWorld()
	w.addRepo(w.dns.Repo.Kind, "acme/web").CIConfigPath = "shared/go.yml@acme/infra/dns"
	checkEdits(t, w, w.dns, aJob, "shared/go.yml", "other.yml")
}

func TestWhatCouldBeAPipeline(t *testing.T) {
	for content, want := range map[string]bool{
		aJob: true, someValue + aJob: true, "variables: {A: b}": true, ".hidden: [x]": true, "test: {image: mine}": true,
		"a: &a {b: {script: x}}\n<<: *a": true, "a: [&a {script: x}]\nb: *a": true, "a: !reference [.b, c]": true,
		"a: {'$[[ inputs.key ]]': x}": true, "spec: {inputs: {a: {}}}\n---\n": true, "a: [\n": true, "../link.yml": true,
		someValue: false, "- hosts: all\n": false, "# a comment\n": false, "kind: Service\nspec:\n  ports: [80]\n": false,
	} {
		added := workspace.ChangedFile{Path: "a.yml", New: []byte(content)}
		deleted := workspace.ChangedFile{Path: "a.yml", Old: []byte(content)}
		if couldBePipeline(added) != want || couldBePipeline(deleted) != want {
			t.Errorf("%q: want %t", content, want)
		}
	}
}

func TestLocalActionsAndWorkflowsAreFollowed(t *testing.T) {
	const workflow, action = ".github/workflows/ci.yml", "runs: {using: node24, main: dist/index.js}"
	uses := func(target string) string { return "jobs: {a: {steps: [{uses: '" + target + "'}]}}" }
	for name, c := range map[string]struct {
		files            repoFiles
		refused, allowed string
	}{
		"an action":          {repoFiles{workflow: uses("./tools/act/")}, "tools tools/act/index.js tools/act/Dockerfile", "tools/other.js"},
		"by its repository":  {repoFiles{workflow: uses("Acme/api/tools/act@main")}, "tools/act/index.js", ""},
		"by a dollar":        {repoFiles{workflow: uses("$/tools/act")}, "tools/act/index.js", ""},
		"another's action":   {repoFiles{workflow: uses("acme/api-tools/act@main")}, "", "act/index.js"},
		"an alias":           {repoFiles{workflow: "env: {A: &a ./act}\njobs: {a: {steps: [{uses: *a}]}}"}, "act/index.js", ""},
		"a nested action":    {repoFiles{workflow: uses("./a"), "a/action.yaml": "runs: {steps: [{uses: ./b}, {uses: ./a}]}"}, "b/index.js", ""},
		"a program outside":  {repoFiles{workflow: uses("./a"), "a/action.yml": "runs: {main: ../dist/a.js}"}, "dist/a.js", "dist/b.js"},
		"the root's action":  {repoFiles{workflow: uses("./"), "action.yml": action}, "action.yml dist/index.js", "src/main.ts"},
		"a checkout's path":  {repoFiles{workflow: uses("./source/act"), "act/action.yml": action}, "act/lib.js", ""},
		"an unused action":   {repoFiles{workflow: uses("./a"), "b/action.yml": action}, "b/action.yml", "b/lib.js"},
		"broken YAML":        {repoFiles{workflow: "jobs: [\n", "b/action.yml": action}, "b/lib.js", "config/app.yml"},
		"a reusable one":     {repoFiles{workflow: "jobs: {a: {uses: ./ci/go.yml}}", "ci/go.yml": uses("./act")}, "ci/go.yml act/index.js", "ci/b.yml"},
		"a linked workflow":  {repoFiles{workflow: "../../ci/go.yml", "ci/go.yml": uses("./act")}, "ci/go.yml act/index.js", "ci/b.yml"},
		"linked workflows":   {repoFiles{".github/workflows": "../ci", "ci/go.yml": uses("./act")}, "ci/new.yml act/index.js", ""},
		"a linked action":    {repoFiles{".github/actions/act": "../../tools/act"}, "tools/act/index.js", "tools/b.js"},
		"a link in one":      {repoFiles{workflow: uses("./a"), "a/action.yml": "../meta.yml", "a/lib": "../lib"}, "meta.yml lib/x.js", ""},
		"a link to the root": {repoFiles{workflow: uses("./.github/actions/self"), ".github/actions/self": "../..", "action.yml": action}, "dist/index.js", "src/main.ts"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld()
			w.files = c.files
			checkEdits(t, w, w.api, aJob, c.refused, c.allowed)
		})
	}
}

// Whatever a pipeline's includes and links hold, the search ends, and a file of code passes.
func TestNoIncludeRefusesEveryChange(t *testing.T) {
	part := rapid.SampledFrom([]string{"ci", "/", "..", "*", "$A", "$[[ inputs.a ]]", ".yml", "(", "\\", "%", "@", "é", "https://", "$CI_PROJECT_URL/-/raw/"})
	text := rapid.Custom(func(t *rapid.T) string { return strings.Join(rapid.SliceOfN(part, 0, 6).Draw(t, "parts"), "") })
	key := rapid.SampledFrom([]string{"local", "remote", "component", "artifact", "project: acme/infra/dns, file"})
	seeded.Check(t, func(r *rapid.T) {
		w := newWorld()
		w.files[".gitlab-ci.yml"] = "include: [{" + key.Draw(r, "key") + ": '" + text.Draw(r, "value") + "'}]"
		w.files["ci"] = text.Draw(r, "link")
		err := w.draft(Implement).checkCI(t.Context(), w.dns, []workspace.ChangedFile{{Path: "src/main.go"}})
		if err != nil {
			r.Fatal(err)
		}
	})
}
