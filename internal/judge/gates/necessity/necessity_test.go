package necessity

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"proofmill/internal/config"
	"proofmill/internal/judge"
	"proofmill/internal/lang/alter"
	"proofmill/internal/testkit/judgetest"
)

func TestMain(m *testing.M) { judgetest.Main(m) }

func TestEachChangedLineIsAccountedFor(t *testing.T) {
	// What fails on the base too notices nothing.
	f := judgetest.New(t, config.Config{}, judgetest.Files{"package.json": `{"scripts": {"test": "node --test && false"}}`})
	// Only an old test notices a mutant in double, and nothing loads without base.
	source := "exports.spare = 1;\nconst base = [0][0].valueOf();\n" + strings.Replace(judgetest.Fixed, "n * 2", "n + n", 1)
	head := f.Change(judgetest.RedTest, judgetest.Files{"calc.js": source, "idle.js": "/*\nWords.\n*/\nexports.idle = () => {\n  return true;\n};\n"})
	verdict := f.Want(Gate, head, judge.Failed, "4 of 6 changed lines run; 5 of 8 mutants caught (1 not run)", "idle.js:4: No test runs the 2 lines from here")
	missed := Lines.Of(&verdict).With(Missed)
	if verdict.Refused() || missed[0].Diff() != "- exports.spare = 1;\n+ exports.spare = 2;" || !slices.Equal(verdict.Criteria[0].Code, []string{"calc.js:5"}) {
		t.Errorf("%+v\n%+v", verdict.Criteria, Lines.Of(&verdict))
	}
}

func TestWhatDoesNotLoadIsNoCredit(t *testing.T) {
	f := judgetest.New(t, config.Config{}, judgetest.Files{"calc.js": judgetest.Fixed})
	head := f.Change(judgetest.RedTest, judgetest.Files{"calc.js": judgetest.Fixed + "exports.first = [[]][0].length;\n"})
	f.Want(Gate, head, judge.Unverified, "0 of 1 mutant caught (1 did not build)")
}

func TestWhatWasNotTriedIsUnverified(t *testing.T) {
	f := judgetest.New(t, config.Config{Necessity: config.Necessity{Budget: 1}}, nil)
	f.Want(Gate, f.Change(judgetest.RedTest, judgetest.Fix), judge.Unverified, "budget ran out", "untried")
	f.Want(Gate, f.Change(judgetest.Files{"rows.rb": strings.Repeat("1\n", 1<<20)}), judge.Unverified, "larger than 1 MiB")
	f.Want(Gate, f.Change(judgetest.Files{"calc.rb": "puts 1\n"}), judge.Unverified, "its language offers none")
}

func TestAMutantThatLoopsWhileItAllocatesIsStoppedAtItsBound(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux bounds memory")
	}
	f := judgetest.New(t, config.Config{}, nil)
	// The loop ends by itself at 2 GiB, and its test then passes. So the mutant is killed only if it is stopped before that.
	const source = "exports.double = (n) => n * 2;\nconst more = (all) => all.length < 2048 && all.push(Buffer.alloc(1 << 20, 1));\n" +
		"exports.next = (n) => {\n  const all = [];\n  let i = 0;\n  while (i < 3 && more(all))\n    %s;\n  return n + 1;\n};\n"
	f.Options.Base = f.Change(judgetest.Files{"calc.js": fmt.Sprintf(source, "++i")}, judgetest.RedTest)
	verdict := f.Want(Gate, f.Change(judgetest.Files{"calc.js": fmt.Sprintf(source, "i++")}), judge.Passed, "1 of 1 mutant caught")
	if mutants := Lines.Of(&verdict).Mutants; len(mutants) != 1 || mutants[0].After != "i--;" {
		t.Errorf("%+v", mutants)
	}
}

func TestAFileThatIsTooDeepIsUnverified(t *testing.T) {
	f := judgetest.New(t, config.Config{}, nil)
	deep := "exports.deep = " + strings.Repeat("[", 600) + strings.Repeat("]", 600) + ";\n"
	f.Want(Gate, f.Change(judgetest.Files{"deep.js": deep}), judge.Unverified, "nested too deeply")
}

func TestACaughtMutantIsKeptWhileItsFunctionAndTheTestsStand(t *testing.T) {
	f := judgetest.New(t, config.Config{}, nil)
	first := f.Change(judgetest.RedTest, judgetest.Fix)
	earlier := f.Judge(first, Gate)
	for name, tc := range map[string]struct {
		files judgetest.Files
		kept  bool
	}{
		"a line above it": {judgetest.Files{"calc.js": "// Sums.\n" + judgetest.Fixed}, true},
		"its function":    {judgetest.Files{"calc.js": strings.Replace(judgetest.Fixed, "(n) => n + 1", "(n, _) => n + 1", 1)}, false},
		"its test":        {judgetest.Files{"test/next.test.js": judgetest.NodeTest("counts on", "calc.next(2)", "3")}, false},
	} {
		head := f.Commit(first, tc.files)
		changes, err := f.Options.Repo.Changes(t.Context(), first, head)
		f.Must(err)
		f.WithPass(head, func(pass *judge.Pass) error {
			pass.Earlier = &judge.Earlier{Verdict: earlier, Changes: changes}
			verdict, err := judge.Run(t.Context(), pass, []judge.Gate{Gate})
			caught := Lines.Of(&verdict).With(Caught)
			if len(caught) == 0 || caught[0].Kept != tc.kept || len(verdict.Criteria[0].Code) != 1 {
				t.Errorf("after a change to %s: %+v, %+v", name, caught, verdict.Criteria)
			}
			return err
		})
	}
}

func TestAMovedFileGetsMutantsOnlyWhereItChanged(t *testing.T) {
	const moved = "exports.a = 1;\nexports.b = 2;\nexports.c = 3;\n"
	f := judgetest.New(t, config.Config{Necessity: config.Necessity{Budget: 1}}, judgetest.Files{"old.js": moved})
	verdict := f.Judge(f.Change(judgetest.Files{"old.js": "", "new.js": moved + "exports.d = 4;\n"}), Gate)
	if mutants := Lines.Of(&verdict).Mutants; len(mutants) != 1 || mutants[0].Line != (Line{"new.js", 4}) {
		t.Errorf("%+v", mutants)
	}
}

func TestTheStringThatALineGainsIsMutatedFirst(t *testing.T) {
	f := judgetest.New(t, config.Config{Necessity: config.Necessity{Budget: 1}}, judgetest.Files{"fields.js": "exports.all = ['name'];\nexports.one = pick('id');\n"})
	verdict := f.Judge(f.Change(judgetest.Files{"fields.js": "exports.all = ['name', 'city'];\nexports.one = find('id');\n"}), Gate)
	var got []string
	for _, mutant := range Lines.Of(&verdict).Mutants {
		got = append(got, fmt.Sprint(mutant.After, " ", mutant.Old))
	}
	if want := []string{"exports.all = ['name', 'Xcity']; false", "exports.one = find('Xid'); true"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestOnlyAMessageIsReworded(t *testing.T) {
	for text, want := range map[string]bool{`"Not found."`: true, `'Website'`: true, `'SELECT a'`: false, `"username"`: false} {
		if got := (Mutant{Before: text, After: text[:1] + "X" + text[1:]}).OnlyRewords(); got != want {
			t.Errorf("%s: %t", text, got)
		}
	}
}

func TestOnlyASchemaIsRedeclared(t *testing.T) {
	for _, tc := range []struct {
		path          string
		kind          alter.Kind
		before, after string
		want          bool
	}{
		{"migrations/versions/a1.py", alter.Constant, "revision = 'a1'", "revision = 'Xa1'", true},
		{"migrations/versions/a1.py", alter.DroppedCall, "op.drop_column('user', 'city')", "", false},
		{"app/models.py", alter.Constant, "city = Column(sa.String(64))", "city = Column(sa.String(65))", true},
		{"User.java", alter.Constant, "@Column(length = 64)", "@Column(length = 65)", true},
		{"app/models.py", alter.Constant, "Column(String(64), unique=True)", "Column(String(64), unique=False)", false},
		{"app/forms.py", alter.Constant, "Length(max=64)", "Length(max=65)", false},
		{"app/migrations.py", alter.Constant, "retries = 3", "retries = 4", false},
	} {
		mutant := Mutant{Line: Line{Path: tc.path}, Kind: tc.kind.String(), Before: tc.before, After: tc.after}
		if got := mutant.OnlyRedeclares(); got != tc.want {
			t.Errorf("%s in %s: %t", tc.after, tc.path, got)
		}
	}
}
