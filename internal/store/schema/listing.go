package schema

import (
	"context"
	"database/sql"

	"github.com/pressly/goose/v3"

	"proofmill/internal/store/listing"
)

// listingMigration is in Go, since it shares an expression with the query that it serves. pullsMigration fills its columns.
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
	return nil
}
