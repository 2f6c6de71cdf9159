package forges

import (
	"cmp"
	"compress/gzip"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"strings"
	"time"

	"tatara/internal/dev/standin/forges/gitstore"
)

// call is a request in progress.
type call struct {
	Request
	s    *Server
	http *http.Request
	body []byte
	// account is the zero Account when the token is missing or unknown.
	account Account
	fault   Fault
	// header is added to whatever reply the call gets.
	header http.Header

	// A REST route fills these in.
	params map[string]string
	repo   *Repo
}

type reply struct {
	status int
	header http.Header
	body   []byte
}

func rawJSON(status int, body []byte) reply {
	return reply{status, http.Header{"Content-Type": {"application/json; charset=utf-8"}}, body}
}

func jsonReply(status int, value any) reply { return rawJSON(status, must(json.Marshal(value))) }

// failure is an error in the shape that both forges use.
func failure(status int, message string) reply {
	return jsonReply(status, struct {
		Message string `json:"message"`
	}{message})
}

func statusFailure(status int) reply { return failure(status, http.StatusText(status)) }

func textReply(status int, text string) reply {
	return reply{status, http.Header{"Content-Type": {"text/plain; charset=utf-8"}}, []byte(text)}
}

func redirect(status int, location string) reply {
	return statusFailure(status).with("Location", location)
}

func (r reply) with(name, value string) reply {
	r.header.Set(name, value)
	return r
}

func (s *Server) serveHTTP(w http.ResponseWriter, req *http.Request) {
	c := s.newCall(req)
	path, inside := strings.CutPrefix(c.Path, s.opts.Subpath)
	c.Path = path
	_, endpoint, isGit := cutGitPath(path)
	switch {
	case !inside:
		c.Protocol = REST
		c.serve(w, func() reply {
			return textReply(http.StatusNotFound, "This host serves nothing outside "+s.opts.Subpath)
		})
	case isGit && (endpoint == receivePack || req.URL.Query().Get("service") == receivePack):
		c.Protocol, c.Branches = GitPush, gitstore.PushedBranches(c.body)
		c.Write = len(c.Branches) > 0
		c.serve(w, c.git)
	case isGit:
		c.Protocol, c.Depth = GitFetch, gitstore.Depth(c.body)
		c.serve(w, c.git)
	case path == "/api/graphql":
		c.Protocol, c.Body = GraphQL, string(c.body)
		c.serve(w, c.graphql)
	default:
		c.Protocol, c.Body = REST, string(c.body)
		c.Write = req.Method != http.MethodGet && req.Method != http.MethodHead
		c.serve(w, c.rest)
	}
}

func (s *Server) newCall(req *http.Request) *call {
	c := &call{s: s, http: req, header: http.Header{}, body: readBody(req)}
	c.Method, c.Path, c.Query, c.Token = req.Method, req.URL.EscapedPath(), req.URL.RawQuery, credential(req)
	defer s.rlock()()
	c.account = s.tokens[c.Token]
	c.Login = c.account.Login
	return c
}

// readBody gives up on a request that arrives in part, as when its sender is killed.
func readBody(req *http.Request) []byte {
	var body io.Reader = req.Body
	if req.Header.Get("Content-Encoding") == "gzip" {
		unzipped, err := gzip.NewReader(body)
		if err != nil {
			panic(http.ErrAbortHandler)
		}
		body = unzipped
	}
	content, err := io.ReadAll(body)
	if err != nil {
		panic(http.ErrAbortHandler)
	}
	return content
}

func credential(req *http.Request) string {
	if _, password, ok := req.BasicAuth(); ok {
		return password
	}
	_, token, _ := strings.Cut(req.Header.Get("Authorization"), " ")
	return cmp.Or(token, req.Header.Get("Private-Token"), req.Header.Get("Job-Token"))
}

// serve logs the call, applies its fault and its latency, and sends the reply.
func (c *call) serve(w http.ResponseWriter, handle func() reply) {
	hook, leave := c.s.traffic.arrive(&c.Request)
	defer leave()
	if hook != nil {
		c.fault = hook(c.Request)
	}
	r := c.outcome(handle)
	if c.isAPI() {
		c.wait(min(c.latency(), c.timeLimit()))
	}
	if c.fault.Then != nil {
		c.fault.Then()
	}
	if c.fault.Drop {
		panic(http.ErrAbortHandler)
	}
	// The log must be complete by the time that the client has its reply.
	c.Status = r.status
	leave()
	w.Header().Set("Date", c.s.clock().UTC().Format(http.TimeFormat))
	maps.Copy(w.Header(), c.header)
	maps.Copy(w.Header(), r.header)
	for name, values := range c.fault.Header {
		w.Header()[http.CanonicalHeaderKey(name)] = values
	}
	w.WriteHeader(r.status)
	_, _ = w.Write(r.body)
}

func (c *call) outcome(handle func() reply) reply {
	f := c.fault
	if f.Status == 0 && !f.Drop && !f.RateLimit {
		return handle()
	}
	if f.After {
		handle()
	}
	switch {
	case f.RateLimit:
		return c.s.dialect.rateLimited(c, time.Now())
	case f.Body != "":
		return rawJSON(f.Status, []byte(f.Body))
	}
	return statusFailure(f.Status)
}

func (c *call) latency() time.Duration {
	return c.s.opts.Latency + time.Duration(c.Items)*c.s.opts.ItemLatency
}

func (c *call) timeLimit() time.Duration { return cmp.Or(c.s.opts.TimeLimit, c.s.dialect.timeLimit) }

func (c *call) wait(d time.Duration) {
	if d <= 0 {
		return
	}
	select {
	case <-time.After(d):
	case <-c.http.Context().Done():
	}
}
