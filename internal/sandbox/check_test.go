package sandbox_test

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"tatara/internal/fault"
	"tatara/internal/machine"
	"tatara/internal/sandbox"
)

func TestCheckRunsOnACopyOfTheCheckoutAsItIsNow(t *testing.T) {
	everyWay(t, func(f *fixture) {
		f.prepare(tree{"kept": "old", "replaced": "old", "odd \xff\n-name": "odd", ".git/config": "PRIVATE"})
		f.link("kept", f.inCheckout("link"))
		must(f.T, syscall.Mkfifo(f.inCheckout("pipe"), 0o600))
		f.write(f.options.Checkout, tree{"kept": "edited"})

		result := f.run("cat link replaced odd* .git/config; new/run.sh; echo changed > kept; touch added ~/added; exit 3",
			sandbox.File{Path: "replaced", Content: "-new-"}, sandbox.File{Path: "./new/run.sh", Content: "#!/bin/sh\npwd >&2"})

		wantText(f.T, result.Output, "edited-new-odd", "\n/checkout\n")
		wantNoText(f.T, result.Output, "PRIVATE")
		if result.Exit != 3 || result.Stopped != "" {
			f.Errorf("got %+v", result)
		}
		wantText(f.T, f.pass("cat kept replaced; test ! -e added && test ! -e new && test ! -e ~/added"), "editedold")
	})
}

func TestCheckCannotChangeTheDependencies(t *testing.T) {
	f := setUp(t)
	f.prepare(tree{".tatara/setup": `mkdir node_modules .venv; for dir in node_modules .venv "$GOMODCACHE"; do mkdir -p "$dir"; echo same > "$dir/dep"; done`})
	const all = `node_modules/dep .venv/dep "$GOMODCACHE/dep"`
	f.run(`for file in ` + all + `; do chmod u+w "$file"; echo changed > "$file"; rm -f "$file"; done`)
	f.pass("touch node_modules/.cache/own")
	wantText(t, f.pass("cat "+all+"; test ! -e node_modules/.cache/own"), "same\nsame\nsame\n")
}

// look prints all that a command can learn of the secrets that hideSecrets plants.
const look = `env; cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline; ls -A "$HOME"; cat .git/config /etc/shadow; for f in $(cat places); do cat "$f"; done`

func (f *fixture) hideSecrets() {
	outside := func(name string) string { return filepath.Join(f.root, name) }
	f.setenv("GH_TOKEN=PRIVATE", "ANTHROPIC_API_KEY=PRIVATE", "HTTPS_PROXY=http://me:PRIVATE@127.0.0.1:9", "ALL_PROXY=me:PRIVATE@127.0.0.1:9",
		"PIP_INDEX_URL=http://me:PRIVATE@127.0.0.1:9", "RUNNER_TEMP="+outside("runner"), "GITHUB_WORKSPACE="+outside("workspace"))
	// No folder that holds a private one is shown, although it is on PATH.
	f.link(f.home, outside("link"))
	f.setenv("PATH=" + strings.Join([]string{f.home, f.root, outside("link"), outside("hidden/bin"), f.home + "/.cargo/bin", os.Getenv("PATH")}, ":"))
	f.options.Hidden = []string{outside("hidden")}
	places := ""
	for _, name := range []string{
		"home/.ssh/id", "home/.cargo/credentials.toml", "home/run/other-repo/file", "runner/step.sh", "workspace/.git/config",
		"hidden/bin/file", "link/.netrc", "anywhere/else",
	} {
		f.write(f.root, tree{name: "PRIVATE"})
		places += outside(name) + "\n"
	}
	f.write(f.home, tree{".cargo/bin/tool": ""})
	f.write(f.options.Checkout, tree{"places": places, ".git/config": "PRIVATE"})
	f.link(filepath.Join(f.home, ".ssh/id"), f.inCheckout("key"))
}

func TestNoCommandSeesASecret(t *testing.T) {
	f := setUp(t)
	f.hideSecrets()
	f.prepare(tree{".tatara/setup": "{ set +e; " + look + "; cat key; } > seen-by-setup 2>&1; true"})
	bySetup, err := os.ReadFile(f.inCheckout("seen-by-setup"))
	must(t, err)
	// Each is searched whole, since the output keeps only a part of a long text.
	byCheck := f.pass("{ " + look + "; cat key; } > seen 2>&1; grep -a -o -e 'PRIVAT[E]' -e '^roo[t]:' -e 'PAT[H]=' -e 'sandbox[.]test' seen; test -z \"$(ls -A ~)\"")
	for _, seen := range []string{string(bySetup), byCheck} {
		wantText(t, seen, "PATH=")
		wantNoText(t, seen, "PRIVATE", "\nroot:", "sandbox.test")
	}
}

func TestAHiddenFileReadsAsEmpty(t *testing.T) {
	f := setUp(t)
	f.prepare(tree{".git": "PRIVATE", ".tatara/setup": "cat .git > seen && echo empty >> seen"})
	if seen := f.pass("cat seen"); seen != "empty\n" {
		t.Errorf("got %q", seen)
	}
}

func TestUnconfinedCommandsHaveTheShortEnvironment(t *testing.T) {
	f := setUp(t)
	f.hideSecrets()
	f.withoutBubblewrap(machine.NoSandbox)
	f.prepare(tree{".tatara/setup": "env > seen"})
	seen := f.pass(`cat seen; env; test -z "$(ls -A ~)"`)
	wantText(t, seen, "HOME=/tmp/home")
	wantNoText(t, seen, "PRIVATE")
}

func TestCheckReachesOnlyItsOwnLoopback(t *testing.T) {
	need(t, "curl", "node")
	f := setUp(t)
	address := f.serve(tree{"/": "reached"})
	sockets, err := os.MkdirTemp("", "s") // short enough for a socket
	must(t, err)
	defer os.RemoveAll(sockets)
	socket, err := net.Listen("unix", filepath.Join(sockets, "s"))
	must(t, err)
	defer socket.Close()
	f.setenv("TATARA_SANDBOX_HOSTS=" + address)
	f.prepare(tree{".tatara/setup": "curl -s " + address + " > fetched"})

	wantText(t, f.pass("cat fetched"), "reached")
	const refused = 7
	if result := f.run("curl -s " + address); result.Exit != refused {
		t.Errorf("got %+v", result)
	}
	f.pass("test ! -e " + socket.Addr().String())
	wantText(t, f.pass(`node -e 'const s = require("http").createServer((_, r) => r.end("own")).listen(0, "127.0.0.1", async () => {
		console.log(await (await fetch("http://127.0.0.1:" + s.address().port)).text()); process.exit() })'`), "own")
}

func TestCheckWritesOnlyWhereALimitHolds(t *testing.T) {
	f := setUp(t)
	f.prepare(nil)
	wantNoText(t, f.pass(`for dir in / /dev /etc /usr /var/cache "$GOPATH/.."; do touch "$dir/new" && echo written; done; true`), "written")
}

func TestBadChecksAreRefused(t *testing.T) {
	f := setUp(t)
	f.prepare(tree{"dir/file": ""})
	f.link(f.home, f.inCheckout("out"))
	f.link("dir/file", f.inCheckout("in"))
	at := func(paths ...string) sandbox.Check {
		check := sandbox.Check{Command: "true"}
		for _, path := range paths {
			check.Files = append(check.Files, sandbox.File{Path: path})
		}
		return check
	}
	for want, checks := range map[string][]sandbox.Check{
		"within the checkout": {at(""), at("."), at("../x"), at("dir/../../x"), at(f.home + "/x"), at("new/"), at("a\x00b")},
		"through the link":    {at("out/x"), at("out/a/b"), at("in")},
		"can't change":        {at(".git/hooks/x"), at("a/node_modules/x"), at(".venv")},
		"is a folder":         {at("dir")},
		"beneath the file":    {at("dir/file/x")},
		"named twice":         {at("a", "./a")},
		"can't be written":    {at("a", "a/b"), at(strings.Repeat("n", 300))},
		"no command":          {{Command: " "}},
		"at most": {
			{Command: strings.Repeat("x", 1<<20)}, {Command: "a\x00"}, at(make([]string, 51)...),
			{Command: "true", Files: []sandbox.File{{Path: "big", Content: strings.Repeat("x", 2<<20)}}},
		},
	} {
		for i, check := range checks {
			_, err := f.project.Run(t.Context(), check)
			if fault.Of(err) != fault.Final || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "/proc/") {
				t.Errorf("case %d of %q: got %v", i, want, err)
			}
		}
	}
}

// The agent's shell can do this between two checks.
func TestALinkInPlaceOfAFolderIsNotFollowed(t *testing.T) {
	for _, folder := range []string{"run/repo", "run/cache", "run/repo/node_modules"} {
		t.Run(folder, func(t *testing.T) {
			f := setUp(t)
			f.prepare(tree{"node_modules/dep": ""})
			private := f.write(filepath.Join(f.home, "private"), tree{"key": "PRIVATE", "node_modules/key": "PRIVATE"})
			path := filepath.Join(f.home, folder)
			must(t, os.Rename(path, path+".moved"))
			f.link(private, path)
			result, err := f.project.Run(t.Context(), sandbox.Check{Command: "cat key node_modules/key " + f.options.Cache + "/key"})
			wantNoText(t, result.Output, "PRIVATE")
			if err == nil && result.Exit == 0 {
				t.Errorf("got %+v", result)
			}
		})
	}
}

func TestOutputIsPlainAndHasNoPathOfTheMachine(t *testing.T) {
	f := setUp(t)
	f.prepare(nil)
	got := f.pass(`printf '\033[31mred\033[0m \377\0\n'; echo "$PWD/a $GOPATH ` + f.home + `/.nvm $(dirname "$PWD") cmd/root.go"`)
	if want := "red \uFFFD\n/checkout/a /cache/go ~/.nvm /hidden cmd/root.go\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	// The cuts fall at another place in the path each time.
	for shift := 0; shift < len(f.options.Checkout); shift += 11 {
		long := f.pass(fmt.Sprintf(`printf 'first%%%[1]ds'; for i in $(seq 2000); do printf %%s "$PWD"; done; printf '%%%[1]dslast'`, shift))
		rest := strings.NewReplacer("/checkout", "", " ", "").Replace(long)
		wantText(t, rest, "first", "isleftout", "last")
		wantNoText(t, rest, "Test", "home", "repo")
	}
}

func TestConcurrentChecksStayApart(t *testing.T) {
	everyWay(t, func(f *fixture) {
		f.prepare(nil)
		var group sync.WaitGroup
		for i := range 6 {
			group.Go(func() {
				own := fmt.Sprint(i)
				result, err := f.project.Run(f.Context(), sandbox.Check{Command: "cat *", Files: []sandbox.File{{Path: own, Content: own}}})
				if err != nil || result.Output != own {
					f.Errorf("check %d: %+v, %v", i, result, err)
				}
			})
		}
		group.Wait()
	})
}

func BenchmarkCheck(b *testing.B) {
	for _, count := range []int{0, 5000} {
		b.Run(fmt.Sprint(count, " files"), func(b *testing.B) {
			options := sandbox.Options{Environ: []string{"PATH=" + os.Getenv("PATH")}, Checkout: b.TempDir(), Cache: b.TempDir()}
			for i := range count {
				dir := filepath.Join(options.Checkout, "src", fmt.Sprint(i/20))
				must(b, os.MkdirAll(dir, 0o755))
				must(b, os.WriteFile(filepath.Join(dir, fmt.Sprint(i)), make([]byte, 8<<10), 0o644))
			}
			project, err := sandbox.Prepare(b.Context(), options)
			if err != nil {
				b.Skip(err)
			}
			defer project.Close()
			for b.Loop() {
				_, err := project.Run(b.Context(), sandbox.Check{Command: "true"})
				must(b, err)
			}
		})
	}
}

func TestLandlockHidesSecretsAndKeepsTheCheckout(t *testing.T) {
	f := setUp(t)
	f.hideSecrets()
	f.withoutBubblewrap(machine.BestSandbox)
	// Unlike bubblewrap, it shows the files of no known private place.
	const peek = "{ env; cat key /proc/[0-9]*/environ; grep -v anywhere/else places | xargs cat; } 2>/dev/null | grep -a -o -e 'PRIVAT[E]' -e 'sandbox[.]test' -e '^PAT[H]=' | sort -u"
	f.prepare(tree{".tatara/setup": peek + " > seen-by-setup"})
	seen := f.pass("cat seen-by-setup; " + peek + "; touch own && ! touch " + f.inCheckout("changed") + " 2>/dev/null")
	if seen != "PATH=\nPATH=\n" {
		t.Errorf("got %q", seen)
	}
}
