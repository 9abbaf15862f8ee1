package proxy_test

import (
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"proofmill/internal/agent/proxy"
)

const key = "the-providers-own-key"

type meter struct {
	deny, failed error
	spent        proxy.Usage
	refused      []string
	unpriced     string
}

func (m *meter) Admit(string) error    { return m.deny }
func (m *meter) Spent(u proxy.Usage)   { m.spent = m.spent.Add(u) }
func (m *meter) Unpriced(model string) { m.unpriced = model }
func (m *meter) Refused(reason string) { m.refused = append(m.refused, reason) }
func (m *meter) Failed(err error)      { m.failed = err }

// rig is a model proxy in front of a provider that the test plays.
type rig struct {
	meter
	model *proxy.Model
	calls atomic.Int32
}

func newRig(t *testing.T, anthropic bool, provider http.HandlerFunc) *rig {
	return newRigFor(t, proxy.Provider{Anthropic: anthropic, Prices: &proxy.Prices{Input: 1e6, Output: 2e6}}, provider)
}

func newRigFor(t *testing.T, settings proxy.Provider, provider http.HandlerFunc) *rig {
	r := &rig{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		r.calls.Add(1)
		provider(w, request)
	}))
	t.Cleanup(server.Close)
	settings.URL, _ = url.Parse(server.URL + "/gateway/v1")
	settings.Credentials = func() proxy.Credentials { return proxy.Credentials{Key: key, Secrets: []string{key}} }
	r.model = proxy.NewModel(settings, r)
	return r
}

func (r *rig) send(method, path, token, body string) *httptest.ResponseRecorder {
	request, answer := httptest.NewRequest(method, path, strings.NewReader(body)), httptest.NewRecorder()
	request.Header.Set("Authorization", "Bearer "+token)
	request.Header.Set("Openai-Organization", "someone-else")
	r.model.ServeHTTP(answer, request)
	return answer
}

func (r *rig) post(path, body string) *httptest.ResponseRecorder {
	return r.send(http.MethodPost, path, r.model.Token(), body)
}

func stream(events ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		for _, event := range events {
			_, _ = fmt.Fprintf(w, "data: %s\n\n", event)
		}
	}
}

func TestTokenIsSwappedForTheKeyWhichNeverComesBack(t *testing.T) {
	for _, anthropic := range []bool{true, false} {
		path := map[bool]string{true: "/v1/messages", false: "/v1/responses"}[anthropic]
		var seen string
		r := newRig(t, anthropic, func(w http.ResponseWriter, request *http.Request) {
			seen = fmt.Sprint(request.URL, request.Header)
			w.Header().Set("X-Echo", key)
			http.Error(w, "bad request with "+key, http.StatusBadRequest)
		})
		answer := r.post(path+"?beta=true&other=1", "{}")
		if !strings.HasPrefix(seen, "/gateway"+path+"?beta=true map") || !strings.Contains(seen, key) ||
			strings.Contains(seen, r.model.Token()) || strings.Contains(seen, "someone-else") {
			t.Errorf("the provider saw %s", seen)
		}
		if back := fmt.Sprint(answer.Header(), answer.Body); strings.Contains(back, key) || !strings.Contains(back, "bad request") || r.spent.Tokens != 0 {
			t.Errorf("the agent saw %s, and spent %+v", back, r.spent)
		}
	}
}

func TestOnlyModelCallsPass(t *testing.T) {
	r := newRig(t, true, stream())
	for name, answer := range map[string]*httptest.ResponseRecorder{
		"no token":         r.send("POST", "/v1/messages", "", "{}"),
		"another's token":  r.send("POST", "/v1/messages", proxy.NewModel(proxy.Provider{}, r).Token(), "{}"),
		"another method":   r.send("GET", "/v1/messages", r.model.Token(), "{}"),
		"another endpoint": r.post("/v1/files", "{}"),
		"a path trick":     r.post("/v1/messages/../files", "{}"),
		"not JSON":         r.post("/v1/messages", "hello"),
		"a hosted tool":    r.post("/v1/messages", `{"tools":[{"type":"web_fetch_20250910"}]}`),
		"a nested one":     r.post("/v1/messages", `{"input":[{"type":"additional_tools","tools":[{"type":"namespace","tools":[{"type":"mcp"}]}]}]}`),
		"a remote server":  r.post("/v1/messages", `{"mcp_servers":[{"url":"https://example.com"}]}`),
		"uncounted work":   r.post("/v1/messages", `{"background":true}`),
		"a download":       r.post("/v1/messages", `{"messages":[{"content":[{"type":"image","source":{"type":"url","url":"https://example.com"}}]}]}`),
	} {
		if answer.Code/100 != 4 {
			t.Errorf("%s: status %d", name, answer.Code)
		}
	}
	if r.calls.Load() != 0 || len(r.refused) != 11 {
		t.Errorf("%d calls reached the provider; refusals: %q", r.calls.Load(), r.refused)
	}
	const harmless = `{"tools":[{"name":"t","input_schema":{"image_url":"x"}}],"messages":[{"content":[
		{"type":"tool_use","input":{"image_url":"https://example.com"}},{"type":"input_image","image_url":"data:image/png;base64,"}]}]}`
	if answer := r.post("/v1/messages", harmless); answer.Code != http.StatusOK {
		t.Errorf("a harmless call: %s", answer.Body)
	}
}

func TestUsageIsCountedInEveryWireFormat(t *testing.T) {
	for name, tc := range map[string]struct {
		provider http.HandlerFunc
		want     proxy.Usage
	}{
		"messages": {stream(
			`{"message":{"usage":{"input_tokens":10,"cache_read_input_tokens":100,"cache_creation_input_tokens":4,"output_tokens":1}}}`,
			`{"usage":{"output_tokens":5}}`), proxy.Usage{Tokens: 19, Cached: 100, USD: 10 + 10 + 5 + 10}},
		"responses": {stream(`{"response":{"usage":null}}`,
			`{"response":{"usage":{"input_tokens":110,"input_tokens_details":{"cached_tokens":100},"output_tokens":5}}}`),
			proxy.Usage{Tokens: 15, Cached: 100, USD: 30}},
		"written to OpenAI's cache": {stream(`{"response":{"usage":{"input_tokens":110,"input_tokens_details":{"cache_write_tokens":100},"output_tokens":5}}}`),
			proxy.Usage{Tokens: 115, USD: 10 + 125 + 10}},
		"cached for an hour": {stream(`{"usage":{"cache_creation_input_tokens":14,"cache_creation":{"ephemeral_1h_input_tokens":10},"output_tokens":5}}`),
			proxy.Usage{Tokens: 19, USD: 5 + 20 + 10}},
		"chat": {stream(`{"usage":{"prompt_tokens":10,"completion_tokens":5}}`, "[DONE]"), proxy.Usage{Tokens: 15, USD: 20}},
		"not streamed": {func(w http.ResponseWriter, _ *http.Request) {
			_, _ = io.WriteString(w, `{"usage":{"input_tokens":10,"output_tokens":5}}`)
		}, proxy.Usage{Tokens: 15, USD: 20}},
		"none reported": {stream(`{"delta":"0123456789"}`), proxy.Usage{Tokens: 4 + 3, USD: 4 + 6, Estimated: true}},
	} {
		r := newRig(t, false, tc.provider)
		r.post("/v1/responses", `{"model":"mmmm"}`)
		r.spent.USD = math.Round(r.spent.USD)
		if r.spent != tc.want {
			t.Errorf("%s: spent %+v, want %+v", name, r.spent, tc.want)
		}
	}
}

func TestChatStreamsAreMadeToReportUsage(t *testing.T) {
	r := newRig(t, false, func(w http.ResponseWriter, request *http.Request) { _, _ = io.Copy(w, request.Body) })
	if sent := r.post("/v1/chat/completions", `{"stream":true,"stream_options":null}`).Body.String(); !strings.Contains(sent, `"include_usage":true`) {
		t.Errorf("the provider saw %s", sent)
	}
}

func TestSpentBudgetReachesNoProvider(t *testing.T) {
	r := newRig(t, true, stream())
	r.deny = errors.New("spent")
	if answer := r.post("/v1/messages", "{}"); answer.Code != http.StatusBadRequest || !errors.Is(r.failed, r.deny) || r.calls.Load() != 0 {
		t.Errorf("status %d, failure %v, %d calls", answer.Code, r.failed, r.calls.Load())
	}
}

func TestProviderFailures(t *testing.T) {
	failing := func(times int32, status int, header ...string) *rig {
		var r *rig
		r = newRig(t, true, func(w http.ResponseWriter, _ *http.Request) {
			if r.calls.Load() <= times {
				w.Header().Set(header[0], header[1])
				w.WriteHeader(status)
			}
		})
		r.post("/v1/messages", "{}")
		return r
	}
	if r := failing(9, 401, "Retry-After", "1"); !errors.Is(r.failed, proxy.ErrUnauthorized) || r.calls.Load() != 1 {
		t.Errorf("401: %v after %d calls", r.failed, r.calls.Load())
	}
	if r := failing(1, 529, "Retry-After", "0"); r.failed != nil || r.calls.Load() != 2 {
		t.Errorf("a transient overload: %v after %d calls", r.failed, r.calls.Load())
	}
	if r := failing(9, 307, "Location", "/elsewhere"); r.calls.Load() != 1 {
		t.Error("a redirect was followed")
	}
	if busy, ok := errors.AsType[*proxy.BusyError](failing(9, 429, "Retry-After", "600").failed); !ok || busy.RetryAfter != 10*time.Minute {
		t.Errorf("a long wait: %v", busy)
	}
	r := newRig(t, true, stream(`{"type":"error","error":{"type":"overloaded_error"}}`))
	r.post("/v1/messages", "{}")
	if r.model.Trouble() == nil {
		t.Error("an overload inside the stream went unnoticed")
	}
}

func TestEachCallIsPricedByTheModelThatItNames(t *testing.T) {
	own := proxy.Provider{Model: "mine", Prices: &proxy.Prices{Input: 1, Output: 1}}
	for _, tc := range []struct {
		settings proxy.Provider
		body     string
		input    int
		usd      float64
		unpriced string
	}{
		{proxy.Provider{}, `{"model":"gpt-6.3-astra"}`, 100_000, 0.8 + 4, ""},
		{proxy.Provider{}, `{"model":"gpt-6.3-astra"}`, 300_000, 4.8 + 6, ""},
		{proxy.Provider{}, `{"model":"claude-fable-5-1"}`, 100_000, 1 + 5, ""},
		{proxy.Provider{}, `{"model":"anthropic/Claude-Sonnet-5.5"}`, 100_000, 0.2 + 1, ""},
		{proxy.Provider{}, `{"model":"claude-opus-5-5-20260901"}`, 100_000, 0.4 + 2, ""},
		{proxy.Provider{}, `{"model":"claude-haiku-9"}`, 100_000, 3 + 18, "claude-haiku-9"},
		{proxy.Provider{}, `{"model":"claude-opus-5-5","speed":"fast"}`, 100_000, 3 + 18, "claude-opus-5-5 (speed fast)"},
		{own, `{"model":"mine"}`, 100_000, 0.2, ""},
		{own, `{"model":"claude-fable-5-1"}`, 100_000, 1 + 5, ""},
		{own, `{"model":"another"}`, 100_000, 3 + 18, "another"},
	} {
		r := newRigFor(t, tc.settings, stream(fmt.Sprintf(`{"usage":{"input_tokens":%d,"output_tokens":100000}}`, tc.input)))
		r.post("/v1/responses", tc.body)
		if math.Abs(r.spent.USD-tc.usd) > 1e-9 || r.unpriced != tc.unpriced {
			t.Errorf("%s with %d tokens: $%v, unpriced %q; want $%v, %q", tc.body, tc.input, r.spent.USD, r.unpriced, tc.usd, tc.unpriced)
		}
	}
}

func TestRunningOutOfCreditIsNotWaitedFor(t *testing.T) {
	answer := func(status int, body string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { http.Error(w, body, status) }
	}
	for name, provider := range map[string]http.HandlerFunc{
		"a tier's cap":    answer(429, `{"error":{"type":"rate_limit_error","details":{"error_code":"enforced_spend_limit_reached"}}}`),
		"one's own cap":   answer(400, `{"error":{"message":"You have reached your specified workspace API usage limits."}}`),
		"a low balance":   answer(400, `{"error":{"message":"Your credit balance is too low."}}`),
		"no credits":      answer(429, `{"error":{"code":"credit_balance_exhausted"}}`),
		"a project's cap": answer(429, `{"error":{"code":"project_spend_limit_exceeded"}}`),
		"a gateway's 402": answer(402, "pay up"),
		"inside a stream": stream(`{"type":"response.failed","response":{"error":{"code":"insufficient_quota"}}}`),
	} {
		r := newRig(t, true, provider)
		r.post("/v1/messages", "{}")
		if !errors.Is(r.failed, proxy.ErrNoCredit) || r.calls.Load() != 1 {
			t.Errorf("%s: %v after %d calls", name, r.failed, r.calls.Load())
		}
	}
}

func FuzzAnErrorNeverShowsTheKey(f *testing.F) {
	f.Add(`{"error":{"message":"bad KEY"}}`, true)
	f.Add(`<html>KEY</html>`, false)
	f.Fuzz(func(t *testing.T, body string, anthropic bool) {
		r := newRig(t, anthropic, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", "600")
			http.Error(w, strings.ReplaceAll(body, "KEY", key), http.StatusTooManyRequests)
		})
		r.post(map[bool]string{true: "/v1/messages", false: "/v1/responses"}[anthropic], "{}")
		if r.failed == nil || strings.Contains(fmt.Sprintf("%#v", r.failed), key) {
			t.Errorf("failure = %#v", r.failed)
		}
	})
}
