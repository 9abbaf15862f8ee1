package schema

import (
	"context"
	"database/sql"
	"encoding/json"

	"github.com/pressly/goose/v3"

	"proofmill/internal/record/run"
	"proofmill/internal/store/listing"
	"proofmill/internal/store/query"
)

// listingMigration is in Go, since old rows are filled from the runs' records.
func listingMigration() *goose.Migration {
	return goose.NewGoMigration(3, &goose.GoFunc{RunTx: addListing}, nil)
}

func addListing(ctx context.Context, tx *sql.Tx) error {
	for _, statement := range []string{
		`ALTER TABLE runs ADD COLUMN closed BIGINT NOT NULL DEFAULT 0`,
		`ALTER TABLE runs ADD COLUMN unjudged BIGINT NOT NULL DEFAULT 0`,
		`ALTER TABLE runs ADD COLUMN words TEXT NOT NULL DEFAULT ''`,
		`DROP INDEX runs_for_people`,
		`CREATE INDEX runs_for_people ON runs (` + listing.PeopleFirst + `, updated_at DESC, id)`,
	} {
		if _, err := tx.ExecContext(ctx, statement); err != nil {
			return err
		}
	}
	rows, err := tx.QueryContext(ctx, `SELECT run FROM files WHERE name = $1`, RunFile)
	if err != nil {
		return err
	}
	ids, err := query.All(rows, func(id *string) []any { return []any{id} })
	if err != nil {
		return err
	}
	for _, id := range ids {
		if err := relist(ctx, tx, id); err != nil {
			return err
		}
	}
	return nil
}

func relist(ctx context.Context, tx *sql.Tx, id string) error {
	record, err := query.One[[]byte](ctx, tx, `SELECT content FROM files WHERE run = $1 AND name = $2`, id, RunFile)
	if err != nil {
		return err
	}
	r := run.Run{ID: id}
	_ = json.Unmarshal(record, &r) // one damaged record must not keep the others from opening
	return listing.Write(ctx, tx, r)
}
