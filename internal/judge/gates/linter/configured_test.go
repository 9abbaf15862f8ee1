package linter

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"proofmill/internal/config"
	"proofmill/internal/judge"
	"proofmill/internal/testkit/judgetest"
)

func TestOnlyNewFindingsFailAConfiguredGate(t *testing.T) {
	f := judgetest.New(t, config.Config{}, nil)
	gate := Configured("lint", config.Gate{Run: "! grep -Hn -e double -e TODO calc.js"})
	f.Want(gate, f.Change(judgetest.Fix), judge.Unverified, "only with what it also reports on the base")
	f.Want(gate, f.Change(judgetest.Files{"calc.js": judgetest.Fixed + "// TODO\n"}), judge.Failed, "calc.js:4: // TODO")
	f.Want(Configured("absent", config.Gate{Run: "no-such-linter"}), f.Change(judgetest.Fix), judge.Unverified, "cannot run on the base either")
}

func TestOneGateCannotMendWhatTheNextLooksAt(t *testing.T) {
	f := judgetest.New(t, config.Config{}, nil)
	verdict := f.Judge(f.Change(judgetest.Fix), Configured("fixer", config.Gate{Run: "echo > calc.js"}), Configured("style", config.Gate{Run: "! grep -q '+ 1' calc.js"}))
	if verdict.Results[0].Status != judge.Passed || verdict.Results[1].Status != judge.Failed {
		t.Errorf("%+v", verdict.Results)
	}
}

func TestOneGateSeesNothingThatAnotherLeftBehind(t *testing.T) {
	f := judgetest.New(t, config.Config{}, judgetest.Files{".gitignore": "*.log\n"})
	const places = "new.txt ignored.log ~/note $XDG_CACHE_HOME/note"
	writes := Configured("writes", config.Gate{Run: "mkdir -p $XDG_CACHE_HOME && touch " + places})
	looks := Configured("looks", config.Gate{Run: "for file in " + places + "; do [ ! -e $file ] || exit; done"})
	if verdict := f.Judge(f.Change(judgetest.Fix), writes, looks); verdict.Grade() != judge.Clean || len(verdict.Results) != 2 {
		t.Errorf("%+v", verdict.Results)
	}
}

func TestFindingsAreReadFromAllOfALongOutput(t *testing.T) {
	var lines []string
	for i := range 6000 {
		lines = append(lines, fmt.Sprintf("TODO old%04d %s", i, strings.Repeat("x", 80)))
	}
	notes := func(lines []string) judgetest.Files {
		return judgetest.Files{"notes.txt": strings.Join(lines, "\n") + "\n"}
	}
	f := judgetest.New(t, config.Config{}, notes(lines))
	gate := Configured("todo", config.Gate{Run: "! grep -Hn TODO notes.txt"})
	f.Want(gate, f.Change(notes(slices.Insert(slices.Clone(lines), 1500, "TODO new"))), judge.Failed, "notes.txt:1501: TODO new")
	f.Want(gate, f.Change(notes(lines[:5900])), judge.Unverified, "only with what it also reports on the base")
}

func TestAGateThatTimesOutShowsWhatItPrinted(t *testing.T) {
	f := judgetest.New(t, config.Config{}, nil)
	gate := Configured("slow", config.Gate{Run: "! grep -q '+ 1' calc.js || { echo waiting; sleep 600; }", Timeout: 3 * time.Second})
	f.Want(gate, f.Change(judgetest.Fix), judge.Failed, "did not finish: it timed out", "waiting")
}
