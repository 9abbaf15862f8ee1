package testrun_test

import (
	"maps"
	"runtime"
	"testing"

	"proofmill/internal/config"
	"proofmill/internal/judge/testrun"
	"proofmill/internal/lang/testcmd"
	"proofmill/internal/testkit/judgetest"
)

func tryer(f *judgetest.Fixture) func(testrun.Experiment) testrun.Observation {
	checkout := f.Workbench().Checkout()
	f.Cleanup(func() { f.Must(checkout.Close()) })
	return func(e testrun.Experiment) testrun.Observation {
		seen, err := checkout.Try(f.Context(), e)
		f.Must(err)
		return seen
	}
}

func TestAnExperimentBringsValuesBackFromEitherTree(t *testing.T) {
	f := judgetest.New(t, config.Config{}, nil)
	try, head := tryer(f), f.Change(judgetest.Fix)
	driver := "require('fs').writeFileSync('" + testrun.ValueFile("next") + "', String(require('../../calc').next(1)));"
	for tree, want := range map[string]string{f.Options.Base: "1", head: "2"} {
		seen := try(testrun.Experiment{
			Tree: tree, Files: map[string]string{"new/drivers/next.js": driver},
			Command: "node new/drivers/next.js && echo ran", Collect: []string{"next", "unwritten"},
		})
		if !maps.Equal(seen.Values, map[string]string{"next": want}) || !seen.Clean() || seen.Output != "ran\n" || len(seen.Commands) != 1 {
			t.Errorf("want %s, got %q from %+v", want, seen.Values, seen.Run)
		}
	}
	seen := try(testrun.Experiment{Tree: head, Command: "test -e new", Collect: []string{"next"}})
	if seen.Clean() || seen.Commands[0].ExitCode != 1 || len(seen.Values) > 0 {
		t.Errorf("the earlier experiments left something: %q from %+v", seen.Values, seen.Run)
	}
}

func TestAnExperimentsFilesLastForOneRun(t *testing.T) {
	f := judgetest.New(t, config.Config{}, nil)
	try := tryer(f)
	files := map[string]string{"calc.js": judgetest.Fixed}
	maps.Copy(files, judgetest.RedTest)
	added := try(testrun.Experiment{Tree: f.Options.Base, Files: files, Tests: testcmd.Selection{Files: []string{"test/next.test.js"}}})
	if found := added.Find("counts on"); len(found) != 1 || !added.Passed(found[0]) {
		t.Errorf("with the files: %+v", added.Run)
	}
	if after := try(testrun.Experiment{Tree: f.Options.Base, Command: "git status --porcelain"}); after.Output != "" || !after.Clean() {
		t.Errorf("afterwards: %s", after.Output)
	}
}

func TestAnExperimentWritesNothingOutsideItsCheckout(t *testing.T) {
	f := judgetest.New(t, config.Config{}, judgetest.Files{"out": "-> " + t.TempDir()})
	checkout := f.Workbench().Checkout()
	defer func() { f.Must(checkout.Close()) }()
	for _, name := range []string{"out/a.js", "../a.js"} {
		if _, err := checkout.Try(t.Context(), testrun.Experiment{Tree: f.Options.Base, Files: map[string]string{name: "1"}, Command: "true"}); err == nil {
			t.Errorf("%s was written", name)
		}
	}
}

func TestAnExperimentIsStoppedAtItsLimits(t *testing.T) {
	f := judgetest.New(t, config.Config{}, nil)
	try := tryer(f)
	if runtime.GOOS == "linux" {
		const hoard = `node -e 'const all = []; for (;;) all.push(Buffer.alloc(1 << 20, 1))'`
		seen := try(testrun.Experiment{Tree: f.Options.Base, Command: hoard, Limits: testrun.Limits{Memory: 200 << 20}})
		if want := "it was stopped at its limit on memory (this command may take 200 MiB)"; !seen.OutOfMemory || seen.Incomplete != want {
			t.Errorf("%+v", seen.Run)
		}
	}
	if seen := try(testrun.Experiment{Tree: f.Options.Base, Command: "sleep 600", Limits: testrun.Limits{Time: 1}}); !seen.TimedOut {
		t.Errorf("%+v", seen.Run)
	}
}

func TestExperimentsOnTheSameCodeWriteTheirFilesOnce(t *testing.T) {
	f := judgetest.New(t, config.Config{}, nil)
	try := tryer(f)
	same := testrun.Experiment{Tree: f.Options.Base, Files: map[string]string{"new/added.js": "1"}, SameCode: true}
	same.Command = "cat new/added.js; test -e built && echo ' kept'; touch built"
	if first, second := try(same), try(same); first.Output != "1" || second.Output != "1 kept\n" {
		t.Errorf("first %q, then %q", first.Output, second.Output)
	}
}
