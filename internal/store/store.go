// Package store keeps runs and their queues, in SQL that SQLite and Postgres both run.
//
// A row is the truth and a job only wakes a worker. A run's change, the writes
// that it owes the forge and the event that caused it share one transaction,
// and nobody writes under a lease that was taken from them.
package store

import (
	"context"
	"database/sql"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/riverqueue/river"

	"proofmill/internal/store/database"
	"proofmill/internal/store/listing"
	"proofmill/internal/store/query"
)

// ErrNotFound means that there is no such run, file or task.
var ErrNotFound = query.ErrNotFound

// ErrLeaseLost means that the work was given to another worker, or stopped by a person.
var ErrLeaseLost = errors.New("the lease was lost")

// Store is safe for concurrent use.
type Store struct {
	DB *database.DB
	// Index lists and counts runs.
	Index    listing.Index
	Traces   Traces
	Settings Settings
	// Changed, if set before use, is called for each run whose record or trace grew.
	Changed func(runID string)

	claiming sync.Mutex
	jobs     atomic.Pointer[river.Client[*sql.Tx]]
	intake   intake
}

// Open opens Postgres at address, or else SQLite in dir.
func Open(ctx context.Context, address, dir string) (*Store, error) {
	db, err := database.Open(ctx, address, dir)
	if err != nil {
		return nil, err
	}
	s := &Store{DB: db, Index: listing.Index{Reader: db.Reader}, Settings: Settings{db}, Changed: func(string) {}}
	s.Traces = Traces{db: db, changed: func(runID string) { s.Changed(runID) }}
	return s, nil
}

// Close closes the database.
func (s *Store) Close() error { return s.DB.Close() }

// fenced turns an update that met no row into ErrLeaseLost.
func fenced(result sql.Result, err error) error {
	if err != nil {
		return query.Failure(err)
	}
	if changed, err := result.RowsAffected(); err != nil || changed > 0 {
		return err
	}
	return ErrLeaseLost
}

// IgnoreNotFound drops ErrNotFound, for a row that need not exist.
func IgnoreNotFound(err error) error {
	if errors.Is(err, query.ErrNotFound) {
		return nil
	}
	return err
}
