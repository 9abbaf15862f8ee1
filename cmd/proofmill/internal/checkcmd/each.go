package checkcmd

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"proofmill/cmd/proofmill/internal/cli"
	"proofmill/forge/local"
	"proofmill/internal/cli/terminal"
	"proofmill/internal/judge"
	"proofmill/internal/record/run"
	"proofmill/internal/text/usertext"
	"proofmill/runner"
)

const (
	maxEach   = 1000
	notJudged = "not judged"
)

// each goes oldest first, so that a commit's cached results serve as the next commit's base.
func (c Check) each(ctx context.Context, asked runner.Local) error {
	steps, err := c.steps(ctx, asked)
	if err != nil {
		return cli.Usage(err)
	}
	s, err := c.OpenToJudge(ctx)
	if err != nil {
		return err
	}
	defer s.Close()
	progress := terminal.NewProgress(os.Stderr)
	s.Tools.Watch = progress.ShowActivity
	commits := []checked{}
	for i, step := range steps {
		asked.Brief.Title = step.Subject
		r, err := runCheck(ctx, s, asked, run.Check{Head: step.Commit, Against: step.Commit[:12] + "~1", Tip: step.Parent, Quick: true})
		progress.Rest()
		if err != nil {
			return err
		}
		out, err := checkedOf(ctx, s, r)
		if err != nil {
			return err
		}
		commits = append(commits, out)
		fmt.Fprintf(os.Stderr, "%d/%d %.12s %s\n", i+1, len(steps), step.Commit, cmp.Or(string(out.Verdict), notJudged))
	}
	return c.reportEach(commits)
}

func (c Check) steps(ctx context.Context, asked runner.Local) ([]local.Step, error) {
	if !strings.Contains(c.Each, "..") || strings.Contains(c.Each, "...") {
		return nil, fmt.Errorf("--each takes a stretch such as HEAD~20..HEAD, and not %q", c.Each)
	}
	steps, err := local.FirstParents(ctx, asked.Repo, c.Each, maxEach+1)
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s is no stretch of this repository's history; it may be shorter than that, or a shallow clone (%w)", c.Each, err)
	case len(steps) == 0:
		return nil, fmt.Errorf("%s holds no commit; the older end comes first", c.Each)
	case len(steps) > maxEach:
		return nil, fmt.Errorf("%s holds more than %d commits; name a shorter stretch", c.Each, maxEach)
	case steps[0].Parent == "":
		return nil, fmt.Errorf("commit %.12s has no parent to be judged against; start the stretch there", steps[0].Commit)
	}
	return steps, nil
}

func (c Check) reportEach(commits []checked) (err error) {
	counts := map[judge.Grade]int{}
	rows := [][]string{{"COMMIT", "VERDICT", "SUBJECT", "WHY"}}
	for _, out := range commits {
		counts[out.Verdict]++
		rows = append(rows, []string{out.Head[:12], cmp.Or(string(out.Verdict), notJudged), usertext.Clip(out.Subject, 50), out.why()})
	}
	if c.JSON {
		err = cli.PrintJSON(map[string]any{"commits": commits})
	} else {
		err = printEach(rows, counts)
	}
	for grade := range counts {
		err = cmp.Or(err, c.status(grade))
	}
	return err
}

func printEach(rows [][]string, counts map[judge.Grade]int) error {
	fmt.Println()
	if err := terminal.Table(os.Stdout, rows); err != nil {
		return err
	}
	total := fmt.Sprintf("%d clean, %d for review, %d refused", counts[judge.Clean], counts[judge.Review], counts[judge.Refused])
	if n := counts[""]; n > 0 {
		total += fmt.Sprint(", ", n, " ", notJudged)
	}
	_, err := fmt.Printf("\n%s. For one commit's report: proofmill check --base COMMIT~1 --head COMMIT\n", total)
	return err
}

// why names the gates behind the verdict.
func (out checked) why() string {
	var names []string
	for _, gate := range out.Gates {
		if !gate.Advisory && (gate.Status == judge.Failed || gate.Status == judge.Unverified && out.Verdict == judge.Review) {
			names = append(names, gate.Name)
		}
	}
	slices.Sort(names)
	return cmp.Or(out.Reason, strings.Join(names, ", "))
}
