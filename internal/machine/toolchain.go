package machine

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var (
	// toolchainRoots name folders that hold a toolchain.
	toolchainRoots = []string{
		"GOROOT", "GOBIN", "JAVA_HOME*", "JDK_HOME", "MAVEN_HOME", "M2_HOME", "GRADLE_HOME", "ANDROID_HOME",
		"ANDROID_SDK_ROOT", "SDKMAN_DIR", "RUSTUP_HOME", "NVM_DIR", "NODE_PATH", "VOLTA_HOME", "PNPM_HOME", "BUN_INSTALL",
		"PYENV_ROOT", "VIRTUAL_ENV", "CONDA_PREFIX", "PYTHONPATH", "UV_PYTHON_INSTALL_DIR", "RBENV_ROOT", "GEM_HOME", "GEM_PATH",
		"DOTNET_ROOT", "ASDF_DIR", "ASDF_DATA_DIR", "MISE_DATA_DIR", "MISE_CONFIG_DIR", "DEVELOPER_DIR", "SDKROOT",
		"PKG_CONFIG_PATH", "LD_LIBRARY_PATH", "LIBRARY_PATH", "CPATH",
	}
	toolchainOptions = []string{
		"CI", "CC", "CXX", "CFLAGS", "CXXFLAGS", "CPPFLAGS", "LDFLAGS", "CGO_*",
		"GOPATH", "GOCACHE", "GOMODCACHE", "GOFLAGS", "GOTOOLCHAIN", "GOEXPERIMENT", "GONOSUMDB", "GONOPROXY", "GOPRIVATE",
		"CARGO_HOME", "RUSTFLAGS", "RUSTUP_TOOLCHAIN", "GRADLE_USER_HOME", "PYENV_VERSION", "RBENV_VERSION", "UV_PYTHON",
		"COREPACK_INTEGRITY_KEYS",
	}

	// homeRoots are the folders that version managers look for in the home
	// folder, by the variable that names each when HOME is another folder.
	homeRoots = Env{
		"ASDF_DATA_DIR": ".asdf", "MISE_CONFIG_DIR": ".config/mise", "MISE_DATA_DIR": ".local/share/mise", "NVM_DIR": ".nvm",
		"VOLTA_HOME": ".volta", "PYENV_ROOT": ".pyenv", "RBENV_ROOT": ".rbenv", "RUSTUP_HOME": ".rustup", "SDKMAN_DIR": ".sdkman",
	}
	// homeToolchains are the other parts of the home folder that they need.
	homeToolchains = []string{
		".tool-versions", ".local/share/fnm", ".local/share/pnpm", ".local/lib", ".local/pipx", ".local/share/pipx",
		".local/share/uv/python", ".local/share/uv/tools", ".nix-profile",
	}
)

// account matches the user or password in an address, which for a proxy may have no scheme.
var account = regexp.MustCompile(`(://)[^/\s]*@|^[^/\s]*:[^/\s]*@`)

// WithoutAccount takes the user and the password out of a registry's address. To leave out the whole
// address would have a tool ask its public registry for private packages, whose names anyone can take there.
func WithoutAccount(address string) string { return account.ReplaceAllString(address, "$1") }

// WithoutAccounts leaves out each variable whose address holds a password,
// which is often a forge token.
func (e Env) WithoutAccounts() Env {
	kept := maps.Clone(e)
	maps.DeleteFunc(kept, func(_, value string) bool { return account.MatchString(value) })
	return kept
}

// Toolchains returns the variables that a repository's build needs.
func (e Env) Toolchains() Env {
	kept := e.Only(toolchainRoots, toolchainOptions).WithoutAccounts()
	for name, addresses := range e.Only(registryVariables) {
		kept[name] = WithoutAccount(addresses)
	}
	for name, folder := range homeRoots {
		if found := Existing(under(e.Home(), folder)); kept[name] == "" && len(found) > 0 {
			kept[name] = found[0]
		}
	}
	return kept
}

// ToolchainPaths returns what must stay readable for the programs on PATH to
// run. Showable says which of them may.
func (e Env) ToolchainPaths() []string {
	paths := under(e.Home(), slices.Concat(homeToolchains, slices.Collect(maps.Values(homeRoots)))...)
	for _, list := range e.Only(toolchainRoots, TrustVariables, []string{"PATH"}) {
		for _, path := range Existing(filepath.SplitList(list)) {
			paths = append(paths, path)
			paths = append(paths, e.installation(path)...)
		}
	}
	folders := map[string]bool{}
	for _, program := range linkedPrograms(e["PATH"]) {
		paths = append(paths, program)
		folders[filepath.Dir(program)] = true
	}
	for dir := range folders {
		paths = append(paths, e.installation(dir)...)
	}
	return Existing(slices.Concat(paths, Resolved(paths)))
}

// linkedPrograms returns every path through which a link on PATH leads to a program.
func linkedPrograms(pathList string) []string {
	const mostLinks = 8
	var paths []string
	for _, dir := range Resolved(filepath.SplitList(pathList)) {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			path := filepath.Join(dir, entry.Name())
			if entry.Type() != os.ModeSymlink || !isProgram(path) {
				continue
			}
			for range mostLinks {
				target, err := os.Readlink(path)
				if err != nil {
					break
				}
				if !filepath.IsAbs(target) {
					target = filepath.Join(filepath.Dir(path), target)
				}
				path = target
				paths = append(paths, path)
			}
		}
	}
	return paths
}

func isProgram(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0
}

// installation returns what the programs in dir need of their surroundings. That
// is the whole prefix only for a Go, Java or Python installation: others, such
// as ~/.cargo and ~/.local, hold credentials too.
func (e Env) installation(dir string) []string {
	dir, _ = filepath.EvalSymlinks(dir)
	// A Node program loads the packages beside its own, and a shim in .bin starts one of them.
	if before, _, found := strings.Cut(dir+"/", "/node_modules/"); found {
		return under(before, "node_modules")
	}
	prefix := filepath.Dir(dir)
	if filepath.Base(dir) != "bin" || slices.Contains(Resolved([]string{e.Home()}), prefix) {
		return nil
	}
	if len(Existing(under(prefix, "go.env", "release", "pyvenv.cfg", "conda-meta"))) > 0 {
		return []string{prefix}
	}
	return under(prefix, "bin", "lib", "lib64", "libexec", "include", "boot", "conf/logging", "package.json")
}
