//go:build integration

package all_test

import (
	"strings"
	"testing"

	"proofmill/internal/config"
	"proofmill/internal/judge/testrun"
	"proofmill/internal/lang/alter"
	"proofmill/internal/lang/testcmd"
	"proofmill/internal/lang/testresult"
	"proofmill/internal/testkit/judgetest"
	"proofmill/internal/testkit/testenv"
)

func TestMain(m *testing.M) { judgetest.Main(m) }

func TestEachLanguageReadsItsRealRunner(t *testing.T) {
	eachLanguage(t, func(t *testing.T, s sample) {
		testenv.Need(t, s.Toolchain().Version[0])
		f := judgetest.Of(t, config.Config{}, judgetest.Files(s.files))
		bench := f.Workbench()
		base, err := bench.Baseline(t.Context())
		f.Must(err)
		only := func(fact string) testresult.Test {
			found := base.Find(s.facts[fact])
			if len(found) != 1 || found[0].File != s.facts["tests"] {
				t.Fatalf("%s: %+v\n%s", fact, found, base.Output)
			}
			return found[0]
		}
		passes, fails, throws := only("passes"), only("fails"), only("throws")
		if passes.Status != testresult.Passed || only("skipped").Status != testresult.Skipped || len(base.Failures()) != 2 || base.Incomplete != "" {
			t.Errorf("%+v", base.Report)
		}
		if fails.Cause != testresult.Assertion || throws.Cause == testresult.Assertion || throws.Cause == "" || fails.Headline() == "" {
			t.Errorf("failures: %+v", base.Failures())
		}

		name, text := s.file("source")
		checkout := bench.Checkout()
		defer func() { f.Must(checkout.Close()) }()
		source := s.Dialect().Read(name, text, 0)
		try := func(text string) (*testrun.Run, string) {
			seen, err := checkout.Try(t.Context(), testrun.Experiment{
				Tree: f.Options.Base, Files: map[string]string{name: strings.ReplaceAll(text, alter.TraceMark, testrun.ValueFile("trace"))},
				Tests: testcmd.SelectionOf([]testresult.Test{passes}), Collect: []string{"trace"},
			})
			f.Must(err)
			return seen.Run, seen.Values["trace"]
		}
		if run, trace := try(probed(source)); !run.Passed(passes) || !strings.Contains(trace, source.ProbeID(len(source.Statements)-1)+"\t") {
			t.Errorf("probes wrote %q:\n%s", trace, run.Output)
		}
		for _, mutated := range mutatedVersions(source) {
			if run, _ := try(mutated); !run.Failed(passes) {
				t.Errorf("this does not build, or is not noticed:\n%s\n%s", mutated, run.Output)
			}
		}
	})
}
