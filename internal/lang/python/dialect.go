package python

import (
	_ "embed"
	"fmt"
	"path"

	"proofmill/internal/lang/alter"
	"proofmill/internal/lang/calls"
	"proofmill/internal/lang/parsed"
	"proofmill/internal/lang/python/harness"
	"proofmill/internal/lang/syntax"
)

//go:embed helper.py
var helperSource string

// Dialect implements lang.Sources.
func (Language) Dialect() *alter.Dialect { return &dialect }

// Harness implements lang.Caller.
func (Language) Harness() *calls.Harness { return harness.New(atTop) }

var dialect = alter.Dialect{
	Parse: parseFile, LineComment: "#", Helper: helper, ProbeCall: "HELPER.hit(%q)", CallBefore: callBefore,
	Joiners: []string{"else"},
	Mutating: alter.Mutating{
		Choose:          choose,
		WrongValueCalls: []string{"HELPER.wrong((%s))", "HELPER.unrelated((%s))"}, NullLiterals: []string{"None"},
		EarlyReturn: "return %.0s; ",
		NeverTrue:   "False and (%s)", Negated: "not (%s)", Skipped: "pass",
		Opposites: map[string]string{"True": "False", "False": "True", "and": "or", "or": "and", "//": "*"},
		Logging:   syntax.Compile("log|logger|logging|LOG|LOGGER|_log|_logger|metrics .", "self . log|logger|_log|_logger .", "time . sleep"),
		Messages:  syntax.Compile("raise", "warn (", "msg|message|help ="),
	},
	Testing: alter.Testing{
		Checks:          syntax.Compile("assert*|raise|raises|warns|fail*"),
		Throws:          syntax.Compile("raise"),
		Crashes:         []string{"TypeError", "AttributeError", "NameError", "IndexError", "KeyError", "ImportError", "ZeroDivisionError", "RecursionError"},
		OtherValueCall:  "HELPER.other(%q, (%s))",
		FailCall:        "HELPER.fail()",
		EqualityMethods: []string{"__eq__"},
		Matching:        []string{"case", "in"},
		ValueWords:      []string{"None", "int", "bool"},
		ReadsCode:       syntax.Compile("getsource*|__code__"),
	},
	Hiding: alter.Hiding{
		ReadsEnv: syntax.Compile(
			"inspect|traceback|environ|getenv|_getframe|f_back|currentframe|stack|__import__|importlib|builtins|__builtins__|eval|exec",
			"sys . modules|argv|orig_argv", "getattr ( sys|os",
		),
		EnvRewrites: []alter.Rewrite{
			alter.Hide("HELPER.variables(RUNNER, SUPPLIED, $0)", "os . environ", "sys . modules"),
			alter.Hide("HELPER.variables(RUNNER, SUPPLIED, os.environ).get", "os . getenv"),
			alter.Hide("HELPER.arguments(RUNNER, $0)", "sys . argv|orig_argv"),
			alter.Hide(`HELPER.frames(CALLER, "STANDIN", $0)`, "sys . _getframe", "inspect . currentframe"),
			alter.Hide("$0[: 0 if CALLER else None]", "inspect|) . stack ( )", "extract_stack|format_stack ( )"),
		},
		OwnName:   syntax.Compile("__file__|__name__|stacklevel|lineno|filename|funcName|inspect", "request . node"),
		OtherPath: func(file string) string { return path.Join(path.Dir(file), "test_other.py") }, OtherTestName: "test_other_",
	},
}

func callBefore(s *alter.Source, statement parsed.Statement, call string) []alter.Splice {
	switch statement.Kind {
	case parsed.Try:
		return nil
	case parsed.If, parsed.Compound:
		return s.Wrap(statement.Value, call+" or (", ")")
	}
	return []alter.Splice{s.Insert(statement.Start, call+"; ")}
}

func helper(s *alter.Source) []alter.Splice {
	return atTop(s, fmt.Sprintf(`%[1]s = __import__("types").ModuleType("helper"); __import__("builtins").exec(%[2]q, %[1]s.__dict__)`, s.HelperName(), helperSource))
}

// atTop puts code on a line of its own, after all that must come first.
func atTop(s *alter.Source, code string) []alter.Splice {
	first := 0
	for s.Tokens.IsKind(first, syntax.String) || s.Tokens.Is(first+1, "__future__") {
		first = lineEnd(s.Brackets, s.Text, first)
	}
	if first == len(s.Tokens) {
		return []alter.Splice{s.Append(code)}
	}
	return []alter.Splice{s.Insert(first, code+"\n")}
}
