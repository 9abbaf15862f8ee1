package runcmd

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"proofmill/cmd/proofmill/internal/app"
	"proofmill/cmd/proofmill/internal/cli"
	"proofmill/internal/cli/terminal"
	"proofmill/internal/record/run"
	"proofmill/internal/workflow/render"
)

type Runs struct {
	app.Installation
	Limit int `default:"20" placeholder:"N" help:"How many to list, latest first."`
	cli.JSONFlag
}

func (Runs) Help() string { return cli.Example("proofmill runs --limit 5") }

type listedRun struct {
	Run        string    `json:"run"`
	State      run.State `json:"state"`
	Waiting    run.Wait  `json:"waiting_for,omitempty"`
	Merged     bool      `json:"merged"`
	Pipeline   string    `json:"pipeline"`
	Repository string    `json:"repository"`
	Title      string    `json:"title"`
	USD        float64   `json:"usd"`
	Updated    time.Time `json:"updated"`
	Issue      int       `json:"issue,omitempty"`
	// Standing is the run's status as the table shows it.
	Standing string `json:"standing"`
}

func (c Runs) Run(ctx context.Context) error {
	s, err := c.Open(ctx)
	if err != nil {
		return err
	}
	defer s.Close()
	ids, err := s.Store.RunIDs(ctx, "", max(c.Limit, 0))
	if err != nil {
		return err
	}
	atWork, err := s.Store.Index.AtWork(ctx)
	if err != nil {
		return err
	}
	listed, rows := []listedRun{}, [][]string{{"RUN", "STATE", "PIPELINE", "COST", "UPDATED", "BRIEF"}}
	for _, id := range ids {
		r, err := s.Store.Run(ctx, id)
		if err != nil {
			return err
		}
		stands := activity(r, slices.Contains(atWork, id))
		listed = append(listed, listedRun{r.ID, r.State, r.Waiting, r.Merged != "", r.PipelineName(), r.Repo.Name, r.Brief.Title, r.Spent.USD, r.Updated, r.Issue, stands})
		rows = append(rows, []string{r.ID, stands, cmp.Or(r.PipelineName(), "-"), render.Dollars(r.Spent.USD), r.Updated.Local().Format("2006-01-02 15:04"), titleOf(r)})
	}
	switch {
	case c.JSON:
		return cli.PrintJSON(map[string]any{"runs": listed})
	case len(listed) == 0:
		_, err := fmt.Println("There are no runs yet. Start one with: proofmill run BRIEF.md")
		return err
	}
	return terminal.Table(os.Stdout, rows)
}

func standing(r run.Run) string {
	switch {
	case r.State == run.Waiting:
		return "waiting for " + string(r.Waiting)
	case r.State == run.Accepted && r.Merged != "":
		return "merged"
	}
	return string(r.State)
}

// activity says more than the state does. It tells running runs apart by whether a worker holds them.
func activity(r run.Run, held bool) string {
	switch {
	case r.CheckVerdict() != "":
		return string(r.CheckVerdict())
	case r.PullClosed && !r.Active():
		return "closed"
	case r.AwaitsJudgement():
		return "accepted, unproved"
	case r.State != run.Running:
		return standing(r)
	case r.Outage != "":
		return "paused"
	case held:
		return "working"
	case r.Local():
		return "interrupted"
	}
	return "queued"
}

func titleOf(r run.Run) string {
	if r.Issue == 0 {
		return cmp.Or(r.Brief.Title, "-")
	}
	return fmt.Sprintf("%s#%d %s", r.Repo.Name, r.Issue, r.Brief.Title)
}
