package calls

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
)

// token is a word, a number, a run of white space or any other character.
var token = regexp.MustCompile(`(?s)[\pL_]+|\pN+|\s+|.`)

// Recombine makes up to limit inputs by editing some inputs' strings at random, token by token, with pieces of each other and of the code's constants.
// That keeps most of a text well formed, as code that parses it needs. The same arguments give the same inputs.
func Recombine(parents []Input, known Vocabulary, limit, seed int) (made []Input) {
	r := recombiner{Rand: rand.New(rand.NewPCG(uint64(seed), 1)), known: known} //nolint:gosec // a search that can be repeated
	seen := map[string]bool{}
	for _, parent := range parents {
		seen[parent.Key()] = true
		for _, at := range stringsIn(parent.Arguments) {
			if tokens := token.FindAllString(parent.Arguments.at(at).Text, -1); len(tokens) > 0 {
				r.texts = append(r.texts, tokens)
			}
		}
	}
	for try := 0; len(r.texts) > 0 && len(made) < limit && try < 2*limit; try++ {
		in := parents[try%len(parents)]
		places := stringsIn(in.Arguments)
		for edits := 1 + r.IntN(3)/2; edits > 0 && len(places) > 0; edits-- {
			// The longer of two is likelier to have a structure.
			at, other := pick(r, places), pick(r, places)
			if len(in.Arguments.at(other).Text) > len(in.Arguments.at(at).Text) {
				at = other
			}
			in.Arguments = in.Arguments.withTextAt(at, r.edit(in.Arguments.at(at).Text))
		}
		if key := in.Key(); !seen[key] {
			seen[key], made = true, append(made, in)
		}
	}
	return made
}

type recombiner struct {
	*rand.Rand
	known Vocabulary
	texts [][]string
}

func pick[T any](r recombiner, from []T) T { return from[r.IntN(len(from))] }

// run chooses a few tokens in a row.
func (r recombiner) run(tokens []string) (start, end int) {
	const longest = 6
	start = r.IntN(len(tokens))
	return start, min(len(tokens), start+1+r.IntN(longest)*r.IntN(2))
}

// piece is a constant, or a few tokens of some input.
func (r recombiner) piece() string {
	if constants := r.known.Strings; len(constants) > 0 && r.IntN(2) == 0 {
		return constants[min(r.IntN(len(constants)), r.IntN(len(constants)))] // those of the changed lines come first
	}
	tokens := pick(r, r.texts)
	start, end := r.run(tokens)
	return strings.Join(tokens[start:end], "")
}

func (r recombiner) edit(text string) string {
	tokens := token.FindAllString(text, -1)
	if len(tokens) == 0 {
		return r.piece()
	}
	start, end := r.run(tokens)
	before, chosen, after := strings.Join(tokens[:start], ""), strings.Join(tokens[start:end], ""), strings.Join(tokens[end:], "")
	piece := r.piece()
	return pick(r, []string{
		before + after, before + chosen + chosen + after, before + piece + after, before + piece + chosen + after, before + chosen + piece + after,
		before + piece + chosen + piece + after, before + chosen, text + piece, piece, strings.Replace(before, tokens[start], "", 1) + strings.Replace(chosen+after, tokens[start], "", 2),
	})
}

// stringsIn lists the places of a value's strings, each as the indexes that lead to it.
func stringsIn(v Value) (places [][]int) {
	if v.Kind == String {
		return [][]int{nil}
	}
	for i, item := range v.Items {
		if v.varies(i) {
			for _, place := range stringsIn(item) {
				places = append(places, slices.Concat([]int{i}, place))
			}
		}
	}
	return places
}

func (v Value) at(place []int) Value {
	for _, i := range place {
		v = v.Items[i]
	}
	return v
}

func (v Value) withTextAt(place []int, text string) Value {
	if len(place) == 0 {
		return v.withText(text)
	}
	return v.withItem(place[0], v.Items[place[0]].withTextAt(place[1:], text))
}
