package listing

import (
	"context"
	"database/sql"
	"regexp"
	"strings"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"proofmill/internal/record/run"
	"proofmill/internal/store/query"
)

// PeopleFirst sorts what waits for a person before the rest. The index runs_for_people has the same expression.
const PeopleFirst = `(CASE WHEN (state = 'waiting' AND waiting IN ('approval', 'answers')) OR unjudged = 1 THEN 0 ELSE 1 END)`

// numberInTitle is a reference such as #12 or pager#12, without the punctuation after it.
var numberInTitle = regexp.MustCompile(`\S*#[0-9]+`)

// Write copies what lists filter and sort by, and SQL cannot work out, from a run to its row.
func Write(ctx context.Context, tx *sql.Tx, r run.Run) error {
	// Each reference is followed by a space, so that a search for #12 does not find #123.
	words := append([]string{r.Brief.Title, r.ID, r.Repo.Name + "#"}, numberInTitle.FindAllString(r.Brief.Title, -1)...)
	_, err := tx.ExecContext(ctx, `UPDATE runs SET closed = $2, unjudged = $3, words = $4, commits = $5 WHERE id = $1`,
		r.ID, Flag(r.PullClosed && r.Merged == ""), Flag(r.AwaitsJudgement()), fold(strings.Join(words, " ")+" "), commits(r))
	return err
}

// commits lists the commits that a run has judged, made or was merged as, each after a space. A check's own comes first.
func commits(r run.Run) string {
	var ids []string
	if r.Check != nil {
		ids = append(ids, r.Check.Head)
	}
	for _, round := range r.Rounds {
		ids = append(ids, round.Head)
	}
	return " " + query.AsText(strings.Join(append(ids, r.Merged), " "))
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
