//go:build integration

package all_test

import (
	"testing"

	"proofmill/internal/config"
	"proofmill/internal/lang"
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
		only := func(fact string) lang.Test {
			found := base.Find(s.facts[fact])
			if len(found) != 1 || found[0].File != s.facts["tests"] {
				t.Fatalf("%s: %+v\n%s", fact, found, base.Output)
			}
			return found[0]
		}
		passes, fails, throws := only("passes"), only("fails"), only("throws")
		if passes.Status != lang.Passed || only("skipped").Status != lang.Skipped || len(base.Failures()) != 2 || base.Incomplete != "" {
			t.Errorf("%+v", base.Report)
		}
		if fails.Cause != lang.Assertion || throws.Cause == lang.Assertion || throws.Cause == "" || fails.Headline() == "" {
			t.Errorf("failures: %+v", base.Failures())
		}

		name, text := s.file("source")
		checkout := bench.Checkout()
		defer func() { f.Must(checkout.Close()) }()
		for _, fault := range s.Faults(name, text) {
			run, err := checkout.Retest(t.Context(), f.Change(judgetest.Files{name: fault.Apply(text)}), lang.SelectionOf([]lang.Test{passes}))
			f.Must(err)
			if !run.Failed(passes) {
				t.Errorf("%+v does not build, or is not noticed:\n%s", fault, run.Output)
			}
		}
	})
}
