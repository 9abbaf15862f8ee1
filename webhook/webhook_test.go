package webhook_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"proofmill/forge"
	"proofmill/forge/github"
	"proofmill/internal/testkit/githubsim"
	"proofmill/internal/testkit/testenv"
	"proofmill/webhook"
)

const (
	secret   = "It's a Secret to Everybody"
	form     = "application/x-www-form-urlencoded"
	labelled = `{"action": "labeled", "label": {"name": "proofmill"}, "issue": {"number": 3}, "repository": {"id": 1}}`
	limit    = 25 << 20
)

func source(t testing.TB) webhook.Source {
	sim, err := githubsim.Start(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer sim.Close()
	app, err := github.New(sim.Forge(), nil)
	if err != nil {
		t.Fatal(err)
	}
	return app
}

func sign(key, body string) string {
	mac := hmac.New(sha256.New, []byte(key))
	mac.Write([]byte(body))
	return "sha256=" + hex.EncodeToString(mac.Sum(nil))
}

func delivery(event, body string) *http.Request {
	req := httptest.NewRequest(http.MethodPost, "/", strings.NewReader(body))
	req.Header.Set("X-GitHub-Event", event)
	req.Header.Set("X-GitHub-Delivery", "guid")
	req.Header.Set("X-Hub-Signature-256", sign(secret, body))
	return req
}

func with(req *http.Request, header, value string) *http.Request {
	req.Header.Set(header, value)
	return req
}

func asForm(event, body string) *http.Request {
	return with(delivery(event, "payload="+url.QueryEscape(body)), "Content-Type", form)
}

func chunked(req *http.Request) *http.Request {
	req.ContentLength = -1
	return req
}

func padded(size int) string { return labelled + strings.Repeat(" ", size-len(labelled)) }

func status(h http.Handler, req *http.Request) int {
	answer := httptest.NewRecorder()
	h.ServeHTTP(answer, req)
	return answer.Code
}

func discard(string, []forge.Event) error { return nil }

func TestAnswers(t *testing.T) {
	const signature, published = "X-Hub-Signature-256", "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"
	app := source(t)
	for name, tc := range map[string]struct {
		req  *http.Request
		want int
	}{
		"JSON":                           {delivery("issues", labelled), 202},
		"a form":                         {asForm("issues", labelled), 202},
		"JSON that is called a form":     {with(delivery("issues", labelled), "Content-Type", form), 202},
		"exactly what is held in memory": {delivery("issues", padded(64<<10)), 202},
		"exactly the limit":              {chunked(delivery("issues", padded(limit))), 202},
		"over the limit":                 {delivery("issues", padded(limit+1)), 413},
		"over the limit, unannounced":    {chunked(delivery("issues", padded(limit+1))), 413},
		"no signature":                   {with(delivery("issues", labelled), signature, ""), 401},
		"another secret":                 {with(delivery("issues", labelled), signature, sign("other", labelled)), 401},
		"GitHub's published test vector": {with(delivery("issues", "Hello, World!"), signature, published), 400},
		"cut short":                      {delivery("issues", labelled[:30]), 400},
		"not an object":                  {delivery("issues", "null"), 400},
		"a form without a payload":       {with(delivery("issues", "a=b"), "Content-Type", form), 400},
		"an unused event":                {delivery("sub_issues", `{"action": 1}`), 204},
		"a malformed unused event":       {delivery("sub_issues", "{"), 400},
		"another label":                  {delivery("issues", strings.Replace(labelled, "proofmill", "bug", 1)), 204},
	} {
		kept := false
		got := status(handler(app, secret, func(id string, events []forge.Event) error {
			kept = id == "guid" && len(events) == 1 && events[0].Number == 3
			return nil
		}), tc.req)
		if got != tc.want || kept != (tc.want == 202) {
			t.Errorf("%s: status %d, want %d; kept: %t", name, got, tc.want, kept)
		}
	}
}

func TestWhatIsNotStoredIsNotAccepted(t *testing.T) {
	h := handler(source(t), secret, func(string, []forge.Event) error { return errors.New("disk full") })
	if got := status(h, delivery("issues", labelled)); got != http.StatusServiceUnavailable {
		t.Errorf("status %d", got)
	}
}

func TestNoSecretAcceptsNothing(t *testing.T) {
	req := with(delivery("issues", labelled), "X-Hub-Signature-256", sign("", labelled))
	if got := status(handler(source(t), "", discard), req); got != http.StatusUnauthorized {
		t.Errorf("status %d", got)
	}
}

func TestALargeForgeryIsNotHeldInMemory(t *testing.T) {
	h, req := handler(source(t), secret, discard), chunked(delivery("issues", labelled))
	req.Body = io.NopCloser(strings.NewReader(padded(limit)))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	got := status(h, req)
	runtime.ReadMemStats(&after)
	if allocated := after.TotalAlloc - before.TotalAlloc; got != http.StatusUnauthorized || allocated > 1<<20 {
		t.Errorf("status %d after allocating %d bytes", got, allocated)
	}
}

func TestRecordedDeliveriesAreAccepted(t *testing.T) {
	files, _ := filepath.Glob(filepath.Join(testenv.Shared(t, "data/github-webhooks"), "*", "*.json"))
	if len(files) == 0 {
		t.Fatal("there are no recorded deliveries")
	}
	h := handler(source(t), secret, discard)
	for _, file := range files {
		body, err := os.ReadFile(file)
		if err != nil || !json.Valid(body) {
			t.Fatal(file, err)
		}
		event := filepath.Base(filepath.Dir(file))
		if plain, encoded := status(h, delivery(event, string(body))), status(h, asForm(event, string(body))); plain/100 != 2 || encoded != plain {
			t.Errorf("%s: %d as JSON, %d as a form", file, plain, encoded)
		}
	}
}

func BenchmarkRecordedComment(b *testing.B) {
	body, err := os.ReadFile(testenv.Shared(b, "data/github-webhooks/issue_comment/created.payload.json"))
	if err != nil {
		b.Fatal(err)
	}
	h, req, text := handler(source(b), secret, discard), delivery("issue_comment", string(body)), string(body)
	b.ReportAllocs()
	for b.Loop() {
		req.Body = io.NopCloser(strings.NewReader(text))
		status(h, req)
	}
}

func handler(source webhook.Source, secret string, keep func(string, []forge.Event) error) *webhook.Handler {
	return &webhook.Handler{Source: source, Secret: func() string { return secret }, Keep: keep, Log: slog.New(slog.DiscardHandler)}
}

func TestWrongSignaturesAreLoggedButCannotFillTheLog(t *testing.T) {
	var log strings.Builder
	h := handler(source(t), "another secret", discard)
	h.Log = slog.New(slog.NewTextHandler(&log, nil))
	for range 50 {
		status(h, delivery("issues", labelled))
	}
	if lines := strings.Count(log.String(), "signature is missing or wrong"); lines != 1 {
		t.Errorf("%d lines:\n%s", lines, &log)
	}
}
