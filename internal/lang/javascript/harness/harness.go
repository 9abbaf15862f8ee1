// Package harness watches and calls the functions of JavaScript and TypeScript.
package harness

import (
	_ "embed"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"proofmill/internal/lang/alter"
	"proofmill/internal/lang/calls"
	"proofmill/internal/lang/javascript/parser"
	"proofmill/internal/lang/parsed"
	"proofmill/internal/lang/syntax"
)

//go:embed replay.mjs
var replay string

// Harness calls a copy of each function, written inside it, since not every function has a name in scope.
var Harness = &calls.Harness{
	Describe: describe, Names: names, Exposure: exposure, Hook: hook, StepCall: "_proofmillCalls().step(%d)", Runtime: runtime,
	Write: write, Nulls: []string{"undefined", "null"}, KeysAreWords: true,
	Wildcards: [][2]string{{"export", "*"}, {".", "assign"}, {"...", "require"}},
}

// runtime declares a function, which is hoisted. All files share one Replay, which is made before a test can replace what it needs.
func runtime(s *alter.Source, _ func(string) string) ([]alter.Splice, map[string]string) {
	code := strings.Replace(replay, "export default class", "class", 1) + "return new Replay();"
	const shim = "function _proofmillCalls() { return globalThis._proofmillReplay || (globalThis._proofmillRequire = typeof require === 'function' && require, " +
		"globalThis._proofmillReplay = _proofmillCalls.constructor(%s)()); } _proofmillCalls();"
	splices := []alter.Splice{s.Append(fmt.Sprintf(shim, strconv.Quote(code)))}
	if parser.IsTyped(s.Path) && len(s.Tokens) > 0 && !s.Tokens.Is(0, "#") {
		splices = append(splices, s.Insert(0, "// @ts-nocheck\n"))
	}
	return splices, nil
}

func isArrow(s *alter.Source, function parsed.Function) bool {
	return s.Tokens.Is(function.Body, "=>") || s.Tokens.Is(function.Body-1, "=>")
}

func parameters(s *alter.Source, function parsed.Function) []parsed.Span {
	if !s.Tokens.Is(function.Start, "(") {
		return []parsed.Span{parsed.At(function.Start)}
	}
	return slices.DeleteFunc(s.SplitTyped(s.Inside(function.Start)), func(part parsed.Span) bool { return s.Tokens.Is(part.Start, "this") })
}

// lead is the start of a function's line, up to its parameters.
func lead(s *alter.Source, function parsed.Function) syntax.Tokens {
	return s.Of(parsed.Span{Start: max(s.LineStart(function.Start), calls.Heading(s, function.Start).Start), End: function.Start})
}

var (
	declaration = syntax.Compile("const|let|var", "function _", "async function _")
	hidden      = syntax.Compile("private|protected|#")
	usesThis    = syntax.Compile("this|super")
	setter      = syntax.Compile("set _")
	accessor    = syntax.Compile("get|set _")
	static      = syntax.Compile("static")
	usesSuper   = syntax.Compile("super")
	generator   = syntax.Compile("*")
	async       = syntax.Compile("async")
)

func describe(s *alter.Source, function parsed.Function) calls.Callable {
	c := calls.Callable{Function: function, Owner: owner(s, function)}
	c.MayOverride = c.Owner != "" && syntax.Compile("class "+c.Owner+" extends|<").In(s.Tokens)
	start, body := lead(s, function), s.Of(function.Span)
	if c.Constructs = c.Name == "constructor" && c.Owner != ""; c.Constructs {
		c.Name = c.Owner
	}
	c.Receiver = !isArrow(s, function) && !c.Constructs && usesThis.In(body)
	c.Public = isPublic(s, c.Function)
	if c.Name == "exports" {
		c.Name, _, _ = strings.Cut(path.Base(s.Path), ".")
	}
	if setter.In(start) {
		c.Overload = "set"
	}
	for i, part := range parameters(s, function) {
		argument := calls.Argument{Optional: s.Has(part, "?", "=") || !parser.IsTyped(s.Path), Rest: s.Tokens.Is(part.Start, "...")}
		if i < len(function.Parameters) {
			argument.Name = function.Parameters[i].Name
		}
		if c.Arguments = append(c.Arguments, argument); isArrow(s, function) && valueOf(s, part) == "" {
			c.Obstacle = "its parameters are taken apart"
		}
	}
	if mustStayInClass(s, c) && (c.Owner == "" || accessor.In(start) || strings.HasPrefix(c.Name, "#")) {
		c.Obstacle = "it cannot be called from outside its class"
	}
	return c
}

func isPublic(s *alter.Source, function parsed.Function) bool {
	start, name := lead(s, function), function.Name
	if declaration.Starts(start) && !slices.ContainsFunc(exported(s), func(i int) bool { return s.Tokens[i].Text == name }) {
		return false
	}
	return !strings.HasPrefix(name, "_") && !strings.HasPrefix(name, "#") && !hidden.In(start) && !isLocal(s, function)
}

// mustStayInClass is true of a function of which no copy can be made.
func mustStayInClass(s *alter.Source, c calls.Callable) bool {
	return c.Constructs || c.Name == "constructor" || usesSuper.In(s.Of(c.Span)) && !isArrow(s, c.Function)
}

// isLocal is true inside another function, unless that only wraps a module.
func isLocal(s *alter.Source, function parsed.Function) bool {
	return calls.IsNested(s, function) && s.Functions[s.Owners[function.Start-1].Function].Name != ""
}

func owner(s *alter.Source, function parsed.Function) string {
	if start := lead(s, function); start.Is(2, "prototype") {
		return start[0].Text
	}
	blocks := calls.Blocks(s, function.Start)
	if len(blocks) == 0 {
		return ""
	}
	heading := calls.Heading(s, blocks[len(blocks)-1])
	if at := s.Find(heading, "class"); at < heading.End && s.Tokens.IsKind(at+1, syntax.Word) && !s.Tokens.Is(at+1, "extends") {
		return s.Tokens[at+1].Text
	}
	return ""
}

// valueOf writes the value that an arrow's parameter was given, or "" where that cannot be put together again.
func valueOf(s *alter.Source, part parsed.Span) string {
	part.End = s.Find(part, ":", "?", "=")
	if !s.Tokens.Is(part.Start, "{") {
		if part.Empty() || !s.Tokens.IsKind(part.End-1, syntax.Word) {
			return ""
		}
		return s.TextOf(part)
	}
	var fields []string
	for _, field := range s.Split(s.Inside(part.Start), ",") {
		if field.End = s.Find(field, "="); s.Has(field, ":") {
			return ""
		}
		fields = append(fields, s.TextOf(field))
	}
	return "{" + strings.Join(fields, ", ") + "}"
}

func hook(s *alter.Source, c calls.Callable, id int, steps []alter.Splice) []alter.Splice {
	values := []string{"...Array.from(arguments)"}
	if isArrow(s, c.Function) {
		values = nil
		for _, part := range parameters(s, c.Function) {
			values = append(values, valueOf(s, part))
		}
	}
	call := "apply(this, _proofmillValues)"
	if c.Receiver {
		call, values = "apply(_proofmillValues[0], _proofmillValues.slice(1))", append([]string{"this"}, values...)
	}
	return calls.AtEntry(s, c.Function, fmt.Sprintf("_proofmillCalls().enter(%d, [%s], (_proofmillValues) => (%s).%s)", id, strings.Join(values, ", "), callee(s, c, steps), call))
}

// callee writes an expression for the function: a copy of it with its steps, unless it must be reached through its class.
func callee(s *alter.Source, c calls.Callable, steps []alter.Splice) string {
	before := lead(s, c.Function)
	switch {
	case c.Constructs:
		return "(..._proofmillArguments) => new " + c.Owner + "(..._proofmillArguments)"
	case mustStayInClass(s, c) && static.In(before):
		return c.Owner + "." + c.Name
	case mustStayInClass(s, c):
		return c.Owner + ".prototype." + c.Name
	}
	start, end := s.Tokens[c.Start].Offset, s.Tokens[c.End-1].End()
	var inside []alter.Splice
	for _, step := range steps {
		if start < step.Start && step.End <= end {
			step.Start, step.End = step.Start-start, step.End-start
			inside = append(inside, step)
		}
	}
	copied := alter.Apply(s.Text[start:end], inside)
	switch {
	case isArrow(s, c.Function):
	case generator.In(before):
		copied = "function* " + copied
	default:
		copied = "function " + copied
	}
	if async.In(before) {
		return "async " + copied
	}
	return copied
}

// exported lists the words that a file's exports mention, outside functions and blocks of types.
func exported(s *alter.Source) (words []int) {
	for i := range s.Tokens {
		if !s.Tokens.Is(i, "export", "exports") {
			continue
		}
		for j := i + 1; j < len(s.Tokens) && !s.Tokens.Is(j, ";", "(", "=>") && (j == i+1 || !s.Tokens.StartsLine(j)); j = s.After(j) {
			words = append(words, j)
			if s.Tokens.Is(j, "{") && s.Tokens.Is(j-1, "export", "=", "default") {
				words = append(words, members(s, j)...)
			}
		}
	}
	return words
}

func members(s *alter.Source, open int) (words []int) {
	for _, member := range s.Split(s.Inside(open), ",") {
		words = append(words, member.Start, member.End-1)
	}
	return words
}

// names takes what follows exports or a declaration's keyword, and what a list of exports offers.
func names(s *alter.Source) []int {
	tokens := s.Tokens
	return slices.DeleteFunc(exported(s), func(i int) bool {
		declared := tokens.Is(i-1, "const", "let", "var", "class", "enum") || tokens.Is(i-2, "exports") && tokens.Is(i+1, "=")
		listed := tokens.Is(i-1, "{", ",", "as") && tokens.Is(i+1, ",", "}", ":")
		return tokens[i].Kind != syntax.Word || strings.HasPrefix(tokens[i].Text, "_") || !declared && !listed
	})
}

func exposure(s *alter.Source) calls.Exposure {
	if strings.HasPrefix(path.Base(s.Path), "index.") {
		return calls.Published
	}
	return calls.Importable
}

var plainKey = regexp.MustCompile(`^[A-Za-z_$][\w$]*$`)

func write(v calls.Value, items []string) string {
	switch {
	case v.Type == "bigint":
		return v.Text + "n"
	case v.Kind == calls.List && v.Type == "Set":
		return "new Set([" + strings.Join(items, ", ") + "])"
	case v.Kind == calls.List:
		return "[" + strings.Join(items, ", ") + "]"
	case v.Kind == calls.Map && v.Type == "Map":
		var entries []string
		for pair := range slices.Chunk(items, 2) {
			entries = append(entries, "["+strings.Join(pair, ", ")+"]")
		}
		return "new Map([" + strings.Join(entries, ", ") + "])"
	case v.Kind == calls.Map:
		for i := 0; i < len(items); i += 2 {
			if plainKey.MatchString(v.Items[i].Text) {
				items[i] = v.Items[i].Text
			}
		}
		return "{" + calls.Pairs(items, ": ") + "}"
	case v.Kind == calls.Object:
		return v.Type + " {" + calls.Pairs(items, ": ") + "}"
	}
	return ""
}
