package hosted

import (
	"strings"

	"proofmill/internal/text/usertext"
)

// What the label that starts runs looks like.
const (
	LabelColor       = "1f6f5c"
	LabelDescription = "proofmill plans this issue, and builds it once the plan is approved"
)

const (
	maxBody   = 65000
	maxOutput = 16 << 10
)

// Body cuts a text to the size that a forge stores. Templates keep within that size; a forge
// would refuse a longer text, or accept it and store nothing.
func Body(text string) string { return usertext.Clip(text, maxBody) }

// Tail is the end of a job's output, where the failure is.
func Tail(output string) string { return usertext.Tail(strings.TrimSpace(output), maxOutput) }

// Pages collects a list to its end. Each read gives the next page's number, or 0.
func Pages[T any](read func(page int) (items []T, next int, err error)) ([]T, error) {
	var all []T
	for page := 1; ; {
		items, next, err := read(page)
		if err != nil {
			return nil, err
		}
		all = append(all, items...)
		if next <= page {
			return all, nil
		}
		page = next
	}
}

// Map converts each item of a list.
func Map[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}
