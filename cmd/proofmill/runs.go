package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"time"

	"proofmill/internal/cli/terminal"
	"proofmill/internal/record/run"
	"proofmill/internal/workflow/render"
)

type runsCommand struct {
	installation
	Limit int `default:"20" placeholder:"N" help:"How many to list, latest first."`
	jsonOutput
}

func (runsCommand) Help() string { return example("proofmill runs --limit 5") }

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
}

func (c runsCommand) Run(ctx context.Context) error {
	s, err := c.open(ctx)
	if err != nil {
		return err
	}
	defer s.close()
	ids, err := s.store.RunIDs(ctx, "", max(c.Limit, 0))
	if err != nil {
		return err
	}
	listed, rows := []listedRun{}, [][]string{{"RUN", "STATE", "PIPELINE", "COST", "UPDATED", "BRIEF"}}
	for _, id := range ids {
		r, err := s.store.Run(ctx, id)
		if err != nil {
			return err
		}
		listed = append(listed, listedRun{r.ID, r.State, r.Waiting, r.Merged != "", r.PipelineName(), r.Repo.Name, r.Brief.Title, r.Spent.USD, r.Updated})
		rows = append(rows, []string{r.ID, standing(r), r.PipelineName(), render.Dollars(r.Spent.USD), r.Updated.Local().Format("2006-01-02 15:04"), cmp.Or(r.Brief.Title, "-")})
	}
	switch {
	case c.JSON:
		return printJSON(map[string]any{"runs": listed})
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
