package sandbox

import (
	"context"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/netutil"

	"tatara/internal/machine"
)

// The proxy's place in the sandbox's own network. It leaves every port of 127.0.0.1 free.
const (
	proxyHost = "127.0.0.254"
	proxyPort = "3128"
)

// mostConnections keeps a script from using up tatara's file descriptors.
const mostConnections = 1024

// A network is what tatara serves on the loopback of one sandbox, which has no other interface.
type network struct {
	ctx   context.Context
	close context.CancelFunc
	proxy *proxy
	// forwarded holds the admitted endpoints on the machine's loopback, by their addresses in
	// the sandbox. They are served there too, since Go never takes a proxy to a loopback address.
	forwarded map[netip.AddrPort]machine.Endpoint
}

func newNetwork(ctx context.Context, p *proxy) *network {
	ctx, cancel := context.WithCancel(ctx)
	n := &network{ctx: ctx, close: cancel, proxy: p, forwarded: map[netip.AddrPort]machine.Endpoint{}}
	for _, endpoint := range p.admitted {
		if inside, ok := addressInside(endpoint); ok {
			n.forwarded[inside] = endpoint
		}
	}
	return n
}

// addressInside returns where the sandbox finds an endpoint of the machine's loopback.
// That is the same address, unless the port is one that only a privileged program can open.
func addressInside(endpoint machine.Endpoint) (inside netip.AddrPort, isLoopback bool) {
	const firstFreePort = 1024
	const movedBy = 61000 // to beyond the ports that Linux picks by itself
	if endpoint.Host == "localhost" {
		endpoint.Host = "127.0.0.1"
	}
	inside, err := netip.ParseAddrPort(net.JoinHostPort(endpoint.Host, endpoint.Port))
	if inside.Port() < firstFreePort {
		inside = netip.AddrPortFrom(inside.Addr(), inside.Port()+movedBy)
	}
	return inside, err == nil && inside.Addr().IsLoopback()
}

// listenCommand opens the proxy's port and the forwarded ones, in the order that serve expects.
func (n *network) listenCommand() string {
	words := []string{listenProgram, net.JoinHostPort(proxyHost, proxyPort)}
	for _, inside := range n.forwardedAddresses() {
		words = append(words, "'"+inside.String()+"'")
	}
	return strings.Join(words, " ")
}

func (n *network) forwardedAddresses() []netip.AddrPort {
	return slices.SortedFunc(maps.Keys(n.forwarded), netip.AddrPort.Compare)
}

// serve answers on the listeners that listenCommand opened, until the network is closed.
func (n *network) serve(listeners []net.Listener) {
	server := &http.Server{Handler: n.proxy, ErrorLog: quiet, BaseContext: func(net.Listener) context.Context { return n.ctx }}
	context.AfterFunc(n.ctx, func() { server.Close() })
	go func() { _ = server.Serve(netutil.LimitListener(listeners[0], mostConnections)) }()
	for i, inside := range n.forwardedAddresses() {
		listener := netutil.LimitListener(listeners[1+i], mostConnections)
		context.AfterFunc(n.ctx, func() { listener.Close() })
		go n.forward(listener, n.forwarded[inside])
	}
}

func (n *network) forward(listener net.Listener, to machine.Endpoint) {
	for {
		client, err := listener.Accept()
		if err != nil {
			return
		}
		go func() {
			defer client.Close()
			if server, err := n.proxy.dialer.DialContext(n.ctx, "tcp", net.JoinHostPort(to.Host, to.Port)); err == nil {
				join(n.ctx, client, server)
			}
		}()
	}
}

// urlStart matches the scheme, the host and any port of a URL.
var urlStart = regexp.MustCompile(`https?://[^/,| ]+`)

// useProxy points each tool at the proxy. No address is exempt, so that a refusal says why.
func useProxy(e machine.Env) {
	for _, name := range []string{
		"HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy",
		"npm_config_proxy", "npm_config_https_proxy", "YARN_HTTP_PROXY", "YARN_HTTPS_PROXY",
	} {
		e[name] = "http://" + net.JoinHostPort(proxyHost, proxyPort)
	}
	e["NODE_USE_ENV_PROXY"] = "1"
	e["NODE_NO_WARNINGS"] = "1" // Node 22 warns of that setting at every start
	e["JAVA_TOOL_OPTIONS"] = fmt.Sprintf("-Dhttp.proxyHost=%[1]s -Dhttp.proxyPort=%[2]s -Dhttps.proxyHost=%[1]s -Dhttps.proxyPort=%[2]s -Dhttp.nonProxyHosts=", proxyHost, proxyPort)
	// Of Maven's transports, only this one heeds Java's proxy in every version.
	e["MAVEN_OPTS"] += " -Dmaven.resolver.transport=wagon"
	e["GOPROXY"] = urlStart.ReplaceAllStringFunc(e["GOPROXY"], withPortInside)
}

// withPortInside gives a URL on loopback the port at which the sandbox finds it.
func withPortInside(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return address
	}
	inside, isLoopback := addressInside(machine.Endpoint{Host: parsed.Hostname(), Port: portOf(parsed)})
	if !isLoopback {
		return address
	}
	return parsed.Scheme + "://" + net.JoinHostPort(parsed.Hostname(), strconv.Itoa(int(inside.Port())))
}
