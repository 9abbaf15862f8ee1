package schema

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"slices"

	"github.com/pressly/goose/v3"

	"proofmill/internal/record/run"
	"proofmill/internal/store/query"
)

// pullsMigration is in Go, since it changes the records of runs that have work due.
func pullsMigration() *goose.Migration {
	return goose.NewGoMigration(5, &goose.GoFunc{RunTx: addPulls}, nil)
}

func addPulls(ctx context.Context, tx *sql.Tx) error {
	for _, statement := range []string{
		// Reconciling fills it, since its survey of the open pull requests begins again.
		`CREATE TABLE pulls (repo TEXT NOT NULL, number BIGINT NOT NULL, head TEXT NOT NULL, content BYTEA NOT NULL, PRIMARY KEY (repo, number))`,
		`ALTER TABLE runs ADD COLUMN background BIGINT NOT NULL DEFAULT 0`,
		`DROP TABLE verdicts`,
	} {
		if _, err := tx.ExecContext(ctx, statement); err != nil {
			return err
		}
	}
	rows, err := tx.QueryContext(ctx, `SELECT content FROM files JOIN runs ON id = run WHERE name = $1 AND due_at IS NOT NULL`, RunFile)
	if err != nil {
		return err
	}
	records, err := query.All(rows, func(record *[]byte) []any { return []any{record} })
	for _, record := range records {
		err = errors.Join(err, upgradeDueRun(ctx, tx, record))
	}
	return err
}

// upgradeDueRun starts an unfinished check again, under a pipeline that tests the merge, and makes a search for conflicts a retest.
func upgradeDueRun(ctx context.Context, tx *sql.Tx, record []byte) error {
	var r run.Run
	if json.Unmarshal(record, &r) != nil {
		return nil // one damaged record must not keep the others from opening
	}
	seeksConflicts := func(aside run.Aside) bool { return aside.Kind == "@conflicts" }
	switch {
	case r.Inspection != nil && r.Grade() == "":
		r.Node, r.Rounds = run.Prepare, nil
	case slices.ContainsFunc(r.Asides, seeksConflicts):
		r.Asides, r.Retest.Due = slices.DeleteFunc(r.Asides, seeksConflicts), r.Updated
	default:
		return nil
	}
	record, err := json.Marshal(r)
	if err != nil {
		return err
	}
	return WriteFile(ctx, tx, r.ID, RunFile, record)
}
