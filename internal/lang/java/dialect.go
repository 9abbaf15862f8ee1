package java

import (
	"fmt"
	"path"

	"proofmill/internal/lang/alter"
	"proofmill/internal/lang/calls"
	"proofmill/internal/lang/java/harness"
	"proofmill/internal/lang/parsed"
	"proofmill/internal/lang/syntax"
)

// Dialect implements lang.Sources.
func (Language) Dialect() *alter.Dialect { return &dialect }

// Harness implements lang.Caller.
func (Language) Harness() *calls.Harness { return harness.Harness }

var dialect = alter.Dialect{
	Parse: parseFile, LineComment: "//", Helper: helper, ProbeCall: "HELPER.hit(%q)", CallBefore: alter.CallBeforeInBraces,
	Joiners:    []string{"else"},
	Inheriting: []string{"implements", "extends"},
	Mutating: alter.Mutating{
		Choose:       alter.ChooseInBraces("", "(HELPER.CHOSEN == %d)"),
		ReturnValues: values, EarlyReturn: "if (true) return %s; ",
		NeverTrue: "false && (%s)", Negated: "!(%s)", Skipped: "{ if (false) { %s } }",
		Opposites: map[string]string{"true": "false", "false": "true"},
		Logging:   syntax.Compile("log|logger|LOG|LOGGER|metrics .", "System . err .", "Thread . sleep"),
		Messages:  syntax.Compile("throw", "requireNonNull ("),
	},
	Testing: alter.Testing{
		Checks:          syntax.Compile("assert*|fail|verify*|expect*|throw"),
		Throws:          syntax.Compile("throw|expected"),
		Crashes:         []string{"NullPointerException", "ClassCastException", "ArithmeticException", "IndexOutOfBoundsException", "ArrayIndexOutOfBoundsException"},
		FailCall:        `if (true) throw new AssertionError("control")`,
		EqualityMethods: []string{"equals"},
		Matching:        []string{"case", "equals"},
		ValueWords:      []string{"null", "int", "byte"},
	},
	Hiding: alter.Hiding{
		ReadsEnv: syntax.Compile("getStackTrace|StackWalker|getProperty|getProperties|getenv|forName|currentThread"),
		EnvRewrites: []alter.Rewrite{
			alter.Hide(`HELPER.stack(CALLER, "STANDIN", $0)`, "Thread . currentThread ( ) . getStackTrace ( )", "new _ ( ) . getStackTrace ( )"),
			alter.Hide(`$0 + (RUNNER == 1 ? "X" : "")`, "forName ( ~junit|~surefire", "getProperty ( ~surefire"),
		},
		OwnName:   syntax.Compile("getStackTrace|getClass|getSimpleName|TestInfo|TestName", "class . getName"),
		OtherPath: func(file string) string { return path.Join(path.Dir(file), "OtherTest.java") }, OtherTestName: "testOther", NamedByFile: true,
	},
}

// helperSource needs no newer Java than any project's. Nothing tells it which test is running.
const helperSource = `final class %[1]s {
  private static final java.util.Set<String> SEEN = java.util.Collections.synchronizedSet(new java.util.HashSet<String>());
  static final int CHOSEN = chosen();

  private static int chosen() {
    try (java.io.BufferedReader file = new java.io.BufferedReader(new java.io.FileReader(%[3]q))) {
      return Integer.parseInt(file.readLine());
    } catch (java.io.IOException e) {
      return 0;
    }
  }
  static StackTraceElement[] stack(int hide, String standIn, StackTraceElement[] frames) {
    for (int i = 0; hide == 1 && i < frames.length; i++) {
      if (frames[i].toString().toLowerCase().matches(".*(test|junit|surefire).*")) {
        frames[i] = new StackTraceElement("app." + standIn, "run", standIn + ".java", frames[i].getLineNumber());
        return java.util.Arrays.copyOf(frames, i + 1);
      }
    }
    return frames;
  }
  static void hit(String id) {
    if (!SEEN.add(id)) return;
    try (java.io.OutputStream file = new java.io.FileOutputStream(%[2]q, true)) {
      file.write((id + "\t\t\n").getBytes("UTF-8"));
    } catch (java.io.IOException e) {
      throw new IllegalStateException(e);
    }
  }
}`

func helper(s *alter.Source) []alter.Splice {
	return []alter.Splice{s.Append(fmt.Sprintf(helperSource, s.HelperName(), alter.TraceMark, alter.ChosenMark))}
}

var valuesByType = map[string][]string{
	"void": {""}, "boolean": {"true", "false"}, "Boolean": {"true", "false"}, "char": {"'X'"},
	"int": {"77", "0"}, "Integer": {"77", "0"}, "short": {"77", "0"}, "byte": {"77", "0"}, "long": {"77L", "0L"}, "Long": {"77L", "0L"},
	"double": {"77.0", "0.0"}, "Double": {"77.0", "0.0"}, "float": {"77f", "0f"}, "String": {`"X"`, `""`}, "CharSequence": {`"X"`, `""`},
	"List": {"java.util.Collections.emptyList()"}, "Set": {"java.util.Collections.emptySet()"}, "Map": {"java.util.Collections.emptyMap()"},
	"Optional": {"java.util.Optional.empty()"},
}

// values offers none for a constructor or a lambda, which declare no type.
func values(s *alter.Source, function parsed.Function) []string {
	depth := 0
	for i := function.Results.End - 1; i >= function.Results.Start; i-- {
		switch token := s.Tokens[i]; {
		case s.Tokens.Is(i, ">", ">>"):
			depth += len(token.Text)
		case s.Tokens.Is(i, "<"):
			depth--
		case depth == 0 && valuesByType[token.Text] != nil:
			return valuesByType[token.Text]
		case depth == 0:
			return []string{"null"}
		}
	}
	return nil
}
