package proxy

import (
	"cmp"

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
	// Model is the model of a single call. A sum has none.
	Model string `json:"model,omitempty"`
}

// Add returns the sum.
func (u Usage) Add(v Usage) Usage {
	return Usage{Tokens: u.Tokens + v.Tokens, Cached: u.Cached + v.Cached, USD: u.USD + v.USD, Estimated: u.Estimated || v.Estimated}
}

// tally reads usage out of one answer, in any of the three wire formats.
type tally struct {
	input, output, cacheRead, cacheWrite int64
	// cacheWriteHour is the part of cacheWrite that costs twice the input's price.
	cacheWriteHour int64
	// generated counts the bytes of the model's words, for when no total comes.
	generated int64
	final     bool
}

func (t *tally) readEvent(event gjson.Result) {
	t.generated += int64(len(event.Get("delta").Raw) + len(event.Get("choices.0.delta").Raw) + len(event.Get("item").Raw))
	t.readUsage(event.Get("message.usage"))
	t.final = t.readUsage(event.Get("usage")) || t.readUsage(event.Get("response.usage")) || t.final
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
	// OpenAI includes what was read from or written to its cache in the input; Anthropic does not.
	read := count("input_tokens_details.cached_tokens", "prompt_tokens_details.cached_tokens")
	written := count("input_tokens_details.cache_write_tokens", "prompt_tokens_details.cache_write_tokens")
	t.input = max(t.input, count("input_tokens", "prompt_tokens")-read-written)
	t.output = max(t.output, count("output_tokens", "completion_tokens"))
	t.cacheRead = max(t.cacheRead, read, usage.Get("cache_read_input_tokens").Int())
	t.cacheWriteHour = max(t.cacheWriteHour, usage.Get("cache_creation.ephemeral_1h_input_tokens").Int())
	t.cacheWrite = max(t.cacheWrite, written, usage.Get("cache_creation_input_tokens").Int(), t.cacheWriteHour)
	return t.output > 0
}

// usage never counts a call as free: a call that hangs up before the total arrives is
// charged by size. It also returns the name of what had no price, if anything.
func (t *tally) usage(call upstreamCall, provider Provider) (usage Usage, unpriced string) {
	estimated := !t.final
	if t.input+t.cacheRead+t.cacheWrite == 0 {
		t.input, estimated = int64(len(call.body))/bytesPerToken, true
	}
	if !t.final {
		t.output = max(t.output, t.generated/bytesPerToken)
	}
	name := call.model
	if call.tier != "" {
		name += " (" + call.tier + ")"
	}
	prices, known := provider.PricesOf(name, t.input+t.cacheRead+t.cacheWrite)
	if !known {
		unpriced = cmp.Or(name, "no model")
	}
	return Usage{Tokens: t.input + t.cacheWrite + t.output, Cached: t.cacheRead, USD: t.cost(prices), Estimated: estimated || !known, Model: call.model}, unpriced
}

func (t *tally) cost(p Prices) float64 {
	cacheRead, cacheWrite := cmp.Or(p.CacheRead, p.Input*0.1), cmp.Or(p.CacheWrite, p.Input*1.25)
	perMillion := float64(t.input)*p.Input + float64(t.output)*p.Output + float64(t.cacheRead)*cacheRead +
		float64(t.cacheWrite-t.cacheWriteHour)*cacheWrite + float64(t.cacheWriteHour)*max(cacheWrite, p.Input*2)
	return perMillion / 1e6
}
