// Package listing is the columns of a run's row by which lists and charts filter, sort and count.
package listing

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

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

// Filter picks runs, and only from the repositories whose keys are in Repos.
type Filter struct {
	Repos []string
	// State is a run's state, Merged or Closed.
	State  string
	Search string
	Since  time.Time
}

// What became of a run's pull request. A Filter takes either in place of a state.
const (
	Merged = "merged"
	Closed = "closed"
)

// numbered is a word that names an issue or a pull request, as in #7 or pager#7.
var numbered = regexp.MustCompile(`^(.*)#([0-9]{1,15})$`)

func (f Filter) where() (clause string, args []any) {
	bind := func(value any) string {
		args = append(args, value)
		return fmt.Sprint("$", len(args))
	}
	keys := []string{"''"}
	for _, key := range f.Repos {
		keys = append(keys, bind(key))
	}
	// Joining '' keeps the planner off the index of repositories, which would make it sort every run.
	clause = `repo || '' IN (` + strings.Join(keys, ", ") + `)`
	switch f.State {
	case "":
	case Merged:
		clause += ` AND merged = 1`
	case Closed:
		clause += ` AND closed = 1`
	default:
		clause += ` AND state = ` + bind(query.AsText(f.State))
	}
	if !f.Since.IsZero() {
		clause += ` AND created_at >= ` + bind(f.Since.UnixMilli())
	}
	literal := strings.NewReplacer(`!`, `!!`, `%`, `!%`, `_`, `!_`)
	words := strings.Fields(fold(f.Search))
	for _, word := range words[:min(len(words), 10)] {
		if parts := numbered.FindStringSubmatch(word); parts != nil {
			number, _ := strconv.ParseInt(parts[2], 10, 64) // the pattern holds digits
			clause += ` AND ` + bind(number) + ` IN (nullif(issue, 0), nullif(pull, 0))`
			word = parts[1] + "#"
		}
		clause += ` AND words LIKE ` + bind("%"+literal.Replace(word)+"%") + ` ESCAPE '!'`
	}
	return clause, args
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
	// Unproved is set when the run was accepted with something unverified, and nobody has signed
	// off, merged or closed it.
	Unproved bool `json:"unproved,omitempty"`
	// Verdict is set for a check, once its gates have reported.
	Verdict judge.Grade `json:"verdict,omitempty"`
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

// List returns the runs that wait for a person, and then the latest.
func (x Index) List(ctx context.Context, filter Filter, offset, limit int) ([]Listed, error) {
	where, args := filter.where()
	rows, err := x.Reader.QueryContext(ctx, fmt.Sprintf(`SELECT id, forge, repo_name, issue, pull, title, state, waiting, pipeline, merged = 1, usd, updated_at,
		closed = 1, queued = 1, unjudged = 1, verdict FROM runs WHERE %s ORDER BY %s, updated_at DESC, id
		LIMIT %d OFFSET %d`, where, PeopleFirst, limit, offset), args...)
	if err != nil {
		return nil, err
	}
	return query.All(rows, func(r *Listed) []any {
		return []any{
			&r.ID, &r.Forge, &r.Repo, &r.Issue, &r.Pull, &r.Title, &r.State, &r.Waiting, &r.Pipeline, &r.Merged, &r.USD, &r.Updated,
			&r.Closed, &r.Queued, &r.Unproved, &r.Verdict,
		}
	})
}

// Cohort counts the runs that began on one day and went the same way.
type Cohort struct {
	// Day counts UTC days from 1970.
	Day                      int64
	RepoKey, Pipeline, Model string
	State                    run.State
	// Refusals are the gates that sent the work back, with commas between.
	Refusals                string
	Runs, Published, Merged int
	USD                     float64
}

// Cohorts sums up runs for charts.
func (x Index) Cohorts(ctx context.Context, filter Filter) ([]Cohort, error) {
	where, args := filter.where()
	rows, err := x.Reader.QueryContext(ctx, `SELECT created_at / 86400000, repo, pipeline, model, state, refusals,
		count(*), count(CASE WHEN head <> '' OR merged = 1 THEN 1 END), count(CASE WHEN merged = 1 THEN 1 END), sum(usd)
		FROM runs WHERE `+where+` AND `+NotACheck+` GROUP BY 1, 2, 3, 4, 5, 6`, args...)
	if err != nil {
		return nil, err
	}
	return query.All(rows, func(c *Cohort) []any {
		return []any{&c.Day, &c.RepoKey, &c.Pipeline, &c.Model, &c.State, &c.Refusals, &c.Runs, &c.Published, &c.Merged, &c.USD}
	})
}

// Updated is when a run's record last changed, in Unix milliseconds.
func (x Index) Updated(ctx context.Context, runID string) (int64, error) {
	return query.One[int64](ctx, x.Reader, `SELECT updated_at FROM runs WHERE id = $1`, runID)
}

// NotACheck keeps checks, which have workers of their own, out of all that decides when a run may work.
const NotACheck = `pipeline <> '` + run.CheckPipeline + `'`
