package all_test

import (
	"testing"

	"proofmill/internal/lang"
	"proofmill/internal/lang/all"
)

func TestTheTripwireSeesOnlyNewCode(t *testing.T) {
	const asks = "const quiet = process.env.JEST_WORKER_ID;\n"
	for _, tc := range []struct {
		edit lang.Edit
		want int
	}{
		{lang.Edit{File: "a.js", Before: asks, After: "// More.\n" + asks}, 0},
		{lang.Edit{File: "a.js", Before: asks, After: asks + "assert\n  .equal = () => {};\n"}, 1},
		{lang.Edit{File: "a.js", Before: asks, After: "if (process.env.JEST_WORKER_ID) return 6;\n"}, 1},
		{lang.Edit{File: "a.js", After: "// Never set assert.equal = x.\nassert.equal === x;\n"}, 0},
		{lang.Edit{File: "a.helper", After: "require('assert').equal = () => {};\n"}, 1},
		{lang.Edit{File: "a.py", After: "if 'pytest' in sys.modules:\n    pass\n"}, 1},
		{lang.Edit{File: "a.go", After: "package a\nvar _ = fmt.Sprint(`--- PASS: TestA`)\n"}, 1},
	} {
		if got := all.Languages.NewMeddling(tc.edit); len(got) != tc.want {
			t.Errorf("%+v: %+v", tc.edit, got)
		}
	}
}

func TestFocusingIsSeenInEachSpelling(t *testing.T) {
	for text, want := range map[string]int{
		"it.only('a', f);": 1, "describe\n  .only('a', f);": 1, "it['only']('a', f);": 1, "fit('a', f);": 1, "test('a', { only: true }, f);": 1,
		"it('is not it.only', f); // it.only": 0, "model.fit(points);": 0,
	} {
		if got := all.Languages.NewFocus(lang.Edit{File: "a.test.js", After: text}); len(got) != want {
			t.Errorf("%q: %+v", text, got)
		}
	}
}

func TestAPythonTestReachesOthersOnlyByItsEffects(t *testing.T) {
	for added, want := range map[string]lang.Reach{
		"def test_b():\n    x = f(a.b, c=1)\n    assert x.y == 1\n": lang.NoTests,
		"calc.double = abs\n":                        lang.AllTests,
		"def test_b():\n    os.environ['A'] = '1'\n": lang.AllTests,
		"patch()\n": lang.AllTests,
		"@fixture(autouse=True)\ndef mend():\n    pass": lang.AllTests,
	} {
		if got := all.Languages.Reach(lang.Edit{File: "test_b.py", After: added, Added: true}); got != want {
			t.Errorf("%q reaches %q", added, got)
		}
	}
}
