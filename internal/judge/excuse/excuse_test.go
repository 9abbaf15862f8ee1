package excuse

import (
	"strings"
	"testing"

	"proofmill/internal/config"
	"proofmill/internal/judge"
	"proofmill/internal/judge/suite"
	"proofmill/internal/lang/testresult"
	"proofmill/internal/testkit/judgetest"
)

func TestMain(m *testing.M) { judgetest.Main(m) }

// failsFirst fails in the first run of each checkout, and then passes and fails in turn.
const failsFirst = `const fs = require('fs'), mark = require('os').homedir() + '/mark';
require('node:test')('suspect', () => {
  const marked = fs.existsSync(mark);
  marked ? fs.rmSync(mark) : fs.writeFileSync(mark, '');
  require('node:assert').ok(marked);
});
`

func TestWhichFailuresAreExcused(t *testing.T) {
	failing := judgetest.NodeTest("suspect", "calc.double(1)", "7")
	passing := judgetest.NodeTest("suspect", "calc.next(1)", "1")
	noisy := judgetest.NodeTest("suspect", "'got ' + Math.random().toString(36).replace(/[^a-z]/g, '') + 'x'", "'want'")
	// The fix makes this test flaky, and it always passes on the base.
	flakyAfterFix := strings.Replace(failsFirst, "ok(marked)", "ok(marked || require('../calc').next(1) === 1)", 1)
	for _, tc := range []struct {
		name, onBase string
		change       judgetest.Files
		listed       bool
		want         string
	}{
		{"it fails alike on the base", failing, judgetest.Fix, false, FailsOnBase},
		{"it fails alike, but for words that differ in every run", noisy, judgetest.Fix, false, FailsOnBase},
		{"it fails with another value", failing, judgetest.Files{"calc.js": strings.Replace(judgetest.Buggy, "n * 2", "n === 1 ? 5 : n * 2", 1)}, false, ""},
		{"it fails alike, but was edited", failing, judgetest.Files{"test/suspect.test.js": strings.Replace(failing, "(1)", "(+1)", 1)}, false, ""},
		{"it passes on the base", passing, judgetest.Fix, false, ""},
		{"it is listed as flaky, and never passes", passing, judgetest.Fix, true, ""},
		{"it is flaky on the change alone", flakyAfterFix, judgetest.Fix, false, ""},
		{"it is listed as flaky, and passes in a rerun", flakyAfterFix, judgetest.Fix, true, listedFlaky},
	} {
		t.Run(tc.name, func(t *testing.T) {
			var cfg config.Config
			if tc.listed {
				cfg.Test.Flaky = []string{"suspect"}
			}
			f := judgetest.New(t, cfg, judgetest.Files{"test/suspect.test.js": tc.onBase})
			f.WithPass(f.Change(tc.change), func(pass *judge.Pass) error {
				o, err := suite.Run(t.Context(), pass)
				if err != nil {
					return err
				}
				excuses, err := OnHead.Of(t.Context(), pass)
				if failures := o.OnHead.Failures(); len(failures) != 1 || excuses.For(failures[0]) != tc.want {
					t.Errorf("%+v has the excuses %v", failures, excuses)
				}
				return err
			})
		})
	}
}

func TestACommandMayReportFewerErrorsButNoNewOne(t *testing.T) {
	said := func(text string) testresult.Test { return testresult.Test{Kind: testresult.Step, Message: text} }
	before := said("a.ts: bad type\nb.ts: bad name\nFound 2 errors in all")
	for now, want := range map[string]bool{
		"a.ts: bad type\nFound 1 error in all":                  true,
		"a.ts: bad type\nc.ts: bad call\nFound 2 errors in all": false,
		"a.ts: bad type\na.ts: bad type\nFound 2 errors in all": false,
	} {
		if got := saysNothingNew(before, said(now)); got != want {
			t.Errorf("got %t for:\n%s", got, now)
		}
	}
}
