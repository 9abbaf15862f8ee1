package calls

import (
	"slices"
	"strconv"
	"strings"
)

// Shrink lists up to limit simpler inputs, the simplest first. All are tried in one run, so it takes large steps as well as small ones.
func Shrink(in Input, known Vocabulary, limit int) (simpler []Input) {
	var lists [][]Value
	for i, argument := range in.Arguments.Items {
		lists = append(lists, placed(in.Arguments, i, known.smaller(argument)))
	}
	values := Interleave(lists...)
	values = values[:min(len(values), limit)]
	slices.SortStableFunc(values, func(a, b Value) int { return a.Size() - b.Size() })
	for _, arguments := range values {
		if arguments.Size() < in.Arguments.Size() {
			simpler = append(simpler, Input{in.Function, in.Anchor, arguments})
		}
	}
	return simpler
}

func (known Vocabulary) smaller(v Value) (values []Value) {
	switch v.Kind {
	case Int, Float:
		n, _ := strconv.ParseFloat(v.Text, 64) // what does not parse shrinks as zero does
		values = []Value{v.withText("0"), v.withText("1"), v.withText("-1"), v.withText(strconv.Itoa(int(n / 10)))}
	case String:
		for _, runes := range parts([]rune(v.Text)) {
			values = append(values, v.withText(string(runes)))
		}
	case List:
		for _, items := range parts(v.Items) {
			values = append(values, v.withItems(items...))
		}
	case Map:
		for i := 0; i < len(v.Items); i += 2 {
			if !known.Keys[v.Items[i].Text] {
				values = append(values, v.withItems(slices.Concat(v.Items[:i], v.Items[i+2:])...))
			}
		}
	default:
	}
	lists := [][]Value{values}
	for i, item := range v.Items[:min(len(v.Items), 2*maxEntries)] {
		if v.varies(i) {
			lists = append(lists, placed(v, i, known.smaller(item)))
		}
	}
	return Interleave(lists...)
}

// parts lists a sequence's halves, quarters and so on, each alone and each left out.
func parts[T any](all []T) (smaller [][]T) {
	const finest = 16
	for count := 2; count <= finest && count < 2*len(all); count *= 2 {
		for n := range count {
			start, end := n*len(all)/count, (n+1)*len(all)/count
			smaller = append(smaller, all[start:end], slices.Concat(all[:start], all[end:]))
		}
	}
	return smaller
}

// Edges says which arguments are at the edge of their types: null, empty, zero or negative. It is the same for two inputs that are alike in this.
func Edges(arguments Value) string {
	var edges []string
	for i, argument := range arguments.Items {
		argument.walkData(func(part Value) {
			if edge := part.edge(); edge != "" {
				edges = append(edges, strconv.Itoa(i)+edge)
			}
		})
	}
	slices.Sort(edges)
	return strings.Join(slices.Compact(edges), " ")
}

func (v Value) walkData(visit func(Value)) {
	if v.Kind == Object {
		return
	}
	visit(v)
	for i, item := range v.Items {
		if v.varies(i) {
			item.walkData(visit)
		}
	}
}

func (v Value) edge() string {
	isNumber := v.Kind == Int || v.Kind == Float
	switch {
	case v.Kind == Null:
		return "null"
	case v.Kind == String && strings.TrimSpace(v.Text) == "", (v.Kind == List || v.Kind == Map) && len(v.Items) == 0:
		return "empty"
	case isNumber && strings.Trim(v.Text, "0.") == "":
		return "zero"
	case isNumber && strings.HasPrefix(v.Text, "-"):
		return "negative"
	}
	return ""
}
