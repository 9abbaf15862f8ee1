package hosted_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"proofmill/forge"
	"proofmill/forge/hosted"
	"proofmill/forge/ratelimit"
)

// server is a forge with one account. Its landmark always answers.
type server struct {
	*testing.T
	account *hosted.Account
	url     string
	calls   atomic.Int32
}

func serve(t *testing.T, handler http.HandlerFunc) *server {
	s := &server{T: t}
	listener := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/landmark" {
			s.calls.Add(1)
			handler(w, r)
		}
	}))
	t.Cleanup(listener.Close)
	s.url = listener.URL
	s.account = &hosted.Account{Key: "bot", Budget: &ratelimit.Memory{}, Cache: &hosted.Cache{}, Landmark: s.url + "/landmark"}
	return s
}

func (s *server) call(ctx context.Context, method string) (string, error) {
	req, err := http.NewRequestWithContext(ctx, method, s.url+"/thing", nil)
	if err != nil {
		s.Fatal(err)
	}
	resp, err := hosted.Client(s.account).Do(req)
	if err != nil {
		return "", err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	return string(body), err
}

// answer takes headers as names and values in turn.
func answer(status int, body string, headers ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for header := range slices.Chunk(headers, 2) {
			w.Header().Set(header[0], header[1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func inOwnWords(message string) string {
	return fmt.Sprintf(`{"message": %q, "documentation_url": "https://forge.example/docs"}`, message)
}

// meaning is what a caller makes of an error.
func meaning(err error) string {
	outage, isOutage := errors.AsType[*forge.UnavailableError](err)
	switch {
	case err == nil:
		return "done"
	case isOutage && outage.RetryAfter > 0:
		return "wait " + outage.RetryAfter.String()
	case isOutage:
		return "outage"
	case errors.Is(err, forge.ErrGone):
		return "gone"
	}
	return "refused"
}

func TestWhatAnAnswerMeans(t *testing.T) {
	// The forge's clock is far from ours.
	const date, inFiveMinutes = "Thu, 01 Jan 1970 00:00:00 GMT", "300"
	for _, tc := range []struct {
		name    string
		handler http.HandlerFunc
		want    string
	}{
		{"success", answer(200, "{}"), "done"},
		{"a page of maintenance", answer(200, "<html>Back soon</html>"), "outage"},
		{"an answer cut short", answer(200, "{", "Content-Length", "100"), "outage"},
		{"a server's error", answer(502, ""), "outage"},
		{"a time-out", answer(408, inOwnWords("Slow")), "outage"},
		{"the forge's own not found", answer(404, inOwnWords("Not Found")), "gone"},
		{"a deleted issue", answer(410, inOwnWords("Deleted")), "gone"},
		{"a route that an older server lacks", answer(404, "404 page not found"), "refused"},
		{"a lack of rights", answer(403, inOwnWords("Forbidden")), "refused"},
		{"a proxy's refusal", answer(403, "<html>Blocked</html>"), "outage"},
		{"an archived repository", answer(403, inOwnWords("Repository was archived")), "outage"},
		{"invalid input that mentions an archive", answer(422, inOwnWords("No branch archived-work")), "refused"},
		{"a named wait", answer(403, inOwnWords("Slow down"), "Retry-After", "90"), "wait 1m30s"},
		{"a wait of days", answer(429, "", "Retry-After", "999999"), "wait 1h0m0s"},
		{"a limit that names no wait", answer(403, inOwnWords("Secondary rate limit")), "wait 1m0s"},
		{"a quota used up", answer(403, "", "Date", date, "X-Ratelimit-Remaining", "0", "X-Ratelimit-Reset", inFiveMinutes), "wait 5m0s"},
	} {
		_, err := serve(t, tc.handler).call(t.Context(), http.MethodGet)
		if got := meaning(err); got != tc.want {
			t.Errorf("%s: got %s (%v), want %s", tc.name, got, err, tc.want)
		}
	}
}

func TestAGatewaysNotFoundCountsOnlyWhileTheForgeIsThere(t *testing.T) {
	s := serve(t, answer(404, `{"message": "no route"}`))
	if _, err := s.call(t.Context(), http.MethodGet); meaning(err) != "gone" {
		t.Errorf("with the landmark there: %v", err)
	}
	s.account.Landmark = s.url + "/unrouted"
	if _, err := s.call(t.Context(), http.MethodGet); meaning(err) != "outage" {
		t.Errorf("with the landmark missing too: %v", err)
	}
}

func TestARefusalNamesTheMissingPermission(t *testing.T) {
	s := serve(t, answer(403, inOwnWords("Not accessible"), "X-Accepted-Github-Permissions", "checks=write"))
	_, err := s.call(t.Context(), http.MethodPost)
	if !hosted.Refused(err, 403) || !strings.Contains(err.Error(), "Not accessible; grant the App checks=write") || hosted.Optional(err) != nil {
		t.Errorf("got %v", err)
	}
}

func TestALimitIsNotForgivenAndHoldsBackTheNextCall(t *testing.T) {
	s := serve(t, answer(403, inOwnWords("Slow down"), "Retry-After", "600", "X-Ratelimit-Remaining", "7"))
	for range 2 {
		_, err := s.call(t.Context(), http.MethodGet)
		outage, ok := errors.AsType[*forge.UnavailableError](hosted.Optional(err))
		if !ok || outage.RetryAfter < time.Minute {
			t.Errorf("got %v", err)
		}
	}
	if remaining, _ := s.account.Remaining(); s.calls.Load() != 1 || remaining != 7 {
		t.Errorf("%d calls were sent, and %d remain", s.calls.Load(), remaining)
	}
}

func TestAFencedWorkerMayReadButNotWrite(t *testing.T) {
	s := serve(t, answer(200, "{}"))
	lost := errors.New("the lease is lost")
	ctx := forge.WithFence(t.Context(), func(context.Context) error { return lost })
	_, readErr := s.call(ctx, http.MethodGet)
	_, writeErr := s.call(ctx, http.MethodPost)
	if readErr != nil || !errors.Is(writeErr, lost) || s.calls.Load() != 1 {
		t.Errorf("read: %v; write: %v; %d calls were sent", readErr, writeErr, s.calls.Load())
	}
}

func TestARedirectKeepsItsHostAndMethod(t *testing.T) {
	elsewhere := serve(t, answer(200, "{}"))
	for _, tc := range []struct {
		name, method string
		status       int
		to, want     string
	}{
		{"a renamed repository is read", http.MethodGet, 301, "/moved", "done"},
		{"a write that stays one", http.MethodPost, 307, "/moved", "done"},
		{"a write that would become a read for good", http.MethodPost, 301, "/moved", "gone"},
		{"a write that would become a read for now", http.MethodPost, 302, "/moved", "outage"},
		{"a loop", http.MethodGet, 302, "/thing", "refused"},
		{"another server", http.MethodGet, 302, elsewhere.url, "refused"},
	} {
		s := serve(t, func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/thing" {
				answer(tc.status, "", "Location", tc.to)(w, r)
			}
		})
		if _, err := s.call(t.Context(), tc.method); meaning(err) != tc.want {
			t.Errorf("%s: got %s (%v), want %s", tc.name, meaning(err), err, tc.want)
		}
	}
	if elsewhere.calls.Load() != 0 {
		t.Error("the other server was called, and would have been sent the token")
	}
}

func TestOnlyARepeatedReadOfTheSameAccountIsRevalidated(t *testing.T) {
	var unchanged atomic.Int32
	s := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("If-None-Match") == `"1"` {
			unchanged.Add(1)
			w.WriteHeader(http.StatusNotModified)
			return
		}
		answer(200, "[1]", "Etag", `"1"`)(w, r)
	})
	repeated := hosted.Repeated(t.Context())
	for _, step := range []struct {
		name, account string
		ctx           context.Context
		want          int32
	}{
		{"the first read", "bot", repeated, 0},
		{"a read that is not marked", "bot", t.Context(), 0},
		{"another account's", "other", repeated, 0},
		{"the same read again", "bot", repeated, 1},
	} {
		s.account.Key = step.account
		body, err := s.call(step.ctx, http.MethodGet)
		if err != nil || body != "[1]" || unchanged.Load() != step.want {
			t.Errorf("%s: got %q, %v, after %d revalidations", step.name, body, err, unchanged.Load())
		}
	}
}
