package listing

import (
	"context"
	"database/sql"
	"fmt"
	"strings"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"proofmill/internal/record/run"
	"proofmill/internal/store/query"
)

// PeopleFirst sorts what waits for a person before the rest. The index runs_for_people has the same expression.
const PeopleFirst = `(CASE WHEN (state = 'waiting' AND waiting IN ('approval', 'answers')) OR unjudged = 1 THEN 0 ELSE 1 END)`

// Write copies what lists filter and sort by, and SQL cannot work out, from a run to its row.
func Write(ctx context.Context, tx *sql.Tx, r run.Run) error {
	words := fold(fmt.Sprintf("%s %s#%d %s", r.Brief.Title, r.Repo.Name, r.Issue, r.ID))
	_, err := tx.ExecContext(ctx, `UPDATE runs SET closed = $2, unjudged = $3, words = $4 WHERE id = $1`,
		r.ID, Flag(r.PullClosed && r.Merged == ""), Flag(r.AwaitsJudgement()), words)
	return err
}

func Flag(set bool) int {
	if set {
		return 1
	}
	return 0
}

// turkishI folds the four forms of i into one, since nothing says in which language a title is.
var turkishI = strings.NewReplacer("i\u0307", "i", "ı", "i")

// fold removes differences of case. SQLite's lower knows only ASCII, and Postgres's depends on its locale.
func fold(text string) string {
	return turkishI.Replace(norm.NFC.String(cases.Fold().String(norm.NFD.String(query.AsText(text)))))
}
