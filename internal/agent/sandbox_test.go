package agent_test

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"tatara/internal/agent"
	"tatara/internal/dev/standin/model"
	"tatara/internal/machine"
	"tatara/internal/sandbox"
)

// setUpShell prepares a run with Edit, whose folders lie in the home folder as
// they do on many CI runners.
func setUpShell(t *testing.T, confinement agent.Confinement) *fixture {
	f := setUp(t)
	f.spec.Edit = true
	f.confinement = confinement
	switch confinement {
	case agent.Sandboxed:
		f.spec.Sandbox = machine.FullSandbox
	case agent.Landlocked:
		f.spec.Sandbox = machine.BestSandbox
		f.addToPath(filepath.Dir(f.write(filepath.Join(f.root, "container", "bwrap"), "#!/bin/sh\nexit 1")))
	}
	if got, err := agent.Confine(t.Context(), f.spec.Environ, f.spec.Sandbox); err != nil || got != confinement {
		t.Skip("this machine can't confine a shell in that way: ", err)
	}
	f.spec.Dir, f.spec.Scratch = f.inHome("run/work"), f.inHome("run/scratch")
	must(t, os.MkdirAll(f.spec.Dir, 0o700))
	return f
}

func withConfinements(t *testing.T, confinements map[string]agent.Confinement, test func(f *fixture)) {
	for name, confinement := range confinements {
		t.Run(name, func(t *testing.T) { test(setUpShell(t, confinement)) })
	}
}

func inBothSandboxes(t *testing.T, test func(f *fixture)) {
	withConfinements(t, map[string]agent.Confinement{"sandboxed": agent.Sandboxed, "landlocked": agent.Landlocked}, test)
}

func withAndWithoutSandbox(t *testing.T, test func(f *fixture)) {
	inBothSandboxes(t, test)
	withConfinements(t, map[string]agent.Confinement{"unconfined": agent.Unconfined}, test)
}

func (f *fixture) addToPath(dirs ...string) {
	f.setenv("PATH=" + strings.Join(append(dirs, machine.ParseEnv(f.spec.Environ)["PATH"]), ":"))
}

// shell runs one command through the agent and returns what the model saw. The
// command is in a file, so that only the sandbox can stop it.
func (f *fixture) shell(command string) string {
	f.Helper()
	f.write(f.inDir("job.sh"), command+"\necho finished")
	f.model.Play(model.Lead(model.Call("Bash", model.Input{"command": "sh job.sh 2>&1", "dangerouslyDisableSandbox": true})))
	f.run()
	output := f.model.Last("").Result("Bash").Text
	wantText(f.T, output, "finished")
	return output
}

func need(t *testing.T, program string) {
	t.Helper()
	if _, err := exec.LookPath(program); err != nil {
		t.Skip(program + " is not installed")
	}
}

func TestAConfinedShellHasAHomeOfItsOwn(t *testing.T) {
	inBothSandboxes(t, func(f *fixture) {
		wantText(f.T, f.shell("mkdir -p ~/.config/tool && echo saved > ~/.config/tool/settings && cat ~/.config/tool/settings"), "saved")
		wantEqual(f.T, []bool{exists(f.inHome(".config/tool"))}, false)
	})
}

func TestJavaCanMakeATemporaryFileInAConfinedShell(t *testing.T) {
	need(t, "javac")
	inBothSandboxes(t, func(f *fixture) {
		f.write(f.inDir("repo/Temp.java"), `class Temp { public static void main(String[] a) throws Exception {
			System.out.println("exists: " + java.io.File.createTempFile("some", "file").exists()); } }`)
		wantText(f.T, f.shell("java repo/Temp.java"), "exists: true")
	})
}

func TestWhatACommandLeavesRunningEndsWithIt(t *testing.T) {
	need(t, "flock")
	inBothSandboxes(t, func(f *fixture) {
		f.write(f.inDir("repo/start.sh"), "exec 9> repo/lock; flock 9; sleep 600 >/dev/null 2>&1 &\nexit 3")
		f.model.Play(model.Lead(bash("sh repo/start.sh"), bash("flock -w 20 repo/lock echo released")))
		f.run()
		results := f.model.Last("").Results
		wantText(f.T, results[0].Text, "Exit code 3")
		wantText(f.T, results[1].Text, "released")
	})
}

func TestAgentEditsItsCheckout(t *testing.T) {
	withAndWithoutSandbox(t, func(f *fixture) {
		manifest := f.write(f.inDir("github/acme/api/package.json"), "old")
		f.model.Play(model.Lead(
			read(manifest),
			model.Call("Edit", model.Input{"file_path": manifest, "old_string": "old", "new_string": "new"}),
			model.Call("Write", model.Input{"file_path": f.inDir("github/acme/api/.github/ci.yml"), "content": "ci"}),
			bash("cd github/acme/api && for f in $(find . -type f); do grep -H . $f; done | sort; ls -A"),
		))
		f.run()
		wantEqual(f.T, strings.Fields(f.model.Last("").Result("Bash").Text), "./.github/ci.yml:ci", "./package.json:new", ".github", "package.json")
	})
}

func TestSandboxHidesKeysAndProcesses(t *testing.T) {
	inBothSandboxes(t, func(f *fixture) {
		t := f.T
		f.setenv("ANTHROPIC_CUSTOM_HEADERS=X-Key: PRIVATE", "CLAUDE_CODE_OAUTH_TOKEN=PRIVATE", "HTTPS_PROXY=http://me:PRIVATE@127.0.0.1:9", "NO_PROXY=127.0.0.1")
		for _, profile := range []string{".bashrc", ".profile", ".zshrc"} {
			f.write(f.inHome(profile), "export GH_TOKEN=PRIVATE")
		}
		f.write(f.inDir("repo/seen"), "")
		look := "env; cat /proc/[0-9]*/environ"
		// Landlock shows other processes' command lines, which hold no secret.
		if f.confinement == agent.Sandboxed {
			look += " /proc/[0-9]*/cmdline; ps -Aww -o args"
		}
		f.shell("{ " + look + "; } > repo/seen")
		seen, err := os.ReadFile(f.inDir("repo/seen"))
		must(t, err)
		wantText(t, string(seen), "PATH=")
		for _, text := range []string{model.Key, "PRIVATE", "serve-mcp"} {
			if strings.Contains(string(seen), text) {
				t.Errorf("the shell saw %q", text)
			}
		}
	})
}

func TestSandboxHidesFiles(t *testing.T) {
	inBothSandboxes(t, func(f *fixture) {
		t := f.T
		outside := func(name string) string { return filepath.Join(f.root, name) }
		f.setenv("RUNNER_TEMP="+outside("runner"), "CI_PROJECT_DIR="+outside("build"), "GH_CONFIG_DIR="+outside("gh"),
			"GOOGLE_APPLICATION_CREDENTIALS="+outside("google.json"))
		f.addToPath(f.inHome(".cargo/bin"), f.home, f.inHome("bin"))
		f.spec.Hidden = []string{outside("git"), f.inDir("hidden")}
		f.write(f.inHome(".cargo/bin/own-tool"), "#!/bin/sh\necho tool ran")
		f.write(f.inHome("bin/other-tool"), "")
		command := "own-tool\n"
		for _, path := range []string{
			f.inHome(".claude/.credentials.json"), f.inHome(".config/gh/hosts.yml"), f.inHome(".config/glab-cli/config.yml"),
			f.inHome(".git-credentials"), f.inHome(".ssh/id_ed25519"), f.inHome(".aws/credentials"), f.inHome(".cargo/credentials.toml"),
			f.inHome("lib/notes.txt"), outside("runner/step.sh"), outside("build/.git/config"), outside("build.tmp/KEY"), outside("gh/hosts.yml"),
			outside("google.json"), outside("git/config"), f.inDir("hidden/config"),
		} {
			command += "cat " + quote(f.write(path, "PRIVATE")) + "\n"
		}
		f.spec.Server.Env = append(f.spec.Server.Env, "SOCKET=PRIVATE")

		wantText(t, f.shell(command+"cat "+quote(f.spec.Scratch)+"/claude/*"), "tool ran")
		f.neverSent("PRIVATE")

		f.model.Play(model.Lead(read(f.inDir("hidden/config")), model.Call("Write", model.Input{"file_path": f.inDir("hidden/new"), "content": "x"})))
		f.run()
		wantAllRefused(t, f.model.Last("").Results, 2)
	})
}

func TestSandboxConfinesWrites(t *testing.T) {
	inBothSandboxes(t, func(f *fixture) {
		t := f.T
		f.spec.Hidden = []string{filepath.Dir(f.write(f.inDir("hidden/config"), ""))}
		toolchain := filepath.Dir(f.write(f.inHome(".nvm/nvm.sh"), ""))
		checkout := filepath.Dir(f.write(f.inDir("repo/file"), ""))
		dirs := []string{f.root, f.home, toolchain, f.spec.Scratch, filepath.Join(f.spec.Scratch, "claude"), f.inDir("hidden"), checkout}
		command := ""
		for _, dir := range dirs {
			command += "touch " + quote(dir) + "/written\n"
		}
		f.shell(command)
		for _, dir := range dirs {
			if written := exists(filepath.Join(dir, "written")); written != (dir == checkout) {
				t.Errorf("%s: written is %t", dir, written)
			}
		}
		if exists(f.inHome(".bash_profile")) {
			t.Error("the sandbox left placeholders in the home folder")
		}
	})
}

func TestSandboxHasATempFolderOfItsOwn(t *testing.T) {
	inBothSandboxes(t, func(f *fixture) {
		t := f.T
		temp := strings.Fields(f.shell(`touch "$TMPDIR/file" && echo "$TMPDIR"`))[0]
		if !strings.Contains(temp, "tatara-") || exists(temp) {
			t.Errorf("%s is shared, or outlives the run", temp)
		}
	})
}

func TestSandboxRunsTests(t *testing.T) {
	for program, tc := range map[string]struct {
		files map[string]string
		want  string
	}{
		"go": {map[string]string{"go.mod": "module sample\n", "sample.go": "package sample\n"}, "no test files"},
		"npm": {map[string]string{
			"package.json": `{"scripts":{"test":"node test.js"}}`,
			"test.js":      `const s = require("net").createServer().listen(0, "127.0.0.1", () => { console.log("it " + "listens"); s.close() })`,
		}, "it listens"},
	} {
		t.Run(program, func(t *testing.T) {
			need(t, program)
			inBothSandboxes(t, func(f *fixture) {
				for name, text := range tc.files {
					f.write(f.inDir("repo/"+name), text)
				}
				wantText(f.T, f.shell("cd repo && "+program+" test && echo passed"), tc.want, "passed")
			})
		})
	}
}

func TestSandboxRunsPnpmFromItsAction(t *testing.T) {
	inBothSandboxes(t, func(f *fixture) {
		t := f.T
		f.write(f.inHome("setup-pnpm/node_modules/pnpm/dist/version"), "pnpm ran")
		f.write(f.inHome("setup-pnpm/node_modules/pnpm/bin/pnpm.cjs"), "#!/bin/sh\ncat \"$(dirname \"$0\")/../pnpm/dist/version\"")
		bin := f.inHome("setup-pnpm/node_modules/.bin")
		must(t, os.Mkdir(bin, 0o755))
		must(t, os.Symlink("../pnpm/bin/pnpm.cjs", filepath.Join(bin, "pnpm")))
		f.addToPath(bin)
		wantText(t, f.shell("pnpm"), "pnpm ran")
	})
}

func TestSandboxUsesPreparedDependencies(t *testing.T) {
	inBothSandboxes(t, func(f *fixture) {
		t := f.T
		if err := sandbox.Available(t.Context(), f.spec.Environ); err != nil && !sandbox.CanDoWithout(f.spec.Sandbox) {
			t.Skip(err)
		}
		f.write(f.inDir("repo/.tatara/setup"), `mkdir -p .venv/bin "$CARGO_HOME"; echo fetched > "$CARGO_HOME/crate"; cp /bin/cat .venv/bin/own-cat`)
		cache := f.inHome("run/dependencies")
		project, err := sandbox.Prepare(t.Context(), sandbox.Options{Environ: f.spec.Environ, Checkout: f.inDir("repo"), Cache: cache, Sandbox: f.spec.Sandbox})
		must(t, err)
		defer project.Close()
		f.spec.ShellEnv = project.Env()
		f.spec.Writable = []string{cache}
		wantText(t, f.shell(`own-cat "$CARGO_HOME/crate" && touch "$CARGO_HOME/new"`), "fetched")
		if !exists(filepath.Join(cache, "cargo/new")) {
			t.Error("the shell could not write to the cache")
		}
	})
}

func TestSandboxReachesOnlyRegistries(t *testing.T) {
	need(t, "curl")
	need(t, "npm")
	f := setUpShell(t, agent.Sandboxed)
	must(t, os.WriteFile(filepath.Join(f.home, ".npmrc"), []byte("registry=http://mirror.test/npm"), 0o600))
	f.spec.Internet = true // which is for the web tools only
	// The user's proxy stands in for the whole internet.
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprintln(w, "reached", r.Host) }))
	defer proxy.Close()
	f.setenv("HTTP_PROXY="+proxy.URL, "HTTPS_PROXY="+proxy.URL, "NO_PROXY=127.0.0.1", "TATARA_SANDBOX_HOSTS=*.Named.test, 127.0.0.1", "GOPROXY="+proxy.URL)
	f.setenv("TMPDIR=" + f.home) // too long for the sandbox's sockets
	command := "curl -s http://mirror.test/; curl -s http://files.named.test/; curl -s http://elsewhere.test/\n"
	if runtime.GOOS == "linux" {
		sockets, err := os.MkdirTemp("", "s") // short enough for a socket
		must(t, err)
		defer os.RemoveAll(sockets)
		socket, err := net.Listen("unix", filepath.Join(sockets, "s"))
		must(t, err)
		defer socket.Close()
		go func() { _ = http.Serve(socket, proxy.Config.Handler) }()
		f.spec.Hidden = []string{sockets}
		command += "curl -s " + proxy.URL + "; curl -s --noproxy '' " + proxy.URL + "; curl -s --noproxy '*' --unix-socket " + socket.Addr().String() + " http://socket.test/"
	}

	output := f.shell(command)

	wantText(t, output, "reached mirror.test")
	wantText(t, output, "reached files.named.test")
	if strings.Count(output, "reached") != 2 {
		t.Errorf("more than those hosts was reached:\n%s", output)
	}
}

func TestMissingSandboxStopsTheRun(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("bubblewrap is for Linux")
	}
	for want, programs := range map[string]map[string]string{
		"bwrap is not on PATH":               {"socat": ""},
		"socat is not on PATH":               {"bwrap": ""},
		"no new namespace":                   {"socat": "", "bwrap": "echo no new namespace >&2; exit 1"},
		"claude started without its sandbox": {"socat": "", "bwrap": ""},
	} {
		t.Run(want, func(t *testing.T) {
			f := setUpFake(t, printInit+printResult)
			f.spec.Edit = true
			f.spec.Sandbox = machine.FullSandbox
			f.setenv("PATH=" + filepath.Dir(f.spec.Program))
			for name, script := range programs {
				f.write(filepath.Join(filepath.Dir(f.spec.Program), name), "#!/bin/sh\n"+script)
			}
			f.fail(want, "agent.sandbox: auto", "tatara apply")
		})
	}
}
