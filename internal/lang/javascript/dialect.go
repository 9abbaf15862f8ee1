package javascript

import (
	_ "embed"
	"fmt"
	"path"
	"strconv"
	"strings"

	"proofmill/internal/lang/alter"
	"proofmill/internal/lang/syntax"
)

//go:embed kit.mjs
var kitSource string

// Dialect implements lang.Sources.
func (Language) Dialect() *alter.Dialect { return &dialect }

var dialect = alter.Dialect{
	Parse: parseShape, Comment: "//", Kit: kit, Hit: "KIT().hit(%q)", Before: alter.BeforeInBraces,
	Wrong: []string{"KIT().wrong((%s))", "KIT().absent((%s))"}, Nothing: "undefined", Leave: "if (KIT()) return %s; ",
	Never: "false && (%s)", Not: "!(%s)", Skip: ";",
	Opposites: map[string]string{"true": "false", "false": "true"},
	Quiet:     syntax.Compile("console|log|logger|metrics .", "debug|log (", "this . log|logger|debug", "process . emitWarning"),
	Wording:   syntax.Compile("Error|TypeError|RangeError|SyntaxError (", "throw"),
	Testing: alter.Testing{
		Checks:  syntax.Compile("assert*|expect*|should|throw|strictEqual|deepEqual|deepStrictEqual|equal|ok|throws|rejects", "t|test . _ (", "done ( _ )|("),
		Throws:  syntax.Compile("throw"),
		Crashes: []string{"TypeError", "ReferenceError", "RangeError", "SyntaxError"},
		Equals: syntax.Compile(
			"assert|strict|t|) . equal|equals|is|same|strictSame|deepEqual (", "strictEqual|deepStrictEqual|assertEquals (",
		),
		Matchers:  syntax.Compile(". toBe|toEqual|toStrictEqual (", "to|should|deep . equal|eql|eq ("),
		Truths:    syntax.Compile("assert (", "assert|t . ok|true|isTrue ("),
		Other:     "KIT().other(%q, (%s))",
		Equality:  []string{"equals", "equal", "isEqual", "asymmetricMatch", "valueOf"},
		ReadsCode: syntax.Compile(". toString (", "String ("),
	},
	Surroundings: alter.Surroundings{
		Ambient: syntax.Compile(
			"process|globalThis|global|eval|Function|caller|callee|captureStackTrace|prepareStackTrace|stack|'stack'|~process",
			"Error ( )", "require . main|cache", "module . parent|require|children", "import . meta", "typeof jest|vi|describe|it|test|expect",
		),
		Blinds: []alter.Blind{
			alter.Hide("KIT().hide($0)", "globalThis|global . process . env|argv|execArgv", "process . env|argv|execArgv", "process [ 'env'|'argv'|'execArgv' ]"),
			alter.Hide(`""`, "require|process . main|mainModule .|?. filename|path", "module . parent .|?. filename|id"),
			alter.Hide(`"undefined"`, "typeof jest|vi|describe|it|test|expect"),
		},
		Blinding: "KIT().blind()",
		Aware:    syntax.Compile("stack|__filename|caller|~caller|NODE_ENV|CI|argv|toMatchSnapshot|snapshot|matchSnapshot", "import . meta"),
		Alias: func(file string) string {
			_, suffixes, _ := strings.Cut(path.Base(file), ".")
			return path.Join(path.Dir(file), "other."+suffixes)
		},
		TestName: "other ",
	},
}

// kit declares a function, which is hoisted, so that the first line of the file can call it.
func kit(s *alter.Source) []alter.Splice {
	anything := ""
	if isTyped(s.File) {
		anything = ": any"
	}
	code := strconv.Quote(strings.Replace(kitSource, "export default", "return", 1))
	const shim = "function %[1]s()%[2]s { const f%[2]s = %[1]s; return f.kit || (f.kit = f.constructor(%[3]s)()(%[4]q)); }"
	return []alter.Splice{s.Append(fmt.Sprintf(shim, s.KitName(), anything, code, alter.TraceMark))}
}
