// Package query is the few helpers that all of the store's SQL goes through.
package query

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"time"
)

// AsText drops what Postgres refuses in a TEXT column.
func AsText(text string) string { return strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", ""), "") }

// ErrNotFound means that there is no such row.
var ErrNotFound = errors.New("not found")

// ErrDatabase is wrapped by an error that comes from the database, and says nothing about the work.
var ErrDatabase = errors.New("the database failed")

func Failure(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w: %w", ErrDatabase, err)
}

// Querier is a database or a transaction.
type Querier interface {
	ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

// One reads a single value, and gives ErrNotFound where there is no row.
func One[T any](ctx context.Context, db Querier, query string, args ...any) (value T, err error) {
	err = db.QueryRowContext(ctx, query, args...).Scan(&value)
	if errors.Is(err, sql.ErrNoRows) {
		return value, ErrNotFound
	}
	return value, Failure(err)
}

// All reads every row into the fields that columns lists.
func All[T any](rows *sql.Rows, columns func(*T) []any) ([]T, error) {
	defer func() { _ = rows.Close() }()
	var items []T
	for rows.Next() {
		var item T
		if err := rows.Scan(columns(&item)...); err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	return items, rows.Err()
}

func Now() int64 { return time.Now().UnixMilli() }

// NotNil keeps an empty value from being stored as NULL.
func NotNil(content []byte) []byte {
	if content == nil {
		return []byte{}
	}
	return content
}
