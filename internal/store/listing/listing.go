// Package listing is the columns of a run's row by which lists and charts filter, sort and count.
package listing

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"proofmill/forge"
	"proofmill/internal/judge"
	"proofmill/internal/record/run"
	"proofmill/internal/store/query"
)

// Index reads what lists and charts show of runs, without opening their records.
type Index struct{ Reader query.Querier }

// Place is a repository that has runs.
type Place struct {
	Key   string
	Forge string
	Repo  forge.Repo
}

// Places lists the repositories that have runs, each under its latest name.
func (x Index) Places(ctx context.Context) ([]Place, error) {
	// The query hops from one repository to the next along the index, so its cost does not grow with their runs.
	rows, err := x.Reader.QueryContext(ctx, `WITH RECURSIVE known (repo) AS (
			SELECT min(repo) FROM runs
			UNION ALL SELECT (SELECT min(repo) FROM runs WHERE repo > known.repo) FROM known WHERE known.repo IS NOT NULL)
		SELECT runs.repo, forge, repo_name FROM known
		JOIN runs ON id = (SELECT id FROM runs AS own WHERE own.repo = known.repo ORDER BY created_at DESC LIMIT 1)`)
	if err != nil {
		return nil, err
	}
	places, err := query.All(rows, func(p *Place) []any { return []any{&p.Key, &p.Forge, &p.Repo.Name} })
	for i, place := range places {
		places[i].Repo.ID, _ = strconv.ParseInt(strings.TrimPrefix(place.Key, place.Forge+"-"), 10, 64) // run.RepoKey wrote it
	}
	slices.SortFunc(places, func(a, b Place) int { return strings.Compare(a.Repo.Name, b.Repo.Name) })
	return places, err
}

// Listed is a run as a list shows it.
type Listed struct {
	ID       string    `json:"id"`
	Forge    string    `json:"forge"`
	Repo     string    `json:"repository"`
	Issue    int       `json:"issue,omitempty"`
	Pull     int       `json:"pull,omitempty"`
	Title    string    `json:"title"`
	State    run.State `json:"state"`
	Waiting  run.Wait  `json:"waiting,omitempty"`
	Pipeline string    `json:"pipeline"`
	Merged   bool      `json:"merged"`
	USD      float64   `json:"usd"`
	// Closed is set when the run's pull request was closed unmerged.
	Closed bool `json:"closed,omitempty"`
	// Queued is set while the run waits for a worker.
	Queued bool `json:"queued,omitempty"`
	// Interrupted is set for a local run that is under way, and that no process works on.
	Interrupted bool `json:"interrupted,omitempty"`
	// Unproved is set when the run was accepted with something unverified, and nobody has signed
	// off, merged or closed it. For a check, it is set while that waits for a sign-off.
	Unproved bool `json:"unproved,omitempty"`
	// Verdict is set for a check, once its gates have reported.
	Verdict judge.Grade `json:"verdict,omitempty"`
	// Commit is what a check judges.
	Commit string `json:"commit,omitempty"`
	// Updated is in Unix milliseconds.
	Updated int64 `json:"updated"`
}

// AsListed is the run as a list shows it.
func AsListed(r run.Run) Listed {
	listed := Listed{
		ID: r.ID, Forge: r.Forge, Repo: r.Repo.Name, Issue: r.Issue, Title: r.Brief.Title, State: r.State, Waiting: r.Waiting,
		Pipeline: r.PipelineName(), Merged: r.Merged != "", USD: r.Spent.USD, Updated: r.Updated.UnixMilli(),
		Closed: r.PullClosed && r.Merged == "", Queued: r.Queued, Unproved: r.AwaitsJudgement(), Verdict: r.CheckVerdict(),
	}
	if r.Pull != nil {
		listed.Pull = r.Pull.Number
	}
	if r.Check != nil {
		listed.Commit = r.Check.Head
	}
	return listed
}

// WaitsForPerson reports whether only a person can move the run on.
func (l Listed) WaitsForPerson() bool {
	return l.Unproved || l.State == run.Waiting && (l.Waiting == run.ForApproval || l.Waiting == run.ForAnswers)
}

// AtWork lists the runs that a worker holds now.
func (x Index) AtWork(ctx context.Context) ([]string, error) {
	rows, err := x.Reader.QueryContext(ctx, `SELECT id FROM runs WHERE leased_until > $1`, query.Now())
	if err != nil {
		return nil, err
	}
	return query.All(rows, func(id *string) []any { return []any{id} })
}

// interruptedAt is the condition for Listed.Interrupted. A run that is not yet due has a process that waits out an outage.
func interruptedAt(now string) string {
	return `(forge = '` + run.LocalForge + `' AND state = 'running' AND leased_until <= ` + now + ` AND coalesce(due_at, 0) <= ` + now + `)`
}

// Interrupted is Listed.Interrupted for one run.
func (x Index) Interrupted(ctx context.Context, runID string) (bool, error) {
	return query.One[bool](ctx, x.Reader, `SELECT `+interruptedAt("$2")+` FROM runs WHERE id = $1`, runID, query.Now())
}

// List returns the runs that wait for a person, and then the latest.
func (x Index) List(ctx context.Context, filter Filter, offset, limit int) ([]Listed, error) {
	where, args := filter.where()
	interrupted := interruptedAt(args.bind(query.Now()))
	rows, err := x.Reader.QueryContext(ctx, fmt.Sprintf(`SELECT id, forge, repo_name, issue, pull, title, state, waiting, pipeline, merged = 1, usd, updated_at,
		closed = 1, queued = 1, unjudged = 1, verdict, %s, CASE WHEN %s THEN '' ELSE commits END FROM runs WHERE %s ORDER BY %s, updated_at DESC, id
		LIMIT %d OFFSET %d`, interrupted, NotACheck, where, PeopleFirst, limit, offset), args...)
	if err != nil {
		return nil, err
	}
	runs, err := query.All(rows, func(r *Listed) []any {
		return []any{
			&r.ID, &r.Forge, &r.Repo, &r.Issue, &r.Pull, &r.Title, &r.State, &r.Waiting, &r.Pipeline, &r.Merged, &r.USD, &r.Updated,
			&r.Closed, &r.Queued, &r.Unproved, &r.Verdict, &r.Interrupted, &r.Commit,
		}
	})
	for i, r := range runs {
		runs[i].Commit, _, _ = strings.Cut(strings.TrimSpace(r.Commit), " ")
	}
	return runs, err
}

// Cohort counts the runs or checks that began on one day and went the same way.
type Cohort struct {
	// Day counts UTC days from 1970.
	Day                      int64
	RepoKey, Pipeline, Model string
	State                    run.State
	Verdict                  judge.Grade
	// Refusals are the gates that sent the work back, with commas between.
	Refusals                string
	Runs, Published, Merged int
	USD                     float64
}

// Cohorts sums up runs for charts.
func (x Index) Cohorts(ctx context.Context, filter Filter) ([]Cohort, error) {
	where, args := filter.where()
	rows, err := x.Reader.QueryContext(ctx, `SELECT created_at / 86400000, repo, pipeline, model, state, verdict, refusals,
		count(*), count(CASE WHEN head <> '' OR merged = 1 THEN 1 END), count(CASE WHEN merged = 1 THEN 1 END), sum(usd)
		FROM runs WHERE `+where+` GROUP BY 1, 2, 3, 4, 5, 6, 7`, args...)
	if err != nil {
		return nil, err
	}
	return query.All(rows, func(c *Cohort) []any {
		return []any{&c.Day, &c.RepoKey, &c.Pipeline, &c.Model, &c.State, &c.Verdict, &c.Refusals, &c.Runs, &c.Published, &c.Merged, &c.USD}
	})
}

// Bill is what the runs of one pipeline and builder's model spent on calls to one model.
type Bill struct {
	Pipeline, Model string
	// Called is empty for calls whose model was not recorded.
	Called string
	Tokens int64
	USD    float64
}

// Bills sums up the runs' spending.
func (x Index) Bills(ctx context.Context, filter Filter) ([]Bill, error) {
	where, args := filter.where()
	rows, err := x.Reader.QueryContext(ctx, `SELECT chosen.pipeline, chosen.model, spend.model, sum(spend.tokens), sum(spend.usd)
		FROM (SELECT id, pipeline, model FROM runs WHERE `+where+`) AS chosen JOIN spend ON spend.run = chosen.id
		WHERE spend.tokens > 0 OR spend.usd > 1e-9 GROUP BY 1, 2, 3`, args...)
	if err != nil {
		return nil, err
	}
	return query.All(rows, func(b *Bill) []any { return []any{&b.Pipeline, &b.Model, &b.Called, &b.Tokens, &b.USD} })
}

// Updated is when a run's record last changed, in Unix milliseconds.
func (x Index) Updated(ctx context.Context, runID string) (int64, error) {
	return query.One[int64](ctx, x.Reader, `SELECT updated_at FROM runs WHERE id = $1`, runID)
}

// NotACheck keeps checks, which have workers of their own, out of all that decides when a run may work.
const NotACheck = `pipeline <> '` + run.CheckPipeline + `'`
