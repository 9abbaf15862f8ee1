package workspace_test

import (
	"errors"
	"testing"

	"proofmill/internal/config"
	"proofmill/internal/testkit/judgetest"
	"proofmill/internal/workspace"
)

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
