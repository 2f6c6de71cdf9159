package sandbox_test

import (
	"crypto/sha1"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tatara/internal/machine"
	"tatara/internal/sandbox"
)

// serve returns the address of a registry, on loopback or behind the company's proxy.
func (f *fixture) serve(content tree) string {
	server := httptest.NewUnstartedServer(registry(content))
	f.Cleanup(server.Close)
	if f.company != nil {
		return f.company.start(server)
	}
	server.Start()
	return server.URL
}

// registry serves files, in which SELF stands for its own address.
func registry(content tree) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		text, found := content[r.URL.Path]
		if !found {
			http.NotFound(w, r)
			return
		}
		if strings.HasPrefix(text, "{") {
			w.Header().Set("Content-Type", "application/json")
			scheme := "http://"
			if r.TLS != nil {
				scheme = "https://"
			}
			text = strings.ReplaceAll(text, "SELF", scheme+r.Host)
		}
		_, _ = io.WriteString(w, text)
	})
}

// onBothNetworks runs a test with its registries on loopback, and behind a company's proxy.
func onBothNetworks(t *testing.T, test func(f *fixture)) {
	t.Run("loopback", func(t *testing.T) { test(setUp(t)) })
	t.Run("behind a proxy", func(t *testing.T) { test(setUp(t).behindProxy()) })
}

// everyWay runs a test with bubblewrap, with Landlock, and with neither.
func everyWay(t *testing.T, test func(f *fixture)) {
	t.Run("bubblewrap", func(t *testing.T) { test(setUp(t)) })
	t.Run("Landlock", func(t *testing.T) { test(setUp(t).withoutBubblewrap(machine.BestSandbox)) })
	t.Run("unconfined", func(t *testing.T) { test(setUp(t).withoutBubblewrap(machine.NoSandbox)) })
}

var goProject = tree{"go.mod": "module app\ngo 1.22\nrequire dep.test/greet v1.0.0\n"}

func goModules(t *testing.T) tree {
	const module = "module dep.test/greet\n"
	return tree{
		"/dep.test/greet/@v/v1.0.0.info": `{"Version":"v1.0.0"}`,
		"/dep.test/greet/@v/v1.0.0.mod":  module,
		"/dep.test/greet/@v/v1.0.0.zip": zipped(t, tree{
			"dep.test/greet@v1.0.0/go.mod":   module,
			"dep.test/greet@v1.0.0/greet.go": "package greet\nconst Word = \"hello\"\n",
		}),
	}
}

func TestGoFetchesFromARegistry(t *testing.T) {
	need(t, "go")
	onBothNetworks(t, func(f *fixture) {
		f.setenv("GOPROXY=" + f.serve(goModules(f.T)))
		wantText(f.T, f.prepare(goProject), "Go dependencies (go) are installed in")
	})
}

func TestGo(t *testing.T) {
	need(t, "go")
	f := setUp(t)
	f.setenv("GOPROXY=file://" + f.write(filepath.Join(f.root, "proxy"), goModules(t)))
	f.write(f.options.Checkout, goProject)
	f.outside("go mod download dep.test/greet", "GOPATH="+filepath.Join(f.root, "gopath"))
	wantText(t, f.prepare(nil), "Go dependencies (go) are installed in", f.options.Cache+"/go/pkg/mod")

	proof := sandbox.File{Path: "cmd/main.go", Content: "package main\nimport \"dep.test/greet\"\nfunc main() { panic(greet.Word) }\n"}
	result := f.run("go run -x ./cmd", proof)
	wantText(t, result.Output, "panic: hello", "/checkout/cmd/main.go:3", "/compile ")
	wantNoText(t, result.Output, f.root)
	if result.Exit != 1 {
		t.Errorf("the exit status is %d", result.Exit)
	}
	wantNoText(t, f.run("go run -x ./cmd", proof).Output, "/compile ")
}

// serveNpm sets up a registry whose package greet has an install script, and a project that needs it.
func (f *fixture) serveNpm() {
	const manifest = `"name":"greet","version":"1.0.0","scripts":{"install":"echo built > built.txt"}`
	archive := tarball(f.T, tree{"package/package.json": "{" + manifest + "}", "package/index.js": `module.exports = "hello"`})
	dist := fmt.Sprintf(`"dist":{"tarball":"SELF/greet/-/greet-1.0.0.tgz","shasum":"%x"}`, sha1.Sum([]byte(archive)))
	registry := f.serve(tree{
		"/greet":                   `{"name":"greet","dist-tags":{"latest":"1.0.0"},"time":{"1.0.0":"2020-01-01T00:00:00Z"},"versions":{"1.0.0":{` + manifest + "," + dist + `}}}`,
		"/greet/-/greet-1.0.0.tgz": archive,
	})
	// The registry is named only in a file that the sandbox hides.
	f.setenv("npm_config_registry=")
	f.write(f.home, tree{".npmrc": "registry=" + registry + "\n//other.test/:_authToken=PRIVATE\n"})
	f.write(f.options.Checkout, tree{
		"package.json": `{"name":"app","version":"1.0.0","scripts":{"test":"node proof.js"},"dependencies":{"greet":"1.0.0"}}`,
	})
}

var nodeProof = sandbox.File{Path: "proof.js", Content: `console.log(require("greet"), "from", __filename)`}

func TestNode(t *testing.T) {
	for name, tc := range map[string]struct{ tool, lock string }{
		"npm":          {"npm", "npm install --package-lock-only --no-audit --no-update-notifier"},
		"no lock file": {"npm", ":"},
		"pnpm":         {"pnpm", "printf 'allowBuilds:\n  greet: true\n' > pnpm-workspace.yaml; pnpm install --lockfile-only"},
		// The yarn on PATH is either Yarn 1 or a later one, which takes its own settings.
		"yarn": {"yarn", `printf 'nodeLinker: node-modules\nenableScripts: true\nenableTelemetry: false\nunsafeHttpWhitelist: [127.0.0.1]\n' > .yarnrc.yml
			YARN_NPM_REGISTRY_SERVER=$(npm config get registry) yarn install; rm -rf node_modules .yarn`},
	} {
		t.Run(name, func(t *testing.T) {
			need(t, "npm", "git", tc.tool)
			test := func(f *fixture) {
				f.serveNpm()
				f.outside("unset npm_config_registry; " + tc.lock + "; git init -q; git add -A")
				wantText(f.T, f.prepare(nil), "Node dependencies ("+tc.tool+") are installed in", f.inCheckout("node_modules"))
				output := f.pass(tc.tool+" test && cat node_modules/greet/built.txt", nodeProof)
				wantText(f.T, output, "hello from /checkout/proof.js", "built")
				wantNoText(f.T, output, "npm warn")
				if changed := f.outside("git diff --name-only; git ls-files --others --exclude-standard"); changed != "" {
					f.Errorf("a patch would hold:\n%s", changed)
				}
			}
			everyWay(t, test)
			t.Run("behind a proxy", func(t *testing.T) { test(setUp(t).behindProxy()) })
		})
	}
}

const wheelName = "greet-1.0-py3-none-any.whl"

func wheel(t *testing.T) string {
	return zipped(t, tree{
		"greet.py":                     "word = 'hello'\n",
		"greet-1.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: greet\nVersion: 1.0\n",
		"greet-1.0.dist-info/WHEEL":    "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
		"greet-1.0.dist-info/RECORD":   "",
	})
}

// removeUv takes uv's folders off PATH, so that a fetch falls back on pip.
func (f *fixture) removeUv() {
	dirs := slices.DeleteFunc(filepath.SplitList(machine.ParseEnv(f.options.Environ)["PATH"]), func(dir string) bool {
		_, found := machine.Env{"PATH": dir}.LookPath("uv")
		return found
	})
	path := strings.Join(dirs, ":")
	if _, found := (machine.Env{"PATH": path}).LookPath("python3"); !found {
		f.Skip("python3 is missing, or installed only beside uv")
	}
	f.setenv("PATH=" + path)
}

func TestPythonFetchesFromARegistry(t *testing.T) {
	fetch := func(f *fixture) {
		index := f.serve(tree{"/greet/": `<!DOCTYPE html><a href="/` + wheelName + `">` + wheelName + "</a>", "/" + wheelName: wheel(f.T)})
		f.setenv("PIP_NO_INDEX=0", "PIP_INDEX_URL="+index)
		wantText(f.T, f.prepare(tree{"requirements.txt": "greet"}), "are installed in")
		wantText(f.T, f.pass("python -c 'import greet; print(greet.word)'"), "hello")
	}
	t.Run("uv", func(t *testing.T) {
		need(t, "python3", "uv")
		onBothNetworks(t, fetch)
	})
	t.Run("pip", func(t *testing.T) {
		onBothNetworks(t, func(f *fixture) {
			f.removeUv()
			fetch(f)
		})
	})
}

func TestPython(t *testing.T) {
	for name, tc := range map[string]struct{ tool, lock, command string }{
		"requirements": {"python3", "echo greet > requirements.txt", "python proof.py"},
		"uv":           {"uv", `printf '[project]\nname="app"\nversion="1"\ndependencies=["greet"]\n[tool.uv]\nno-index=true\n' > pyproject.toml; uv lock`, "uv run proof.py"},
	} {
		t.Run(name, func(t *testing.T) {
			need(t, "python3", tc.tool)
			f := setUp(t)
			wheels := f.write(filepath.Join(f.root, "wheels"), tree{wheelName: wheel(t)})
			f.setenv("PIP_FIND_LINKS="+wheels, "UV_FIND_LINKS="+wheels, "PIP_INDEX_URL="+f.serve(nil))
			f.outside(tc.lock)
			wantText(t, f.prepare(nil), "are installed in", f.inCheckout(".venv"))
			wantText(t, f.pass(tc.command, sandbox.File{Path: "proof.py", Content: "import greet; print(greet.word)"}), "hello")
			wantText(t, f.outside("python -c 'import greet; print(greet.word)'", f.project.Env()...), "hello")
		})
	}
}

func TestRust(t *testing.T) {
	need(t, "cargo", "cc")
	onBothNetworks(t, testRust)
}

func testRust(f *fixture) {
	t := f.T
	crate := tarball(t, tree{
		"greet-1.0.0/Cargo.toml": "[package]\nname = \"greet\"\nversion = \"1.0.0\"\n",
		"greet-1.0.0/src/lib.rs": `pub const WORD: &str = "hello";`,
	})
	registry := f.serve(tree{
		"/config.json":             `{"dl":"SELF/dl"}`,
		"/gr/ee/greet":             fmt.Sprintf(`{"name":"greet","vers":"1.0.0","deps":[],"features":{},"cksum":"%x"}`, sha256.Sum256([]byte(crate))),
		"/dl/greet/1.0.0/download": crate,
	})
	f.write(f.home, tree{".cargo/config.toml": "[source.crates-io]\nreplace-with = \"own\"\n[registries.own]\ntoken = \"PRIVATE\"\nindex = \"sparse+" + registry + "/\"\n"})
	notes := f.prepare(tree{"Cargo.toml": "[package]\nname = \"app\"\nversion = \"1.0.0\"\nedition = \"2021\"\n[dependencies]\ngreet = \"1\"\n", "src/lib.rs": ""})
	wantText(t, notes, "Rust dependencies (cargo) are installed in")
	proof := sandbox.File{Path: "tests/proof.rs", Content: `#[test] fn word() { assert_eq!(greet::WORD, "hello") }`}
	output := f.pass(`cargo test --test proof && cat "$CARGO_HOME/config.toml"`, proof)
	wantText(t, output, "1 passed")
	wantNoText(t, output, "PRIVATE")
	if _, err := os.Stat(f.inCheckout("Cargo.lock")); err == nil {
		t.Error("the checkout gained a lock file")
	}
	wantText(t, f.outside("cargo check", f.project.Env()...), "Checking greet")
}

// serveMaven returns the address of a repository with the library dep.test:greet:1.
func (f *fixture) serveMaven() string {
	dir := f.write(filepath.Join(f.root, "greet"), tree{"Greet.java": `package dep; public class Greet { public static String word = "hello"; }`})
	f.outside(`javac -d "$DIR" "$DIR/Greet.java"`, "DIR="+dir)
	class, err := os.ReadFile(filepath.Join(dir, "dep/Greet.class"))
	must(f.T, err)
	return f.serve(tree{
		"/dep/test/greet/1/greet-1.jar": zipped(f.T, tree{"dep/Greet.class": string(class)}),
		"/dep/test/greet/1/greet-1.pom": "<project><modelVersion>4.0.0</modelVersion><groupId>dep.test</groupId><artifactId>greet</artifactId><version>1</version></project>",
	})
}

func TestJavaCanMakeATemporaryFile(t *testing.T) {
	need(t, "javac")
	everyWay(t, func(f *fixture) {
		f.prepare(nil)
		source := sandbox.File{Path: "Temp.java", Content: `class Temp { public static void main(String[] a) throws Exception {
			System.out.println("deleted: " + java.io.File.createTempFile("some", "file").delete()); } }`}
		wantText(f.T, f.pass("java Temp.java", source), "deleted: true")
	})
}

func TestGradle(t *testing.T) {
	if testing.Short() {
		t.Skip("Gradle takes long to start")
	}
	need(t, "gradle", "javac")
	onBothNetworks(t, testGradle)
}

func testGradle(f *fixture) {
	t := f.T
	// Only the checkout names this repository.
	repository := f.serveMaven()
	f.setenv("TATARA_SANDBOX_HOSTS=" + repository)
	notes := f.prepare(tree{"settings.gradle": "", "gradle.properties": f.javaTrust("systemProp."), "build.gradle": `plugins { id 'application' }
repositories { maven { url = '` + repository + `'; allowInsecureProtocol = true } }
dependencies { implementation 'dep.test:greet:1' }
application { mainClass = 'Proof' }`})
	wantText(t, notes, "Java dependencies (Gradle) are installed in")
	proof := sandbox.File{Path: "src/main/java/Proof.java", Content: "public class Proof { public static void main(String[] a) { System.out.println(dep.Greet.word); } }"}
	wantText(t, f.pass("gradle --quiet run", proof), "hello")
}

// Maven's plugins can't be served here, so the project is one that needs none: its dependency is its parent.
func TestMaven(t *testing.T) {
	need(t, "mvn")
	onBothNetworks(t, testMaven)
}

func testMaven(f *fixture) {
	t := f.T
	const parent = "<groupId>dep.test</groupId><artifactId>parent</artifactId><version>1</version>"
	const start = "<project><modelVersion>4.0.0</modelVersion><packaging>pom</packaging>"
	mirror := f.serve(tree{"/dep/test/parent/1/parent-1.pom": start + parent + "</project>"})
	f.write(f.home, tree{".m2/settings.xml": "<settings><servers><server><id>own</id><password>PRIVATE</password></server></servers>" +
		"<mirrors><mirror><id>own</id><mirrorOf>*</mirrorOf><url>" + mirror + "</url></mirror></mirrors></settings>"})
	notes := f.prepare(tree{".mvn/jvm.config": f.javaTrust("-D"), "pom.xml": start + "<parent>" + parent + "</parent><artifactId>app</artifactId></project>"})
	wantText(t, notes, "Java dependencies (Maven) are installed in")
	output := f.pass("mvn --batch-mode test && cat " + f.options.Cache + "/.m2/settings.xml")
	wantText(t, output, "BUILD SUCCESS")
	wantNoText(t, output, "PRIVATE")
}
