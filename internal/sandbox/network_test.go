package sandbox_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

const companyRegistry = "registry.test"

// A company has registries on HTTPS, under a name that only its proxy knows. That proxy wants a password.
type company struct {
	certificate tls.Certificate
	trustFile   string
}

func (f *fixture) behindProxy() *fixture {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(f.T, err)
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: companyRegistry}, DNSNames: []string{companyRegistry},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour),
	}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	must(f.T, err)
	trust := f.write(filepath.Join(f.root, "trust"), tree{"ca.pem": string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}))})
	f.company = &company{tls.Certificate{Certificate: [][]byte{certificate}, PrivateKey: key}, filepath.Join(trust, "ca.pem")}
	for _, name := range []string{"SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS", "npm_config_cafile", "PIP_CERT", "CARGO_HTTP_CAINFO", "CURL_CA_BUNDLE"} {
		f.setenv(name + "=" + f.company.trustFile)
	}
	proxy := httptest.NewServer(http.HandlerFunc(f.companyProxy))
	f.Cleanup(proxy.Close)
	address := "http://me:PRIVATE@" + proxy.Listener.Addr().String()
	f.setenv("HTTPS_PROXY="+address, "HTTP_PROXY="+address, "YARN_HTTPS_PROXY="+address)
	return f
}

func (f *fixture) companyProxy(w http.ResponseWriter, r *http.Request) {
	if r.Header.Get("Proxy-Authorization") != "Basic "+base64.StdEncoding.EncodeToString([]byte("me:PRIVATE")) {
		w.WriteHeader(http.StatusProxyAuthRequired)
		return
	}
	if r.URL.Hostname() != companyRegistry {
		f.Errorf("the company's proxy was asked for %s", r.URL)
		w.WriteHeader(http.StatusForbidden)
		return
	}
	if r.Method != http.MethodConnect {
		fmt.Fprintln(w, "the proxy got", r.Method, r.URL)
		return
	}
	server, err := net.Dial("tcp", "127.0.0.1:"+r.URL.Port())
	if err != nil {
		w.WriteHeader(http.StatusBadGateway)
		return
	}
	client, _, _ := http.NewResponseController(w).Hijack()
	defer client.Close()
	fmt.Fprint(client, "HTTP/1.1 200 OK\r\n\r\n")
	go func() {
		_, _ = io.Copy(server, client)
		server.Close()
	}()
	_, _ = io.Copy(client, server)
}

func (c *company) start(server *httptest.Server) string {
	server.TLS = &tls.Config{Certificates: []tls.Certificate{c.certificate}}
	server.StartTLS()
	return strings.Replace(server.URL, "127.0.0.1", companyRegistry, 1)
}

// javaTrust returns the properties, each after prefix, with which Java trusts the company's registries.
func (f *fixture) javaTrust(prefix string) string {
	if f.company == nil {
		return ""
	}
	need(f.T, "keytool")
	f.outside("keytool -importcert -noprompt -keystore trust.p12 -storepass secret -file $SSL_CERT_FILE")
	return fmt.Sprintf("%[1]sjavax.net.ssl.trustStore=%[2]s\n%[1]sjavax.net.ssl.trustStorePassword=secret\n", prefix, f.inCheckout("trust.p12"))
}

// fetch runs a script as the repository's own setup, and returns what it printed and the notes.
func (f *fixture) fetch(script string) (output, notes string) {
	need(f.T, "curl")
	f.standIns("go", "npm", "pip3")
	notes = f.prepare(tree{".tatara/setup": "{ set +e\n" + script + "\n} > seen 2>&1; true"})
	seen, err := os.ReadFile(f.inCheckout("seen"))
	must(f.T, err)
	return string(seen), notes
}

func portIn(t *testing.T, address string) string {
	parsed, err := url.Parse(address)
	must(t, err)
	return parsed.Port()
}

func TestTheFetchDoesNotReachTheMachinesOtherServices(t *testing.T) {
	f := setUp(t)
	service := f.serve(tree{"/": "PRIVATE"})
	named := "localhost:" + portIn(t, service)
	own := f.serve(tree{"/": "the registry"})
	f.setenv("npm_config_registry=" + own)

	output, notes := f.fetch("curl -s " + own + "; curl -s " + service + "; curl -s " + named + "; curl -s --proxytunnel " + service +
		"; curl -s --noproxy '*' " + service + "; echo directly $?; echo routes $(tail -n +2 /proc/net/route | grep -vc ^lo)")

	wantNoText(t, output, "PRIVATE")
	wantText(t, output, "the registry", "TATARA_SANDBOX_HOSTS", "directly 7", "routes 0")
	wantText(t, notes, "TATARA_SANDBOX_HOSTS", strings.TrimPrefix(service, "http://"), named)
	wantText(t, fmt.Sprint(f.project.Refusal), "TATARA_SANDBOX_HOSTS", named)
}

func TestTheFetchReachesListedHosts(t *testing.T) {
	for _, listed := range []string{"127.0.0.1", "other.test, 127.0.0.1:PORT", "http://127.0.0.1:PORT/path"} {
		f := setUp(t)
		service := f.serve(tree{"/": "reached "})
		f.setenv("TATARA_SANDBOX_HOSTS=" + strings.ReplaceAll(listed, "PORT", portIn(t, service)))
		output, _ := f.fetch("curl -s " + service + "; curl -s --proxytunnel " + service)
		if output != "reached reached " || f.project.Refusal != nil {
			t.Errorf("with %s: got %q and %v", listed, output, f.project.Refusal)
		}
	}
}

func TestTheFetchUsesTheMachinesProxyWithoutItsPassword(t *testing.T) {
	f := setUp(t).behindProxy()
	own := f.serve(tree{"/": "over TLS"})
	f.setenv("npm_config_registry="+own, "PIP_INDEX_URL=http://"+companyRegistry+"/simple")
	output, _ := f.fetch("curl -sv " + own + "; curl -sv $PIP_INDEX_URL; curl -sv -X TRACE $PIP_INDEX_URL; env")
	wantText(t, output, "over TLS", "the proxy got GET http://registry.test/simple")
	wantNoText(t, output, "PRIVATE", "Authorization", "got TRACE")
}

func TestGoFetchesFromAPrivilegedPortOfLoopback(t *testing.T) {
	need(t, "go")
	f := setUp(t)
	listener, err := net.Listen("tcp", "127.0.0.1:983")
	if err != nil {
		t.Skip(err)
	}
	defer listener.Close()
	go func() { _ = http.Serve(listener, registry(goModules(t))) }()
	f.setenv("GOPROXY=http://localhost:983")
	wantText(t, f.prepare(goProject), "Go dependencies (go) are installed in")
}

// Closing the server waits for the request, which ends only when tatara hangs up.
func TestNoConnectionOutlivesTheFetch(t *testing.T) {
	f := setUp(t)
	arrived := make(chan struct{}, 3)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintln(w, "started")
		arrived <- struct{}{}
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	}))
	defer server.Close()
	f.setenv("TATARA_SANDBOX_HOSTS=" + server.URL)
	f.fetch(`for way in -s --proxytunnel '--noproxy 127.0.0.1'; do
		out=$(mktemp -u); mkfifo $out; curl -sN $way ` + server.URL + ` >$out & read -r _ <$out; done`)
	if len(arrived) != cap(arrived) {
		t.Errorf("%d requests arrived", len(arrived))
	}
}

func TestTheFetchInheritsNeitherTataraNorItsSocket(t *testing.T) {
	output, _ := setUp(t).fetch("ls -l /proc/[0-9]*/fd")
	wantText(t, output, "/dev/null")
	wantNoText(t, output, "socket:", "sandbox.test")
}

func TestARegistryWithAPasswordIsNotSwappedForThePublicOne(t *testing.T) {
	f := setUp(t)
	f.setenv("PIP_INDEX_URL=https://me:PRIVATE@pip.test/simple", "GOPROXY=https://a.test,https://PRIVATE@b.test|https://me:PRIVATE@@c.test")
	f.write(f.home, tree{
		".cargo/config.toml": "[registries.own]\nindex = 'sparse+https://me:PRIVATE@cargo.test/'",
		".m2/settings.xml":   "<settings><mirrors><mirror><url> https://me:PRIVATE@maven.test </url></mirror></mirrors></settings>",
	})
	output, _ := f.fetch(`env; cat "$CARGO_HOME/config.toml" "$CACHE/.m2/settings.xml"`)
	wantText(t, output, "PIP_INDEX_URL=https://pip.test/simple", "UV_INDEX_URL=https://pip.test/simple",
		"https://a.test,https://b.test|https://c.test", "sparse+https://cargo.test/", "<url>https://maven.test</url>")
	wantNoText(t, output, "PRIVATE")
}

func TestCorepackFetchesAPackageManager(t *testing.T) {
	need(t, "corepack")
	onBothNetworks(t, func(f *fixture) {
		archive := tarball(f.T, tree{"package/package.json": `{"bin":{"pnpm":"bin/pnpm.cjs"}}`, "package/bin/pnpm.cjs": `console.log("pnpm ran")`})
		f.setenv("COREPACK_INTEGRITY_KEYS=0", "COREPACK_NPM_REGISTRY="+f.serve(tree{
			"/pnpm/9.0.0": `{"dist":{"tarball":"SELF/pnpm/-/pnpm-9.0.0.tgz"}}`, "/pnpm/-/pnpm-9.0.0.tgz": archive,
		}))
		output, _ := f.fetch("corepack pnpm@9.0.0")
		wantText(f.T, output, "pnpm ran")
	})
}
