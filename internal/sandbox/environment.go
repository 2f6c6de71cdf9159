package sandbox

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"tatara/internal/machine"
)

// Env returns the variables with which another shell uses the same dependencies.
// Its PATH starts with folders that the checkout fills, so it is only for a
// shell that may run the project's code. That shell must be able to write to the cache.
func (p *Project) Env() []string {
	e := p.dependencyEnv()
	maps.Copy(e, useFetched)
	return e.List()
}

// useFetched is for the tools that would ask a registry although they have all that they need.
var useFetched = machine.Env{"CARGO_NET_OFFLINE": "true", "UV_NO_SYNC": "1"}

const pnpmStore = "npm_config_store_dir"

func (p *Project) dependencyEnv() machine.Env {
	e := p.host.Caches(p.cache.Name())
	if !isFolder(p.cache, "pnpm") {
		delete(e, pnpmStore) // npm warns about it in every output
	}
	e["UV_LINK_MODE"] = "copy" // a hard link would let a change to .venv reach the cache
	e["MAVEN_OPTS"] += " -Duser.home=" + p.cache.Name()
	e["GRADLE_OPTS"] = "-Dorg.gradle.daemon=false"
	e["COREPACK_ENABLE_AUTO_PIN"] = "0"
	e["pnpm_config_verify_deps_before_run"] = "false"
	if p.host["UV_PYTHON_INSTALL_DIR"] == "" {
		e["UV_PYTHON_INSTALL_DIR"] = p.inCache("python")
	}
	path := []string{p.inCache("bin")}
	// With several environments, the one nearest to the top is the default.
	if i := slices.IndexFunc(p.folders, func(dir string) bool { return isFolder(p.checkout, filepath.Join(dir, venv)) }); i >= 0 {
		e["VIRTUAL_ENV"] = p.inCheckout(p.folders[i], venv)
		path = append(path, p.inCheckout(p.folders[i], venv, "bin"))
	}
	e["PATH"] = strings.Join(append(path, p.host["PATH"]), ":")
	return e
}

// commandEnv returns the short environment of a command whose throwaway folder is temp.
func (p *Project) commandEnv(temp string) machine.Env {
	e := p.host.Only(machine.LocaleVariables)
	maps.Copy(e, p.host.Toolchains())
	maps.Copy(e, p.dependencyEnv())
	maps.Copy(e, machine.Env{
		"HOME": filepath.Join(temp, "home"), "TMPDIR": temp, "CI": "true", "NO_COLOR": "1",
		"npm_config_update_notifier": "false", "PIP_DISABLE_PIP_VERSION_CHECK": "1",
	})
	if p.Landlocked {
		e["JAVA_TOOL_OPTIONS"] = `"-Djava.io.tmpdir=` + temp + `"` // Java ignores TMPDIR
	}
	return e
}

// setupEnv is for the step that fetches the dependencies of a folder of the checkout.
func (p *Project) setupEnv(temp, folder string) machine.Env {
	e := p.commandEnv(temp)
	maps.Copy(e, p.host.Only(machine.TrustVariables))
	e["STEP_FOLDER"] = folder
	e[pnpmStore] = p.host.Caches(p.cache.Name())[pnpmStore]
	e["CACHE"] = p.cache.Name()
	return e
}

// checkEnv tells the tools to stay offline, and to write nothing in the cache.
func (p *Project) checkEnv(temp, buildCache string) machine.Env {
	e := p.commandEnv(temp)
	maps.Copy(e, useFetched)
	own := p.host.Caches(filepath.Join(temp, "cache"))
	maps.Copy(e, own.Only([]string{"XDG_CACHE_HOME", "npm_config_cache", "PIP_CACHE_DIR", "UV_CACHE_DIR", "GRADLE_USER_HOME"}))
	maps.Copy(e, machine.Env{
		"GOCACHE": buildCache, "GOPROXY": "off", "npm_config_offline": "true", "COREPACK_ENABLE_NETWORK": "0",
		"UV_OFFLINE": "1", "PIP_NO_INDEX": "1", "MAVEN_ARGS": "--offline",
		"GRADLE_RO_DEP_CACHE": p.inCache("gradle/caches"),
	})
	return e
}

// aliases returns the stable names that output shows for the machine's paths.
func (p *Project) aliases() []alias {
	aliases := []alias{{p.checkout.Name(), "/checkout"}, {p.cache.Name(), "/cache"}, {p.private, "/tmp"}}
	homes := machine.Existing([]string{p.host.Home()})
	for _, home := range slices.Concat(homes, machine.Resolved(homes)) {
		aliases = append(aliases, alias{home, "~"})
	}
	for _, path := range slices.Concat(p.host.UserPaths(), p.hidden) {
		if !machine.Within(p.checkout.Name(), path) {
			aliases = append(aliases, alias{path, "/hidden"})
		}
	}
	// The folders above the checkout and the cache are named after the run.
	for _, path := range []string{p.checkout.Name(), p.cache.Name()} {
		for dir := filepath.Dir(path); strings.Count(dir, "/") > 1; dir = filepath.Dir(dir) {
			aliases = append(aliases, alias{dir, "/hidden"})
		}
	}
	return aliases
}
