package store

import (
	"context"
	"time"

	"proofmill/internal/store/query"
)

// Retention is how long each kind of expendable data is kept. Runs, their commits and their evidence stay for good.
type Retention struct{ Deliveries, Logs, Caches time.Duration }

// Each statement removes one batch from before a time, so that none holds up SQLite's one writer for long.
const (
	oldDeliveries = `DELETE FROM tasks WHERE queue = 'inbox' AND key IN (
		SELECT key FROM tasks WHERE queue = 'inbox' AND due_at IS NULL AND position / 1000 < $1 LIMIT 2000)`
	longEnded = `state IN ('accepted', 'refused', 'failed', 'aborted') AND updated_at < $1`
	oldTraces = `DELETE FROM events WHERE run IN (
		SELECT id FROM runs WHERE ` + longEnded + ` AND EXISTS (SELECT 1 FROM events WHERE run = id) LIMIT 10)`
	oldSessions = `DELETE FROM files WHERE (run, name) IN (
		SELECT run, name FROM runs JOIN files ON run = id WHERE ` + longEnded + ` AND (name LIKE 'session/%' OR name LIKE 'ruling/%') LIMIT 50)`
	oldBlobs   = `DELETE FROM results WHERE (repo, key) IN (SELECT repo, key FROM results WHERE kept_at < $1 AND key LIKE 'blob/%' LIMIT 200)`
	oldResults = `DELETE FROM results WHERE (repo, key) IN (SELECT repo, key FROM results WHERE kept_at < $1 AND key NOT LIKE 'blob/%' LIMIT 200)`
)

// Prune removes what is older than its retention, and counts the rows. Many processes may prune at once.
func (s *Store) Prune(ctx context.Context, keep Retention) (removed int64, err error) {
	for statement, age := range map[string]time.Duration{
		oldDeliveries: keep.Deliveries, oldTraces: keep.Logs, oldSessions: keep.Logs, oldBlobs: keep.Logs, oldResults: keep.Caches,
	} {
		for batch := int64(1); batch > 0; removed += batch {
			result, err := s.DB.Writer.ExecContext(ctx, statement, query.Now()-age.Milliseconds())
			if err != nil {
				return removed, err
			}
			if batch, err = result.RowsAffected(); err != nil {
				return removed, err
			}
		}
	}
	return removed, nil
}
