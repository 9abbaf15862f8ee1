// Package necessity is the advisory gate for line coverage and mutation testing: does a test run each changed line, and kill its mutants?
package necessity

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"proofmill/internal/judge"
	"proofmill/internal/judge/lab"
	"proofmill/internal/lang"
)

const name = "necessity"

// Gate measures coverage of the changed lines, and tries mutants of them.
var Gate = judge.Gate{Name: name, Stage: judge.Probing, Advisory: true, Run: run}

// Lines accounts for the changed lines of source.
var Lines = judge.NewData[*Account](name, "lines")

func run(ctx context.Context, pass *judge.Pass) (judge.Result, error) {
	l, err := lab.New(ctx, pass)
	if err != nil {
		return judge.Result{}, err
	}
	l.Reuse = true
	s := &search{Lab: l, lines: &Account{}, partly: map[Line]bool{}, missed: map[Line]bool{}, mutants: mutantsOf(l.Changes)}
	if len(s.mutants)+len(l.TooLarge) == 0 && !slices.ContainsFunc(l.Files, mayRun) {
		return judge.LeftOut("No source code changed."), nil
	}
	for _, criterion := range pass.Expect.Criteria {
		s.result.Criteria = append(s.result.Criteria, judge.Proof{Criterion: criterion, Status: judge.Unverified})
	}
	budget := cmp.Or(pass.Bench.Config.Necessity.Budget, min(5*time.Minute, time.Minute+4*l.OnBase.Duration))
	limited, stop := context.WithTimeout(ctx, budget)
	defer stop()
	err = s.run(limited)
	outOfTime := limited.Err() != nil && ctx.Err() == nil
	if err != nil && !outOfTime {
		return judge.Result{}, err
	}
	s.account()
	return s.report(outOfTime), nil
}

// mayRun is false of data, and of code that only declares things.
func mayRun(file *lab.File) bool {
	return file.After != "" && lang.IsCode(file.File) && (file.Source == nil || len(file.Lines()) > 0)
}

func (s *search) report(outOfTime bool) judge.Result {
	r, lines := s.result, s.lines
	Lines.Set(&r, lines)
	missed := lines.With(Missed)
	for i, survivor := range missed {
		if i > 0 && missed[i-1].Line == survivor.Line {
			continue
		}
		r.Add(judge.Warning, judge.Place{Path: survivor.Path, Line: survivor.Number}, "No test notices "+survivor.Kind+".")
		r.Findings[len(r.Findings)-1].Diff = survivor.Diff()
	}
	for i, line := range lines.NotRun {
		at, above := judge.Place{Path: line.Path, Line: line.Number}, Line{Path: line.Path, Number: line.Number - 1}
		if s.partly[line] {
			r.Add(judge.Warning, at, "No test runs all of this line.")
		} else if i == 0 || lines.NotRun[i-1] != above || s.partly[above] {
			r.Add(judge.Warning, at, s.stretch(lines.NotRun[i:]))
		}
	}
	s.noteUnmeasured(&r)
	if outOfTime && len(lines.With(Untried)) > 0 {
		r.Add(judge.Notice, judge.Place{}, "The time budget ran out with "+judge.Plural(len(lines.With(Untried)), "mutant")+" untried.")
	}
	summary := lines.String()
	r.Status, r.Summary = judge.Passed, strings.ToUpper(summary[:1])+summary[1:]+"."
	switch {
	case len(missed)+len(lines.NotRun) > 0:
		r.Status = judge.Failed
	case len(lines.With(Untried))+len(lines.Unmeasured) > 0, len(lines.Mutants) > 0 && len(lines.With(Caught)) == 0:
		r.Status = judge.Unverified
	}
	return r
}

// stretch describes the consecutive lines with which a list starts.
func (s *search) stretch(lines []Line) string {
	n := 1
	for n < len(lines) && !s.partly[lines[n]] && lines[n] == (Line{Path: lines[0].Path, Number: lines[0].Number + n}) {
		n++
	}
	if n == 1 {
		return "No test runs this line."
	}
	return "No test runs the " + judge.Plural(n, "line") + " from here."
}

// noteUnmeasured gives each reason once, so that many files of data do not crowd out what a reviewer should look at.
func (s *search) noteUnmeasured(r *judge.Result) {
	files := map[string][]string{}
	for _, file := range s.lines.Unmeasured {
		why := s.whyUnmeasured(file)
		files[why] = append(files[why], file)
	}
	for _, why := range slices.Sorted(maps.Keys(files)) {
		message := "There is no coverage for this file: " + why + "."
		if others := len(files[why]) - 1; others > 0 {
			message += " The same goes for " + judge.Plural(others, "other") + "."
		}
		r.Add(judge.Notice, judge.Place{Path: files[why][0]}, message)
	}
}

func (s *search) whyUnmeasured(path string) string {
	switch {
	case slices.Contains(s.TooLarge, path):
		return "it is larger than 1 MiB, or smaller ones already came to 4 MiB"
	case slices.ContainsFunc(s.Files, func(f *lab.File) bool { return f.File == path && f.TooComplex }):
		return "it is nested too deeply to be parsed"
	case !slices.ContainsFunc(s.Alterable(), func(f *lab.File) bool { return f.File == path }):
		return "its language offers none"
	}
	return "the tests did not pass, or did not finish, with probes in it"
}
