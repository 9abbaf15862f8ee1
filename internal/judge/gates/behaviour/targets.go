package behaviour

import (
	"context"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"proofmill/internal/judge/lab"
	"proofmill/internal/lang/calls"
	"proofmill/internal/lang/parsed"
	"proofmill/internal/lang/syntax"
)

// At the least effort: the most functions that are called, the most callers between a change and a public function, and the most files that are searched for them.
const (
	maxTargets  = 12
	maxDistance = 3
	maxCallers  = 20
)

// target is a function whose steps are counted.
type target struct {
	calls.Callable
	// in is its file on the head.
	in *file
	// changed is set if its own text changed.
	changed bool
	// called is set if it is given inputs.
	called bool
	// old is the function on the base. Its file is nil if the function is new.
	old   calls.Callable
	oldIn *file
}

func (t *target) title() string { return t.in.harness.Title(t.Callable) }

// gathering is a list of targets as it grows.
type gathering struct {
	*code
	all   []*target
	limit int
	// sought are the names whose users come next.
	sought map[string]bool
}

// targets lists the changed functions, and the nearest public callers of those that cannot be called themselves.
func (c *code) targets(ctx context.Context, limit int) ([]*target, error) {
	g, folders := gathering{code: c, limit: limit, sought: map[string]bool{}}, map[string]bool{}
	for _, changed := range c.changed {
		if in := c.read(c.After[changed.File]); in != nil {
			folders[path.Dir(in.Path)] = true
			for _, index := range changedIn(in, changed, g.sought) {
				g.add(in, index, true)
			}
		}
	}
	for range maxDistance {
		names := g.sought
		files, err := c.callersOf(ctx, names, folders)
		if err != nil {
			return nil, err
		}
		g.sought = map[string]bool{}
		for _, in := range files {
			g.addUsers(in, names)
		}
	}
	return g.all, nil
}

func (g *gathering) addUsers(in *file, names map[string]bool) {
	for _, index := range in.indexes {
		if function := in.Functions[index]; holdsWord(in.Of(parsed.Span{Start: function.Body, End: function.End}), names) {
			g.add(in, index, false)
		}
	}
}

func (g *gathering) add(in *file, index int, changed bool) {
	t := &target{Callable: in.callables[index], in: in, changed: changed}
	isKnown := slices.ContainsFunc(g.all, func(other *target) bool { return other.in == in && keyOf(other.Callable) == keyOf(t.Callable) })
	if isKnown || len(g.all) == 10*g.limit {
		return
	}
	old := g.read(g.Before[in.Path])
	if i, existed := old.find(keyOf(t.Callable)); existed {
		t.old, t.oldIn = old.callables[i], old
	}
	switch {
	case !t.Public || !t.canBeCalled():
		g.sought[t.Name] = true
	case countCalled(g.all) < g.limit:
		t.called = true
	default:
		t.Obstacle = "too many functions changed for the budget"
	}
	g.all = append(g.all, t)
}

func (t *target) canBeCalled() bool {
	return t.oldIn != nil && t.Obstacle == "" && t.old.Obstacle == "" && takes(t.Arguments, t.old.Arguments)
}

func countCalled(targets []*target) (count int) {
	for _, t := range targets {
		if t.called {
			count++
		}
	}
	return count
}

// changedIn lists the named functions around a file's changes. It adds to some words the variables that changed outside them all.
func changedIn(in *file, changed *lab.File, words map[string]bool) (indexes []int) {
	innermost, outside := changed.Functions()
	for _, index := range in.indexes {
		if slices.ContainsFunc(innermost, func(inner int) bool { return in.Functions[index].Holds(in.Functions[inner].Start) }) {
			indexes = append(indexes, index)
		}
	}
	for i := 0; outside && i < len(in.Tokens); i++ {
		if changed.Changes(in.Line(i)) && in.Owners[i].Function < 0 && in.Tokens[i].Kind != syntax.Symbol {
			words[in.NameAround(i)] = true
		}
	}
	delete(words, "")
	return indexes
}

// callersOf reads the files in some folders that hold one of some words.
func (c *code) callersOf(ctx context.Context, words, folders map[string]bool) (files []*file, err error) {
	if len(words) == 0 {
		return nil, nil
	}
	names, err := c.Bench.Repo.FilesWith(ctx, c.Head, slices.Sorted(maps.Keys(words)), c.Paths.Extensions())
	for _, name := range names {
		if folders[path.Dir(name)] && c.canCall(name) && len(files) < maxCallers {
			if in := c.read(c.After[name]); in != nil {
				files = append(files, in)
			}
		}
	}
	return files, err
}

// The most constants of each type that are tried, and the longest.
const (
	maxConstants   = 10
	maxConstantLen = 12
)

// vocabulary reads both versions of a function, and of the changed functions that are not called themselves.
func (t *target) vocabulary(all []*target) calls.Vocabulary {
	known := calls.Vocabulary{Keys: map[string]bool{}, Nulls: map[int]string{}, EmptyMayBeNull: t.in.harness.EmptyMayBeNull}
	helpers := slices.DeleteFunc(slices.Clone(all), func(other *target) bool { return other.called || !other.changed })
	for _, each := range append([]*target{t}, helpers...) {
		addConstants(&known, each.in, each.Span)
		if each.oldIn != nil {
			addConstants(&known, each.oldIn, each.old.Span)
		}
	}
	for _, in := range []*file{t.in, t.oldIn} {
		for _, token := range in.Tokens {
			if token.Kind == syntax.String || in.harness.KeysAreWords {
				known.Keys[token.Value()] = true
			}
		}
	}
	for i, argument := range t.Arguments {
		position := i
		if t.Receiver {
			position++
		}
		// Only the old version can have promised to take it.
		if null := nullFor(t.oldIn, t.old.Span, argument.Name); null != "" {
			known.Nulls[position] = null
		}
	}
	return known
}

func addConstants(known *calls.Vocabulary, in *file, span parsed.Span) {
	for _, literal := range in.LiteralsIn(span) {
		text := in.Tokens[literal.Token].Value()
		if literal.Kind == parsed.Number {
			if number, err := strconv.ParseFloat(strings.TrimRight(text, "lLfFdD"), 64); err == nil && !slices.Contains(known.Numbers, number) && len(known.Numbers) < maxConstants {
				known.Numbers = append(known.Numbers, number)
			}
			continue
		}
		if unquoted, err := strconv.Unquote(`"` + text + `"`); err == nil {
			text = unquoted
		}
		if literal.Kind != parsed.Boolean && text != "" && len(text) <= maxConstantLen && !slices.Contains(known.Strings, text) && len(known.Strings) < maxConstants {
			known.Strings = append(known.Strings, text)
		}
	}
}

// nullFor returns the word for no value that a function compares a parameter with, gives it by default, or has in its type.
func nullFor(in *file, span parsed.Span, name string) string {
	const reach = 6
	tokens := in.Of(span)
	for i := range tokens {
		if !tokens.Is(i, name) || tokens.Is(i-1, ".") || !tokens.Is(i+1, "=", "==", "===", "!=", "!==", "is", ":", "?", "?.", "??") {
			continue
		}
		if tokens.Is(i+1, "?.", "??") || tokens.Is(i+1, "?") && tokens.Is(i+2, ":") || tokens.Is(i+2, "Optional") {
			return in.harness.Nulls[0]
		}
		for j := i + 2; j < i+reach && !tokens.Is(j, ",", ")", ";", "{", "&&", "||", "and", "or", ":"); j++ {
			if tokens.Is(j, in.harness.Nulls...) {
				return tokens[j].Text
			}
		}
	}
	return ""
}
