package proxy

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// PricesDate is when the table was last compared with published prices.
const PricesDate = "2026-12-29"

// Prices are dollars per million tokens.
type Prices struct {
	Input  float64 `yaml:"input"`
	Output float64 `yaml:"output"`
	// CacheRead defaults to 0.1 times Input.
	CacheRead float64 `yaml:"cache_read"`
	// CacheWrite defaults to 1.25 times Input.
	CacheWrite float64 `yaml:"cache_write"`
}

// rate is one model's list price.
type rate struct {
	input, output, cacheRead float64
	long                     surcharge
}

// surcharge multiplies the price of a whole call whose prompt has more tokens than above.
type surcharge struct {
	above         int64
	input, output float64
}

var (
	flat       = surcharge{}
	longOpenAI = surcharge{above: 272_000, input: 2, output: 1.5}
	longHaiku  = surcharge{above: 100_000, input: 5, output: 5}
)

// rates is the only place that names models. Dots in a name are written as dashes.
var rates = map[string]rate{
	"claude-fable-5":    {10, 50, 1, flat},
	"claude-fable-5-1":  {10, 50, 0.25, flat},
	"claude-fable-5-2":  {8, 40, 0.2, flat},
	"claude-opus-4-5":   {5, 25, 0.5, flat},
	"claude-opus-4-6":   {5, 25, 0.5, flat},
	"claude-opus-4-7":   {5, 25, 0.5, flat},
	"claude-opus-4-8":   {5, 25, 0.5, flat},
	"claude-opus-5":     {5, 25, 0.5, flat},
	"claude-opus-5-5":   {4, 20, 0.2, flat},
	"claude-opus-5-6":   {4, 20, 0.2, flat},
	"claude-sonnet-4-6": {3, 15, 0.3, flat},
	"claude-sonnet-5":   {2, 10, 0.2, flat},
	"claude-sonnet-5-5": {2, 10, 0.1, flat},
	"claude-sonnet-5-6": {2, 10, 0.1, flat},
	"claude-haiku-4-5":  {1, 5, 0.1, flat},
	"claude-haiku-5-5":  {0.1, 0.5, 0.01, longHaiku},

	"gpt-4-1":       {2, 8, 0.5, flat},
	"gpt-4-1-mini":  {0.4, 1.6, 0.1, flat},
	"gpt-5-1":       {1.25, 10, 0.125, flat},
	"gpt-5-2":       {1.75, 14, 0.175, flat},
	"gpt-5-3-codex": {1.75, 14, 0.175, flat},
	"gpt-5-4":       {2.5, 15, 0.25, longOpenAI},
	"gpt-5-4-mini":  {0.75, 4.5, 0.075, flat},
	"gpt-5-5":       {5, 30, 0.5, longOpenAI},
	"gpt-5-5-pro":   {30, 180, 3, longOpenAI},
	"gpt-5-6-luna":  {0.2, 1.2, 0.02, longOpenAI},
	"gpt-5-6-terra": {2, 12, 0.2, longOpenAI},
	"gpt-5-6-sol":   {4, 20, 0.4, longOpenAI},
	"gpt-6-luna":    {0.1, 0.5, 0.01, longOpenAI},
	"gpt-6-sol":     {2, 10, 0.2, longOpenAI},
	"gpt-6-astra":   {10, 50, 1, longOpenAI},
	"gpt-6-1-terra": {1, 5, 0.05, longOpenAI},
	"gpt-6-1-sol":   {2, 10, 0.1, longOpenAI},
	"gpt-6-2-sol":   {2, 10, 0.1, longOpenAI},
	"gpt-6-2-astra": {8, 40, 0.4, longOpenAI},
	"gpt-6-3-astra": {8, 40, 0.4, longOpenAI},
}

func byOutput(a, b rate) int { return cmp.Compare(a.output, b.output) }

// dearest is charged for a model with no rate, so that a cap is never exceeded unnoticed.
func dearest() rate { return slices.MaxFunc(slices.Collect(maps.Values(rates)), byOutput) }

// DearestPrices are what an unknown model costs.
func DearestPrices() Prices { return dearest().at(0) }

// decoration is a gateway's prefix, or the date of a snapshot.
var decoration = regexp.MustCompile(`^.*/|-\d{4}-?\d\d-?\d\d$`)

func listedRate(model string) (rate, bool) {
	name := decoration.ReplaceAllString(strings.ToLower(model), "")
	r, ok := rates[strings.ReplaceAll(name, ".", "-")]
	return r, ok
}

func (r rate) at(promptTokens int64) Prices {
	if r.long == flat || promptTokens <= r.long.above {
		return Prices{Input: r.input, Output: r.output, CacheRead: r.cacheRead}
	}
	return Prices{Input: r.input * r.long.input, Output: r.output * r.long.output, CacheRead: r.cacheRead * r.long.input}
}

// PricesOf returns what a call of that model costs, and whether that is known. The operator's
// prices describe the operator's model, not a model that an agent names in its place.
func (p Provider) PricesOf(model string, promptTokens int64) (Prices, bool) {
	listed, known := listedRate(model)
	switch {
	case p.Prices != nil && model == p.Model:
		return *p.Prices, true
	case known:
		return listed.at(promptTokens), true
	case p.Prices != nil && p.Model == "":
		return *p.Prices, true
	}
	return dearest().at(promptTokens), false
}

// Cheapest picks from a provider's list a model that is known to hold a conversation, or else the first.
func Cheapest(models []string) string {
	cheapest, lowest := "", dearest()
	for _, model := range models {
		r, known := listedRate(model)
		if known && byOutput(r, lowest) < 0 {
			cheapest, lowest = model, r
		}
	}
	if cheapest == "" && len(models) > 0 {
		return models[0]
	}
	return cheapest
}
