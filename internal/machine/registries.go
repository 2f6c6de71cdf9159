package machine

import (
	"cmp"
	"context"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
)

// registryVariables name where a build fetches its dependencies.
var registryVariables = []string{
	"GOPROXY", "GOSUMDB", "NPM_CONFIG_REGISTRY", "npm_config_registry", "pnpm_config_registry",
	"YARN_REGISTRY", "YARN_NPM_REGISTRY_SERVER", "COREPACK_NPM_REGISTRY",
	"PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL", "PIP_FIND_LINKS", "PIP_NO_INDEX", "UV_INDEX_URL", "UV_DEFAULT_INDEX", "UV_FIND_LINKS",
}

// registryQuestions are the commands that print a variable's value on this machine.
var registryQuestions = map[string][]string{
	"GOPROXY":             {"go", "env", "GOPROXY"},
	"GOSUMDB":             {"go", "env", "GOSUMDB"},
	"npm_config_registry": {"npm", "config", "get", "registry", "--logs-max=0", "--no-update-notifier"},
	"PIP_INDEX_URL":       {"pip3", "config", "get", "global.index-url"},
}

// WithRegistries adds the registries that go, npm and pip use on this machine, or
// only those of the programs that are named. They are asked, since the answer
// can be in a settings file that a sandbox hides.
func (e Env) WithRegistries(ctx context.Context, programs ...string) Env {
	known := maps.Clone(e)
	asking := e.Only(SystemVariables, toolchainRoots, registryVariables, []string{"NPM_CONFIG_USERCONFIG", "PIP_CONFIG_FILE"})
	for variable, question := range registryQuestions {
		program, found := e.LookPath(question[0])
		wanted := len(programs) == 0 || Matches(programs, question[0])
		if !found || !wanted || e[variable] != "" || e[strings.ToUpper(variable)] != "" {
			continue
		}
		if answer, err := asking.Ask(ctx, program, question[1:]...); err == nil {
			known[variable] = strings.TrimSpace(answer)
		}
	}
	// These programs don't read the variables of npm or pip.
	npm := strings.TrimSuffix(cmp.Or(known["npm_config_registry"], known["NPM_CONFIG_REGISTRY"]), "/")
	for name, address := range (Env{
		"pnpm_config_registry": npm, "YARN_NPM_REGISTRY_SERVER": npm,
		"UV_INDEX_URL": known["PIP_INDEX_URL"], "UV_FIND_LINKS": strings.Join(strings.Fields(known["PIP_FIND_LINKS"]), ","),
	}) {
		if known[name] == "" && address != "" {
			known[name] = address
		}
	}
	return known
}

// addresses returns each address that the variables list.
func (e Env) addresses() []string {
	var all []string
	for _, name := range e.Names() {
		all = append(all, strings.FieldsFunc(e[name], func(r rune) bool { return strings.ContainsRune(",| ", r) })...)
	}
	return all
}

// RegistryPaths returns the registries that are folders of this machine.
func (e Env) RegistryPaths() []string {
	return Folders(append(e.Only(registryVariables).addresses(), e.goDownloads()))
}

// Folders returns the paths that exist of those addresses that are paths or file URLs.
func Folders(addresses []string) []string {
	paths := slices.Clone(addresses)
	for _, address := range addresses {
		if parsed, err := url.Parse(address); err == nil && parsed.Scheme == "file" {
			paths = append(paths, parsed.Path)
		}
	}
	return Existing(paths)
}

// goDownloads is the part of the user's module cache that can serve as a proxy.
func (e Env) goDownloads() string {
	gopath, _, _ := strings.Cut(cmp.Or(e["GOPATH"], filepath.Join(e.Home(), "go")), ":")
	return filepath.Join(cmp.Or(e["GOMODCACHE"], filepath.Join(gopath, "pkg", "mod")), "cache", "download")
}
