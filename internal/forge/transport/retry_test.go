package transport

import (
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"tatara/internal/forge"
)

var backoff = []time.Duration{200 * time.Millisecond, 400 * time.Millisecond, 800 * time.Millisecond}

var lostReplies = map[string]http.HandlerFunc{
	"500":            reply(500, ""),
	"502":            reply(502, "<html>Bad gateway</html>"),
	"503":            reply(503, ""),
	"dropped":        drop,
	"short body":     reply(200, `{"a":`, "Content-Length", "100"),
	"truncated JSON": reply(200, `{"a":`),
	"empty body":     reply(200, ""),
	"a sign-in page": reply(200, "<html>Sign in</html>"),
}

func TestReadsAreRetried(t *testing.T) {
	for name, fault := range lostReplies {
		for _, request := range []string{read, query} {
			t.Run(name+" "+request, func(t *testing.T) {
				r := newRig(t, fault, fault, ok)
				if body, err := r.do(t.Context(), request); err != nil || body != "{}" || !slices.Equal(r.clock.Slept(), backoff[:2]) {
					t.Errorf("got %q, %v after waits of %v", body, err, r.clock.Slept())
				}
				r = newRig(t, fault)
				_, err := r.do(t.Context(), request)
				if err == nil || errors.Is(err, forge.ErrUnclear) || strings.Contains(err.Error(), "<html>") || !slices.Equal(r.clock.Slept(), backoff) {
					t.Errorf("got %v after waits of %v", err, r.clock.Slept())
				}
			})
		}
	}
}

func TestWritesThatMayHaveHappenedAreNotRepeated(t *testing.T) {
	for name, fault := range lostReplies {
		r := newRig(t, ok, fault, ok)
		// The first request leaves a connection to reuse, on which net/http is readier to retry by itself.
		_, first := r.do(t.Context(), read)
		if _, err := r.do(t.Context(), write); first != nil || !errors.Is(err, forge.ErrUnclear) || r.requests.Load() != 2 {
			t.Errorf("%s: got %v, %v after %d requests", name, first, err, r.requests.Load())
		}
	}
}

func TestRateLimitsAreWaitedOut(t *testing.T) {
	var now time.Time
	reset := func(status int, body, prefix string) http.HandlerFunc {
		return func(w http.ResponseWriter, req *http.Request) {
			reply(status, body, prefix+"Remaining", "0", prefix+"Reset", strconv.FormatInt(now.Unix()+30, 10))(w, req)
		}
	}
	date := func(w http.ResponseWriter, req *http.Request) {
		reply(429, "", "Retry-After", now.Add(9*time.Second).UTC().Format(http.TimeFormat))(w, req)
	}
	for _, test := range []struct {
		name, request string
		limit         http.HandlerFunc
		want          time.Duration
	}{
		{"Retry-After", write, reply(429, "", "Retry-After", "7"), 7 * time.Second},
		{"Retry-After as a date", read, date, 9 * time.Second},
		{"Retry-After of zero", read, reply(429, "", "Retry-After", "0"), firstBackoff},
		{"a 403 with only Retry-After", write, reply(403, "", "Retry-After", "3"), 3 * time.Second},
		{"a secondary limit with no time", write, reply(403, `{"message":"You have exceeded a secondary rate limit."}`), time.Minute},
		{"GitHub's quota", write, reset(403, "", "X-RateLimit-"), 31 * time.Second},
		{"GitLab's quota", read, reset(429, "", "RateLimit-"), 31 * time.Second},
		{"inside a 200", query, reset(200, `{"errors":[{"type":"RATE_LIMITED"}]}`, "X-RateLimit-"), 31 * time.Second},
		{"a 503 with Retry-After", read, reply(503, "", "Retry-After", "5"), 5 * time.Second},
	} {
		echo := func(w http.ResponseWriter, req *http.Request) {
			sent, _ := io.ReadAll(req.Body)
			reply(200, "["+string(sent)+"]")(w, req)
		}
		r := newRig(t, test.limit, echo)
		now = r.clock.Now()
		body, err := r.do(t.Context(), test.request)
		if err != nil || !slices.Equal(r.clock.Slept(), []time.Duration{test.want}) || strings.Contains(body, "sent") == (test.request == read) {
			t.Errorf("%s: got %q, %v after waits of %v", test.name, body, err, r.clock.Slept())
		}
	}
}

func TestDataThatSpeaksOfRateLimitsIsNone(t *testing.T) {
	r := newRig(t, reply(200, `{"data":{"title":"RATE_LIMITED: rate limit"}}`, "X-RateLimit-Remaining", "0", "X-RateLimit-Reset", "4000000000"))
	if _, err := r.do(t.Context(), query); err != nil || r.requests.Load() != 1 {
		t.Errorf("got %v after %d requests", err, r.requests.Load())
	}
}

func TestWaitingIsCapped(t *testing.T) {
	for seconds, waits := range map[int]int{3600: 0, 50: 2, 1: limitWaits} {
		r := newRig(t, reply(429, "", "Retry-After", strconv.Itoa(seconds)))
		_, err := r.do(t.Context(), write)
		at := r.clock.Now().Add(time.Duration(seconds) * time.Second).UTC().Format("15:04:05")
		if err == nil || errors.Is(err, forge.ErrUnclear) || !strings.Contains(err.Error(), at) || len(r.clock.Slept()) != waits {
			t.Errorf("Retry-After %d: got %v after waits of %v", seconds, err, r.clock.Slept())
		}
	}
}

func TestAQueryThatCanShrinkIsNotRepeated(t *testing.T) {
	for _, test := range []struct {
		fault http.HandlerFunc
		heavy bool
	}{
		{reply(502, ""), true},
		{reply(504, ""), true},
		{reply(503, `{"errors":[{"message":"Request timed out."}]}`), true},
		{reply(503, ""), false},
		{drop, false},
	} {
		_, err := newRig(t, test.fault, ok).do(WithShrink(t.Context(), true), query)
		if errors.Is(err, ErrTooHeavy) != test.heavy || (err != nil) != test.heavy {
			t.Errorf("got %v, want heavy to be %t", err, test.heavy)
		}
	}
}

func TestSilenceTimesOut(t *testing.T) {
	r := newRig(t, hang)
	r.timeout = 20 * time.Millisecond
	if _, err := r.do(t.Context(), read); err == nil || !strings.Contains(err.Error(), "no reply") {
		t.Errorf("a read: got %v", err)
	}
	if _, err := r.do(t.Context(), write); !errors.Is(err, forge.ErrUnclear) {
		t.Errorf("a write: got %v", err)
	}
}

func TestCancellingStopsAtOnce(t *testing.T) {
	for request, want := range map[string]error{read: context.Canceled, write: forge.ErrUnclear} {
		ctx, cancel := context.WithCancel(t.Context())
		r := newRig(t, func(w http.ResponseWriter, req *http.Request) {
			cancel()
			hang(w, req)
		})
		if _, err := r.do(ctx, request); !errors.Is(err, want) || len(r.clock.Slept()) > 0 {
			t.Errorf("%s: got %v after waits of %v", request, err, r.clock.Slept())
		}
	}
}

func TestAWriteThatNeverLeftIsNotUnclear(t *testing.T) {
	r := newRig(t, ok)
	r.server.Close()
	_, err := r.do(t.Context(), write)
	if err == nil || errors.Is(err, forge.ErrUnclear) || !strings.Contains(err.Error(), "can't be reached") || !slices.Equal(r.clock.Slept(), backoff) {
		t.Errorf("got %v after waits of %v", err, r.clock.Slept())
	}
}

func TestOnlyWritesAreSpacedOut(t *testing.T) {
	r := newRig(t, ok)
	r.WriteGap = time.Second
	var group sync.WaitGroup
	for _, request := range []string{write, read, write, query, write} {
		group.Go(func() {
			if _, err := r.do(t.Context(), request); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	if !slices.Equal(r.clock.Slept(), []time.Duration{time.Second, time.Second}) {
		t.Errorf("waited %v", r.clock.Slept())
	}
}

func TestEightRequestsAtOnceOnEightConnections(t *testing.T) {
	var (
		connections sync.Map
		arrived     atomic.Int64
	)
	full := make(chan struct{})
	r := newRig(t, func(w http.ResponseWriter, req *http.Request) {
		connections.Store(req.RemoteAddr, true)
		if arrived.Add(1) == Slots {
			close(full)
		}
		<-full
		ok(w, req)
	})
	var group sync.WaitGroup
	for range 5 * Slots {
		group.Go(func() { _, _ = r.do(t.Context(), read) })
	}
	group.Wait()
	count := 0
	for range connections.Range {
		count++
	}
	if count != Slots || arrived.Load() != 5*Slots {
		t.Errorf("%d requests came over %d connections", arrived.Load(), count)
	}
}
