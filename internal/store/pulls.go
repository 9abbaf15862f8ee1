package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"

	"proofmill/internal/record/run"
	"proofmill/internal/store/query"
)

// OpenPull reads a pull request as it was last seen; ErrNotFound if it was not open then.
func (s *Store) OpenPull(ctx context.Context, repoKey string, number int) (pull run.OpenPull, err error) {
	content, err := query.One[[]byte](ctx, s.DB.Reader, `SELECT content FROM pulls WHERE repo = $1 AND number = $2`, repoKey, number)
	if err == nil {
		err = json.Unmarshal(content, &pull)
	}
	return pull, err
}

// OpenPulls lists a repository's open pull requests, oldest first; with a head, only those that stand at that commit.
func (s *Store) OpenPulls(ctx context.Context, repoKey, head string) ([]run.OpenPull, error) {
	rows, err := s.DB.Reader.QueryContext(ctx, `SELECT content FROM pulls WHERE repo = $1 AND ($2 = '' OR head = $2) ORDER BY number`, repoKey, query.AsText(head))
	if err != nil {
		return nil, query.Failure(err)
	}
	contents, err := query.All(rows, func(content *[]byte) []any { return []any{content} })
	pulls := make([]run.OpenPull, len(contents))
	for i, content := range contents {
		err = errors.Join(err, json.Unmarshal(content, &pulls[i]))
	}
	return pulls, err
}

// SavePull stores a pull request as it now stands, with the writes that follow from that. A
// pull request with no head has closed, and is forgotten.
func (s *Store) SavePull(ctx context.Context, repoKey string, pull run.OpenPull, writes ...Task) error {
	content, err := json.Marshal(pull)
	if err != nil {
		return err
	}
	return s.DB.Transact(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `DELETE FROM pulls WHERE repo = $1 AND number = $2`, repoKey, pull.Number)
		if err == nil && pull.Head != "" {
			_, err = tx.ExecContext(ctx, `INSERT INTO pulls (repo, number, head, content) VALUES ($1, $2, $3, $4)`, repoKey, pull.Number, query.AsText(pull.Head), content)
		}
		if err != nil {
			return query.Failure(err)
		}
		return s.complete(ctx, tx, nil, writes)
	})
}
