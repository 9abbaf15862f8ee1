package schema

import (
	"context"
	"database/sql"
	"encoding/json"

	"proofmill/internal/record/run"
	"proofmill/internal/store/query"
)

func WriteFile(ctx context.Context, tx *sql.Tx, runID, name string, content []byte) error {
	_, err := tx.ExecContext(ctx, `INSERT INTO files (run, name, content) VALUES ($1, $2, $3)
		ON CONFLICT (run, name) DO UPDATE SET content = excluded.content`, runID, name, query.NotNil(content))
	return err
}

const RunFile = "run"

// eachRun reads one record at a time. A damaged record must not keep the others from opening.
func eachRun(ctx context.Context, tx *sql.Tx, visit func(r run.Run, whole bool) error) error {
	rows, err := tx.QueryContext(ctx, `SELECT run FROM files WHERE name = $1`, RunFile)
	if err != nil {
		return err
	}
	ids, err := query.All(rows, func(id *string) []any { return []any{id} })
	if err != nil {
		return err
	}
	for _, id := range ids {
		record, err := query.One[[]byte](ctx, tx, `SELECT content FROM files WHERE run = $1 AND name = $2`, id, RunFile)
		if err != nil {
			return err
		}
		r := run.Run{ID: id}
		whole := json.Unmarshal(record, &r) == nil
		if err := visit(r, whole); err != nil {
			return err
		}
	}
	return nil
}
