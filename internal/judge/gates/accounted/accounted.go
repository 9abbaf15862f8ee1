// Package accounted is the gate that names each changed file for which the tests do not speak.
//
// A file is accounted for when a passing test runs its changed code, when taking it back
// alone fails a test, or when it cannot affect behaviour. One proved test vouches for no other file.
package accounted

import (
	"cmp"
	"context"
	"slices"

	"proofmill/internal/git"
	"proofmill/internal/judge"
	"proofmill/internal/judge/gates/tests"
	"proofmill/internal/judge/lab"
	"proofmill/internal/judge/strength"
	"proofmill/internal/judge/suite"
	"proofmill/internal/lang"
	"proofmill/internal/lang/testcmd"
	"proofmill/internal/lang/testresult"
)

const name = "changed-files"

// Gate is advisory in a run, and blocking in a check.
var Gate = judge.Gate{Name: name, Stage: judge.Running, Advisory: true, Run: run}

// Unaccounted are the files that the gate names.
var Unaccounted = judge.NewData[[]File](name, "unaccounted")

// File is a changed file for which the tests do not speak.
type File struct {
	Path string `json:"path"`
	Line int    `json:"line,omitempty"`
	// Reason is a sentence.
	Reason string `json:"reason"`
}

// Account is what the tests were seen to do with the changed files.
type Account struct {
	// Exercised has the files that a test ran, or missed when they were taken back.
	Exercised   map[string]bool
	Unaccounted []File
	runs        judge.Result
}

// Files is a pass's account. It is nil if the suite does not pass, and so speaks for nothing.
var Files = judge.NewFact(account)

func run(ctx context.Context, pass *judge.Pass) (judge.Result, error) {
	a, err := Files.Of(ctx, pass)
	if a == nil || err != nil {
		return judge.LeftOut("The suite does not pass."), err
	}
	if len(a.Exercised)+len(a.Unaccounted) == 0 {
		return judge.LeftOut("No changed file can affect behaviour."), nil
	}
	r := a.runs
	if len(a.Unaccounted) == 0 {
		return r.Conclude("The tests run each changed file that can affect behaviour, or fail without it.", ""), nil
	}
	Unaccounted.Set(&r, a.Unaccounted)
	paths := map[string]bool{}
	for _, file := range a.Unaccounted {
		paths[file.Path] = true
		r.Add(judge.Warning, judge.Place{Path: file.Path, Line: file.Line}, file.Reason)
	}
	return r.Unless("The tests do not speak for " + judge.Plural(len(paths), "changed file") + "."), nil
}

// accountant works out an Account.
type accountant struct {
	*suite.Comparison
	*Account
	runnerFiles lang.RunnerFiles
}

func account(ctx context.Context, pass *judge.Pass) (*Account, error) {
	whole, _, err := pass.ResultOf(ctx, tests.Gate.Name)
	if err != nil || whole.Status == judge.Failed {
		return nil, err
	}
	comparison, err := suite.Run(ctx, pass)
	if err != nil {
		return nil, err
	}
	a := accountant{Comparison: comparison, Account: &Account{Exercised: map[string]bool{}}, runnerFiles: pass.Bench.RunnerFiles()}
	var open []git.Change
	for _, change := range pass.Files {
		switch {
		case a.Paths.IsTest(change.Path):
			open = append(open, a.sortTest(change)...)
		case a.mayAffectBehaviour(change):
			open = append(open, change)
		}
	}
	if open, err = a.withoutProbed(ctx, open); err != nil {
		return nil, err
	}
	if err := a.takeBack(ctx, a.withoutMoved(open)); err != nil {
		return nil, err
	}
	slices.SortStableFunc(a.Unaccounted, func(x, y File) int { return cmp.Compare(x.Path, y.Path) })
	return a.Account, nil
}

// withoutProbed leaves out the changes whose code a test was seen to run. It traces the whole suite only if the criteria's tests leave some.
func (a accountant) withoutProbed(ctx context.Context, open []git.Change) ([]git.Change, error) {
	if len(open) == 0 {
		return nil, nil
	}
	l, err := lab.New(ctx, a.Pass)
	if err != nil {
		return nil, err
	}
	examined, err := strength.OfRed.Of(ctx, a.Pass)
	if err != nil {
		return nil, err
	}
	control, isOpen := examined.Control, map[string]bool{}
	for _, change := range open {
		isOpen[change.Path] = true
	}
	for traced := control.Selection.All(); ; traced = true {
		probeable := false
		for _, file := range l.Alterable() {
			if control.Runs(file) {
				a.Exercised[file.File] = true
			}
			probeable = probeable || isOpen[file.File] && !a.Exercised[file.File]
		}
		if traced || !probeable || a.OnHead.Count(testresult.Passed) == 0 && !a.OnHead.Opaque() {
			return slices.DeleteFunc(open, func(c git.Change) bool { return a.Exercised[c.Path] }), nil
		}
		if control, err = l.ControlBeside(ctx, testcmd.Everything()); err != nil {
			return nil, err
		}
		a.runs.RestsOn("the suite, with probes on the changed lines", control.Run)
	}
}
