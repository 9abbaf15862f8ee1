package database

import (
	"context"
	"database/sql"
	"sync"
)

// Pool is a pool of connections that can keep its one-row queries prepared.
// Parsing such a query costs SQLite more than running it. The driver for Postgres keeps its own.
type Pool struct {
	*sql.DB
	prepared *sync.Map // a query's text to its *sql.Stmt; nil keeps none
}

func openSQLite(source string, connections int) (Pool, error) {
	db, err := sql.Open("sqlite", source)
	if err == nil {
		db.SetMaxOpenConns(connections)
		db.SetMaxIdleConns(connections)
	}
	return Pool{db, &sync.Map{}}, err
}

// QueryRowContext must be given only a fixed set of queries, since the cache never evicts a statement.
func (d Pool) QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row {
	if d.prepared == nil {
		return d.DB.QueryRowContext(ctx, query, args...)
	}
	statement, known := d.prepared.Load(query)
	if !known {
		fresh, err := d.PrepareContext(ctx, query)
		if err != nil { // only the library can make a Row that holds an error
			return d.DB.QueryRowContext(ctx, query, args...)
		}
		statement, _ = d.prepared.LoadOrStore(query, fresh)
	}
	return statement.(*sql.Stmt).QueryRowContext(ctx, args...)
}
