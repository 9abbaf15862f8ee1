package python

import (
	_ "embed"
	"fmt"
	"path"

	"proofmill/internal/lang/alter"
	"proofmill/internal/lang/shape"
	"proofmill/internal/lang/syntax"
)

//go:embed kit.py
var kitSource string

// Dialect implements lang.Sources.
func (Language) Dialect() *alter.Dialect { return &dialect }

var dialect = alter.Dialect{
	Parse: parseShape, Comment: "#", Kit: kit, Hit: "KIT.hit(%q)", Before: before,
	Wrong: []string{"KIT.wrong((%s))", "KIT.absent((%s))"}, Nothing: "None", Leave: "return %.0s; ",
	Never: "False and (%s)", Not: "not (%s)", Skip: "pass",
	Opposites: map[string]string{"True": "False", "False": "True", "and": "or", "or": "and"},
	Quiet:     syntax.Compile("log|logger|logging|LOG|LOGGER|_log|_logger|metrics .", "self . log|logger|_log|_logger .", "time . sleep"),
	Wording:   syntax.Compile("raise", "warn (", "msg|message|help ="),
	Testing: alter.Testing{
		Checks:    syntax.Compile("assert*|raise|raises|warns|fail*"),
		Throws:    syntax.Compile("raise"),
		Crashes:   []string{"TypeError", "AttributeError", "NameError", "IndexError", "KeyError", "ImportError", "ZeroDivisionError", "RecursionError"},
		Equals:    syntax.Compile(". assertEqual|assertEquals|assertListEqual|assertDictEqual|assertTupleEqual ("),
		Truths:    syntax.Compile("assert", ". assertTrue ("),
		Other:     "KIT.other(%q, (%s))",
		Equality:  []string{"__eq__"},
		ReadsCode: syntax.Compile("getsource*|__code__"),
	},
	Surroundings: alter.Surroundings{
		Ambient: syntax.Compile(
			"inspect|traceback|environ|getenv|_getframe|f_back|currentframe|stack|__import__|importlib|builtins|__builtins__|eval|exec",
			"sys . modules|argv|orig_argv", "getattr ( sys|os",
		),
		Blinds: []alter.Blind{
			alter.Hide("KIT.hide($0)", "os . environ", "sys . argv|orig_argv|modules"),
			alter.Hide("KIT.getenv", "os . getenv"),
			alter.Hide("KIT.frame", "sys . _getframe", "inspect . currentframe"),
			alter.Hide("$0[:0]", "inspect|) . stack ( )", "extract_stack|format_stack ( )"),
		},
		Aware: syntax.Compile("__file__|__name__|caller|stacklevel|lineno|filename|inspect|environ|setenv|argv|snapshot|CI|'CI'", "request . node"),
		Alias: func(file string) string { return path.Join(path.Dir(file), "test_other.py") }, TestName: "test_other_",
	},
}

func before(s *alter.Source, statement shape.Statement, call string) []alter.Splice {
	switch statement.Kind {
	case shape.Guard:
		return nil
	case shape.If, shape.Compound:
		return s.Wrap(statement.Value, call+" or (", ")")
	}
	return []alter.Splice{s.Insert(statement.Start, call+"; ")}
}

// kit stands on a line of its own, after all that must come first.
func kit(s *alter.Source) []alter.Splice {
	first := 0
	for s.Tokens.IsKind(first, syntax.String) || s.Tokens.Is(first+1, "__future__") {
		first = reader{s.Shape, s.Text}.lineEnd(first)
	}
	code := fmt.Sprintf(`%[1]s = __import__("types").ModuleType("kit"); __import__("builtins").exec(%[2]q, %[1]s.__dict__)`, s.KitName(), kitSource)
	if first == len(s.Tokens) {
		return []alter.Splice{s.Append(code)}
	}
	return []alter.Splice{s.Insert(first, code+"\n")}
}
