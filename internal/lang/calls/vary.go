package calls

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"unicode/utf8"
)

// Vocabulary is what the two versions of a function's code suggest trying.
type Vocabulary struct {
	Strings []string
	Numbers []float64
	// Keys are the names that the code may read from a map. It may rely on such an entry, unless a test leaves it out.
	Keys map[string]bool
	// Nulls has the word for no value that an argument allows, by its position.
	Nulls map[int]string
	// NullsByName has the same for an argument that is given by its name.
	NullsByName map[string]string
	// EmptyMayBeNull is as in Harness.
	EmptyMayBeNull bool
}

// Vary makes up to limit new inputs from some of one function's. It changes one thing in each, the most telling first,
// and then two things at once. The same arguments give the same inputs.
func Vary(parents []Input, known Vocabulary, limit int) []Input {
	seen := map[string]bool{}
	for _, parent := range parents {
		seen[parent.Key()] = true
	}
	var made []Input
	add := func(in Input) {
		if key := in.Key(); !seen[key] {
			seen[key], made = true, append(made, in)
		}
	}
	changes := make([][]Input, len(parents))
	for i, parent := range parents {
		changes[i] = known.changesOf(parent, parents)
	}
	for _, in := range Interleave(changes...) {
		if len(made) < limit*3/4 {
			add(in)
		}
	}
	random := rand.New(rand.NewPCG(1, 1)) //nolint:gosec // a search that can be repeated
	for tries, single := 0, len(made); single > 0 && len(made) < limit && tries < 2*limit; tries++ {
		parent := made[random.IntN(single)]
		if again := known.changesOf(parent, parents); len(again) > 0 {
			// The smaller of two draws favours the telling changes.
			add(again[min(random.IntN(len(again)), random.IntN(len(again)))])
		}
	}
	return made[:min(len(made), limit)]
}

// Cross makes up to limit inputs that are a parent with one argument of a donor. So one test's data meets another's options.
func Cross(parents, donors []Input, limit int) (made []Input) {
	seen := map[string]bool{}
	for _, donor := range donors {
		for _, in := range parents {
			own := in.Arguments
			for i := range min(len(own.Items), len(donor.Arguments.Items)) {
				given := donor.Arguments.Items[i]
				if len(own.Items) == 1 || given.IsBound() || given.Kind != own.Items[i].Kind || given.Type != own.Items[i].Type || Same(given, own.Items[i]) {
					continue
				}
				in.Arguments = own.withItem(i, given)
				if key := in.Key(); !seen[key] {
					seen[key], made = true, append(made, in)
				}
				if len(made) == limit {
					return made
				}
			}
		}
	}
	return made
}

// changesOf lists the ways to change one argument.
func (known Vocabulary) changesOf(parent Input, others []Input) (changed []Input) {
	arguments := parent.Arguments
	known.Numbers = slices.Concat(measuresOf(arguments), known.Numbers)
	var lists [][]Value
	for i, argument := range arguments.Items {
		var peers []Value
		for _, other := range others {
			if i < len(other.Arguments.Items) {
				peers = append(peers, other.Arguments.Items[i])
			}
		}
		values := known.neighbours(argument, peers, 0)
		if null, allowed := known.Nulls[i]; allowed && argument.Type != Keywords {
			values = slices.Insert(values, min(1, len(values)), Value{Kind: Null, Text: null})
		}
		lists = append(lists, placed(arguments, i, values))
	}
	for _, parent.Arguments = range Interleave(lists...) {
		changed = append(changed, parent)
	}
	return changed
}

// measuresOf gives the numbers at which one argument meets another: their values and their lengths.
func measuresOf(arguments Value) (numbers []float64) {
	for _, argument := range arguments.Items {
		switch argument.Kind {
		case Int, Float:
			if number, err := strconv.ParseFloat(argument.Text, 64); err == nil {
				numbers = append(numbers, number)
			}
		case String:
			numbers = append(numbers, float64(utf8.RuneCountInString(argument.Text)))
		case List:
			numbers = append(numbers, float64(len(argument.Items)))
		default:
		}
	}
	return numbers
}

// The deepest part of an argument that is varied, and the most values that are tried for it.
const (
	maxVariedDepth = 3
	maxNeighbours  = 60
)

// neighbours lists other values of a value's type. Its peers are what other tests have in its place.
func (known Vocabulary) neighbours(v Value, peers []Value, depth int) (values []Value) {
	switch {
	case depth > maxVariedDepth:
	case v.Kind == List:
		values = known.lists(v, peers, depth)
	case v.Kind == Map, v.Kind == Record:
		values = known.entries(v, peers, depth)
	default:
		for _, text := range known.Scalars(v) {
			values = append(values, v.withText(text))
		}
	}
	if known.EmptyMayBeNull && (v.Kind == List || v.Kind == Map) || v.Type == "Some" {
		values = slices.Insert(values, min(1, len(values)), Value{Kind: Null})
	}
	// An object belongs to the call that it came from.
	borrowed := slices.DeleteFunc(slices.Clone(peers), func(peer Value) bool { return v.Kind == Object || peer.IsBound() || Same(peer, v) })
	values = slices.Insert(values, min(4, len(values)), borrowed[:min(len(borrowed), 4)]...)
	return values[:min(len(values), maxNeighbours)]
}

func (known Vocabulary) lists(v Value, peers []Value, depth int) []Value {
	if len(v.Items) == 0 {
		return nil
	}
	first, last := v.Items[0], len(v.Items)-1
	reversed := slices.Clone(v.Items)
	slices.Reverse(reversed)
	shapes := []Value{
		v.withItems(), v.withItems(first), v.withItems(reversed...), v.withItems(slices.Concat(v.Items, v.Items[:1])...),
		v.withItems(first, first), v.withItems(v.Items[1:]...), v.withItems(v.Items[:last]...),
		v.withItems(slices.Concat(v.Items[1:], v.Items[:1])...), v.withItems(slices.Concat(v.Items, v.Items)...),
	}
	itemPeers := slices.Clone(v.Items)
	for _, peer := range peers {
		if peer.Kind == List {
			itemPeers = append(itemPeers, peer.Items...)
		}
	}
	ofFirst := known.neighbours(first, itemPeers, depth+1)
	var alone []Value
	for _, item := range ofFirst {
		alone = append(alone, v.withItems(item))
	}
	return append(shapes, Interleave(placed(v, 0, ofFirst), placed(v, last, known.neighbours(v.Items[last], itemPeers, depth+1)), alone)...)
}

// maxEntries bounds the entries of one map that are varied.
const maxEntries = 8

func (known Vocabulary) entries(v Value, peers []Value, depth int) []Value {
	var lists [][]Value
	required := v.withItems()
	for i := 0; i < len(v.Items); i += 2 {
		key := v.Items[i].Text
		values, optional := valuesAt(peers, v, key)
		optional = v.Kind == Map && (optional || !known.Keys[key])
		if !optional {
			required.Items = append(required.Items, v.Items[i:i+2]...)
		}
		if i >= 2*maxEntries {
			continue
		}
		changes := placed(v, i+1, known.neighbours(v.Items[i+1], values, depth+1))
		if null, allowed := known.NullsByName[key]; allowed && v.Type == Keywords {
			changes = slices.Insert(changes, 0, v.withItem(i+1, Value{Kind: Null, Text: null}))
		}
		if optional {
			changes = slices.Insert(changes, min(2, len(changes)), v.withItems(slices.Concat(v.Items[:i], v.Items[i+2:])...))
		}
		lists = append(lists, changes)
	}
	return append([]Value{required}, Interleave(lists...)...)
}

// valuesAt lists what a value's peers have under a key, and says whether any lacks it.
func valuesAt(peers []Value, like Value, key string) (values []Value, lacking bool) {
	for _, peer := range peers {
		if peer.Kind != like.Kind || key == "" {
			continue
		}
		value, has := peer.field(key)
		if lacking = lacking || !has; has {
			values = append(values, value)
		}
	}
	return values, lacking
}

// placed puts each of some values into a copy of its container.
func placed(container Value, i int, values []Value) []Value {
	copies := make([]Value, len(values))
	for n, value := range values {
		copies[n] = container.withItem(i, value)
	}
	return copies
}

// Interleave takes the first of each list, then the second of each, and so on.
func Interleave[T any](lists ...[]T) (all []T) {
	for rank, left := 0, true; left; rank++ {
		left = false
		for _, list := range lists {
			if rank < len(list) {
				all, left = append(all, list[rank]), true
			}
		}
	}
	return all
}
