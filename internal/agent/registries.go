package agent

import (
	"context"
	"maps"
	"net"
	"net/url"
	"strings"
)

// hostsVariable lists more hosts that the sandboxed shell may reach. Only the
// environment can name one, so no checkout's settings can open a way out.
const hostsVariable = "TATARA_SANDBOX_HOSTS"

// registryVariables name where a build fetches its dependencies.
var registryVariables = []string{
	"GOPROXY", "GOSUMDB", "NPM_CONFIG_REGISTRY", "npm_config_registry", "YARN_NPM_REGISTRY_SERVER",
	"PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL", "UV_INDEX_URL", "UV_DEFAULT_INDEX",
}

// withRegistries adds the registries that Go and npm use on this machine. They are
// asked, since the answer can be in a settings file that the sandbox hides.
func withRegistries(ctx context.Context, e env) env {
	known, asking := maps.Clone(e), e.only(systemVariables, toolchainRoots, registryVariables)
	for variable, question := range map[string][]string{
		"GOPROXY": {"go", "env", "GOPROXY"}, "GOSUMDB": {"go", "env", "GOSUMDB"},
		"npm_config_registry": {"npm", "config", "get", "registry", "--logs-max=0", "--no-update-notifier"},
	} {
		if program, ok := e.lookPath(question[0]); ok && e[variable] == "" && e[strings.ToUpper(variable)] == "" {
			if answer, err := ask(ctx, asking, program, question[1:]...); err == nil {
				known[variable] = strings.TrimSpace(answer)
			}
		}
	}
	return known
}

// reachableHosts returns the hosts that the sandboxed shell may reach.
func reachableHosts(e env) []string {
	lists := toolchainEnv(e).only(registryVariables)
	lists[hostsVariable] = e[hostsVariable]
	hosts := []string{}
	for _, name := range lists.names() {
		for _, address := range strings.FieldsFunc(lists[name], func(r rune) bool { return strings.ContainsRune(",| ", r) }) {
			if !strings.Contains(address, "://") {
				address, _, _ = strings.Cut("//"+address, "+") // a checksum database is NAME+KEY
			}
			// Allowing a host allows all its ports, so this machine is never one.
			parsed, err := url.Parse(address)
			if err == nil && strings.Contains(parsed.Hostname(), ".") && net.ParseIP(parsed.Hostname()) == nil {
				hosts = append(hosts, strings.ToLower(parsed.Hostname()))
			}
		}
	}
	return hosts
}
