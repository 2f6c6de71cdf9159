package transport

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"tatara/internal/forge/transport/clocktest"
)

const token = "dummy-forge-token"

// rig is a policy in front of a server that gives its replies in turn, and then repeats the last.
type rig struct {
	*Policy
	server   *httptest.Server
	clock    *clocktest.Clock
	requests atomic.Int64
}

func newRig(t *testing.T, replies ...http.HandlerFunc) *rig {
	r := &rig{clock: clocktest.New()}
	r.server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		replies[min(int(r.requests.Add(1)), len(replies))-1](w, req)
	}))
	t.Cleanup(r.server.Close)
	api, err := url.Parse(r.server.URL)
	if err != nil {
		t.Fatal(err)
	}
	r.Policy = New(Config{API: api, Token: token, Clock: r.clock})
	return r
}

const (
	read  = "GET /api/things"
	query = "POST /api/graphql"
	write = "POST /api/things"
)

func (r *rig) do(ctx context.Context, request string) (string, error) {
	method, path, _ := strings.Cut(request, " ")
	var body io.Reader
	if method != http.MethodGet {
		body = strings.NewReader(`{"sent":true}`)
	}
	req, err := http.NewRequestWithContext(ctx, method, r.server.URL+path, body)
	if err != nil {
		return "", err
	}
	resp, err := (&http.Client{Transport: r.Policy}).Do(req)
	if err != nil {
		return "", Describe(err, "asking")
	}
	defer resp.Body.Close()
	text, err := io.ReadAll(resp.Body)
	return string(text), err
}

// reply takes headers as names and values in turn.
func reply(status int, body string, headers ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for i := 0; i < len(headers); i += 2 {
			w.Header().Set(headers[i], headers[i+1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

var ok = reply(http.StatusOK, "{}")

func drop(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }

func hang(_ http.ResponseWriter, req *http.Request) {
	_, _ = io.Copy(io.Discard, req.Body)
	<-req.Context().Done()
}
