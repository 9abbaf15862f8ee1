package behaviour

import (
	"context"
	"maps"
	"path"
	"slices"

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
	// affected is set if it changed, or names a variable that did.
	affected bool
	// entry is set if it is watched only because tests call it, and may never run the change.
	entry bool
	// called is set if it is given inputs.
	called bool
	// isVaried is set if inputs can be made for it, and isFree if some need none of a test's objects.
	isVaried, isFree bool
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
	// variables are those that changed outside all functions.
	variables map[string]bool
}

// targets lists the changed functions, and the nearest public callers of those that cannot be called themselves.
func (c *code) targets(ctx context.Context, limit int) ([]*target, error) {
	g, folders := gathering{code: c, limit: limit, sought: map[string]bool{}, variables: map[string]bool{}}, map[string]bool{}
	for _, changed := range c.changed {
		if in := c.read(c.After[changed.File]); in != nil {
			folders[path.Dir(in.Path)] = true
			for _, index := range changedIn(in, changed, g.variables) {
				g.add(in, index, true)
			}
		}
	}
	maps.Copy(g.sought, g.variables)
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
	if isAmong(g.all, in, in.callables[index]) || len(g.all) == 10*g.limit {
		return
	}
	t := g.newTarget(in, index)
	t.changed, t.affected = changed, changed || holdsWord(in.Of(t.Span), g.variables)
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

func isAmong(targets []*target, in *file, c calls.Callable) bool {
	return slices.ContainsFunc(targets, func(other *target) bool { return other.in == in && keyOf(other.Callable) == keyOf(c) })
}

func (c *code) newTarget(in *file, index int) *target {
	t, old := &target{Callable: in.callables[index], in: in}, c.read(c.Before[in.Path])
	if i, existed := old.find(keyOf(t.Callable)); existed {
		t.old, t.oldIn = old.callables[i], old
	}
	return t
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
	innermost, _ := changed.Functions()
	for i, token := range in.Tokens {
		switch function := in.Owners[i].Function; {
		case token.Kind == syntax.Symbol || !in.changes(i):
		case function < 0:
			words[in.NameAround(i)] = true
		case !slices.Contains(innermost, function):
			innermost = append(innermost, function)
		}
	}
	for _, index := range in.indexes {
		if slices.ContainsFunc(innermost, func(inner int) bool { return in.Functions[index].Holds(in.Functions[inner].Start) }) {
			indexes = append(indexes, index)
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
