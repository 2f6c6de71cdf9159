package machine

import (
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

// HostsVariable lists more hosts that a project's code may reach. Only the
// environment can name one, so no checkout's settings can open a way out.
const HostsVariable = "TATARA_SANDBOX_HOSTS"

// An Endpoint is a host at one port, or at all of them if Port is empty.
// Host is in lower case, and *.example.com stands for every name beneath example.com.
type Endpoint struct{ Host, Port string }

// Covers reports whether host and port are the endpoint's.
func (e Endpoint) Covers(host, port string) bool {
	host = strings.TrimSuffix(strings.ToLower(host), ".")
	beneath := strings.HasPrefix(e.Host, "*.") && strings.HasSuffix(host, e.Host[1:]) && !isIP(host)
	return (host == e.Host || beneath) && (e.Port == "" || e.Port == port)
}

// Endpoints returns what a fetch may reach whatever its address is: the machine's registries,
// those at the URLs in more, the hosts of Go's private modules, and the hosts in HostsVariable.
func (e Env) Endpoints(more ...string) []Endpoint {
	private := e.Only([]string{"GOPRIVATE", "GONOPROXY"}).addresses()
	return append(registryEndpoints(slices.Concat(e.registries(), private, more)), e.listedEndpoints()...)
}

// ReachableHosts returns the hosts that the agent's shell may reach.
func (e Env) ReachableHosts() []string {
	hosts := []string{}
	for _, endpoint := range append(registryEndpoints(e.registries()), e.listedEndpoints()...) {
		// Allowing a host allows all its ports, so this machine is never one.
		if strings.Contains(endpoint.Host, ".") && !isIP(endpoint.Host) {
			hosts = append(hosts, endpoint.Host)
		}
	}
	return slices.Compact(hosts)
}

func (e Env) registries() []string { return e.Toolchains().Only(registryVariables).addresses() }

// registryEndpoints opens only a registry's own port, since its host may run other services.
func registryEndpoints(addresses []string) []Endpoint {
	var endpoints []Endpoint
	for _, address := range addresses {
		endpoint, scheme := parseEndpoint(address)
		switch {
		case endpoint.Host == "" || scheme == "file":
		case scheme == "" && !strings.Contains(endpoint.Host, "."):
			// This is a word such as Go's "direct".
		case endpoint.Port != "":
			endpoints = append(endpoints, endpoint)
		case strings.HasSuffix(scheme, "http"):
			// Such a registry often redirects to HTTPS.
			endpoints = append(endpoints, Endpoint{endpoint.Host, "80"}, Endpoint{endpoint.Host, "443"})
		default:
			endpoints = append(endpoints, Endpoint{endpoint.Host, "443"})
		}
	}
	return endpoints
}

func (e Env) listedEndpoints() []Endpoint {
	var endpoints []Endpoint
	for _, address := range e.Only([]string{HostsVariable}).addresses() {
		if endpoint, _ := parseEndpoint(address); endpoint.Host != "" {
			endpoints = append(endpoints, endpoint)
		}
	}
	return endpoints
}

// parseEndpoint reads a URL, or a host with or without a port. Anything else gives no host.
func parseEndpoint(address string) (endpoint Endpoint, scheme string) {
	if isIP(address) {
		return Endpoint{Host: strings.ToLower(address)}, ""
	}
	if !strings.Contains(address, "://") {
		address, _, _ = strings.Cut("//"+address, "+") // a checksum database is NAME+KEY
	}
	parsed, err := url.Parse(address)
	if err != nil {
		return Endpoint{}, ""
	}
	return Endpoint{strings.Trim(strings.ToLower(parsed.Hostname()), "."), parsed.Port()}, parsed.Scheme
}

func isIP(host string) bool {
	_, err := netip.ParseAddr(host)
	return err == nil
}
