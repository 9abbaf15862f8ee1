package store

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"proofmill/internal/record/run"
	"proofmill/internal/store/database"
	"proofmill/internal/store/listing"
	"proofmill/internal/store/query"
)

// Lease is one worker's hold on a run.
type Lease struct {
	Run    string
	Number int64
}

// Limits bound how many runs hold a lease at once. Overall may be 0.
type Limits struct {
	PerRepository, Overall int
	// LastWorker is set when the claim would take the worker that its process holds in reserve.
	LastWorker bool
}

// Shared is how many of a process's workers any repository may use. The last worker is reserved for
// a repository that has nothing running, unless the operator lets one repository have them all.
func (l Limits) Shared(workers int) int {
	if l.PerRepository < workers {
		return workers - 1
	}
	return workers
}

func (l Limits) arguments() []any {
	perRepository := l.PerRepository
	if l.LastWorker {
		perRepository = 1
	}
	return []any{query.Now(), run.LocalForge, perRepository, l.Overall, l.Shared(l.Overall)}
}

// nextRun puts the repository with the fewest runs at work first, so that one repository's
// many issues cannot starve another repository.
const nextRun = `
WITH busy AS (SELECT repo, count(*) AS runs FROM runs WHERE leased_until > $1 AND background = 0 AND ` + listing.NotACheck + ` GROUP BY repo)
SELECT id FROM runs LEFT JOIN busy ON busy.repo = runs.repo
WHERE due_at IS NOT NULL AND due_at <= $1 AND leased_until <= $1 AND forge <> $2 AND background = 0 AND ` + listing.NotACheck + ` AND coalesce(busy.runs, 0) < $3
  AND ($4 = 0 OR (SELECT coalesce(sum(runs), 0) FROM busy) < CASE WHEN busy.runs IS NULL THEN $4 ELSE $5 END)
ORDER BY coalesce(busy.runs, 0), due_at LIMIT 1`

func (s *Store) dueRun(ctx context.Context, limits Limits) (string, error) {
	return query.One[string](ctx, s.DB.Reader, nextRun, limits.arguments()...)
}

// ClaimRun leases the next hosted run that is due; ErrNotFound if there is none.
func (s *Store) ClaimRun(ctx context.Context, limits Limits, length time.Duration) (lease Lease, err error) {
	if _, err := s.dueRun(ctx, limits); err != nil {
		return Lease{}, err
	}
	// Claims take turns, so that the limits hold. Waiting here first keeps them from using up the connections.
	s.claiming.Lock()
	defer s.claiming.Unlock()
	err = s.DB.Transact(ctx, func(tx *sql.Tx) error {
		if s.DB.Pool != nil {
			if _, err := tx.ExecContext(ctx, `SELECT pg_advisory_xact_lock($1)`, database.ClaimLock); err != nil {
				return err
			}
		}
		id, err := query.One[string](ctx, tx, nextRun+s.DB.SkipLocked("runs"), limits.arguments()...)
		if err == nil {
			lease, err = leaseRun(ctx, tx, id, length)
		}
		return err
	})
	return lease, err
}

// unclaimed picks the hosted runs that are due and that no worker has. Its arguments are the time and the local forge.
const unclaimed = `SELECT id FROM runs WHERE due_at IS NOT NULL AND due_at <= $1 AND leased_until <= $1 AND forge <> $2`

var nextCheck = map[Queue]string{
	// Repositories take turns.
	Checks: unclaimed + ` AND background = 0 AND NOT (` + listing.NotACheck + `)
		ORDER BY (SELECT count(*) FROM runs AS busy WHERE busy.leased_until > $1 AND busy.repo = runs.repo), due_at LIMIT 1`,
	// No retest begins while a commit waits for its first verdict.
	Retests: unclaimed + ` AND background = 1 AND NOT EXISTS (` + unclaimed + ` AND background = 0 AND NOT (` + listing.NotACheck + `)) ORDER BY due_at LIMIT 1`,
}

func (s *Store) dueCheck(ctx context.Context, queue Queue) (string, error) {
	return query.One[string](ctx, s.DB.Reader, nextCheck[queue], query.Now(), run.LocalForge)
}

// ClaimCheck leases the next run of the queue Checks or Retests that is due; ErrNotFound if there is none.
func (s *Store) ClaimCheck(ctx context.Context, queue Queue, length time.Duration) (Lease, error) {
	id, err := s.dueCheck(ctx, queue)
	if err != nil {
		return Lease{}, err
	}
	return s.LeaseRun(ctx, id, length)
}

// LeaseRun leases one run; ErrNotFound while another worker has the run.
func (s *Store) LeaseRun(ctx context.Context, id string, length time.Duration) (Lease, error) {
	return leaseRun(ctx, s.DB.Writer, id, length)
}

func leaseRun(ctx context.Context, db query.Querier, id string, length time.Duration) (Lease, error) {
	number, err := query.One[int64](ctx, db, `UPDATE runs SET lease = lease + 1, leased_until = $1 WHERE id = $2 AND leased_until <= $3 RETURNING lease`,
		query.Now()+length.Milliseconds(), id, query.Now())
	return Lease{id, number}, err
}

// Renew makes a lease last for length from now. A length of 0 gives it up.
func (s *Store) Renew(ctx context.Context, lease Lease, length time.Duration) error {
	return fenced(s.DB.Writer.ExecContext(ctx, `UPDATE runs SET leased_until = $1 WHERE id = $2 AND lease = $3`,
		query.Now()+length.Milliseconds(), lease.Run, lease.Number))
}

// Holds returns ErrLeaseLost if the lease was taken away.
func (s *Store) Holds(ctx context.Context, lease Lease) error {
	_, err := query.One[int64](ctx, s.DB.Reader, `SELECT lease FROM runs WHERE id = $1 AND lease = $2`, lease.Run, lease.Number)
	if errors.Is(err, ErrNotFound) {
		return ErrLeaseLost
	}
	return err
}

// Ahead counts the hosted runs that are at work or due, in one repository and in all.
func (s *Store) Ahead(ctx context.Context, repoKey string) (inRepository, overall int, err error) {
	err = s.DB.Reader.QueryRowContext(ctx, `SELECT count(CASE WHEN repo = $1 THEN 1 END), count(*) FROM runs
		WHERE due_at IS NOT NULL AND due_at <= $2 AND forge <> $3 AND background = 0 AND `+listing.NotACheck, repoKey, query.Now(), run.LocalForge).Scan(&inRepository, &overall)
	return inRepository, overall, err
}

// Overlooked lists hosted runs that have waited for a worker for some time, and do not yet say that they are queued.
func (s *Store) Overlooked(ctx context.Context, waited time.Duration) ([]string, error) {
	rows, err := s.DB.Reader.QueryContext(ctx, `SELECT id FROM runs WHERE due_at IS NOT NULL AND due_at <= $1 AND leased_until <= $1
		AND forge <> $2 AND state = $3 AND queued = 0 ORDER BY due_at LIMIT 50`, query.Now()-waited.Milliseconds(), run.LocalForge, run.Running)
	if err != nil {
		return nil, query.Failure(err)
	}
	return query.All(rows, func(id *string) []any { return []any{id} })
}
