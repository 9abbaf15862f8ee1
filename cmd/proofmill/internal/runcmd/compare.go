package runcmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"proofmill/cmd/proofmill/internal/app"
	"proofmill/cmd/proofmill/internal/cli"
	"proofmill/internal/cli/terminal"
	"proofmill/internal/config/yamlfile"
	"proofmill/internal/judge"
	"proofmill/internal/record/run"
	"proofmill/internal/store"
	"proofmill/internal/workflow/render"
	"proofmill/runner"
)

type Compare struct {
	Brief     string   `arg:"" type:"path" help:"A Markdown file."`
	Pipelines []string `xor:"sides" placeholder:"A,B" help:"Two pipelines."`
	Agents    []string `xor:"sides" placeholder:"A,B" help:"Two agents of the config; each plays every role."`
	Configs   []string `xor:"sides" type:"path" placeholder:"A,B" help:"Two operator's configs, each with its own roster."`
	Approve   bool     `help:"Approve each first plan in advance."`
	app.RepoFlag
	app.Installation
	cli.JSONFlag
}

func (Compare) Help() string {
	return cli.Example("proofmill compare briefs/range.md --pipelines default,strict --approve")
}

// side is one of the two runs.
type side struct {
	Name string `json:"name"`
	app.Outcome
	Files   int           `json:"files_changed"`
	Added   int64         `json:"lines_added"`
	Deleted int64         `json:"lines_deleted"`
	Took    time.Duration `json:"took_ns"`
}

func (c Compare) Run(ctx context.Context) error {
	names := slices.Concat(c.Pipelines, c.Agents, c.Configs)
	if len(names) != 2 {
		return cli.Usage(errors.New("name two things to compare, with --pipelines, --agents or --configs"))
	}
	asked, err := c.Ask(ctx, c.Brief)
	if err != nil {
		return err
	}
	var sides []side
	for _, name := range names {
		ran, err := c.runSide(ctx, asked, name)
		if err != nil {
			return err
		}
		sides = append(sides, ran)
	}
	if c.JSON {
		return cli.PrintJSON(map[string]any{"runs": sides})
	}
	return terminal.Table(os.Stdout, sideBySide(sides))
}

func (c Compare) runSide(ctx context.Context, asked runner.Local, name string) (side, error) {
	switch asked.Approve = c.Approve; {
	case c.Pipelines != nil:
		asked.Pipeline = name
	case c.Agents != nil:
		asked.Agent = name
	default:
		c.Config = name
	}
	d, err := openDriver(ctx, c.Installation, c.JSON)
	if err != nil {
		return side{}, err
	}
	defer d.Close()
	for _, agent := range c.Agents {
		if d.Tools.Agents[agent] == nil {
			return side{}, cli.Usage(fmt.Errorf("unknown agent %q; %s", agent, yamlfile.Suggest(agent, d.Config.AgentNames())))
		}
	}
	r, err := d.begin(ctx, asked)
	if err != nil {
		return side{}, err
	}
	if r.Stop != nil && r.Stop.Misconfigured {
		return side{}, d.Conclude(ctx, r, c.JSON)
	}
	return measureSide(ctx, d.App, r, name)
}

func measureSide(ctx context.Context, s *app.App, r run.Run, name string) (measured side, err error) {
	measured.Name = name
	if measured.Outcome, err = s.Outcome(ctx, r); err != nil {
		return measured, err
	}
	for _, step := range r.Steps {
		measured.Took += step.Ended.Sub(step.Started)
	}
	patch, err := s.Store.Patch(ctx, r, r.LatestWork())
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return measured, err
	}
	files, _, err := gitdiff.Parse(patch)
	measured.Files = len(files)
	for _, file := range files {
		for _, fragment := range file.TextFragments {
			measured.Added, measured.Deleted = measured.Added+fragment.LinesAdded, measured.Deleted+fragment.LinesDeleted
		}
	}
	return measured, err
}

func sideBySide(sides []side) (rows [][]string) {
	row := func(label string, cell func(side) string) {
		rows = append(rows, []string{label, cmp.Or(cell(sides[0]), "-"), cmp.Or(cell(sides[1]), "-")})
	}
	row("", func(s side) string { return s.Name })
	row("run", func(s side) string { return s.Run })
	row("state", func(s side) string { return string(s.State) })
	for _, result := range slices.Concat(sides[0].Gates, sides[1].Gates) {
		if label := "gate " + result.Name; !slices.ContainsFunc(rows, func(row []string) bool { return row[0] == label }) {
			row(label, func(s side) string { return statusIn(s.Gates, result.Name) })
		}
	}
	row("diff", func(s side) string { return fmt.Sprintf("%d files, +%d -%d", s.Files, s.Added, s.Deleted) })
	row("time", func(s side) string { return render.Span(s.Took) })
	row("agent calls", func(s side) string { return fmt.Sprint(s.Spent.Attempts) })
	row("tokens", func(s side) string { return render.Count(s.Spent.Tokens) })
	row("cost", func(s side) string { return render.Dollars(s.Spent.USD) })
	row("branch", func(s side) string { return s.Branch })
	return rows
}

func statusIn(results []judge.Result, name string) string {
	if at := slices.IndexFunc(results, func(r judge.Result) bool { return r.Name == name }); at >= 0 {
		return string(results[at].Status)
	}
	return ""
}
