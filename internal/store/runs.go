package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"strings"

	"proofmill/internal/agent/envelope"
	"proofmill/internal/record/brief"
	"proofmill/internal/record/run"
	"proofmill/internal/store/listing"
	"proofmill/internal/store/query"
	"proofmill/internal/store/schema"
)

// Effects are what must happen if, and only if, a change is stored.
type Effects struct {
	Writes []Task
	// Interrupt takes the run from the worker that holds its lease.
	Interrupt bool
	// Unblocks wakes the repository's runs that wait for other work.
	Unblocks bool
}

// Change is one change to a run.
type Change struct {
	Run string
	// Lease is set when a worker makes the change.
	Lease *Lease
	// Cause is set when an inbox task makes the change.
	Cause *Task
	Files map[string][]byte
	// LargeFiles maps a name to the path of a file on disk.
	LargeFiles map[string]string
	Decide     func(run.Run) (run.Run, Effects, error)
}

// Create stores a new run, and then changes it.
func (s *Store) Create(ctx context.Context, r run.Run, change Change) (run.Run, error) {
	return s.change(ctx, change, func(tx *sql.Tx) (run.Run, error) {
		_, err := tx.ExecContext(ctx, `INSERT INTO runs (id, forge, repo, issue, seq, created_at) VALUES ($1, $2, $3, $4, $5, $6)`,
			r.ID, r.Forge, r.RepoKey(), r.Issue, r.Seq, r.Created.UnixMilli())
		return r, err
	})
}

// Change applies a change to the run as it stands, and returns the result.
func (s *Store) Change(ctx context.Context, change Change) (run.Run, error) {
	return s.change(ctx, change, func(tx *sql.Tx) (run.Run, error) {
		// Writing the row first is what makes changes to one run take turns on Postgres.
		lease, err := query.One[int64](ctx, tx, `UPDATE runs SET lease = lease WHERE id = $1 RETURNING lease`, change.Run)
		if err != nil {
			return run.Run{}, err
		}
		if change.Lease != nil && change.Lease.Number != lease {
			return run.Run{}, ErrLeaseLost
		}
		return readRun(ctx, tx, change.Run)
	})
}

func (s *Store) change(ctx context.Context, change Change, current func(*sql.Tx) (run.Run, error)) (r run.Run, err error) {
	err = s.DB.Transact(ctx, func(tx *sql.Tx) error {
		if r, err = current(tx); err != nil {
			return err
		}
		var effects Effects
		if r, effects, err = change.Decide(r); err != nil {
			return err
		}
		if err := writeRun(ctx, tx, r); err != nil {
			return err
		}
		if err := writeFiles(ctx, tx, r.ID, change); err != nil {
			return err
		}
		if err := s.schedule(ctx, tx, r, change.Lease != nil, effects); err != nil {
			return err
		}
		return s.complete(ctx, tx, change.Cause, effects.Writes)
	})
	if err == nil {
		s.Changed(r.ID)
	}
	return r, err
}

// schedule frees a run that its worker is done with, and wakes a worker for a run that has none.
func (s *Store) schedule(ctx context.Context, tx *sql.Tx, r run.Run, byWorker bool, effects Effects) error {
	ready := !r.NextLook().IsZero() && r.NextLook().UnixMilli() <= query.Now()
	// A retest waits its turn behind all other work, so the worker that made it due does not go on with it.
	freed := effects.Interrupt || (byWorker && (!ready || r.InBackground()))
	if freed {
		if _, err := tx.ExecContext(ctx, `UPDATE runs SET lease = lease + 1, leased_until = 0 WHERE id = $1`, r.ID); err != nil {
			return err
		}
	}
	if effects.Unblocks {
		if err := unblock(ctx, tx, r.RepoKey()); err != nil {
			return err
		}
	}
	if r.InBackground() && ready && !effects.Unblocks {
		return s.wake(ctx, tx, Retests)
	}
	if r.Check != nil && ready && !byWorker {
		return s.wake(ctx, tx, Checks)
	}
	if effects.Unblocks || (ready && !byWorker) {
		return s.wake(ctx, tx, Runs)
	}
	return nil
}

// Unblock has the repository's runs that wait for other work look again.
func (s *Store) Unblock(ctx context.Context, repoKey string) error {
	return unblock(ctx, s.DB.Writer, repoKey)
}

func unblock(ctx context.Context, db query.Querier, repoKey string) error {
	_, err := db.ExecContext(ctx, `UPDATE runs SET due_at = $1 WHERE repo = $2 AND state = $3 AND waiting IN ($4, $5)`,
		query.Now(), repoKey, run.Waiting, run.ForDependency, run.ForOtherFix)
	return err
}

func writeRun(ctx context.Context, tx *sql.Tx, r run.Run) error {
	record, err := json.Marshal(r)
	if err != nil {
		return err
	}
	var pull int
	var head string
	if r.Pull != nil {
		pull = r.Pull.Number
	}
	if round := r.Published(); round != nil && r.Binds() {
		head = round.Head
	}
	_, err = tx.ExecContext(ctx, `UPDATE runs SET repo_name = $2, pull = $3, head = $4, change_name = $5, title = $6, state = $7,
		waiting = $8, pipeline = $9, model = $10, refusals = $11, merged = $12, updated_at = $13, due_at = $14, queued = $15, verdict = $16,
		background = $17 WHERE id = $1`,
		r.ID, query.AsText(r.Repo.Name), pull, head, brief.Slug(r.Brief.Change), query.AsText(r.Brief.Title), r.State,
		r.Waiting, query.AsText(r.PipelineName()), query.AsText(r.ModelOf(envelope.Builder)), strings.Join(r.Refusals(), ","), listing.Flag(r.Merged != ""),
		r.Updated.UnixMilli(), sql.NullInt64{Int64: r.NextLook().UnixMilli(), Valid: !r.NextLook().IsZero()}, listing.Flag(r.Queued), r.CheckVerdict(),
		listing.Flag(r.InBackground()))
	if err == nil {
		err = listing.Write(ctx, tx, r)
	}
	if err != nil {
		return err
	}
	return schema.WriteFile(ctx, tx, r.ID, schema.RunFile, record)
}

func readRun(ctx context.Context, db query.Querier, id string) (r run.Run, err error) {
	record, err := query.One[[]byte](ctx, db, `SELECT content FROM files WHERE run = $1 AND name = $2`, query.AsText(id), schema.RunFile)
	if err == nil {
		err = json.Unmarshal(record, &r)
	}
	if err != nil {
		return r, err
	}
	return withSpending(ctx, db, r)
}

// Run reads a run.
func (s *Store) Run(ctx context.Context, id string) (run.Run, error) {
	return readRun(ctx, s.DB.Reader, id)
}

func (s *Store) latest(ctx context.Context, where string, args ...any) (run.Run, error) {
	id, err := query.One[string](ctx, s.DB.Reader, `SELECT id FROM runs WHERE `+where+` ORDER BY seq DESC, created_at DESC LIMIT 1`, args...)
	if err != nil {
		return run.Run{}, err
	}
	return s.Run(ctx, id)
}

// RunAt returns the latest run of an issue, or the run of a pull request.
func (s *Store) RunAt(ctx context.Context, repoKey string, number int) (run.Run, error) {
	r, err := s.latest(ctx, `repo = $1 AND issue = $2 AND issue > 0`, repoKey, number)
	if errors.Is(err, ErrNotFound) && number > 0 {
		return s.latest(ctx, `repo = $1 AND pull = $2`, repoKey, number)
	}
	return r, err
}

// RunOfHead returns the run that last published a commit.
func (s *Store) RunOfHead(ctx context.Context, repoKey, head string) (run.Run, error) {
	return s.latest(ctx, `repo = $1 AND head = $2 AND head <> ''`, repoKey, head)
}

// RunOfChange returns a brief's merged run, or else its latest.
func (s *Store) RunOfChange(ctx context.Context, repoKey, change string) (run.Run, error) {
	r, err := s.latest(ctx, `repo = $1 AND change_name = $2 AND merged = 1`, repoKey, brief.Slug(change))
	if errors.Is(err, ErrNotFound) {
		return s.latest(ctx, `repo = $1 AND change_name = $2`, repoKey, brief.Slug(change))
	}
	return r, err
}

// RunIDs lists the latest runs whose ids start with a prefix, newest first, and checks last.
func (s *Store) RunIDs(ctx context.Context, prefix string, limit int) ([]string, error) {
	rows, err := s.DB.Reader.QueryContext(ctx, `SELECT id FROM runs WHERE substr(id, 1, $1) = $2 ORDER BY `+listing.NotACheck+` DESC, updated_at DESC LIMIT $3`,
		len(prefix), query.AsText(prefix), limit)
	if err != nil {
		return nil, err
	}
	return query.All(rows, func(id *string) []any { return []any{id} })
}
