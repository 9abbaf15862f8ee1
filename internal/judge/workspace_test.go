package judge_test

import (
	"errors"
	"testing"

	"proofmill/internal/config"
	"proofmill/internal/judge/testrun"
)

func TestAnAgentsWorkLeavesOutWhatSetUpMade(t *testing.T) {
	f := newFixture(t, config.Config{Setup: "echo built > out.txt; echo built >> calc.js; echo built > kept.txt; exit 1"}, nil)
	ws, err := f.workbench().Open(t.Context(), f.bench.Base, true)
	if _, failed := errors.AsType[*testrun.SetupError](err); !failed {
		t.Fatalf("error = %v", err)
	}
	defer func() { f.check(ws.Close()) }()
	_, err = ws.Shell(t.Context(), testrun.Script{Run: "echo edited > kept.txt"})
	f.check(err)
	tree, err := ws.Snapshot(t.Context())
	f.check(err)
	changes, err := f.bench.Repo.Changes(t.Context(), f.bench.Base, tree)
	if f.check(err); len(changes) != 1 || changes[0].Path != "kept.txt" {
		t.Errorf("changes = %+v", changes)
	}
}
