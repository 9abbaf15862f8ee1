package testrun_test

import (
	"runtime"
	"strings"
	"sync"
	"testing"

	"proofmill/internal/config"
	"proofmill/internal/environment/toolchains"
	"proofmill/internal/lang/testcmd"
	"proofmill/internal/sandbox"
	"proofmill/internal/testkit/judgetest"
)

func TestMain(m *testing.M) { judgetest.Main(m) }

func TestOnlyACleanResultOutlivesItsRunAndItsSandbox(t *testing.T) {
	f := judgetest.New(t, config.Config{}, nil)
	red := f.Change(judgetest.RedTest)
	commandsFor := func(rev string) int64 {
		before := f.Commands.Load()
		_, err := f.Workbench().Test(t.Context(), rev, testcmd.Everything())
		f.Must(err)
		return f.Commands.Load() - before
	}
	commandsFor(red)
	if clean, failing := commandsFor(f.Options.Base), commandsFor(red); clean != 0 || failing != 1 {
		t.Errorf("a later run ran %d commands for a clean tree and %d for a failing one", clean, failing)
	}

	var err error
	f.Options.Sandbox, err = sandbox.New(t.Context(), sandbox.Config{Kind: f.Options.Sandbox.Kind(), Tools: toolchains.Tools(), Mounts: []string{t.TempDir()}}, t.TempDir())
	f.Must(err)
	if commandsFor(f.Options.Base) == 0 {
		t.Error("a result from another sandbox was used")
	}
}

func TestNoResultOfAStrangersCodeIsKept(t *testing.T) {
	f := judgetest.New(t, config.Config{}, nil)
	f.Options.Untrusted = true
	head := f.Change(judgetest.Fix)
	for range 2 {
		_, err := f.Workbench().Test(t.Context(), head, testcmd.Everything())
		f.Must(err)
	}
	if count := f.Commands.Load(); count != 3 {
		t.Errorf("%d commands ran, for the base once and the change twice", count)
	}
}

func TestManyAskingAtOnceShareOneRun(t *testing.T) {
	f := judgetest.New(t, config.Config{}, nil)
	bench, head := f.Workbench(), f.Change(judgetest.RedTest)
	var asking sync.WaitGroup
	for range 8 {
		asking.Go(func() {
			run, err := bench.Test(t.Context(), head, testcmd.Everything())
			if err != nil || len(run.Find("counts on")) != 1 || !run.Failed(run.Find("counts on")[0]) {
				t.Errorf("%+v, %v", run, err)
			}
		})
	}
	asking.Wait()
	if count := f.Commands.Load(); count != 2 {
		t.Errorf("%d commands ran, for the base and one tree", count)
	}
}

func TestABaseThatCannotBeSetUpIsAProblem(t *testing.T) {
	f := judgetest.New(t, config.Config{Setup: "echo no registry; exit 1"}, nil)
	baseline, err := f.Workbench().Baseline(t.Context())
	f.Must(err)
	if baseline.Problem == nil || !strings.Contains(baseline.Problem.Output, "no registry") {
		t.Fatalf("%+v", baseline)
	}
	if _, err := config.Parse([]byte(baseline.Problem.Config), nil); err != nil {
		t.Errorf("the config to paste is wrong: %v", err)
	}
}

func TestNoTestsAndAllTestsAreDifferentSelections(t *testing.T) {
	f := judgetest.New(t, config.Config{}, nil)
	bench := f.Workbench()
	none, err := bench.Test(t.Context(), f.Options.Base, testcmd.SelectionOf(nil))
	if err != nil || len(none.Tests) > 0 || f.Commands.Load() > 0 {
		t.Errorf("%+v, %v", none, err)
	}
	if all, err := bench.Test(t.Context(), f.Options.Base, testcmd.Everything()); err != nil || len(all.Tests) != 1 {
		t.Errorf("%+v, %v", all, err)
	}
}

func TestOnlyATestThatMustBeBuiltWidensASelection(t *testing.T) {
	f := judgetest.New(t, config.Config{}, judgetest.Files{
		"package.json":      `{"scripts": {"test": "mkdir -p lib && cp src/built.test.ts lib/built.test.js && node --test lib/built.test.js test/double.test.js"}}`,
		"src/built.test.ts": judgetest.NodeTest("is built", "calc.double(1)", "2"),
	})
	bench := f.Workbench()
	for file, want := range map[string]int{"test/double.test.js": 0, "src/built.test.ts": 1} {
		run, err := bench.Test(t.Context(), f.Options.Base, testcmd.Selection{Files: []string{file}})
		f.Must(err)
		if len(run.Find("is built")) != want || len(run.Find("doubles")) != 1 {
			t.Errorf("%s: %+v", file, run.Tests)
		}
	}
}

func TestTheNextCommitIsTestedBesideTheBase(t *testing.T) {
	f := judgetest.New(t, config.Config{}, nil)
	if runtime.GOMAXPROCS(0) == 1 || f.Options.Sandbox.Kind() == sandbox.None {
		t.Skip("commands cannot run side by side here")
	}
	f.Options.Next = f.Change(judgetest.RedTest)
	bench := f.Workbench()
	base, err := bench.Baseline(t.Context())
	f.Must(err)
	started := f.Commands.Load()
	run, err := bench.Test(t.Context(), f.Options.Next, testcmd.Everything())
	f.Must(err)
	if started != 2 || !base.Clean() || len(run.Failures()) != 1 {
		t.Errorf("%d commands ran for the baseline: %+v, %+v", started, base.Run, run)
	}
}
