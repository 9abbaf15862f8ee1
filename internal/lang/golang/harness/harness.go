// Package harness watches and calls Go's functions.
package harness

import (
	"embed"
	"fmt"
	"go/token"
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/mod/modfile"

	"proofmill/internal/lang/alter"
	"proofmill/internal/lang/calls"
	"proofmill/internal/lang/parsed"
	"proofmill/internal/lang/syntax"
)

//go:embed replay/*.go
var replay embed.FS

// Harness adds the package replay to the module.
var Harness = &calls.Harness{
	Describe: describe, Names: names, Exposure: exposure, Hook: hook, StepCall: "_proofmillCalls.Step(%d)", Runtime: runtime,
	Write: write, Nulls: []string{"nil"}, EmptyMayBeNull: true, Guard: "defer func() { _ = recover() }()",
	BuiltIn: calls.Synonyms("bool string error int int8 int16 int32=rune int64 uint uint8=byte uint16 uint32 uint64 float32 float64 map [ ] *"),
}

func runtime(s *alter.Source, read func(string) string) ([]alter.Splice, map[string]string) {
	const folder = "proofmillreplay"
	root := path.Dir(s.Path)
	for read(path.Join(root, "go.mod")) == "" && root != "." {
		root = path.Dir(root)
	}
	files := map[string]string{}
	entries, _ := replay.ReadDir("replay") // it is embedded
	for _, entry := range entries {
		content, _ := replay.ReadFile("replay/" + entry.Name())
		files[path.Join(root, folder, entry.Name())] = string(content)
	}
	module := modfile.ModulePath([]byte(read(path.Join(root, "go.mod"))))
	return s.Wrap(parsed.Span{End: 2}, "", fmt.Sprintf("; import _proofmillCalls %q", module+"/"+folder)), files
}

// receiver returns a method's receiver: its name, which may be empty, and its type.
func receiver(s *alter.Source, function parsed.Function) (name string, of parsed.Span) {
	if !s.Tokens.Is(function.Start+1, "(") {
		return "", parsed.Span{}
	}
	of = s.Inside(function.Start + 1)
	if s.Tokens.IsKind(of.Start, syntax.Word) && !s.Tokens.Is(of.Start+1, ")", "[") {
		name = s.Tokens[of.Start].Text
		of.Start++
	}
	return name, of
}

func describe(s *alter.Source, function parsed.Function) calls.Callable {
	c := calls.Callable{Function: function}
	own, of := receiver(s, function)
	if c.Receiver = !of.Empty(); c.Receiver {
		c.Owner, _, _ = strings.Cut(strings.TrimLeft(s.TextOf(of), "* "), "[")
	}
	c.Public = token.IsExported(c.Name) && (!c.Receiver || token.IsExported(c.Owner))
	callee := map[bool]string{true: c.Owner, false: c.Name}[c.Receiver]
	for _, parameter := range function.Parameters {
		rest := s.Tokens.Is(parameter.Type.Start, "...")
		c.Arguments = append(c.Arguments, calls.Argument{Name: parameter.Name, Type: s.Of(parameter.Type).String(), Rest: rest})
	}
	results := []parsed.Span{function.Results}
	if !function.Results.Empty() && s.Tokens.Is(function.Results.Start, "(") {
		results = s.Split(s.Inside(function.Results.Start), ",")
	}
	for _, result := range slices.DeleteFunc(results, parsed.Span.Empty) {
		c.Returns = append(c.Returns, s.Of(result).String())
	}
	switch {
	case own == callee || slices.ContainsFunc(c.Arguments, func(a calls.Argument) bool { return a.Name == callee }):
		c.Obstacle = "a parameter hides its name"
	case !c.Receiver && slices.Contains([]string{"init", "main", "_"}, c.Name), s.Tokens.Is(of.End-2, "_"):
		c.Obstacle = "nothing can call it"
	}
	return c
}

func hook(s *alter.Source, c calls.Callable, id int, _ []alter.Splice) []alter.Splice {
	callee, values := c.Name, []string(nil)
	if name, of := receiver(s, c.Function); c.Receiver {
		callee, values = "("+s.TextOf(of)+")."+c.Name, []string{name}
	} else if s.Tokens.Is(c.NameAt.End, "[") {
		var types []string
		for _, part := range s.Split(s.Inside(c.NameAt.End), ",") {
			types = append(types, s.Tokens[part.Start].Text)
		}
		callee += "[" + strings.Join(types, ", ") + "]"
	}
	for _, argument := range c.Arguments {
		values = append(values, argument.Name)
	}
	for i, name := range values {
		if name == "" || name == "_" {
			values[i] = "nil"
		}
	}
	return calls.AtEntry(s, c.Function, fmt.Sprintf("_proofmillCalls.Enter(%d, %s)", id, strings.Join(append([]string{callee}, values...), ", ")))
}

// names takes types, constants, variables, and the members of exported structs and interfaces.
func names(s *alter.Source) (found []int) {
	for i := 0; i < len(s.Tokens); i = s.After(i) {
		if !s.Tokens.Is(i, "type", "const", "var") {
			continue
		}
		group := parsed.At(i + 1)
		if s.Tokens.Is(i+1, "(") {
			group = s.Inside(i + 1)
		}
		for _, name := range exportedIn(s, group) {
			if found = append(found, name); s.Tokens.Is(name+1, "struct", "interface") {
				found = append(found, exportedIn(s, s.Inside(name+2))...)
			}
		}
	}
	return found
}

// exportedIn lists the capitalised words that start a span's lines.
func exportedIn(s *alter.Source, span parsed.Span) (found []int) {
	for i := span.Start; i < min(span.End, len(s.Tokens)); i = s.After(i) {
		if (i == span.Start || s.Tokens.StartsLine(i)) && syntax.IsCapitalised(s.Tokens[i]) {
			found = append(found, i)
		}
	}
	return found
}

func exposure(s *alter.Source) calls.Exposure {
	if s.Tokens.Is(1, "main") || slices.Contains(strings.Split(s.Path, "/"), "internal") {
		return calls.Hidden
	}
	return calls.Published
}

func write(v calls.Value, items []string) string {
	name := strings.ReplaceAll(v.Type, "interface {}", "any")
	if pointed, isPointer := strings.CutPrefix(name, "*"); isPointer {
		name = "&" + pointed
	}
	switch {
	case v.Type == "[]uint8":
		return "[]byte(" + strconv.Quote(v.Text) + ")"
	case v.Kind == calls.String && v.Type == "*strings.Reader":
		return "strings.NewReader(" + strconv.Quote(v.Text) + ")"
	case v.Kind == calls.String && v.Type == "*bytes.Reader":
		return "bytes.NewReader([]byte(" + strconv.Quote(v.Text) + "))"
	case v.Kind == calls.Error:
		return "panic: " + v.Text
	case v.Kind == calls.List:
		return name + "{" + strings.Join(items, ", ") + "}"
	case v.Kind == calls.Record && v.Type == "":
		return calls.Pairs(items, "")
	case v.Kind == calls.Object:
		for i := 0; i < len(items); i += 2 {
			items[i] = strings.TrimPrefix(items[i], "_")
		}
		fallthrough
	case v.Kind == calls.Map, v.Kind == calls.Record:
		return name + "{" + calls.Pairs(items, ": ") + "}"
	}
	return ""
}
