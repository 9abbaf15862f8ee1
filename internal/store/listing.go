package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/pressly/goose/v3"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"proofmill/internal/record/run"
)

// peopleFirst sorts what waits for a person before the rest. The index runs_for_people has the same expression.
const peopleFirst = `(CASE WHEN (state = 'waiting' AND waiting IN ('approval', 'answers')) OR unjudged = 1 THEN 0 ELSE 1 END)`

// writeListing copies what lists filter and sort by, and SQL cannot work out, from a run to its row.
func writeListing(ctx context.Context, tx *sql.Tx, r run.Run) error {
	words := fold(fmt.Sprintf("%s %s#%d %s", r.Brief.Title, r.Repo.Name, r.Issue, r.ID))
	_, err := tx.ExecContext(ctx, `UPDATE runs SET closed = $2, unjudged = $3, words = $4 WHERE id = $1`,
		r.ID, flag(r.PullClosed && r.Merged == ""), flag(r.AwaitsJudgement()), words)
	return err
}

func flag(set bool) int {
	if set {
		return 1
	}
	return 0
}

// turkishI makes one letter of the four, since nothing says in which language a title is.
var turkishI = strings.NewReplacer("i\u0307", "i", "ı", "i")

// fold takes case out of a text. SQLite's lower knows only ASCII, and Postgres's depends on its locale.
func fold(text string) string {
	return turkishI.Replace(norm.NFC.String(cases.Fold().String(norm.NFD.String(asText(text)))))
}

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
		`CREATE INDEX runs_for_people ON runs (` + peopleFirst + `, updated_at DESC, id)`,
	} {
		if _, err := tx.ExecContext(ctx, statement); err != nil {
			return err
		}
	}
	rows, err := tx.QueryContext(ctx, `SELECT run FROM files WHERE name = $1`, runFile)
	if err != nil {
		return err
	}
	ids, err := all(rows, func(id *string) []any { return []any{id} })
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
	record, err := one[[]byte](ctx, tx, `SELECT content FROM files WHERE run = $1 AND name = $2`, id, runFile)
	if err != nil {
		return err
	}
	r := run.Run{ID: id}
	_ = json.Unmarshal(record, &r) // one damaged record must not keep the others from opening
	return writeListing(ctx, tx, r)
}
