// Package command is a gate of the repository's own: a command, such as a linter, that must exit with 0.
package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"strings"

	"proofmill/internal/config"
	"proofmill/internal/judge"
	"proofmill/internal/judge/settings"
	"proofmill/internal/judge/testrun"
	"proofmill/internal/sandbox"
	"proofmill/internal/text/usertext"
)

// Gate returns the gate that a config describes.
func Gate(name string, cfg config.Gate) judge.Gate {
	return judge.Gate{Name: name, Stage: judge.Checking, Advisory: cfg.Advisory, Own: true, Breakable: true, Run: gate(cfg).run}
}

type gate config.Gate

// checkouts are shared by all such gates, which run in turn, so that each tree is set up once.
type checkouts struct{ change, base *testrun.Checkout }

var shared = judge.NewFact(func(_ context.Context, pass *judge.Pass) (checkouts, error) {
	return checkouts{pass.Checkout(), pass.Checkout()}, nil
})

// checked is what the command said of one tree.
type checked struct {
	testrun.Outcome
	execution testrun.Execution
	findings  []judge.Finding
}

// cannotRun is true of the exit statuses by which sh says that a program is missing.
func (c checked) cannotRun() bool { return c.ExitCode == 126 || c.ExitCode == 127 }

func (g gate) run(ctx context.Context, pass *judge.Pass) (judge.Result, error) {
	var r judge.Result
	changed, err := settings.Changed.Of(ctx, pass)
	if err != nil {
		return r, err
	}
	in, _ := shared.Of(ctx, pass) // it cannot fail
	now, err := g.check(ctx, pass, in.change, changed.Judged, "the check on the change")
	if err != nil {
		return r, err
	}
	r.Commands = append(r.Commands, now.execution)
	if now.ExitCode == 0 {
		for _, f := range now.findings {
			r.Add(judge.Warning, judge.Place{Path: f.Path, Line: f.Line}, f.Message)
		}
		return r.Conclude("`"+g.Run+"` passed.", ""), nil
	}
	before, err := g.check(ctx, pass, in.base, pass.Base, "the check on the base")
	if err != nil {
		return r, err
	}
	r.Commands = append(r.Commands, before.execution)
	return g.compare(r, before, now), nil
}

func (g gate) compare(r judge.Result, before, now checked) judge.Result {
	if now.cannotRun() && before.cannotRun() {
		r.Add(judge.Warning, judge.Place{}, now.Output)
		return r.Unless("`" + g.Run + "` cannot run on the base either.")
	}
	inherited := map[[2]string]int{}
	for _, f := range before.findings {
		inherited[[2]string{f.Path, f.Message}]++
	}
	for _, f := range now.findings {
		key := [2]string{f.Path, f.Message}
		inherited[key]--
		severity := judge.Failure
		if inherited[key] >= 0 && before.ExitCode == now.ExitCode {
			severity = judge.Notice
		}
		r.Add(severity, judge.Place{Path: f.Path, Line: f.Line}, f.Message)
	}
	if len(now.findings) > 0 && r.Count(judge.Failure) == 0 && now.Stopped == "" {
		r.Inherited = true
		return r.Unless("It fails, but only with what it also reports on the base.")
	}
	r.Placed = r.Count(judge.Failure) > 0 && now.Stopped == ""
	how := cmp.Or(now.Stopped, fmt.Sprint("it exited with status ", now.ExitCode))
	r.Add(judge.Failure, judge.Place{}, strings.ToUpper(how[:1])+how[1:]+".\n"+usertext.Tail(now.Output, judge.MaxMessage-200))
	if now.Stopped != "" {
		return r.Conclude("", "`"+g.Run+"` did not finish: "+now.Stopped+".")
	}
	return r.Conclude("", "`"+g.Run+"` failed.")
}

func (g gate) check(ctx context.Context, pass *judge.Pass, checkout *testrun.Checkout, rev, purpose string) (c checked, err error) {
	// This also takes back whatever an earlier check has fixed or formatted.
	ws, err := checkout.Workspace(ctx, rev)
	if _, failed := errors.AsType[*testrun.SetupError](err); err != nil && !failed {
		return c, err
	}
	if err := ws.Remove(g.SARIF); err != nil {
		return c, err
	}
	c.Outcome, c.execution, err = checkout.Shell(ctx, purpose, testrun.Script{Run: g.Run, Timeout: g.Timeout})
	if err != nil {
		return c, err
	}
	findings := readSARIF([]byte(c.Log()))
	for _, name := range ws.Glob(g.SARIF) {
		data, _ := ws.ReadFile(name) // the exit status decides; a report only adds detail
		findings = append(findings, readSARIF(data)...)
	}
	if len(findings) == 0 {
		findings = readFileLines(c.Log())
	}
	files, err := pass.Bench.Files(ctx, rev)
	for _, f := range findings {
		f.Path = path.Clean(strings.TrimPrefix(f.Path, ws.Box.Inside(sandbox.Checkout)+"/"))
		if files[f.Path].Blob != "" {
			c.findings = append(c.findings, f)
		}
	}
	return c, err
}
