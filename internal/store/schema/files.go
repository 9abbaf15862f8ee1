package schema

import (
	"context"
	"database/sql"

	"proofmill/internal/store/query"
)

func WriteFile(ctx context.Context, tx *sql.Tx, runID, name string, content []byte) error {
	_, err := tx.ExecContext(ctx, `INSERT INTO files (run, name, content) VALUES ($1, $2, $3)
		ON CONFLICT (run, name) DO UPDATE SET content = excluded.content`, runID, name, query.NotNil(content))
	return err
}

const RunFile = "run"
