package hosted

import (
	"context"
	"errors"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"proofmill/forge"
	"proofmill/forge/ratelimit"
)

// Account is the transport for the calls that share one rate limit.
type Account struct {
	Key           string
	Budget        ratelimit.Budget
	WriteInterval time.Duration
	Cache         *Cache
	// Landmark is an address that the forge answers whenever it is reachable.
	Landmark string

	remaining atomic.Pointer[int]
	// strikes counts consecutive rate limits that named no wait.
	strikes atomic.Int32
}

// Remaining is the quota that the forge last reported, if any.
func (a *Account) Remaining() (calls int, known bool) {
	if remaining := a.remaining.Load(); remaining != nil {
		return *remaining, true
	}
	return 0, false
}

// RoundTrip waits its turn, and turns every status from 400 up into an error.
func (a *Account) RoundTrip(req *http.Request) (*http.Response, error) {
	if err := a.await(req); err != nil {
		return nil, err
	}
	if req.Method != http.MethodGet {
		if err := forge.Fence(req.Context()); err != nil {
			return nil, err
		}
	}
	got, err := a.Cache.exchange(a.Key, req)
	if err != nil {
		return nil, err
	}
	if got.isPage() {
		return nil, notTheForge(got.status)
	}
	reset := a.readQuota(got.header)
	if got.status < http.StatusBadRequest {
		a.strikes.Store(0)
		if reset > 0 {
			a.Budget.Pause(req.Context(), a.Key, reset)
		}
		return got.response(req), nil
	}
	refusal := got.refusal()
	// The cause must not be a Refusal, which a caller might ignore.
	outage := &forge.UnavailableError{Cause: errors.New(refusal.Error())}
	outage.RetryAfter = a.limit(refusal, got.header, reset)
	if outage.RetryAfter > 0 {
		a.Budget.Pause(req.Context(), a.Key, outage.RetryAfter)
		return nil, outage
	}
	if got.status >= http.StatusInternalServerError || got.status == http.StatusRequestTimeout {
		return nil, outage
	}
	return nil, a.weigh(req, got, refusal)
}

func (a *Account) await(req *http.Request) error {
	interval := a.WriteInterval
	if req.Method == http.MethodGet {
		interval = 0
	}
	// After a wait, look again: a pause may have begun meanwhile.
	for ; ; interval = 0 {
		wait := a.Budget.Reserve(req.Context(), a.Key, interval)
		if wait <= 0 {
			return nil
		}
		if wait > ratelimit.Patience {
			return &forge.UnavailableError{RetryAfter: wait, Cause: errors.New("its rate limit is used up")}
		}
		select {
		case <-time.After(wait):
		case <-req.Context().Done():
			return context.Cause(req.Context())
		}
	}
}

// readQuota returns the time until the quota is renewed, if it is used up.
func (a *Account) readQuota(header http.Header) time.Duration {
	remaining, err := strconv.Atoi(header.Get("X-Ratelimit-Remaining"))
	if err != nil {
		return 0
	}
	a.remaining.Store(&remaining)
	reset, err := strconv.ParseInt(header.Get("X-Ratelimit-Reset"), 10, 64)
	if remaining > 0 || err != nil {
		return 0
	}
	return min(max(time.Unix(reset, 0).Sub(Clock(header)), time.Second), time.Hour)
}

// limit returns the wait that a rate limit calls for, or 0 for another refusal.
func (a *Account) limit(refusal *Refusal, header http.Header, reset time.Duration) time.Duration {
	if seconds, err := strconv.Atoi(header.Get("Retry-After")); err == nil {
		return time.Duration(min(max(seconds, 1), 3600)) * time.Second
	}
	if refusal.Status != http.StatusForbidden && refusal.Status != http.StatusTooManyRequests {
		return 0
	}
	message := strings.ToLower(refusal.Message)
	switch {
	case reset > 0:
		return reset
	case refusal.Status == http.StatusTooManyRequests || strings.Contains(message, "rate limit") || strings.Contains(message, "abuse"):
		return time.Minute << min(a.strikes.Add(1)-1, 5)
	}
	return 0
}

// Clock is the forge's time when it answered, which may differ from this machine's.
func Clock(header http.Header) time.Time {
	if now, err := http.ParseTime(header.Get("Date")); err == nil {
		return now
	}
	return time.Now()
}
