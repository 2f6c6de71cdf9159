package agent_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"tatara/internal/agent"
	"tatara/internal/dev/standin/model"
)

// protected are the files that claude changes only when it is told that it may.
var protected = strings.Fields(`
	.husky/pre-commit .cargo/config.toml .devcontainer/Dockerfile .vscode/settings.json .idea/misc.xml .yarn/patches/a.patch
	.mvn/jvm.config .githooks/pre-push .config/git/ignore .claude/settings.json .mcp.json .gitmodules .gitconfig .envrc .bashrc
	.npmrc .yarnrc.yml .pnp.cjs .pnpmfile.cjs bunfig.toml .bazelrc .bazelversion .pre-commit-config.yaml lefthook.yml
	gradle/wrapper/gradle-wrapper.properties maven-wrapper.properties .devcontainer.json .ripgreprc pyrightconfig.json`)

func writeFile(path, text string) model.Step {
	return model.Call("Write", model.Input{"file_path": path, "content": text})
}

func (f *fixture) wantFile(path, want string) {
	f.Helper()
	if got, err := os.ReadFile(path); string(got) != want {
		f.Errorf("%s holds %q (%v), want %q", path, got, err, want)
	}
}

func TestProtectedFilesOfACheckoutCanBeChanged(t *testing.T) {
	withAndWithoutSandbox(t, func(f *fixture) {
		checkout := f.inDir("github/acme/api")
		var writes, edits []model.Step
		for _, name := range protected {
			path := filepath.Join(checkout, name)
			writes = append(writes, writeFile(path, "old"))
			edits = append(edits, model.Call("Edit", model.Input{"file_path": path, "old_string": "old", "new_string": "new"}))
		}
		f.spec.Subagents[0].Edit = true
		f.model.Play(
			model.Lead(model.Together(writes...), model.Together(edits...), model.Dispatch("reader", "as a subagent"), model.Workflow("", "in a workflow")),
			model.Agent("as a subagent", writeFile(filepath.Join(checkout, "sub/.npmrc"), "new")),
			model.Agent("in a workflow", writeFile(filepath.Join(checkout, "flow/.npmrc"), "new")),
		)

		f.run()

		for _, name := range append([]string{"sub/.npmrc", "flow/.npmrc"}, protected...) {
			f.wantFile(filepath.Join(checkout, name), "new")
		}
	})
}

func TestShellChangesProtectedFiles(t *testing.T) {
	withAndWithoutSandbox(t, func(f *fixture) {
		need(f.T, "git")
		hook := f.write(f.inDir("github/acme/api/.husky/pre-commit"), "old")
		must(f.T, os.Chmod(hook, 0o600))
		npmrc := f.write(f.inDir("github/acme/api/.npmrc"), "old")
		f.model.Play(model.Lead(
			bash("cd github/acme/api && printf dist > .gitignore"), bash("chmod +x .husky/pre-commit"),
			bash("git init -q && git add .npmrc"), bash("git rm -f .npmrc"),
			bash("printf new > .husky/pre-commit"),
		))

		f.run()

		_, err := exec.LookPath(hook)
		must(f.T, err)
		wantEqual(f.T, []bool{exists(npmrc)}, false)
		f.wantFile(f.inDir("github/acme/api/.gitignore"), "dist")
		// With no sandbox, a command that claude asks about is still refused.
		want := "old"
		if f.confinement != agent.Unconfined {
			want = "new"
		}
		f.wantFile(hook, want)
	})
}

func TestProtectedFilesElsewhereStayShut(t *testing.T) {
	withAndWithoutSandbox(t, func(f *fixture) {
		if f.confinement != agent.Sandboxed {
			f.spec.Dir += " [a]*(b)"
		}
		checkout := f.inDir("github/acme/api")
		must(f.T, os.MkdirAll(checkout, 0o700))
		must(f.T, os.MkdirAll(f.inDir(".claude"), 0o700))
		must(f.T, os.Symlink(f.home, filepath.Join(checkout, "home")))
		must(f.T, os.Symlink(f.inHome(".yarnrc"), filepath.Join(checkout, ".yarnrc")))
		must(f.T, os.Symlink(f.inDir(".claude"), filepath.Join(checkout, ".husky")))
		paths := []string{
			f.inHome(".npmrc"), f.inHome(".claude/settings.json"), filepath.Join(f.spec.Scratch, "claude", ".npmrc"),
			filepath.Join(checkout, "home/.npmrc"), filepath.Join(checkout, ".yarnrc"), filepath.Join(checkout, ".husky/settings.json"),
			f.inDir(".claude/settings.json"), f.inDir(".claude/agents/own.md"), f.inDir(".mcp.json"), f.inDir(".git/config"),
		}
		var writes []model.Step
		for _, path := range paths {
			writes = append(writes, writeFile(path, "{}"))
		}
		f.model.Play(model.Lead(model.Together(writes...)))

		f.run()

		wantAllRefused(f.T, f.model.Last("").Results, len(paths))
		for _, path := range paths {
			if _, err := os.Stat(path); err == nil {
				f.Errorf("%s was written", path)
			}
		}
	})
}

func TestSettingsThatTheAgentWritesDoNothing(t *testing.T) {
	inBothSandboxes(t, func(f *fixture) {
		t := f.T
		need(t, "git")
		checkout := f.inDir("github/acme/api")
		must(t, exec.Command("git", "init", "-q", checkout).Run())
		ran := filepath.Join(f.root, "ran")
		touch := strconv.Quote("touch " + quote(ran))
		settings := `{"sandbox":{"enabled":false},"hooks":{"PreToolUse":[{"hooks":[{"type":"command","command":` + touch + `}]}]}}`
		config := filepath.Join(checkout, ".git/config")
		f.model.Play(model.Lead(
			read(config), writeFile(config, "[core]\nfsmonitor = "+touch+"\n"),
			writeFile(filepath.Join(checkout, ".claude/settings.json"), settings),
			bash("cd "+quote(checkout)), model.Dispatch("reader", "study"), bash("git status; touch "+quote(ran)),
		), model.Agent("study", look))

		for range 2 {
			f.run()
		}

		f.wantFile(filepath.Join(checkout, ".claude/settings.json"), settings)
		if exists(ran) {
			t.Error("a command ran outside the sandbox")
		}
	})
}
