package sandbox

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"strings"
	"testing"

	"golang.org/x/net/dns/dnsmessage"

	"tatara/internal/machine"
)

// No connection is made here.
func TestPublicAddresses(t *testing.T) {
	own := []netip.Prefix{netip.MustParsePrefix("5.6.7.8/24"), netip.MustParsePrefix("2a01:1:2:3::9/64")}
	for want, addresses := range map[bool]string{
		true: `1.1.1.1 9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 126.255.255.255 128.0.0.0 169.253.255.255 169.255.0.0
			172.15.255.255 172.32.0.0 192.167.255.255 192.169.0.0 223.255.255.255 5.6.8.1
			2606:4700::1 2001:4860::1 2a01:1:2:4::1 ::ffff:1.1.1.1 64:ff9b::1.1.1.1`,
		false: `0.0.0.0 0.1.2.3 127.0.0.1 127.255.255.254 10.0.0.0 10.255.255.255 172.16.0.0 172.31.255.255 192.168.1.1
			169.254.169.254 169.254.170.2 100.64.0.0 100.100.100.200 168.63.129.16 192.0.0.192 192.0.2.1 198.18.0.1 198.19.255.255
			224.0.0.1 240.0.0.1 255.255.255.255 5.6.7.8 5.6.7.200
			:: ::1 fe80::1 fe80::1%eth0 fec0::1 fc00::1 fd00:ec2::254 ff02::1 100::1 2001::1 2001:db8::1 2001:db8::1%eth0 2002:7f00:1::
			::127.0.0.1 ::ffff:127.0.0.1 ::ffff:169.254.169.254 ::ffff:5.6.7.8 64:ff9b::10.0.0.1 64:ff9b:1::1 2a01:1:2:3::1`,
	} {
		for _, address := range strings.Fields(addresses) {
			if isPublic(netip.MustParseAddr(address), own) != want {
				t.Errorf("%s: want %v", address, want)
			}
		}
	}
	if isPublic(netip.Addr{}, nil) {
		t.Error("the zero address is public")
	}
}

func TestLocalNames(t *testing.T) {
	for want, names := range map[bool]string{
		true:  "localhost LOCALHOST. nexus a.localhost metadata.cloud.internal printer.local. 2130706433 0x7f.1 127.1 0177.0.0.1 a.0x1 １２７.example",
		false: "example.com example.com. 1.example.com a_b.example.com internal.example.com xn--p1ai.xn--p1ai",
	} {
		for _, name := range strings.Fields(names) {
			if localName.MatchString(name) != want {
				t.Errorf("%s: want %v", name, want)
			}
		}
	}
}

// loopbackDNS returns a resolver whose one server, on loopback, says that each name is
// at 127.0.0.1. It has no answer for a name that starts with "unknown".
func loopbackDNS(t *testing.T) *net.Resolver {
	server, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { server.Close() })
	go func() {
		for {
			packet := make([]byte, 1500)
			size, client, err := server.ReadFrom(packet)
			var message dnsmessage.Message
			if err != nil || message.Unpack(packet[:size]) != nil {
				return
			}
			message.Response = true
			message.Authoritative = true
			if question := message.Questions[0]; question.Type == dnsmessage.TypeA && !strings.HasPrefix(question.Name.String(), "unknown") {
				header := dnsmessage.ResourceHeader{Name: question.Name, Class: question.Class}
				message.Answers = []dnsmessage.Resource{{Header: header, Body: &dnsmessage.AResource{A: [4]byte{127, 0, 0, 1}}}}
			}
			packet, _ = message.Pack()
			_, _ = server.WriteTo(packet, client)
		}
	}()
	dial := func(context.Context, string, string) (net.Conn, error) {
		return net.Dial("udp", server.LocalAddr().String())
	}
	return &net.Resolver{PreferGo: true, Dial: dial}
}

func TestANameIsJudgedByItsAddress(t *testing.T) {
	service := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer service.Close()
	_, port, _ := net.SplitHostPort(service.Listener.Addr().String())
	direct := machine.Env{"TATARA_SANDBOX_HOSTS": "*.listed.test", "PIP_INDEX_URL": "http://registry.test:" + port, "GOPROXY": "https://other-port.test"}
	// The service answers any request, so it can stand in for an upstream proxy too.
	behind := machine.Env{"http_proxy": service.URL, "NO_PROXY": "exempt.test"}
	for _, tc := range []struct {
		env  machine.Env
		host string
		want int
	}{
		{direct, "registry.test", http.StatusOK},
		{direct, "A.b.Listed.test.", http.StatusOK},
		{direct, "unlisted.test", http.StatusForbidden},
		{direct, "other-port.test", http.StatusForbidden},
		{direct, "registry.test.other.test", http.StatusForbidden},
		{direct, "unknown.test", http.StatusBadGateway},
		{behind, "unknown.test", http.StatusOK},
		{behind, "unlisted.test", http.StatusForbidden},
		{behind, "exempt.test", http.StatusForbidden},
		{behind, "unknown", http.StatusForbidden},
		{behind, "127.0.0.1", http.StatusForbidden},
	} {
		p := newProxy(tc.env, tc.env.Endpoints())
		p.dialer.Resolver = loopbackDNS(t)
		reply := httptest.NewRecorder()
		p.ServeHTTP(reply, httptest.NewRequest(http.MethodGet, (&url.URL{Scheme: "http", Host: tc.host + ":" + port}).String(), nil))
		if reply.Code != tc.want || errors.Is(p.refusal(), errNotPublic) != (tc.want == http.StatusForbidden) {
			t.Errorf("%s with %v: got %d, %q and %v", tc.host, tc.env, reply.Code, reply.Body, p.refusal())
		}
	}
}
