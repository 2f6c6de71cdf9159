package transport

import (
	"context"
	"net/http"
	"time"
)

// Clock is what the policy waits on, and tells the time by.
type Clock interface {
	Now() time.Time
	Sleep(ctx context.Context, d time.Duration) error
}

// WallClock is real time.
type WallClock struct{}

// Now returns the time.
func (WallClock) Now() time.Time { return time.Now() }

// Sleep waits for d, or until ctx ends.
func (WallClock) Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (p *Policy) noteDate(header http.Header) {
	if date, err := http.ParseTime(header.Get("Date")); err == nil {
		p.skew.Store(int64(time.Until(date)))
	}
}

// ForgeTime turns a time on this machine's clock into one on the forge's, which its replies tell to the second.
func (p *Policy) ForgeTime(local time.Time) time.Time { return local.Add(time.Duration(p.skew.Load())) }
