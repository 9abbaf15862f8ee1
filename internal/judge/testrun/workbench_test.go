package testrun_test

import (
	"errors"
	"strings"
	"sync"
	"testing"

	"proofmill/internal/config"
	"proofmill/internal/environment/toolchains"
	"proofmill/internal/judge"
	"proofmill/internal/judge/suite"
	"proofmill/internal/lang/testcmd"
	"proofmill/internal/sandbox"
	"proofmill/internal/testkit/judgetest"
	"proofmill/internal/workspace"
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

func TestAnAgentsWorkLeavesOutWhatSetUpMade(t *testing.T) {
	f := judgetest.New(t, config.Config{Setup: "echo built > out.txt; echo built >> calc.js; echo built > kept.txt; exit 1"}, nil)
	ws, err := f.Workbench().Open(t.Context(), f.Options.Base, true)
	if _, failed := errors.AsType[*workspace.SetupError](err); !failed {
		t.Fatalf("error = %v", err)
	}
	defer func() { f.Must(ws.Close()) }()
	_, err = ws.Shell(t.Context(), workspace.Script{Run: "echo edited > kept.txt"})
	f.Must(err)
	tree, err := ws.Snapshot(t.Context())
	f.Must(err)
	changes, err := f.Options.Repo.Changes(t.Context(), f.Options.Base, tree)
	f.Must(err)
	if len(changes) != 1 || changes[0].Path != "kept.txt" {
		t.Errorf("changes = %+v", changes)
	}
}

func TestAnEntryCoversATestAFileOrAGlob(t *testing.T) {
	f := judgetest.New(t, config.Config{}, judgetest.Files{"test/zero.test.js": judgetest.NodeTest("keeps [zero]", "calc.double(0)", "0")})
	bench := f.Workbench()
	for entry, want := range map[string]int{"doubles": 1, "test/zero.test.js": 1, "test/**": 2, "keeps*": 1, "* [zero]": 1, "absent": 0} {
		counts, err := suite.CountCovered(t.Context(), bench, []judge.TestChange{{Test: entry}})
		if err != nil || counts[0] != want {
			t.Errorf("%s covers %v, %v", entry, counts, err)
		}
	}
}

func TestFilesReadAlikeHoweverMuchWasReadBefore(t *testing.T) {
	f := judgetest.New(t, config.Config{}, nil)
	files := judgetest.Files{"huge": strings.Repeat("h", 3<<20)}
	for _, name := range strings.Split("abcdefg", "") {
		files[name] = strings.Repeat(name, 900<<10)
	}
	bench := f.Workbench()
	tree, err := bench.Files(t.Context(), f.Change(files))
	f.Must(err)
	files["huge"] = ""
	ahead := judge.EntriesOf(tree, "b", "huge", "c", "d", "e", "f", "g")
	for _, names := range [][]string{{"a"}, {"b"}, {"g", "a", "c", "e"}, {"huge", "a"}, {"f"}} {
		read, err := bench.Read(t.Context(), judge.EntriesOf(tree, names...), ahead...)
		f.Must(err)
		for _, name := range names {
			if string(read[tree[name].Blob]) != files[name] {
				t.Errorf("%q: %s has %d bytes", names, name, len(read[tree[name].Blob]))
			}
		}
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
