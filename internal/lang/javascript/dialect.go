package javascript

import (
	_ "embed"
	"fmt"
	"path"
	"strconv"
	"strings"

	"proofmill/internal/lang/alter"
	"proofmill/internal/lang/calls"
	"proofmill/internal/lang/javascript/harness"
	"proofmill/internal/lang/javascript/parser"
	"proofmill/internal/lang/syntax"
)

//go:embed helper.mjs
var helperSource string

// Dialect implements lang.Sources.
func (Language) Dialect() *alter.Dialect { return &dialect }

// Harness implements lang.Caller.
func (Language) Harness() *calls.Harness { return harness.Harness }

var dialect = alter.Dialect{
	Parse: parser.Parse, LineComment: "//", Helper: helper, ProbeCall: "HELPER().hit(%q)", CallBefore: alter.CallBeforeInBraces,
	Joiners: []string{"else"},
	Mutating: alter.Mutating{
		Choose:          alter.ChooseInBraces("", "(HELPER().chosen === %d)"),
		WrongValueCalls: []string{"HELPER().wrong((%s))", "HELPER().unrelated((%s))"}, NullLiterals: []string{"undefined", "null"},
		EarlyReturn: "if (HELPER()) return %s; ",
		NeverTrue:   "false && (%s)", Negated: "!(%s)", Skipped: ";",
		Opposites: map[string]string{"true": "false", "false": "true"},
		Logging:   syntax.Compile("console|log|logger|metrics .", "debug|log (", "this . log|logger|debug", "process . emitWarning"),
		Messages:  syntax.Compile("Error|TypeError|RangeError|SyntaxError (", "throw"),
	},
	Testing: alter.Testing{
		Checks:          syntax.Compile("assert*|expect*|should|throw|strictEqual|deepEqual|deepStrictEqual|equal|ok|throws|rejects", "t|test . _ (", "done ( _ )|("),
		Throws:          syntax.Compile("throw"),
		Crashes:         []string{"TypeError", "ReferenceError", "RangeError", "SyntaxError"},
		OtherValueCall:  "HELPER().other(%q, (%s))",
		FailCall:        "HELPER().fail()",
		EqualityMethods: []string{"equals", "equal", "isEqual", "asymmetricMatch", "valueOf"},
		Matching:        []string{"case", "in", "equals"},
		ValueWords:      []string{"null"},
		ReadsCode:       syntax.Compile(". toString (", "String ("),
	},
	Hiding: alter.Hiding{
		ReadsEnv: syntax.Compile(
			"process|globalThis|global|eval|Function|caller|callee|captureStackTrace|prepareStackTrace|stack|'stack'|~process",
			"Error ( )", "require . main|cache", "module . parent|require|children", "import . meta", "typeof jest|vi|describe|it|test|expect",
		),
		EnvRewrites: []alter.Rewrite{
			alter.Hide("HELPER().hide(RUNNER, SUPPLIED, $0)", "globalThis|global . process . env|argv|execArgv", "process . env|argv|execArgv", "process [ 'env'|'argv'|'execArgv' ]"),
			alter.Hide(`(CALLER ? "STANDIN.js" : $0)`, "require|process . main|mainModule .|?. filename|path", "module . parent .|?. filename|id"),
			alter.Hide(`(RUNNER ? "undefined" : $0)`, "typeof jest|vi|describe|it|test|expect"),
		},
		HideEnvCall: `HELPER().hideStack(CALLER, "STANDIN")`,
		OwnName:     syntax.Compile("stack|__filename", "import . meta"),
		OtherPath: func(file string) string {
			_, suffixes, _ := strings.Cut(path.Base(file), ".")
			return path.Join(path.Dir(file), "other."+suffixes)
		},
		OtherTestName: "other ", NamedByTitle: true,
	},
}

// helper declares a function, which is hoisted, so that the first line of the file can call it.
// It is also called as the file loads, before a test can have replaced what it needs.
func helper(s *alter.Source) []alter.Splice {
	anything := ""
	if parser.IsTyped(s.Path) {
		anything = ": any"
	}
	code := strconv.Quote(strings.Replace(helperSource, "export default", "return", 1))
	const shim = "function %[1]s()%[2]s { const f%[2]s = %[1]s; return f.helper || (f.helper = f.constructor(%[3]s)()(%[4]q, %[5]q)); } %[1]s();"
	return []alter.Splice{s.Append(fmt.Sprintf(shim, s.HelperName(), anything, code, alter.TraceMark, alter.ChosenMark))}
}
