// Package harness watches and calls Python's functions.
package harness

import (
	_ "embed"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"proofmill/internal/lang/alter"
	"proofmill/internal/lang/calls"
	"proofmill/internal/lang/parsed"
	"proofmill/internal/lang/syntax"
)

//go:embed replay.py
var replay string

// New is given the way to put a line of code where it runs before the rest of a file.
func New(atTop func(s *alter.Source, code string) []alter.Splice) *calls.Harness {
	return &calls.Harness{
		Describe: describe, Names: names, Exposure: exposure, Hook: hook, StepCall: "_proofmill_calls.step(%d)", Write: write, Wildcards: [][2]string{{"import", "*"}, {"def", "__getattr__"}}, Nulls: []string{"None"},
		Runtime: func(s *alter.Source, _ func(string) string) ([]alter.Splice, map[string]string) {
			// All files share one Replay, which the module sys holds.
			const load = `_proofmill_calls = __import__("sys").__dict__.get("_proofmill_calls") or (lambda names: __import__("builtins").exec(%q, names) or ` +
				`__import__("sys").__dict__.setdefault("_proofmill_calls", names["Replay"]()))({"__name__": "proofmill_calls"})`
			return atTop(s, fmt.Sprintf(load, replay)), nil
		},
	}
}

func isPrivate(name string) bool {
	return strings.HasPrefix(name, "_") && !strings.HasSuffix(name, "__")
}

func margin(s *alter.Source, token int) string {
	before := s.Text[:s.Tokens[token].Offset]
	return strings.TrimPrefix(before[strings.LastIndexByte(before, '\n')+1:], "\uFEFF")
}

// owner is the class in whose body a function stands.
func owner(s *alter.Source, function parsed.Function) string {
	indent := len(margin(s, function.Start))
	for i := function.Start - 1; i >= 0 && indent > 0; i = s.Opener(i) - 1 {
		if !s.Tokens.StartsLine(i) || s.Opener(i) != i || len(margin(s, i)) >= indent {
			continue
		}
		if s.Tokens.Is(i, "class") {
			return s.Tokens[i+1].Text
		}
		indent = len(margin(s, i))
	}
	return ""
}

func describe(s *alter.Source, function parsed.Function) calls.Callable {
	c := calls.Callable{Function: function, Owner: owner(s, function)}
	c.MayOverride = c.Owner != "" && (strings.HasSuffix(c.Name, "__") || syntax.Compile("class "+c.Owner+" (").In(s.Tokens))
	c.Public = !isPrivate(c.Name) && !isPrivate(c.Owner) && !calls.IsNested(s, function)
	for i, part := range s.Split(s.Inside(s.Find(function.Span, "(")), ",") {
		first := s.Tokens[part.Start]
		switch {
		case i == 0 && c.Owner != "" && (first.Text == "self" || first.Text == "cls"):
			c.Receiver = true
		case first.Kind == syntax.Word:
			c.Arguments = append(c.Arguments, calls.Argument{Name: first.Text, Optional: s.Has(part, "=")})
		case part.End > part.Start+1:
			c.Arguments = append(c.Arguments, calls.Argument{Name: s.Tokens[part.Start+1].Text, Rest: true})
		}
	}
	// A property's setter has the name of its getter.
	if s.Tokens.Is(function.Start-1, "setter", "deleter") {
		c.Overload = s.Tokens[function.Start-1].Text
	}
	if s.Tokens.Is(function.Start-1, "overload") {
		c.Public, c.Overload = false, "overload"
	}
	return c
}

func hook(s *alter.Source, c calls.Callable, id int, _ []alter.Splice) []alter.Splice {
	return []alter.Splice{s.Insert(c.Start, fmt.Sprintf("@_proofmill_calls.watch(%d)\n%s", id, margin(s, c.Start)))}
}

// names takes classes and constants, and in a package's own file what it imports from its modules.
func names(s *alter.Source) (found []int) {
	tokens := s.Tokens
	reexports, ownPackage := false, append(strings.Split(path.Dir(s.Path), "/"), ".", "..")
	for i := 0; i < len(tokens); i++ {
		atTop := tokens.StartsLine(i) && s.Opener(i) == i && margin(s, i) == ""
		if atTop {
			reexports = path.Base(s.Path) == "__init__.py" && tokens.Is(i, "from") && tokens.Is(i+1, ownPackage...)
		}
		switch {
		case atTop && tokens.Is(i, "class") && tokens.IsKind(i+1, syntax.Word):
			found = append(found, i+1)
		case atTop && tokens.Is(i+1, "=", ":") && syntax.IsCapitalised(tokens[i]):
			found = append(found, i)
		case reexports && tokens.Is(i-1, "import", ",", "(", "as") && tokens.IsKind(i, syntax.Word) && !tokens.Is(i+1, "as"):
			found = append(found, i)
		}
	}
	return slices.DeleteFunc(found, func(i int) bool { return isPrivate(tokens[i].Text) })
}

func exposure(s *alter.Source) calls.Exposure {
	switch {
	case slices.ContainsFunc(strings.Split(strings.TrimSuffix(s.Path, ".py"), "/"), isPrivate):
		return calls.Hidden
	case path.Base(s.Path) == "__init__.py":
		return calls.Published
	}
	return calls.Importable
}

func write(v calls.Value, items []string) string {
	list := strings.Join(items, ", ")
	switch {
	case v.Kind == calls.Bool:
		return map[string]string{"true": "True", "false": "False"}[v.Text]
	case v.Kind == calls.Float && strings.Trim(v.Text, "-0123456789") == "":
		return v.Text + ".0"
	case v.Type == "bytes":
		return "b" + strconv.Quote(v.Text)
	case v.Type == "list":
		return "[" + list + "]"
	case v.Kind == calls.List:
		return v.Type + "([" + list + "])"
	case v.Type == calls.Keywords:
		for i := 0; i < len(items); i += 2 {
			items[i] = v.Items[i].Text
		}
		return calls.Pairs(items, "=")
	case v.Kind == calls.Map:
		return "{" + calls.Pairs(items, ": ") + "}"
	case v.Type == "tuple" && len(items) == 2:
		return "(" + items[1] + ",)"
	case v.Kind == calls.Record, v.Kind == calls.Object:
		return strings.TrimPrefix(v.Type, "tuple") + "(" + calls.Pairs(items, "=") + ")"
	}
	return ""
}
