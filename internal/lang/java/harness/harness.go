// Package harness watches and calls Java's methods.
package harness

import (
	_ "embed"
	"fmt"
	"path"
	"slices"
	"strings"

	"proofmill/internal/lang/alter"
	"proofmill/internal/lang/calls"
	"proofmill/internal/lang/parsed"
	"proofmill/internal/lang/syntax"
)

//go:embed ProofmillCalls.java
var replay string

// Harness adds a class that calls methods by reflection.
var Harness = &calls.Harness{
	Describe: describe, Names: names, Exposure: exposure, Hook: hook, StepCall: "proofmillreplay.ProofmillCalls.step(%d)", Runtime: runtime,
	Write: write, Nulls: []string{"null"},
	BuiltIn: calls.Synonyms("boolean=Boolean String byte=short=char=int=long=float=double=Integer=Long=Double"),
}

// runtime puts one class at the root of the sources, so that a call sees its steps in every package.
func runtime(s *alter.Source, _ func(string) string) ([]alter.Splice, map[string]string) {
	root := path.Dir(s.Path)
	if start := s.Find(s.From(0), "package"); start < len(s.Tokens) {
		name := s.TextOf(parsed.Span{Start: start + 1, End: s.Find(s.From(start), ";")})
		root = strings.TrimSuffix(root, strings.ReplaceAll(name, ".", "/"))
	}
	return nil, map[string]string{path.Join(root, "proofmillreplay/ProofmillCalls.java"): replay}
}

var typeKeywords = []string{"class", "interface", "enum", "record"}

func describe(s *alter.Source, function parsed.Function) calls.Callable {
	modifiers := parsed.Span{Start: function.Start, End: function.NameAt.Start}
	c := calls.Callable{Function: function, Receiver: !s.Has(modifiers, "static") && !function.Results.Empty()}
	c.Public = s.Has(modifiers, "public", "default") && !calls.IsNested(s, function)
	for _, block := range calls.Blocks(s, function.Start) {
		heading := calls.Heading(s, block)
		if at := s.Find(heading, typeKeywords...); at < heading.End {
			c.Owner, c.Public = s.Tokens[at+1].Text, c.Public && s.Has(heading, "public")
		}
	}
	c.MayOverride = s.Has(calls.Heading(s, function.Start), "Override")
	var types []string
	for _, parameter := range function.Parameters {
		written := s.Of(parameter.Type).String()
		types = append(types, written)
		c.Arguments = append(c.Arguments, calls.Argument{Name: parameter.Name, Type: written, Rest: strings.HasSuffix(written, ".")})
	}
	if result := s.Of(function.Results).String(); result != "" && result != "void" {
		c.Returns = []string{result}
	}
	c.Overload, c.Constructs = strings.Join(types, ", "), c.Name == c.Owner
	return c
}

func hook(s *alter.Source, c calls.Callable, id int, _ []alter.Splice) []alter.Splice {
	var values []string
	if c.Receiver {
		values = []string{"this"}
	}
	for _, argument := range c.Arguments {
		values = append(values, argument.Name)
	}
	return calls.AtEntry(s, c.Function, fmt.Sprintf("proofmillreplay.ProofmillCalls.enter(%d, new Object() {}, new Object[] {%s})", id, strings.Join(values, ", ")))
}

// names takes public types and fields.
func names(s *alter.Source) (found []int) {
	for i := range s.Tokens {
		if !s.Tokens.Is(i, "public") {
			continue
		}
		end := s.Find(s.From(i), append([]string{"(", "=", ";", "{"}, typeKeywords...)...)
		if s.Tokens.Is(end, typeKeywords...) && s.Tokens.IsKind(end+1, syntax.Word) {
			found = append(found, end+1)
		} else if s.Tokens.Is(end, "=", ";") {
			found = append(found, end-1)
		}
	}
	return found
}

func exposure(s *alter.Source) calls.Exposure {
	if slices.Contains(strings.Split(s.Path, "/"), "internal") {
		return calls.Hidden
	}
	return calls.Published
}

func write(v calls.Value, items []string) string {
	list := strings.Join(items, ", ")
	switch {
	case v.Type == "Long" && v.Kind == calls.Int:
		return v.Text + "L"
	case v.Kind == calls.List && strings.HasSuffix(v.Type, "[]"):
		return "new " + v.Type + " {" + list + "}"
	case v.Kind == calls.List && strings.HasSuffix(v.Type, "Set"):
		return "Set.of(" + list + ")"
	case v.Kind == calls.List:
		return "List.of(" + list + ")"
	case v.Kind == calls.Map:
		return "Map.of(" + list + ")"
	case v.Kind == calls.Object && len(items) > 0 && items[0] == "toString()":
		return v.Type + "[" + items[1] + "]"
	case v.Kind == calls.Object:
		return v.Type + "[" + calls.Pairs(items, "=") + "]"
	}
	return ""
}
