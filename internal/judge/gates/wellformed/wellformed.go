// Package wellformed is the gate that what no test runs at least parses and builds.
//
// A parser here may be wrong, and a build is not one that the project asked for, so the base is
// the control of each, and nothing is refused.
package wellformed

import (
	"context"
	"path"
	"slices"

	"proofmill/internal/git"
	"proofmill/internal/judge"
	"proofmill/internal/judge/gates/accounted"
	"proofmill/internal/lang"
)

// Gate looks only at what the suite leaves out.
var Gate = judge.Gate{Name: "well-formed", Stage: judge.Running, Run: run}

// maxParsed is the size above which nobody writes a file by hand.
const maxParsed = 1 << 20

// checker gathers the gate's result.
type checker struct {
	*judge.Pass
	account *accounted.Account
	result  judge.Result
	// checked counts the files and builds that were looked at.
	checked int
}

func run(ctx context.Context, pass *judge.Pass) (judge.Result, error) {
	account, err := accounted.Files.Of(ctx, pass)
	if account == nil || err != nil {
		return judge.LeftOut("The suite does not pass."), err
	}
	c := &checker{Pass: pass, account: account}
	for _, check := range []func(context.Context) error{c.parse, c.followRemoved, c.build} {
		if err := check(ctx); err != nil {
			return judge.Result{}, err
		}
	}
	switch {
	case c.result.Count(judge.Warning) > 0:
		return c.result.Unless("Something that no test runs no longer parses or builds."), nil
	case c.checked == 0:
		return judge.LeftOut("The tests leave nothing that can be parsed or built."), nil
	case len(c.result.Findings) > 0:
		return c.result.Conclude("Nothing new fails to parse or build, but not all could be built.", ""), nil
	}
	return c.result.Conclude("What the tests leave out still parses and builds.", ""), nil
}

// unseen lists the changed files that exist, and that no test was seen to use.
func (c *checker) unseen() []git.Change {
	return slices.DeleteFunc(slices.Clone(c.Files), func(change git.Change) bool {
		return change.New.Blob == "" || change.New.Mode == git.ModeSymlink || c.account.Exercised[change.Path] || c.Paths.IsDoc(change.Path)
	})
}

func (c *checker) parse(ctx context.Context) error {
	unseen := c.unseen()
	entries := make([]git.Entry, len(unseen))
	for i, change := range unseen {
		entries[i] = change.New
	}
	sizes, err := c.Bench.Repo.Sizes(ctx, entries)
	fixtures := 0
	for _, change := range unseen {
		parser, parses := c.Paths.Of(change.Path).(lang.Parser)
		if err != nil || !parses || sizes[change.Path] > maxParsed {
			continue
		}
		problem, checked := parser.Check(change.Path, c.Text(change.New))
		if checked {
			c.checked++
		}
		if problem == nil || change.Old.Blob != "" && failsToo(parser, c.EditOf(change)) {
			continue
		}
		// A test may well read a file that is broken on purpose.
		read := c.Paths.IsTest(change.Path)
		if fixtures++; read && fixtures <= maxFixtures {
			read, err = c.isRead(ctx, change)
		}
		if !read {
			c.result.Add(judge.Warning, judge.Place{Path: change.Path, Line: problem.Line}, "This does not parse: "+problem.Message)
		}
	}
	return err
}

// isRead puts a folder in a fixture's place. A test that lists its folder would not miss it if it were only gone.
func (c *checker) isRead(ctx context.Context, change git.Change) (bool, error) {
	inside := change.New
	inside.Path = path.Join(change.Path, "fixture")
	return accounted.Misses(ctx, c.Pass, &c.result, git.Change{Path: change.Path, Old: git.Entry{Path: change.Path}}, git.Change{Path: inside.Path, Old: inside})
}

// maxFixtures bounds the broken fixtures that are tried so, each at the cost of a run of the suite.
const maxFixtures = 3

func failsToo(parser lang.Parser, edit lang.Edit) bool {
	problem, _ := parser.Check(edit.File, edit.Before)
	return problem != nil
}
