package proxy

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// bytesPerToken estimates what a provider did not report.
const bytesPerToken = 4

// Usage is what model calls have cost.
type Usage struct {
	// Tokens counts input and output, but not input that was read from the provider's cache.
	Tokens int64   `json:"tokens"`
	Cached int64   `json:"cached,omitempty"`
	USD    float64 `json:"usd"`
	// Estimated says that the prices or the counts were not known.
	Estimated bool `json:"estimated,omitempty"`
}

// Add returns the sum.
func (u Usage) Add(v Usage) Usage {
	return Usage{Tokens: u.Tokens + v.Tokens, Cached: u.Cached + v.Cached, USD: u.USD + v.USD, Estimated: u.Estimated || v.Estimated}
}

// Prices are dollars per million tokens.
type Prices struct {
	Input  float64 `yaml:"input"`
	Output float64 `yaml:"output"`
	// CacheRead and CacheWrite default to 0.1 and 1.25 times Input.
	CacheRead  float64 `yaml:"cache_read"`
	CacheWrite float64 `yaml:"cache_write"`
}

func guessPrices(model string) *Prices {
	switch {
	case strings.Contains(model, "haiku"):
		return &Prices{Input: 1, Output: 5}
	case strings.Contains(model, "sonnet"):
		return &Prices{Input: 3, Output: 15}
	}
	return &Prices{Input: 5, Output: 25}
}

// tally reads usage out of one answer, in any of the three wire formats.
type tally struct {
	input, output, cacheRead, cacheWrite int64
	// generated counts the bytes of the model's words, for when no total comes.
	generated int64
	final     bool
	// trouble is an overload that was reported after the stream had begun.
	trouble *BusyError
}

var passingErrors = []string{"overloaded_error", "rate_limit_error", "api_error", "server_error", "rate_limit_exceeded", "server_is_overloaded"}

func (t *tally) readEvent(line []byte) {
	data, ok := bytes.CutPrefix(line, []byte("data:"))
	if !ok {
		return
	}
	event := gjson.ParseBytes(data)
	t.generated += int64(len(event.Get("delta").Raw) + len(event.Get("choices.0.delta").Raw) + len(event.Get("item").Raw))
	t.readUsage(event.Get("message.usage"))
	t.final = t.readUsage(event.Get("usage")) || t.readUsage(event.Get("response.usage")) || t.final
	if code := cmp.Or(event.Get("error.type").Str, event.Get("response.error.code").Str); slices.Contains(passingErrors, code) {
		t.trouble = &BusyError{Reason: code}
	}
}

func (t *tally) readBody(body []byte) {
	t.generated = int64(len(body))
	t.final = t.readUsage(gjson.GetBytes(body, "usage"))
}

// readUsage takes the largest of each count, since streams repeat running totals.
func (t *tally) readUsage(usage gjson.Result) (found bool) {
	if !usage.IsObject() {
		return false
	}
	count := func(a, b string) int64 { return max(usage.Get(a).Int(), usage.Get(b).Int()) }
	// OpenAI includes cached tokens in the input; Anthropic does not.
	included := count("input_tokens_details.cached_tokens", "prompt_tokens_details.cached_tokens")
	t.input = max(t.input, count("input_tokens", "prompt_tokens")-included)
	t.output = max(t.output, count("output_tokens", "completion_tokens"))
	t.cacheRead = max(t.cacheRead, included, usage.Get("cache_read_input_tokens").Int())
	t.cacheWrite = max(t.cacheWrite, usage.Get("cache_creation_input_tokens").Int())
	return t.output > 0
}

// usage never gives a call away: hanging up before the total arrives is charged by size.
func (t *tally) usage(call upstreamCall, prices *Prices) Usage {
	estimated := prices == nil || !t.final
	if t.input+t.cacheRead+t.cacheWrite == 0 {
		t.input, estimated = int64(len(call.body))/bytesPerToken, true
	}
	if !t.final {
		t.output = max(t.output, t.generated/bytesPerToken)
	}
	p := cmp.Or(prices, guessPrices(call.model))
	cost := float64(t.input)*p.Input + float64(t.output)*p.Output +
		float64(t.cacheRead)*cmp.Or(p.CacheRead, p.Input*0.1) + float64(t.cacheWrite)*cmp.Or(p.CacheWrite, p.Input*1.25)
	return Usage{Tokens: t.input + t.cacheWrite + t.output, Cached: t.cacheRead, USD: cost / 1e6, Estimated: estimated}
}
