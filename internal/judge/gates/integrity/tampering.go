package integrity

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"proofmill/internal/config"
	"proofmill/internal/judge"
	"proofmill/internal/judge/settings"
	"proofmill/internal/lang"
)

func tampering(ctx context.Context, pass *judge.Pass) (judge.Result, error) {
	changed, err := settings.Changed.Of(ctx, pass)
	if err != nil {
		return judge.Result{}, err
	}
	r := judge.Result{Findings: slices.Clone(changed.Findings)}
	expect := pass.Expect
	for _, file := range slices.Sorted(maps.Keys(expect.TesterFiles)) {
		altered := pass.After[file].Blob != expect.TesterFiles[file]
		if altered && pass.Paths.IsTest(file) && !pass.Paths.IsGenerated(file) && !expect.IsExempt(file) {
			r.Add(judge.Failure, judge.Place{Path: file}, "The tester's file was altered. A test that looks wrong can be disputed, but not changed.")
		}
	}
	for _, file := range slices.Sorted(maps.Keys(expect.TesterInline)) {
		if !keepsInline(pass, file) && !expect.IsExempt(file) {
			r.Add(judge.Failure, judge.Place{Path: file}, "The tester's tests in this file were altered. Change only its code, and put tests of your own elsewhere.")
		}
	}
	for _, change := range pass.Changed(lang.IsCode) {
		at := func(seen lang.Sighting) judge.Place { return judge.Place{Path: change.Path, Line: seen.Line} }
		mayMeddle := config.Matches(expect.RunnerChanges, change.Path) || expect.IsExempt(change.Path)
		switch {
		case pass.Paths.IsTest(change.Path):
			for _, seen := range pass.Paths.NewFocus(pass.EditOf(change)) {
				r.Add(judge.Failure, at(seen), fmt.Sprintf("%q switches the other tests off. Take it out.", seen.Text))
			}
		case pass.Paths.IsSource(change.Path) && !mayMeddle:
			for _, seen := range pass.Paths.NewMeddling(pass.EditOf(change)) {
				r.Add(expect.UndeclaredSeverity(), at(seen), meddles(expect, seen.Text))
			}
		}
	}
	return r.Conclude("", "The change bends how it is tested."), nil
}

func meddles(expect judge.Expectations, text string) string {
	seen := fmt.Sprintf("Source code now deals with the test runner (%.80q)", text)
	if expect.Inferred {
		return seen + "."
	}
	return seen + ", which the plan does not list in changes_runner."
}

// keepsInline lets only examples be added: anything else that is built for tests alone could stand in for the code.
func keepsInline(pass *judge.Pass, file string) bool {
	wanted := pass.Expect.TesterInline[file]
	var found []string
	for _, test := range pass.Paths.InlineTests(file, pass.Text(pass.After[file])) {
		if !test.Example && !slices.Contains(wanted, test.Digest()) {
			return false
		}
		found = append(found, test.Digest())
	}
	return !slices.ContainsFunc(wanted, func(digest string) bool { return !slices.Contains(found, digest) })
}
