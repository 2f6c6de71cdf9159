package transport

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"

	"tatara/internal/forge"
)

const (
	userAgent    = "tatara"
	maxReplySize = 128 << 20
)

// call is a request in a form that can be sent more than once.
type call struct {
	req  *http.Request
	body []byte
	// query is a GraphQL request. tatara's one mutation does no harm when repeated, so it counts as a read.
	query, write bool
	// trusted requests carry the token.
	trusted, public bool
	excerpt         Excerpt
}

func (p *Policy) newCall(req *http.Request) (*call, error) {
	c := &call{req: req, public: req.Context().Value(publicKey{}) != nil}
	c.trusted = !c.public && p.trusts(req)
	c.query = req.Method == http.MethodPost && strings.HasSuffix(req.URL.Path, "/graphql")
	c.write = req.Method != http.MethodGet && req.Method != http.MethodHead && !c.query
	c.excerpt, _ = req.Context().Value(excerptKey{}).(Excerpt)
	if req.Body == nil {
		return c, nil
	}
	defer req.Body.Close()
	var err error
	c.body, err = io.ReadAll(req.Body)
	return c, err
}

// trusts reports whether a request, and every redirect that led to it, is on the forge's own origin.
func (p *Policy) trusts(req *http.Request) bool {
	for origin(req.URL) == origin(p.API) {
		if req.Response == nil {
			return true
		}
		req = req.Response.Request
	}
	return false
}

func origin(u *url.URL) string {
	port := "443"
	if u.Scheme == "http" {
		port = "80"
	}
	return u.Scheme + "://" + net.JoinHostPort(strings.ToLower(u.Hostname()), cmp.Or(u.Port(), port))
}

// attempt sends a call once.
func (p *Policy) attempt(ctx context.Context, c *call) (*http.Response, *Error) {
	ctx, cancel := context.WithTimeout(ctx, p.timeout)
	defer cancel()
	req := c.req.Clone(ctx)
	req.Header.Set("User-Agent", userAgent)
	if c.trusted && p.Token != "" {
		req.Header.Set("Authorization", "Bearer "+p.Token)
	}
	req.Body = nil
	req.GetBody = nil
	req.ContentLength = int64(len(c.body))
	if len(c.body) > 0 {
		req.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(c.body)), nil }
		req.Body, _ = req.GetBody()
	}
	resp, err := p.base.RoundTrip(req)
	if err != nil {
		return nil, p.broken(c, err)
	}
	if c.trusted {
		p.noteDate(resp.Header)
	}
	body, err := c.read(resp.Body)
	resp.Body.Close()
	// A refusal stands even when its explanation was cut short.
	if err != nil && resp.StatusCode < http.StatusMultipleChoices {
		return nil, p.broken(c, err)
	}
	if failure := p.judge(c, resp, body); failure != nil {
		return nil, failure
	}
	// With this header go-github refuses requests by itself, and on Enterprise
	// Server it charges GraphQL's quota to REST.
	resp.Header.Del("X-RateLimit-Reset")
	resp.Body = io.NopCloser(bytes.NewReader(body))
	resp.ContentLength = int64(len(body))
	resp.Request = c.req
	return resp, nil
}

func (c *call) read(body io.Reader) ([]byte, error) {
	if c.excerpt == nil {
		return io.ReadAll(io.LimitReader(body, maxReplySize))
	}
	kept, err := c.excerpt(body)
	return []byte(kept), err
}

// broken describes a request that got no whole reply.
func (p *Policy) broken(c *call, err error) *Error {
	host := c.req.URL.Host
	failure := &Error{outcome: lost, Message: fmt.Sprintf("the connection to %s broke: %v", host, err)}
	op, _ := errors.AsType[*net.OpError](err)
	_, badCertificate := errors.AsType[*tls.CertificateVerificationError](err)
	_, notTLS := errors.AsType[tls.RecordHeaderError](err)
	switch {
	case badCertificate || notTLS:
		failure.outcome = refused
		failure.Message = fmt.Sprintf("no secure connection to %s: %v", host, err)
	case op != nil && (op.Op == "dial" || op.Op == "proxyconnect"):
		failure.outcome = unsent
		failure.Message = fmt.Sprintf("%s can't be reached: %v", host, op.Err)
	case errors.Is(err, context.DeadlineExceeded):
		failure.Message = fmt.Sprintf("no reply from %s within %s", host, p.timeout)
	}
	failure.Message = p.Clean(failure.Message)
	return failure
}

// judge returns nil for a reply that the client library may have.
func (p *Policy) judge(c *call, resp *http.Response, body []byte) *Error {
	status := resp.StatusCode
	if wait, is := rateLimit(c, resp, body, p.Clock.Now()); is {
		return &Error{Status: status, outcome: limited, wait: wait}
	}
	if status < http.StatusMultipleChoices {
		if c.excerpt != nil || status == http.StatusNoContent || json.Valid(body) {
			return nil
		}
		return &Error{Status: status, outcome: lost, Message: "the reply from " + c.req.URL.Host + " is cut short or isn't JSON"}
	}
	if status < http.StatusBadRequest {
		return p.judgeRedirect(c, resp)
	}
	failure := &Error{Status: status, Message: p.Clean(explanation(body))}
	switch {
	case status >= http.StatusInternalServerError:
		failure.outcome = lost
		// A 503 is about the forge and not the query, unless it is GitLab's for a timeout.
		failure.heavy = status != http.StatusServiceUnavailable || strings.Contains(failure.Message, "timed out")
		failure.wait, _ = retryAfter(resp.Header, p.Clock.Now())
	case status == http.StatusUnauthorized && c.trusted:
		failure.kind = forge.ErrUnauthorized
	case status == http.StatusNotFound || status == http.StatusGone:
		failure.kind = forge.ErrNotFound
	}
	return failure
}

// judgeRedirect lets a GET go anywhere. Any other request is followed only on the
// forge's origin and with its method kept: as a GET it would seem to succeed.
func (p *Policy) judgeRedirect(c *call, resp *http.Response) *Error {
	failure := &Error{Status: resp.StatusCode}
	target, err := resp.Location()
	if err != nil {
		return failure
	}
	keepsMethod := resp.StatusCode == http.StatusTemporaryRedirect || resp.StatusCode == http.StatusPermanentRedirect
	if !c.write && !c.query || keepsMethod && origin(target) == origin(p.API) {
		return nil
	}
	failure.Message = p.Clean(fmt.Sprintf("moved to %s://%s%s; use the new address", target.Scheme, target.Host, target.Path))
	return failure
}
