package database

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"

	"proofmill/internal/store/query"
)

var errInUse = errors.New("another proofmill process has the database open; stop it first")

// Tables lists the tables that must be kept. River's tables hold only wake-ups.
var Tables = []string{"settings", "runs", "files", "events", "tasks", "spend", "results", "ended_sessions", "pulls"}

// AfterCopy frees every lease. The original may go on to make the writes that
// are still owed, so each is marked as tried, and is looked for before it is made.
var AfterCopy = []string{
	`UPDATE runs SET lease = lease + 1, leased_until = 0 WHERE leased_until > 0`,
	`UPDATE tasks SET lease = lease + 1, leased_until = 0 WHERE due_at IS NOT NULL`,
}

// CopyTo replaces the contents of a database that has no runs with a snapshot of this database, which
// may be in use. Either may be SQLite or Postgres. It copies all or nothing, and counts the runs.
func (db *DB) CopyTo(ctx context.Context, to *DB) (runs int, err error) {
	if err := to.CheckUnused(ctx); err != nil {
		return 0, err
	}
	snapshot, err := db.Reader.BeginTx(ctx, &sql.TxOptions{Isolation: sql.LevelRepeatableRead, ReadOnly: true})
	if err != nil {
		return 0, err
	}
	defer func() { _ = snapshot.Rollback() }()
	err = to.Transact(ctx, func(tx *sql.Tx) error {
		runs, err = query.One[int](ctx, tx, `SELECT count(*) FROM runs`)
		if err != nil || runs > 0 {
			return errors.Join(err, errors.New("the target already holds runs, so it was left untouched; use an empty database"))
		}
		if err := errors.Join(db.AllowIdling(ctx, snapshot), to.AllowIdling(ctx, tx), copyTables(ctx, snapshot, tx)); err != nil {
			return err
		}
		runs, err = query.One[int](ctx, tx, `SELECT count(*) FROM runs`)
		return err
	})
	return runs, err
}

// CheckUnused fails while another process has the database open.
func (db *DB) CheckUnused(ctx context.Context) error {
	if err := db.CheckWritable(); err != nil {
		return err
	}
	alone, err := db.alone(ctx)
	if err == nil && !alone {
		return errInUse
	}
	return err
}

// AllowIdling lets one side of a copy wait for the other.
func (db *DB) AllowIdling(ctx context.Context, tx *sql.Tx) (err error) {
	if db.Pool != nil {
		_, err = tx.ExecContext(ctx, `SET LOCAL idle_in_transaction_session_timeout = 0`)
	}
	return err
}

func copyTables(ctx context.Context, from, to *sql.Tx) error {
	for _, table := range Tables {
		if _, err := to.ExecContext(ctx, `DELETE FROM `+table); err != nil {
			return err
		}
		if err := copyRows(ctx, from, to, table); err != nil {
			return fmt.Errorf("copy %s: %w", table, err)
		}
	}
	for _, statement := range AfterCopy {
		if _, err := to.ExecContext(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}

func copyRows(ctx context.Context, from, to *sql.Tx, table string) error {
	rows, err := from.QueryContext(ctx, `SELECT * FROM `+table)
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	columns, err := rows.Columns()
	if err != nil {
		return err
	}
	values, fields, marks := make([]any, len(columns)), make([]any, len(columns)), make([]string, len(columns))
	for i := range columns {
		fields[i], marks[i] = &values[i], fmt.Sprint("$", i+1)
	}
	insert := fmt.Sprintf(`INSERT INTO %s (%s) VALUES (%s)`, table, strings.Join(columns, ", "), strings.Join(marks, ", "))
	for rows.Next() {
		if err := rows.Scan(fields...); err != nil {
			return err
		}
		if _, err := to.ExecContext(ctx, insert, keepEmpty(values)...); err != nil {
			return err
		}
	}
	return rows.Err()
}

func keepEmpty(values []any) []any {
	for i, value := range values {
		if content, ok := value.([]byte); ok {
			values[i] = query.NotNil(content)
		}
	}
	return values
}
