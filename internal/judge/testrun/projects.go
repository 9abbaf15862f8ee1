package testrun

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"proofmill/internal/lang"
	"proofmill/internal/lang/testcmd"
	"proofmill/internal/workspace"
)

// projectRuns are by the projects' IDs.
type projectRuns map[string]*Run

// runProjects runs each project's share of a selection, and joins their results in the projects' order.
func (c *Checkout) runProjects(ctx context.Context, selection testcmd.Selection, options runOptions) (*Run, error) {
	options.watches = selection.All() && !options.altered && c.shown.MayRunApart()
	runs, err := c.runOrKeep(ctx, selection, options)
	if err != nil {
		return nil, err
	}
	run := &Run{}
	// stopped is the first project of the base that did not finish, which is the cause if no other passes.
	var stopped *Run
	for _, project := range c.shown.Projects {
		own := cmp.Or(runs[project.ID()], &Run{})
		if c.setsAside(own) {
			stopped, own = cmp.Or(stopped, own), unfinished(project, own)
		}
		if own.Incomplete != "" && project.Dir != "." {
			own.Incomplete += ", in the project `" + project.Dir + "`"
		}
		run.join(project, own)
	}
	if stopped != nil && !anyPasses(run) {
		return stopped, nil
	}
	if !options.altered {
		c.noteTime(selection, run)
	}
	return run, nil
}

func (c *Checkout) setsAside(own *Run) bool {
	return c.measuresBase && own.Stopped != "" && len(c.shown.Projects) > 1
}

// runOrKeep runs the projects that the tree's changes reach, and takes the base's results for the others.
func (c *Checkout) runOrKeep(ctx context.Context, selection testcmd.Selection, options runOptions) (projectRuns, error) {
	if !selection.All() || !options.skips {
		return c.runInTurn(ctx, c.shown.Projects, selection, options)
	}
	base, kept, err := c.unreached(ctx, options.files)
	if err != nil {
		return nil, err
	}
	reached := slices.DeleteFunc(slices.Clone(c.shown.Projects), func(p lang.Project) bool { return kept[p.ID()] != nil })
	lanes := [][]lang.Project{reached}
	if base != nil && !options.altered {
		lanes = lanesOf(reached, base)
	}
	runs, err := c.runLanes(ctx, lanes, options)
	if err != nil {
		return nil, err
	}
	// With the change, a project may leave behind what another would meet.
	shares := func(own *Run) bool { return own.inputs != nil && own.inputs.Shares }
	if (len(kept) > 0 || len(lanes) > 1) && slices.ContainsFunc(slices.Collect(maps.Values(runs)), shares) {
		fresh := c.bench.Checkout()
		runs, err = fresh.runLane(ctx, c.shown.ID, c.shown.Projects, options)
		return runs, errors.Join(err, fresh.Close())
	}
	maps.Copy(runs, kept)
	return runs, nil
}

// worthALane is the least time that one more checkout must save.
const worthALane = 2 * time.Second

// lanesOf shares projects out among the host's cores, by their times on the base. Those that one compiler builds stay together.
func lanesOf(projects []lang.Project, base *Run) [][]lang.Project {
	lanes, times := make([][]lang.Project, runtime.GOMAXPROCS(0)), make([]time.Duration, runtime.GOMAXPROCS(0))
	compilers := map[string]int{}
	for _, project := range projects {
		lane, compiled := compilers[project.Language]
		if !compiled || !project.Compiles {
			// The first lane is as good as any that is little shorter.
			lane = slices.IndexFunc(times, func(t time.Duration) bool { return t < slices.Min(times)+worthALane })
		}
		if project.Compiles {
			compilers[project.Language] = lane
		}
		lanes[lane], times[lane] = append(lanes[lane], project), times[lane]+base.shareOf(project).Duration
	}
	return append(lanes[:1], slices.DeleteFunc(lanes[1:], func(lane []lang.Project) bool { return len(lane) == 0 })...)
}

// runLanes runs the first lane in this checkout, and each other in a new one.
func (c *Checkout) runLanes(ctx context.Context, lanes [][]lang.Project, options runOptions) (projectRuns, error) {
	all, ctx := errgroup.WithContext(ctx)
	results, tree := make([]projectRuns, len(lanes)), c.shown.ID
	for i, lane := range lanes {
		all.Go(func() (err error) {
			if i == 0 {
				results[i], err = c.runInTurn(ctx, lane, testcmd.Everything(), options)
				return err
			}
			other := c.bench.Checkout()
			results[i], err = other.runLane(ctx, tree, lane, options)
			return errors.Join(err, other.Close())
		})
	}
	err, runs := all.Wait(), projectRuns{}
	for _, result := range results {
		maps.Copy(runs, result)
	}
	return runs, err
}

func (c *Checkout) runLane(ctx context.Context, tree string, projects []lang.Project, options runOptions) (projectRuns, error) {
	_, err := c.Workspace(ctx, tree)
	if failed, ok := errors.AsType[*workspace.SetupError](err); ok {
		return projectRuns{projects[0].ID(): failedSetup(failed)}, nil
	}
	if err != nil {
		return nil, err
	}
	return c.runInTurn(ctx, projects, testcmd.Everything(), options)
}

// runInTurn stops at a project that runs away.
func (c *Checkout) runInTurn(ctx context.Context, projects []lang.Project, selection testcmd.Selection, options runOptions) (projectRuns, error) {
	runs, snapshots := projectRuns{}, c.snapshots()
	// compiled has the last project that each language's compiler built, and last the last project that ran.
	compiled, last := map[string]*Run{}, &Run{}
	for _, project := range projects {
		own, err := c.runApart(ctx, project, selection, options)
		if err != nil {
			return nil, err
		}
		if project.Compiles && options.watches {
			own.inherit(compiled[project.Language])
			compiled[project.Language] = own
		}
		if runs[project.ID()] = own; len(own.Commands) > 0 {
			last = own
		}
		if own.RanAway() && !c.setsAside(own) {
			break
		}
	}
	for file, digest := range c.snapshots() {
		if digest != snapshots[file] {
			last.Incomplete = "it rewrote " + file + ", which should have judged it"
		}
	}
	return runs, nil
}
