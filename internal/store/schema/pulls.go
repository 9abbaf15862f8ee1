package schema

import (
	"context"
	"database/sql"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/pressly/goose/v3"

	"proofmill/internal/record/run"
	"proofmill/internal/store/listing"
)

// pullsMigration is in Go, since it changes the runs' records.
func pullsMigration() *goose.Migration {
	return goose.NewGoMigration(5, &goose.GoFunc{RunTx: addPulls}, nil)
}

func addPulls(ctx context.Context, tx *sql.Tx) error {
	for _, statement := range []string{
		// Reconciling fills this table, since its survey of the open pull requests begins again.
		`CREATE TABLE pulls (repo TEXT NOT NULL, number BIGINT NOT NULL, head TEXT NOT NULL, content BYTEA NOT NULL, PRIMARY KEY (repo, number))`,
		`ALTER TABLE runs ADD COLUMN background BIGINT NOT NULL DEFAULT 0`,
		`ALTER TABLE runs ADD COLUMN commits TEXT NOT NULL DEFAULT ''`,
		`ALTER TABLE spend ADD COLUMN model TEXT NOT NULL DEFAULT ''`,
		`DROP TABLE verdicts`,
	} {
		if _, err := tx.ExecContext(ctx, statement); err != nil {
			return err
		}
	}
	return eachRun(ctx, tx, func(r run.Run, whole bool) error {
		if r.Check != nil && r.Grade() != "" {
			r.Check.Past = true // until reconciling finds its pull request as it was
		}
		if err := listing.Write(ctx, tx, r); err != nil || !whole {
			return err
		}
		restartCheck(&r)
		retestForConflicts(&r)
		routeOnDisputes(&r)
		record, err := json.Marshal(r)
		if err != nil {
			return err
		}
		return WriteFile(ctx, tx, r.ID, RunFile, record)
	})
}

// restartCheck gives a check that has no verdict yet a pipeline that tests the merge.
func restartCheck(r *run.Run) {
	if r.Check != nil && r.Active() && r.Grade() == "" {
		r.Node, r.Rounds = run.Prepare, nil
	}
}

// retestForConflicts replaces a search for conflicts that was still to be done.
func retestForConflicts(r *run.Run) {
	seeksConflicts := func(aside run.Aside) bool { return aside.Kind == "@conflicts" }
	if slices.ContainsFunc(r.Asides, seeksConflicts) {
		r.Asides, r.Retest.Due = slices.DeleteFunc(r.Asides, seeksConflicts), r.Updated
	}
}

// routeOnDisputes renames the builder's field dispute in the run's own copy of its pipeline.
func routeOnDisputes(r *run.Run) {
	if r.Setup == nil || r.Setup.Pipeline == nil {
		return
	}
	for _, node := range r.Setup.Pipeline.Nodes {
		for _, edge := range slices.Concat(node.Next, node.OnFailure) {
			for _, field := range slices.Collect(maps.Keys(edge.When)) {
				if field == "dispute" || strings.HasSuffix(field, ".dispute") {
					edge.When[field+"s"] = edge.When[field]
					delete(edge.When, field)
				}
			}
		}
	}
}
