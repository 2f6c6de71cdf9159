// Package transport is the one HTTP policy for both forges: who gets the token,
// how many requests run at once, and what is tried again after which wait.
package transport

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"tatara/internal/fault"
	"tatara/internal/forge"
)

// Slots is how many requests are under way at once on one forge.
const Slots = 8

const (
	// A read is sent four times, with 200, 400 and 800 ms in between.
	retries      = 3
	firstBackoff = 200 * time.Millisecond
	// A rate-limited request waits at most limitWaits times, and maxWait in all.
	limitWaits = 5
	maxWait    = 2 * time.Minute
	longWait   = 5 * time.Second
	// GitLab gives a query 30 s and GitHub 10 s, so their own verdict comes first.
	requestTimeout = 45 * time.Second
	connectTimeout = 5 * time.Second
)

// Config describes one forge's API.
type Config struct {
	// API is any address on the scheme, host and port that may see the token.
	API   *url.URL
	Token string
	// WriteGap is the pause between one write's reply and the next write.
	WriteGap time.Duration
	// QueryTime, when set, is how long GraphQL queries may take in any minute, all added up.
	QueryTime time.Duration
	Clock     Clock
	// OnWait, when set, is told of long waits, which would otherwise look like a hang.
	OnWait func(notice string)
}

// Policy is an http.RoundTripper. It turns every refusal into an *Error, so that
// neither client library gets to retry, to wait, or to quote an HTML page.
type Policy struct {
	Config
	base    http.RoundTripper
	timeout time.Duration
	slots   chan struct{}
	pace    pace
	// lastWrite is a lock that holds the time at which the previous write ended.
	lastWrite chan time.Time
	// lastNotice is a Unix time; it keeps eight waiting requests to one notice.
	lastNotice atomic.Int64
	// skew is how far the forge's clock was ahead of this machine's at its last reply.
	skew atomic.Int64
}

// New returns the policy for one forge.
func New(config Config) *Policy {
	p := &Policy{
		Config: config,
		base: &http.Transport{
			Proxy:               http.ProxyFromEnvironment,
			DialContext:         (&net.Dialer{Timeout: connectTimeout}).DialContext,
			ForceAttemptHTTP2:   true,
			MaxIdleConnsPerHost: Slots,
			// Servers drop idle connections after a minute or so, and a write sent on one is unclear.
			IdleConnTimeout: 30 * time.Second,
		},
		timeout:   requestTimeout,
		slots:     make(chan struct{}, Slots),
		pace:      pace{allowance: config.QueryTime},
		lastWrite: make(chan time.Time, 1),
	}
	p.lastWrite <- time.Time{}
	return p
}

// ParseRoot checks a forge's web root.
func ParseRoot(host forge.Host) (*url.URL, error) {
	root, err := url.Parse(strings.TrimRight(host.URL, "/"))
	if err != nil || root.Host == "" || root.User != nil || root.Scheme != "https" && root.Scheme != "http" {
		return nil, fmt.Errorf("the %s address must have the form https://host[:port][/path]", host.Kind)
	}
	return root, nil
}

// RoundTrip returns a success or a safe redirect, with its whole body read.
func (p *Policy) RoundTrip(req *http.Request) (*http.Response, error) {
	call, err := p.newCall(req)
	if err != nil {
		return nil, err
	}
	ctx := req.Context()
	if call.write && p.WriteGap > 0 {
		select {
		case last := <-p.lastWrite:
			defer func() { p.lastWrite <- p.Clock.Now() }()
			if wait := last.Add(p.WriteGap).Sub(p.Clock.Now()); wait > 0 {
				if err := p.Clock.Sleep(ctx, wait); err != nil {
					return nil, err
				}
			}
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	// A request keeps its slot while it waits, which holds the others back from a limited forge.
	select {
	case p.slots <- struct{}{}:
		defer func() { <-p.slots }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	return p.persist(ctx, call)
}

// persist sends a call until it succeeds or may not be sent again.
func (p *Policy) persist(ctx context.Context, call *call) (*http.Response, error) {
	var failures, limits int
	var waited time.Duration
	for {
		if err := p.awaitTurn(ctx, call); err != nil {
			return nil, err
		}
		began := p.Clock.Now()
		resp, failure := p.bookedAttempt(ctx, call)
		if failure == nil {
			return resp, nil
		}
		wait := failure.wait
		took := p.Clock.Now().Sub(began)
		if failure.outcome != limited {
			waited += took
		}
		switch {
		case failure.outcome == lost && call.write:
			return nil, failure.as(forge.ErrUnclear)
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case failure.outcome == refused || call.public:
			return nil, failure
		case failure.outcome == limited:
			limits++
			if limits > limitWaits || waited+wait > maxWait {
				failure.Message = fmt.Sprintf("rate limit reached; it resets in %s, at %s",
					wait.Round(time.Second), p.Clock.Now().Add(wait).UTC().Format("15:04:05 UTC"))
				return nil, failure
			}
		case failure.heavy && call.query && CanShrink(ctx):
			return nil, failure.as(ErrTooHeavy)
		default:
			if failures == retries || waited+wait > maxWait {
				return nil, failure
			}
			wait = max(wait, firstBackoff<<failures)
			failures++
		}
		waited += wait
		if took+wait >= longWait {
			p.notify(failure.cause(), wait)
		}
		if err := p.Clock.Sleep(ctx, wait); err != nil {
			return nil, err
		}
	}
}

func (p *Policy) notify(cause string, wait time.Duration) {
	now := p.Clock.Now().Unix()
	last := p.lastNotice.Load()
	if p.OnWait == nil || now-last < int64(longWait.Seconds()) {
		return
	}
	if p.lastNotice.CompareAndSwap(last, now) {
		p.OnWait(fmt.Sprintf("%s: %s; trying again in %s", p.API.Host, cause, wait.Round(time.Second)))
	}
}

// ErrTooHeavy says that a query timed out or broke a limit, and that a smaller one may not.
var ErrTooHeavy = fault.Passing.Errorf("the query was too heavy")

type (
	shrinkKey  struct{}
	excerptKey struct{}
	publicKey  struct{}
)

// WithShrink says whether the caller can ask for less. If so, a GraphQL query
// that times out fails with ErrTooHeavy and is not repeated.
func WithShrink(ctx context.Context, can bool) context.Context {
	return context.WithValue(ctx, shrinkKey{}, can)
}

// CanShrink returns what WithShrink was told.
func CanShrink(ctx context.Context) bool {
	can, _ := ctx.Value(shrinkKey{}).(bool)
	return can
}

// AsPublic marks a request that asks what anyone may see. It carries no token and is
// tried once, since the limits on such requests are shared by all on the same address.
func AsPublic(ctx context.Context) context.Context {
	return context.WithValue(ctx, publicKey{}, true)
}

// Excerpt reads a text of any length, and returns the part of it to keep.
type Excerpt func(text io.Reader) (string, error)

// WithExcerpt marks a request for plain text, of which only an excerpt is kept.
func WithExcerpt(ctx context.Context, excerpt Excerpt) context.Context {
	return context.WithValue(ctx, excerptKey{}, excerpt)
}
