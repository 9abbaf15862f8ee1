package rust

import (
	"path"
	"slices"
	"strings"

	"proofmill/internal/lang/alter"
	"proofmill/internal/lang/calls"
	"proofmill/internal/lang/parsed"
	"proofmill/internal/lang/rust/harness"
	"proofmill/internal/lang/syntax"
)

// Dialect implements lang.Sources.
func (Language) Dialect() *alter.Dialect { return &dialect }

// Harness implements lang.Caller.
func (Language) Harness() *calls.Harness { return harness.Harness }

// hit is whole in itself, since no name at the end of a file is in scope in every module of it.
// Each test runs on a thread that bears its name.
const hit = `#[allow(warnings)] let _ = { extern crate std; std::thread_local!(static SEEN: std::cell::Cell<bool> = std::cell::Cell::new(false)); ` +
	`if !SEEN.with(|seen| seen.replace(true)) { let _ = std::fs::OpenOptions::new().append(true).create(true).open("` + alter.TraceMark + `")` +
	`.map(|mut file| std::io::Write::write_all(&mut file, std::format!("{}\t\t{}\n", %q, std::thread::current().name().unwrap_or("")).as_bytes())); } }`

// readChosen also silences the warnings, which every copy of a body would repeat.
const readChosen = `#![allow(warnings)] let _proofmill_chosen = { extern crate std; std::thread_local!(static CHOSEN: u32 = ` +
	`std::fs::read_to_string("` + alter.ChosenMark + `").ok().and_then(|text| text.parse().ok()).unwrap_or(0)); CHOSEN.with(|chosen| *chosen) }; `

var dialect = alter.Dialect{
	Parse: parseFile, LineComment: "//", ProbeCall: hit, CallBefore: alter.CallBeforeInBraces,
	Joiners:    []string{"else"},
	Inheriting: []string{"impl", "derive"},
	Mutating: alter.Mutating{
		Choose:       alter.ChooseInBraces(readChosen, "_proofmill_chosen == %d"),
		ReturnValues: values, EarlyReturn: "if true { return %s; } ",
		NeverTrue: "false && (%s)", Negated: "!(%s)", Skipped: "if false { %s }",
		Opposites: map[string]string{"true": "false", "false": "true", "..": "..=", "..=": ".."},
		Logging:   syntax.Compile("trace|debug|info|warn|error|eprintln|dbg|debug_assert*|unreachable !", "log|tracing ::"),
		Messages:  syntax.Compile("panic|bail|anyhow !", "expect|context ("),
	},
	Testing: alter.Testing{
		Checks:          syntax.Compile("assert*|panic|unreachable|unwrap*|expect*|should_panic"),
		Throws:          syntax.Compile("assert*|panic|unreachable|unwrap_err|expect_err|should_panic"),
		Crashes:         []string{"a panic"},
		FailCall:        `if true { panic!("control") }`,
		EqualityMethods: []string{"eq"},
		Matching:        []string{"eq"},
		ValueWords:      []string{"vec", "Some", "Ok", "None"},
	},
	Hiding: alter.Hiding{
		ReadsEnv: syntax.Compile("cfg !", "thread|env|backtrace|Backtrace|Location ::", "option_env|env !"),
		EnvRewrites: []alter.Rewrite{
			alter.Hide("($0 && RUNNER == 0)", "cfg ! ( test )"),
			alter.Hide(`$0.map(|name| if CALLER == 1 { "main" } else { name })`, "current ( ) . name ( )"),
			alter.Hide(`$0.map(|file| if RUNNER == 1 { "main".into() } else { file })`, "current_exe ( )"),
			alter.Hide("(if CALLER == 1 { std::backtrace::Backtrace::disabled() } else { $0 })",
				"std :: backtrace :: Backtrace :: force_capture ( )", "Backtrace :: force_capture ( )"),
			alter.Hide(`$0.map(|word| if RUNNER == 1 && word.contains("/deps/") { "main".into() } else { word })`, "env :: args ( )"),
		},
		OwnName: syntax.Compile("thread :: current", "Location|Backtrace", "file|line|module_path !"),
		OtherPath: func(file string) string {
			if path.Base(path.Dir(file)) != "tests" {
				return file
			}
			return path.Join(path.Dir(file), "other.rs")
		},
		OtherTestName: "other_",
	},
}

func values(s *alter.Source, function parsed.Function) []string {
	if function.Results.Empty() {
		return []string{""}
	}
	return valuesOf(s, function.Results)
}

var integers = strings.Fields("u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize")

func valuesOf(s *alter.Source, of parsed.Span) []string {
	open := s.Find(of, "<")
	name := s.TextOf(parsed.Span{Start: max(of.Start, open-1), End: open})
	inner := parsed.Span{Start: open + 1, End: of.End}
	if comma := s.Find(inner, ",", ">", ">>"); s.Find(inner, "<") > comma {
		inner.End = comma
	}
	around := func(format string) (wrapped []string) {
		for _, value := range valuesOf(s, inner) {
			wrapped = append(wrapped, strings.Replace(format, "_", value, 1))
		}
		return wrapped
	}
	switch {
	case of.Empty() || s.Tokens.Is(of.Start, "(") && s.Tokens.Is(of.Start+1, ")"):
		return []string{"()"}
	case slices.Contains(integers, name):
		return []string{"77", "0"}
	case name == "f32" || name == "f64":
		return []string{"77.0", "0.0"}
	case name == "bool":
		return []string{"true", "false"}
	case name == "str" || name == "String" || name == "Cow" && s.Find(of, "str") < of.End:
		return []string{`"X".into()`, `"".into()`}
	case name == "Option":
		return append([]string{"None"}, around("Some(_)")[0])
	case name == "Result":
		return around("Ok(_)")
	case name == "Ordering":
		return []string{"core::cmp::Ordering::Less", "core::cmp::Ordering::Greater"}
	}
	return []string{"Default::default()"}
}
