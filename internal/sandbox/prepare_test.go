package sandbox_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"tatara/internal/fault"
	"tatara/internal/machine"
	"tatara/internal/sandbox"
)

// standIns puts programs first on PATH that note where and how they were called.
func (f *fixture) standIns(names ...string) {
	programs := tree{}
	for _, name := range names {
		programs[name] = "#!/bin/sh\necho \"${PWD##*/}: " + name + " $1\" >> \"$CACHE/calls\""
	}
	f.setenv("PATH=" + f.write(filepath.Join(f.home, "bin"), programs) + ":" + os.Getenv("PATH"))
}

func TestStepsOfAMonorepo(t *testing.T) {
	f := setUp(t)
	f.standIns("go", "npm", "pnpm", "cargo", "pip3")
	f.link(f.write(filepath.Join(f.root, "outside"), tree{"go.mod": ""}), f.inCheckout("linked"))
	f.link(filepath.Join(f.root, "outside/go.mod"), f.inCheckout("packages/go.mod"))
	f.prepare(tree{
		"package.json": "", "pnpm-lock.yaml": "", "package-lock.json": "", "packages/member/package.json": "", "site/package-lock.json": "",
		"a/b/c/go.mod": "", "a/b/c/d/go.mod": "", "-odd $(name)/go.mod": "", "rust/Cargo.toml": "", "rust/member/Cargo.toml": "",
		"testdata/go.mod": "", "node_modules/dep/package-lock.json": "",
	})
	calls, err := os.ReadFile(filepath.Join(f.options.Cache, "calls"))
	must(t, err)
	if want := "repo: pnpm install\n-odd $(name): go mod\nrust: cargo fetch\nsite: npm ci\nc: go mod\n"; string(calls) != want {
		t.Errorf("got:\n%swant:\n%s", calls, want)
	}
}

func TestTooManyProjects(t *testing.T) {
	f := setUp(t)
	f.standIns("go")
	content := tree{}
	for i := range 15 {
		content[fmt.Sprint(i, "/go.mod")] = ""
	}
	wantText(t, f.prepare(content), "3 more projects", "at most 12")
}

func TestOwnSetupTakesThePlaceOfTheSteps(t *testing.T) {
	for _, mode := range []os.FileMode{0o755, 0o644} {
		f := setUp(t)
		f.standIns("go", "npm", "pip3")
		f.write(f.options.Checkout, tree{"go.mod": "", ".tatara/setup": "#!/bin/sh\nnpm own"})
		must(t, os.Chmod(f.inCheckout(".tatara/setup"), mode))
		wantText(t, f.prepare(nil), ".tatara/setup")
		if calls := f.pass("cat " + f.options.Cache + "/calls"); calls != "repo: npm own\n" {
			t.Errorf("mode %o: got %q", mode, calls)
		}
	}
}

func TestFailuresAreOnlyNoted(t *testing.T) {
	for name, tc := range map[string]struct{ setup, want string }{
		"failed":  {"echo fetching; echo 'Error: no such\npackage'; exit 4", `exit status 4, "Error: no such package"`},
		"missing": {"no-such-tool install", "no-such-tool: command not found"},
		"slow":    {"sleep 60", "are not complete: it ran for more than"},
	} {
		t.Run(name, func(t *testing.T) {
			f := setUp(t)
			f.standIns("go", "npm", "pip3")
			if name == "slow" {
				f.options.Limits.Setup = time.Second
			}
			wantText(t, f.prepare(tree{".tatara/setup": tc.setup}), tc.want)
			f.pass("true")
		})
	}
}

func TestSetupLeavesTheCheckoutsFilesAndTheMachineAlone(t *testing.T) {
	need(t, "git")
	f := setUp(t)
	f.standIns("go", "npm", "pip3")
	outside := f.write(filepath.Join(f.root, "outside"), tree{"file": "kept"})
	f.link(outside, f.inCheckout("out"))
	f.write(f.options.Checkout, tree{"edited": "old", "removed": "old", "mode": "old", "dir/file": "old", ".tatara/setup": `set +e
		echo new > edited; rm removed; chmod 644 mode; rm -r dir; ln -s ` + outside + ` dir; echo lock > Cargo.lock
		mkdir deps; echo fetched > deps/a; ln -s ` + outside + `/file deps/.gitignore
		mkdir -p locked/in; chmod 500 locked
		for dir in out .git ~/bin ` + f.home + `/bin ` + outside + `; do echo written > $dir/file; done; true`})
	f.outside("git init -q; git add -A")

	f.prepare(nil)

	if got := f.outside("git diff; git ls-files --others --exclude-standard; cat deps/a out/*; ls .git ~/bin | grep file || :"); got != "fetched\nkept" {
		t.Errorf("got %q", got)
	}
}

func TestPreparingAgainReplacesTheDependencies(t *testing.T) {
	f := setUp(t)
	f.standIns("go", "npm", "pip3")
	f.prepare(tree{"version": "first", ".tatara/setup": "mkdir -p node_modules; cp version node_modules/dep"})
	f.prepare(tree{"version": "second"})
	wantText(t, f.pass("cat node_modules/dep"), "second")
}

func TestCacheInsideTheCheckoutIsRefused(t *testing.T) {
	f := setUp(t)
	f.options.Cache = f.inCheckout("cache")
	_, err := sandbox.Prepare(t.Context(), f.options)
	wantText(t, fmt.Sprint(err), "outside each other")
}

func TestUnavailable(t *testing.T) {
	for want, programs := range map[string]tree{
		"bwrap is not on PATH": {"other": ""},
		"no new namespace":     {"bwrap": "#!/bin/sh\necho no new namespace >&2; exit 1"},
	} {
		f := setUp(t)
		f.setenv("PATH=" + f.write(filepath.Join(f.home, "bin"), programs))
		_, err := sandbox.Prepare(t.Context(), f.options)
		if fault.Of(err) != fault.Passing || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		f.options.Sandbox = machine.NoSandbox
		f.prepare(nil)
		wantText(t, f.pass("echo plain"), "plain")
	}
}

// Each layout is that of an installer, with a program that reads a file of its installation.
func TestProgramsInTheHomeFolderRun(t *testing.T) {
	const reads = "#!/bin/sh\ncat \"$(dirname \"$(readlink -f \"$0\")\")\"/"
	for name, tc := range map[string]struct {
		path         string
		files, links tree
	}{
		"pnpm's action, link": {"setup-pnpm/node_modules/.bin",
			tree{"setup-pnpm/node_modules/pnpm/bin/pnpm.cjs": reads + "../dist/data", "setup-pnpm/node_modules/pnpm/dist/data": "ran"},
			tree{"setup-pnpm/node_modules/.bin/tool": "../pnpm/bin/pnpm.cjs"}},
		"pnpm's action, shim": {"setup-pnpm/node_modules/.bin",
			tree{"setup-pnpm/node_modules/.bin/tool": reads + "../pnpm/data", "setup-pnpm/node_modules/.pnpm/pnpm@10/node_modules/pnpm/data": "ran"},
			tree{"setup-pnpm/node_modules/pnpm": ".pnpm/pnpm@10/node_modules/pnpm"}},
		"node and corepack": {"_tool/node/x64/bin",
			tree{"_tool/node/x64/lib/node_modules/corepack/dist/pnpm.js": reads + "data", "_tool/node/x64/lib/node_modules/corepack/dist/data": "ran"},
			tree{"_tool/node/x64/bin/tool": "../lib/node_modules/corepack/dist/pnpm.js"}},
		"python": {"_tool/Python/x64/bin", tree{"_tool/Python/x64/bin/tool": reads + "../lib/python3/data", "_tool/Python/x64/lib/python3/data": "ran"}, nil},
		"java":   {"_tool/jdk/bin", tree{"_tool/jdk/bin/tool": reads + "../conf/data", "_tool/jdk/release": "", "_tool/jdk/conf/data": "ran"}, nil},
		"uv":     {"_tool/uv/x86_64", tree{"_tool/uv/x86_64/tool": reads + "data", "_tool/uv/x86_64/data": "ran"}, nil},
		"rustup": {".cargo/bin",
			tree{".cargo/bin/rustup": "#!/bin/sh\ncat \"${RUSTUP_HOME:-$HOME/.rustup}/data\"", ".rustup/data": "ran"}, tree{".cargo/bin/tool": "rustup"}},
		"link to a link": {".local/bin",
			tree{"apps/v2/bin/tool": reads + "../lib/data", "apps/v2/lib/data": "ran"}, tree{".local/bin/tool": "../../apps/current/bin/tool", "apps/current": "v2"}},
		"linked folder": {"shells/7/bin", tree{"node/bin/tool": reads + "../lib/data", "node/lib/data": "ran"}, tree{"shells/7": "../node"}},
	} {
		t.Run(name, func(t *testing.T) {
			f := setUp(t)
			f.write(f.home, tc.files)
			for path, target := range tc.links {
				f.link(target, filepath.Join(f.home, path))
			}
			f.setenv("RUSTUP_HOME=", "PATH="+filepath.Join(f.home, tc.path)+":"+os.Getenv("PATH"))
			f.prepare(nil)
			wantText(t, f.pass("tool"), "ran")
		})
	}
}
