package store

import (
	"context"
	"database/sql"
	"math"
	"time"

	"proofmill/internal/record/run"
	"proofmill/internal/store/query"
)

// Charge records what an agent used. It asks for no lease: the money is spent either way.
func (s *Store) Charge(ctx context.Context, r run.Run, spent run.Spend) error {
	return s.ChargeCall(ctx, r, "", spent)
}

// ChargeCall is Charge for a call to a model whose name is known.
func (s *Store) ChargeCall(ctx context.Context, r run.Run, model string, spent run.Spend) error {
	return s.DB.Transact(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `INSERT INTO spend (run, repo, issue, at, millis, tokens, usd, attempts, model) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)`,
			r.ID, r.RepoKey(), r.Issue, query.Now(), spent.Time.Milliseconds(), spent.Tokens, spent.USD, spent.Attempts, query.AsText(model))
		if err == nil { // lists and charts read this copy, which nothing else writes
			_, err = tx.ExecContext(ctx, `UPDATE runs SET usd = usd + $1 WHERE id = $2`, spent.USD, r.ID)
		}
		return err
	})
}

// withSpending gives a run the sum of its charges. The run's own figure misses any step that
// was cut short, and stands only where the two differ by rounding.
func withSpending(ctx context.Context, db query.Querier, r run.Run) (run.Run, error) {
	charged, err := sumSpend(ctx, db, `run = $1`, r.ID)
	sameCalls := charged.Attempts == r.Spent.Attempts && charged.Tokens == r.Spent.Tokens
	if !sameCalls || math.Abs(charged.USD-r.Spent.USD) > 1e-9 {
		r.Spent = charged
	}
	return r, err
}

// Totals is what was used by a run, by all runs of its issue, and in its repository in the last 24 hours.
type Totals struct{ Run, Issue, Day run.Spend }

// Spent adds up the charges.
func (s *Store) Spent(ctx context.Context, r run.Run) (totals Totals, err error) {
	if totals.Run, err = sumSpend(ctx, s.DB.Reader, `run = $1`, r.ID); err != nil {
		return totals, err
	}
	totals.Issue = totals.Run
	if r.Issue > 0 {
		if totals.Issue, err = sumSpend(ctx, s.DB.Reader, `repo = $1 AND issue = $2`, r.RepoKey(), r.Issue); err != nil {
			return totals, err
		}
	}
	totals.Day, err = sumSpend(ctx, s.DB.Reader, `repo = $1 AND at > $2`, r.RepoKey(), query.Now()-(24*time.Hour).Milliseconds())
	return totals, err
}

func sumSpend(ctx context.Context, db query.Querier, where string, args ...any) (total run.Spend, err error) {
	var millis int64
	err = db.QueryRowContext(ctx, `SELECT coalesce(sum(millis), 0), coalesce(sum(tokens), 0), coalesce(sum(usd), 0), coalesce(sum(attempts), 0)
		FROM spend WHERE `+where, args...).Scan(&millis, &total.Tokens, &total.USD, &total.Attempts)
	total.Time = time.Duration(millis) * time.Millisecond
	return total, query.Failure(err)
}
