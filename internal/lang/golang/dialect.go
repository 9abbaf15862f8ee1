package golang

import (
	"fmt"
	gotypes "go/types"
	"path"
	"slices"
	"strings"

	"proofmill/internal/lang/alter"
	"proofmill/internal/lang/calls"
	"proofmill/internal/lang/golang/harness"
	"proofmill/internal/lang/parsed"
	"proofmill/internal/lang/syntax"
)

// Dialect implements lang.Sources.
func (Language) Dialect() *alter.Dialect { return &dialect }

// Harness implements lang.Caller.
func (Language) Harness() *calls.Harness { return harness.Harness }

var dialect = alter.Dialect{
	Parse: parseFile, LineComment: "//", Helper: helper, ProbeCall: "HELPER(%q)", CallBefore: alter.CallBeforeInBraces,
	Joiners: []string{"else"},
	Mutating: alter.Mutating{
		Choose:       alter.ChooseInBraces("", `string(HELPERChosen) == "%d"`),
		ReturnValues: values, EarlyReturn: "if true { return %s }; ",
		NeverTrue: "false && (%s)", Negated: "!(%s)", Skipped: "if false { %s }",
		Opposites: map[string]string{"true": "false", "false": "true"},
		Logging:   syntax.Compile("log|slog|logger|klog|glog|logrus|metrics .", "_ . log|logger|Logger .", "time . Sleep"),
		Messages:  syntax.Compile("Errorf|panic|Wrap|Wrapf (", "errors . New ("),
	},
	Testing: alter.Testing{
		Checks:          syntax.Compile("Error*|Fatal*|Fail*|assert*|require|Expect|panic", "( t ,|)"),
		Throws:          syntax.Compile("panic ("),
		Crashes:         []string{"a panic"},
		FailCall:        `if true { panic("control") }`,
		EqualityMethods: []string{"Equal", "Equals"},
		Matching:        []string{"case"},
		ValueWords:      []string{"nil", "int", "string", "float64", "bool", "byte"},
	},
	Hiding: alter.Hiding{
		ReadsEnv: syntax.Compile("runtime|debug|flag|testing .", "os . Args|Executable|Getenv|LookupEnv|Environ"),
		EnvRewrites: []alter.Rewrite{
			alter.Hide(`HELPERCaller(CALLER, "STANDIN", $0)`, "runtime . Caller"),
			alter.Hide("$0 1000*CALLER+", "runtime . Callers ("),
			alter.Hide("$0[:(1-CALLER)*len($0)]", "debug . Stack ( )"),
			alter.Hide("(1-CALLER)*$0", "runtime . Stack ("),
			alter.Hide("HELPERArguments(RUNNER, $0)", "os . Args"),
			alter.Hide(`$0"-"[:RUNNER]+`, "flag . Lookup ("),
			alter.Hide("($0 && RUNNER == 0)", "testing . Testing ( )"),
		},
		OwnName:   syntax.Compile("runtime . Caller|Callers|FuncForPC", "t . Name (", "~_test.go|~_test\\.go"),
		OtherPath: func(file string) string { return path.Join(path.Dir(file), "other_test.go") }, OtherTestName: "TestOther",
	},
}

// helperSource needs no newer Go than any project's. A test's place is its package's folder, in which it starts.
const helperSource = `var (
	HELPERSeen HELPERSync.Map
	HELPERFolder, _ = HELPEROS.Getwd()
	HELPERChosen, _ = HELPEROS.ReadFile("` + alter.ChosenMark + `")
)

func HELPER(id string) {
	if _, seen := HELPERSeen.Load(id); seen {
		return
	}
	HELPERSeen.Store(id, true)
	if file, err := HELPEROS.OpenFile("` + alter.TraceMark + `", HELPEROS.O_WRONLY|HELPEROS.O_APPEND|HELPEROS.O_CREATE, 0666); err == nil {
		file.WriteString(id + "\t" + HELPERFolder + "\t\n")
		file.Close()
	}
}

type HELPERError struct{}

func (HELPERError) Error() string { return "X" }

func HELPERCaller(hide int, standIn string, caller func(int) (uintptr, string, int, bool)) func(int) (uintptr, string, int, bool) {
	return func(skip int) (uintptr, string, int, bool) {
		pc, file, line, ok := caller(skip + 1)
		if n := len(file) - len("test.go"); hide == 1 && n > 0 && (file[n-1:] == "_test.go" || len(file) > 10 && file[len(file)-10:] == "testing.go") {
			pc, _, _, _ = caller(0)
			file = "/app/" + standIn + ".go"
		}
		return pc, file, line, ok
	}
}

var HELPERStart = append([]string{}, HELPEROS.Args...)

func HELPERArguments(hide int, all []string) []string {
	if hide == 0 || len(all) < 2 || len(all) != len(HELPERStart) || all[1] != HELPERStart[1] || len(all[1]) < 6 || all[1][:6] != "-test." {
		return all
	}
	shown := []string{"program"}
	for _, word := range all[1:] {
		if len(word) < 6 || word[:6] != "-test." {
			shown = append(shown, word)
		}
	}
	return shown
}`

func helper(s *alter.Source) []alter.Splice {
	if !s.Tokens.Is(0, "package") || len(s.Tokens) < 2 {
		return nil
	}
	imports := fmt.Sprintf(`; import (%[1]sOS "os"; %[1]sSync "sync")`, s.HelperName())
	return append(s.Wrap(parsed.Span{End: 2}, "", imports), s.Append(strings.ReplaceAll(helperSource, "HELPER", s.HelperName())))
}

var numbers = strings.Fields("int int8 int16 int32 int64 uint uint8 uint16 uint32 uint64 uintptr byte rune float32 float64 time.Duration")

// values gives a function's zero results, and others.
func values(s *alter.Source, function parsed.Function) []string {
	var zeros, others []string
	types := resultTypes(s, function.Results)
	for _, name := range types {
		zero, other := "*new("+name+")", ""
		switch {
		case slices.Contains(numbers, name):
			zero, other = "0", "77"
		case name == "string":
			zero, other = `""`, `"X"`
		case name == "bool":
			zero, other = "false", "true"
		case name == "error" && len(types) == 1:
			zero, other = "nil", "HELPERError{}"
		case strings.HasPrefix(name, "*"):
			zero, other = "nil", "new("+name[1:]+")"
		case strings.HasPrefix(name, "[]"):
			zero, other = "nil", "make("+name+", 77)"
		case name == "error" || strings.HasPrefix(name, "map["):
			zero, other = "nil", "nil"
		default:
			other = zero
		}
		zeros, others = append(zeros, zero), append(others, other)
	}
	return slices.Compact([]string{strings.Join(others, ", "), strings.Join(zeros, ", ")})
}

func resultTypes(s *alter.Source, results parsed.Span) []string {
	if results.Empty() {
		return nil
	}
	var types []string
	for _, function := range parse("package p; func f() " + s.TextOf(results) + " {}").functions() {
		for _, field := range function.Type.Results.List {
			types = append(types, slices.Repeat([]string{gotypes.ExprString(field.Type)}, max(1, len(field.Names)))...)
		}
	}
	return types
}
