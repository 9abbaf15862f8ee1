package calls

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// The longest result that is shown whole, and the longest object in a call.
const (
	maxWhole  = 100
	maxObject = 80
)

// Contrast writes two values that differ. Of long ones it writes the first part that differs, after the way to it.
func (h *Harness) Contrast(a, b Value) (before, after string) {
	way := ""
	for before, after = h.Format(a), h.Format(b); before == after || max(len(before), len(after)) > maxWhole; before, after = h.Format(a), h.Format(b) {
		step, x, y, found := h.firstDifference(a, b)
		if !found {
			before, after = withoutSharedStart(before, after)
			break
		}
		way, a, b = way+step, x, y
	}
	if way == "" {
		return before, after
	}
	return "…" + way + " = " + before, "…" + way + " = " + after
}

func (h *Harness) firstDifference(a, b Value) (step string, x, y Value, found bool) {
	if a.Kind != b.Kind || a.hasFields() && a.Type != b.Type || !a.hasFields() && len(a.Items) != len(b.Items) {
		return "", a, b, false
	}
	for i := range a.Items {
		x, y = a.Items[i], Value{}
		switch {
		case a.hasFields() && i%2 == 0:
			continue
		case a.hasFields() && a.Items[i-1].Text != "":
			step = "." + a.Items[i-1].Text
			y, _ = b.field(a.Items[i-1].Text)
		case i >= len(b.Items):
		case a.hasFields():
			step, y = map[bool]string{true: "[" + strconv.Itoa(i/2) + "]"}[len(a.Items) > 2], b.Items[i]
		case a.Kind == Map:
			step, y = "["+h.Format(a.Items[i-i%2])+"]", b.Items[i]
		default:
			step, y = "["+strconv.Itoa(i)+"]", b.Items[i]
		}
		if y.Kind != 0 && !Same(x, y) {
			return step, x, y, a.Kind != Map || i%2 == 1
		}
	}
	return "", a, b, false
}

func withoutSharedStart(a, b string) (string, string) {
	const context = 20
	shared := 0
	for shared < min(len(a), len(b)) && a[shared] == b[shared] {
		shared++
	}
	if shared < maxWhole/2 || a == b {
		return a, b
	}
	for shared -= context; !utf8.RuneStart(a[shared]) && shared > 0; {
		shared--
	}
	return "…" + a[shared:], "…" + b[shared:]
}

// brief drops the fields of long objects, the longest first, which would push the other arguments out of a row.
func (h *Harness) brief(v Value) Value {
	v.Items = slices.Clone(v.Items)
	for i, item := range v.Items {
		v.Items[i] = h.brief(item)
	}
	if v.Kind != Object || len(h.Format(v)) <= maxObject {
		return v
	}
	rest := []Value{{Kind: String}, {Kind: Printed, Text: "…"}}
	short := v.withItems()
	for pair := range slices.Chunk(v.Items, 2) {
		if longer := v.withItems(slices.Concat(short.Items, pair)...); pair[0].Text != "" && len(h.Format(longer)) <= maxObject {
			short = longer
		}
	}
	if len(short.Items) == 0 {
		rest[1].Text = strings.ToValidUTF8(h.Format(v)[:maxObject], "") + "…"
	}
	return v.withItems(slices.Concat(short.Items, rest)...)
}
