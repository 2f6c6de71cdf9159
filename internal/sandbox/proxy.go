package sandbox

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/net/http/httpproxy"
	socks "golang.org/x/net/proxy"

	"tatara/internal/machine"
)

// A proxy is the fetch's only way out of its network. It admits the endpoints
// that the machine's owner has named, and otherwise only public addresses.
type proxy struct {
	admitted []machine.Endpoint
	own      []netip.Prefix
	// upstream returns the machine's own proxy for a URL, or nil. Its password stays in this process.
	upstream func(*url.URL) (*url.URL, error)
	dialer   net.Dialer

	mu      sync.Mutex
	refused []string
}

func newProxy(host machine.Env, admitted []machine.Endpoint) *proxy {
	variable := func(name string) string { return cmp.Or(host[name], host[strings.ToLower(name)]) }
	upstream := httpproxy.Config{
		HTTPProxy:  cmp.Or(variable("HTTP_PROXY"), variable("ALL_PROXY")),
		HTTPSProxy: cmp.Or(variable("HTTPS_PROXY"), variable("ALL_PROXY")),
		NoProxy:    variable("NO_PROXY"),
	}
	return &proxy{admitted: admitted, own: ownNetworks(), upstream: upstream.ProxyFunc(), dialer: net.Dialer{Timeout: 30 * time.Second}}
}

var errNotPublic = errors.New("only public addresses and this machine's registries can be reached. " +
	"To allow another host, name it in " + machine.HostsVariable)

// quiet keeps net/http's complaints about a client out of tatara's output.
var quiet = log.New(io.Discard, "", 0)

func (p *proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// An upstream proxy would answer TRACE with the request, and so with its own password.
	if r.URL.Hostname() == "" || r.Method == http.MethodTrace {
		http.Error(w, "tatara's proxy does not pass this request on", http.StatusBadRequest)
		return
	}
	target := &url.URL{Scheme: cmp.Or(r.URL.Scheme, "https"), Host: r.URL.Host}
	dialer, upstream, err := p.route(r.Context(), target)
	switch {
	case err != nil:
		p.fail(w, r, err)
	case r.Method == http.MethodConnect:
		p.tunnel(w, r, dialer, upstream)
	default:
		// No connection is kept, since each was judged for one request.
		transport := &http.Transport{DialContext: dialer.DialContext, Proxy: http.ProxyURL(upstream), DisableKeepAlives: true, DisableCompression: true}
		forward := httputil.ReverseProxy{Rewrite: func(*httputil.ProxyRequest) {}, Transport: transport, ErrorHandler: p.fail, ErrorLog: quiet}
		forward.ServeHTTP(w, r)
	}
}

// route returns the dialer for a target, and the upstream proxy that it is to dial in the target's place, if any.
func (p *proxy) route(ctx context.Context, target *url.URL) (*net.Dialer, *url.URL, error) {
	dialer := p.dialer
	upstream, err := p.upstream(target)
	isAdmitted := slices.ContainsFunc(p.admitted, func(e machine.Endpoint) bool { return e.Covers(target.Hostname(), portOf(target)) })
	switch {
	case err != nil || isAdmitted:
	case upstream != nil:
		err = p.checkName(ctx, target.Hostname())
	default:
		// Control sees the very address that is dialled, so no answer from DNS gets round it.
		dialer.Control = func(_, address string, _ syscall.RawConn) error {
			dialled, _ := netip.ParseAddrPort(address) // the zero value is not public
			return p.check(dialled.Addr())
		}
	}
	return &dialer, upstream, err
}

func (p *proxy) check(addresses ...netip.Addr) error {
	if slices.ContainsFunc(addresses, func(address netip.Addr) bool { return !isPublic(address, p.own) }) {
		return errNotPublic
	}
	return nil
}

// checkName judges a host that an upstream proxy will look up and dial. A name that this
// machine can't look up is left to that proxy, since often only it can see the internet's DNS.
func (p *proxy) checkName(ctx context.Context, host string) error {
	if address, err := netip.ParseAddr(host); err == nil {
		return p.check(address)
	}
	if localName.MatchString(host) {
		return errNotPublic
	}
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	addresses, _ := p.dialer.Resolver.LookupNetIP(ctx, "ip", host)
	return p.check(addresses...)
}

// tunnel answers CONNECT.
func (p *proxy) tunnel(w http.ResponseWriter, r *http.Request, dialer *net.Dialer, upstream *url.URL) {
	server, err := dialThrough(r.Context(), dialer, upstream, r.URL.Host)
	if err != nil {
		p.fail(w, r, err)
		return
	}
	defer server.Close()
	client, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	early, _ := buffered.Peek(buffered.Reader.Buffered())
	_, _ = server.Write(early) // join meets any failure of these two again
	_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
	join(r.Context(), client, server)
}

// dialThrough connects to address, by way of upstream unless that is nil.
func dialThrough(ctx context.Context, dialer *net.Dialer, upstream *url.URL, address string) (net.Conn, error) {
	if upstream == nil {
		return dialer.DialContext(ctx, "tcp", address)
	}
	if strings.HasPrefix(upstream.Scheme, "socks") {
		through, err := socks.FromURL(upstream, dialer)
		if err != nil {
			return nil, err
		}
		return through.(socks.ContextDialer).DialContext(ctx, "tcp", address)
	}
	conn, err := dialer.DialContext(ctx, "tcp", net.JoinHostPort(upstream.Hostname(), portOf(upstream)))
	if err != nil {
		return nil, err
	}
	if upstream.Scheme == "https" {
		conn = tls.Client(conn, &tls.Config{ServerName: upstream.Hostname()})
	}
	stop := context.AfterFunc(ctx, func() { conn.Close() })
	defer stop()
	if err := askToConnect(conn, upstream.User, address); err != nil {
		conn.Close()
		return nil, err
	}
	return conn, nil
}

// askToConnect has the HTTP proxy at the other end of conn open a tunnel, in which the client speaks first.
func askToConnect(conn net.Conn, account *url.Userinfo, address string) error {
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Host: address}, Header: http.Header{}}
	if account != nil {
		password, _ := account.Password()
		request.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(account.Username()+":"+password)))
	}
	if err := request.Write(conn); err != nil {
		return err
	}
	reply, err := http.ReadResponse(bufio.NewReader(conn), request) //nolint:bodyclose // The body is the tunnel.
	if err == nil && reply.StatusCode != http.StatusOK {
		err = fmt.Errorf("this machine's proxy answered %s", reply.Status)
	}
	return err
}

// join copies both ways until either side or ctx ends, and closes both.
func join(ctx context.Context, client, server net.Conn) {
	closeBoth := func() {
		client.Close()
		server.Close()
	}
	stop := context.AfterFunc(ctx, closeBoth)
	defer stop()
	defer closeBoth()
	go func() {
		_, _ = io.Copy(server, client)
		closeBoth()
	}()
	_, _ = io.Copy(client, server)
}

func portOf(address *url.URL) string {
	if address.Scheme == "https" {
		return cmp.Or(address.Port(), "443")
	}
	return cmp.Or(address.Port(), "80")
}

// fail answers a request that did not get through. It remembers a refusal, since few tools show the answer.
func (p *proxy) fail(w http.ResponseWriter, r *http.Request, err error) {
	const mostRemembered = 5
	if !errors.Is(err, errNotPublic) {
		http.Error(w, "tatara's proxy: "+err.Error(), http.StatusBadGateway)
		return
	}
	host := fmt.Sprintf("%.100q", r.URL.Host)
	p.mu.Lock()
	if len(p.refused) < mostRemembered && !slices.Contains(p.refused, host) {
		p.refused = append(p.refused, host)
	}
	p.mu.Unlock()
	http.Error(w, refusalOf(host).Error(), http.StatusForbidden)
}

// refusal returns nil if nothing was refused.
func (p *proxy) refusal() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.refused) == 0 {
		return nil
	}
	return refusalOf(strings.Join(p.refused, ", "))
}

func refusalOf(hosts string) error { return fmt.Errorf("tatara refused %s: %w", hosts, errNotPublic) }
