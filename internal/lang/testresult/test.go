// Package testresult holds what a run of tests came to, and finds tests by name.
//
// A test counts as passed only where its runner said so by name.
package testresult

import (
	"cmp"
	"fmt"
	"strings"
)

// Status is how one test ended. A worse status compares greater.
type Status int

// The statuses.
const (
	Skipped Status = iota
	Passed
	Failed
)

// Kind tells a test that a runner named from the things that stand in for tests.
type Kind int

// The kinds.
const (
	// Case is a test that a runner named.
	Case Kind = iota
	// Broken stands for a file or package that did not build or load.
	Broken
	// Outside stands for a failure around the tests: a hook, or an error that nothing handled.
	Outside
	// Opaque stands for tests that give only an exit status.
	Opaque
	// Step is a command of the test script that runs no tests, such as a type check.
	Step
)

// MaxOutput is how much of one failed test's output is kept.
const MaxOutput = 3 << 10

// Test is one test's result. It counts as passed only where its runner said so by name.
type Test struct {
	// Suite is what the runner groups it under: a package, a file, a class.
	Suite string `json:"suite"`
	// Path is its name, after those of its parents. It never holds a line number.
	Path []string `json:"path"`
	// Joiner stands between the parts of Path; " > " if empty.
	Joiner string `json:"joiner,omitempty"`
	// Origin is the name of the function that a subtest or a parameterised case comes from.
	Origin string `json:"origin,omitempty"`
	// File is where it is written, if that is known.
	File string `json:"file,omitempty"`
	// Package is the folder of the code that it belongs to.
	Package string `json:"package,omitempty"`
	Status  Status `json:"status"`
	Kind    Kind   `json:"kind,omitempty"`
	// Copy tells apart tests of one name in one suite.
	Copy int `json:"copy,omitempty"`
	// Built marks a test that ran from a build's output, so that its File cannot be given to the runner.
	Built bool `json:"built,omitempty"`
	// Parent marks a test that has subtests, and may have failed only because they did.
	Parent bool `json:"parent,omitempty"`
	// Example marks a test that is written in a comment or a doc string.
	Example bool `json:"example,omitempty"`
	// Flaky marks a test that failed, and passed when its runner tried it again.
	Flaky bool `json:"flaky,omitempty"`
	// Tolerated marks a step whose failure says nothing of the tests, as when the project's own script goes on after it.
	Tolerated bool `json:"tolerated,omitempty"`

	// Output is what the runner said of a failure.
	Output string `json:"output,omitempty"`
	// Message is the part of Output that tells one failure from another.
	Message string `json:"message,omitempty"`
	// Cause is Assertion or the name of an error, and is empty where the runner did not say.
	Cause string `json:"cause,omitempty"`
}

// Name is the test's name within its suite.
func (t Test) Name() string {
	name := strings.Join(t.Path, cmp.Or(t.Joiner, " > "))
	if t.Copy > 0 {
		name += fmt.Sprintf(" #%d", t.Copy+1)
	}
	return name
}

// ID identifies the test from one commit to the next.
func (t Test) ID() string { return t.Suite + "::" + t.Name() }

// Real reports whether this is a test that a runner named, and not a stand-in.
func (t Test) Real() bool { return t.Kind == Case }

// Function is the ID of the function that the test comes from.
func (t Test) Function() string {
	if t.Origin == "" {
		return t.ID()
	}
	return t.Suite + "::" + t.Origin
}

// Is returns a filter for the tests that ended in a status.
func Is(status Status) func(Test) bool {
	return func(t Test) bool { return t.Status == status }
}

// Filter returns the tests that keep accepts.
func Filter(tests []Test, keep func(Test) bool) []Test {
	var kept []Test
	for _, t := range tests {
		if keep(t) {
			kept = append(kept, t)
		}
	}
	return kept
}

// BrokenIn stands for the tests of a file or package that did not build or load.
func BrokenIn(suite, file, output string) Test {
	t := Test{Suite: suite, Path: []string{"(does not build or load)"}, File: file, Kind: Broken}
	t.Fail(output)
	return t
}

// FailureOutside stands for a failure in a suite that is no test's own.
func FailureOutside(suite, file, output string) Test {
	t := Test{Suite: suite, Path: []string{"(outside any test)"}, File: file, Kind: Outside}
	t.Fail(output)
	return t
}
