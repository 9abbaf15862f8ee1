// Package harness watches and calls Rust's functions.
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

//go:embed replay.rs
var replay string

// allowed keeps a crate's own lints from refusing the added code.
const allowed = "#[allow(warnings, unused, rust_2018_idioms, unreachable_pub, missing_docs, missing_debug_implementations, missing_copy_implementations, " +
	"unused_qualifications, unused_results, unused_lifetimes, single_use_lifetimes, trivial_casts, let_underscore_drop)] "

// Harness writes out the call of each function, since Rust has no reflection.
var Harness = &calls.Harness{
	Describe: describe, Names: names, Exposure: exposure, Hook: hook, StepCall: "self::_proofmill_calls::step(%d)",
	Write: write, Scope: "::", Nulls: []string{"None"}, StepsStayInFile: true, Wildcards: [][2]string{{"::", "*"}},
	// A reference is left out, since many can stand for each other.
	BuiltIn: calls.Synonyms("bool char String u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize f32 f64 Vec Option Result < > >> ( ) ,"),
	Runtime: func(s *alter.Source, _ func(string) string) ([]alter.Splice, map[string]string) {
		return []alter.Splice{s.Append(allowed + "mod _proofmill_calls {\n" + replay + "}")}, nil
	},
	Reaches: func(s *alter.Source, function parsed.Function) bool {
		return !slices.ContainsFunc(calls.Blocks(s, function.Start), func(block int) bool { return s.Tokens.Is(block-2, "mod") })
	},
}

func parameters(s *alter.Source, function parsed.Function) []parsed.Span {
	return s.SplitTyped(s.Inside(generics(s, function).End))
}

// holder returns the heading of the impl or trait in which a function stands.
func holder(s *alter.Source, function parsed.Function) parsed.Span {
	blocks := calls.Blocks(s, function.Start)
	if len(blocks) == 0 || calls.IsNested(s, function) {
		return parsed.Span{}
	}
	heading := calls.Heading(s, blocks[len(blocks)-1])
	return parsed.Span{Start: s.Find(heading, "impl", "trait"), End: s.Find(heading, "where")}
}

// lastName is the last word of a span that stands outside angle brackets.
func lastName(s *alter.Source, span parsed.Span) (name string) {
	depth := 0
	for i := span.Start; i < span.End && !s.Tokens.Is(i, ":"); i++ {
		if depth += parsed.AngleNesting(s.Tokens, i); depth == 0 && s.Tokens.IsKind(i, syntax.Word) {
			name = s.Tokens[i].Text
		}
	}
	return name
}

var unusual = syntax.Compile("!|*", "& ' _ mut", "& mut dyn", "self :")

func describe(s *alter.Source, function parsed.Function) calls.Callable {
	around, modifiers := holder(s, function), calls.Heading(s, function.Start)
	c := calls.Callable{Function: function, Owner: lastName(s, around)}
	if at := s.Find(around, "for"); at < around.End {
		c.Overload = s.Of(parsed.Span{Start: around.Start, End: at}).String()
	}
	c.MayOverride = c.Overload != ""
	c.Public = c.Overload != "" || s.Has(modifiers, "pub") && !s.Tokens.Is(s.Find(modifiers, "pub")+1, "(")
	for i, parameter := range function.Parameters {
		if parameter.Name == "self" {
			c.Receiver = true
			continue
		}
		typed := parameters(s, function)
		if parameter.Name == "" || parameter.Name == "_" || parameter.Name == c.Name || i >= len(typed) || s.Has(parsed.Span{Start: typed[i].Start, End: parameter.Type.Start}, "&", "ref") {
			c.Obstacle = "a parameter has no name of its own"
		}
		c.Arguments = append(c.Arguments, calls.Argument{Name: parameter.Name, Type: s.Of(parameter.Type).String(), Prefix: borrowing(s, parameter.Type)})
	}
	if !function.Results.Empty() {
		c.Returns = []string{s.Of(function.Results).String()}
	}
	hidesResult := slices.ContainsFunc(s.Of(function.Results), func(token syntax.Token) bool { return token.Text == "impl" })
	if s.Has(modifiers, "async", "unsafe", "extern") || hidesResult || unusual.In(s.Of(parsed.Span{Start: function.NameAt.End, End: function.Body})) {
		c.Obstacle = "it is async or unsafe, hides its result's type, or borrows in an unusual way"
	}
	return c
}

// generics is what stands between a function's name and its parameters, with the angle brackets.
func generics(s *alter.Source, function parsed.Function) parsed.Span {
	span := parsed.Span{Start: function.NameAt.End, End: function.NameAt.End}
	for depth := 0; span.End < function.Body && (depth > 0 || s.Tokens.Is(span.End, "<")); span.End++ {
		depth += parsed.AngleNesting(s.Tokens, span.End)
	}
	return span
}

// typeArguments passes a function's own generic parameters on, since a call's arguments may not decide them.
func typeArguments(s *alter.Source, function parsed.Function) string {
	span := generics(s, function)
	if span.Empty() {
		return ""
	}
	var names []string
	for _, part := range s.SplitTyped(parsed.Span{Start: span.Start + 1, End: span.End}) {
		if s.Tokens.Is(part.Start, "const") {
			part.Start++
		}
		if s.Tokens.IsKind(part.Start, syntax.Word) {
			names = append(names, s.Tokens[part.Start].Text)
		}
	}
	return "::<" + strings.Join(names, ", ") + ">"
}

func borrowing(s *alter.Source, of parsed.Span) string {
	switch {
	case !s.Tokens.Is(of.Start, "&"):
		return ""
	case s.Tokens.Is(of.Start+1, "mut"):
		return "&mut "
	}
	return "&"
}

func show(reference string) string { return "(&&&&&Live(" + reference + ")).show()" }

func hook(s *alter.Source, c calls.Callable, id int, _ []alter.Splice) []alter.Splice {
	arguments := c.Arguments
	if c.Receiver {
		arguments = slices.Concat([]calls.Argument{{Name: "self", Prefix: borrowing(s, parameters(s, c.Function)[0])}}, arguments)
	}
	var build strings.Builder
	var seen, before, given, after []string
	for i, argument := range arguments {
		own, live := fmt.Sprint("_a", i), "&*"+argument.Name
		lent, shown := own, show("&*"+own)
		switch argument.Prefix {
		case "&":
			fmt.Fprintf(&build, "let %s = (&&&Live(%s)).shared(_input.at(%d)?)?; ", own, live, i)
		case "&mut ":
			fmt.Fprintf(&build, "let mut %[1]s = (&&&&Live(%[2]s)).owned(_input.at(%[3]d)?)?; let %[1]s = _calls::lend(%[2]s, &mut %[1]s); ", own, live, i)
			lent = "&mut *" + own
		default:
			live, shown = "&"+argument.Name, show("&"+own)
			fmt.Fprintf(&build, "let %s = (&&&&Live(%s)).owned(_input.at(%d)?)?; ", own, live, i)
		}
		seen, before, given = append(seen, show(live)), append(before, shown), append(given, lent)
		if argument.Prefix != "&mut " {
			shown = fmt.Sprintf("_before.at(%d)?.clone()", i)
		}
		after = append(after, shown)
	}
	const entry = allowed + "let _ = { use self::_proofmill_calls as _calls; " +
		"use self::_proofmill_calls::{Live, ShowData, ShowItems, ShowCount, ShowDebug, ShowNothing, OwnData, OwnItems, OwnClone, OwnNothing, ShareData, ShareItems, ShareLive}; " +
		"_calls::enter(%d, &|| _calls::all(&[%s]), &|_input| { %s let _before = _calls::all(&[%s]); " +
		"let _ended = _calls::run(|| { let _result = %s(%s); let _shown = %s; _shown }); let _after = _calls::all(&[%s]); _calls::some((_before, _ended, _after)) }) }"
	list := func(items []string) string { return strings.Join(items, ", ") }
	return calls.AtEntry(s, c.Function, fmt.Sprintf(entry, id, list(seen), build.String(), list(before), callee(s, c)+typeArguments(s, c.Function), list(given), show("&_result"), list(after)))
}

// callee names the trait too, since a type may have a method of one name from several, as it has fmt from Debug and Display.
func callee(s *alter.Source, c calls.Callable) string {
	around := holder(s, c.Function)
	trait := parsed.Span{Start: around.Start + 1, End: s.Find(around, "for")}
	for depth := 0; trait.Start < trait.End && (depth > 0 || s.Tokens.Is(trait.Start, "<")); trait.Start++ {
		depth += parsed.AngleNesting(s.Tokens, trait.Start)
	}
	switch {
	case c.Owner == "":
		return c.Name
	case trait.End < around.End:
		return "<Self as " + s.TextOf(trait) + ">::" + c.Name
	}
	return "Self::" + c.Name
}

var declared = syntax.Compile("pub struct|enum|trait|type|const|static|mod _")

func names(s *alter.Source) (found []int) {
	for _, match := range declared.Find(s.Tokens) {
		if !s.Tokens.Is(match.End-1, "fn", "mut", "unsafe") {
			found = append(found, match.End-1)
			found = append(found, members(s, match.End-1)...)
		}
	}
	return found
}

// members lists the variants of an enum, or the public fields of a struct, that has no generic parameters.
func members(s *alter.Source, name int) (found []int) {
	if !s.Tokens.Is(name-1, "enum", "struct") || !s.Tokens.Is(name+1, "{") {
		return nil
	}
	for _, member := range s.SplitTyped(s.Inside(name + 1)) {
		first := member.Start
		for s.Tokens.Is(first, "#") {
			first = s.After(first + 1)
		}
		if s.Tokens.Is(name-1, "enum") && s.Tokens.IsKind(first, syntax.Word) {
			found = append(found, first)
		} else if s.Tokens.Is(first, "pub") && s.Tokens.Is(first+2, ":") {
			found = append(found, first+1)
		}
	}
	return found
}

func exposure(s *alter.Source) calls.Exposure {
	switch name := path.Base(s.Path); {
	case name == "main.rs", name == "build.rs", path.Base(path.Dir(s.Path)) == "bin":
		return calls.Hidden
	case name == "lib.rs":
		return calls.Published
	}
	return calls.Importable
}

func write(v calls.Value, items []string) string {
	switch {
	case v.Kind == calls.Float && strings.Trim(v.Text, "-0123456789") == "":
		return v.Text + ".0"
	case v.Kind == calls.Error:
		return "panic: " + v.Text
	case v.Kind == calls.List:
		return "[" + strings.Join(items, ", ") + "]"
	case v.Kind == calls.Map:
		return "{" + calls.Pairs(items, ": ") + "}"
	case v.Kind == calls.Record:
		return v.Type + "(" + calls.Pairs(items, "") + ")"
	case v.Kind == calls.Object:
		return "_"
	}
	return ""
}
