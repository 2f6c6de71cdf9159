package agent

import (
	"cmp"
	"maps"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"
)

var (
	// toolchainRoots name folders that hold a toolchain.
	toolchainRoots = []string{
		"GOROOT", "GOBIN", "JAVA_HOME*", "JDK_HOME", "MAVEN_HOME", "M2_HOME", "GRADLE_HOME", "ANDROID_HOME",
		"ANDROID_SDK_ROOT", "SDKMAN_DIR", "RUSTUP_HOME", "NVM_DIR", "NODE_PATH", "VOLTA_HOME", "PNPM_HOME", "BUN_INSTALL",
		"PYENV_ROOT", "VIRTUAL_ENV", "CONDA_PREFIX", "PYTHONPATH", "RBENV_ROOT", "GEM_HOME", "GEM_PATH", "DOTNET_ROOT",
		"ASDF_DIR", "ASDF_DATA_DIR", "MISE_DATA_DIR", "DEVELOPER_DIR", "SDKROOT",
		"PKG_CONFIG_PATH", "LD_LIBRARY_PATH", "LIBRARY_PATH", "CPATH",
	}
	toolchainOptions = []string{
		"CI", "CC", "CXX", "CFLAGS", "CXXFLAGS", "CPPFLAGS", "LDFLAGS", "CGO_*",
		"GOPATH", "GOCACHE", "GOMODCACHE", "GOFLAGS", "GOTOOLCHAIN", "GOEXPERIMENT", "GONOSUMDB", "GONOPROXY", "GOPRIVATE",
		"CARGO_HOME", "RUSTFLAGS", "RUSTUP_TOOLCHAIN", "GRADLE_USER_HOME", "PYENV_VERSION", "RBENV_VERSION",
	}

	// homeToolchains are the parts of the home folder that version managers
	// need, beyond what PATH points at.
	homeToolchains = []string{
		".asdf", ".tool-versions", ".config/mise", ".local/share/mise", ".nvm", ".volta", ".local/share/fnm",
		".local/share/pnpm", ".pyenv", ".local/lib", ".local/pipx", ".local/share/pipx", ".local/share/uv/python",
		".local/share/uv/tools", ".rbenv", ".rustup", ".sdkman", ".nix-profile",
	}
)

var addressWithAccount = regexp.MustCompile(`://[^/\s]*@`)

// toolchainEnv returns the variables that a repository's build needs. A registry
// whose address holds a password is left out: that is often a forge token.
func toolchainEnv(e env) env {
	kept := e.only(toolchainRoots, toolchainOptions, registryVariables)
	maps.DeleteFunc(kept, func(_, value string) bool { return addressWithAccount.MatchString(value) })
	return kept
}

// toolchainPaths returns what must stay readable for the programs on PATH to run.
func toolchainPaths(u user) []string {
	paths := []string{goDownloads(u)}
	for _, name := range homeToolchains {
		paths = append(paths, filepath.Join(u.home(), name))
	}
	for _, list := range u.env.only(toolchainRoots, trustVariables, []string{"PATH"}) {
		for _, path := range filepath.SplitList(list) {
			target, _ := filepath.EvalSymlinks(path)
			paths = append(paths, path, target)
			if prefix := filepath.Dir(target); filepath.Base(target) == "bin" && prefix != u.home() {
				paths = append(paths, prefixPaths(prefix)...)
			}
		}
	}
	return paths
}

// prefixPaths returns what the programs in prefix/bin need. That is the whole
// prefix only for a Go, Java or Python installation: others, such as ~/.cargo
// and ~/.local, hold credentials too.
func prefixPaths(prefix string) []string {
	in := func(names ...string) []string {
		for i, name := range names {
			names[i] = filepath.Join(prefix, name)
		}
		return existing(names)
	}
	if len(in("go.env", "release", "pyvenv.cfg", "conda-meta")) > 0 {
		return []string{prefix}
	}
	return in("lib", "lib64", "libexec", "include")
}

// goDownloads is the part of the user's module cache that can serve as a proxy.
func goDownloads(u user) string {
	gopath, _, _ := strings.Cut(cmp.Or(u.env["GOPATH"], filepath.Join(u.home(), "go")), ":")
	return filepath.Join(cmp.Or(u.env["GOMODCACHE"], filepath.Join(gopath, "pkg", "mod")), "cache", "download")
}

// cacheEnv points the build caches at dir. The user's own stay unwritten, or
// the agent could leave code in them for a later build to run.
func cacheEnv(u user, dir string) env {
	e := env{}
	for name, folder := range (env{
		"XDG_CACHE_HOME": "", "GOCACHE": "go-build", "GOPATH": "go", "GOMODCACHE": "go/pkg/mod",
		"npm_config_cache": "npm", "npm_config_store_dir": "pnpm", "YARN_CACHE_FOLDER": "yarn", "YARN_GLOBAL_FOLDER": "yarn-berry",
		"COREPACK_HOME": "corepack", "BUN_INSTALL_CACHE_DIR": "bun", "PIP_CACHE_DIR": "pip", "UV_CACHE_DIR": "uv",
		"CARGO_HOME": "cargo", "GRADLE_USER_HOME": "gradle", "NUGET_PACKAGES": "nuget", "BUNDLE_PATH": "bundle",
	}) {
		e[name] = filepath.Join(dir, folder)
	}
	own := toolchainEnv(u.env)
	if own["GOPATH"] != "" {
		e["GOPATH"] += ":" + own["GOPATH"] // Go writes only to the first
	}
	cached := url.URL{Scheme: "file", Path: goDownloads(u)}
	e["GOPROXY"] = cached.String() + "|" + cmp.Or(own["GOPROXY"], "off")
	e["MAVEN_OPTS"] = "-Dmaven.repo.local=" + filepath.Join(dir, "maven")
	return e
}
