package tests

import (
	"encoding/json"

	"proofmill/internal/environment"
	"proofmill/internal/judge"
)

var (
	// Suite counts the whole suite on the change. It is nil if that did not run, or names no tests.
	Suite = judge.NewData[*Counts](name, "suite")
	// Excuses are the failures that do not count against the change.
	Excuses = judge.NewData[[]Excuse](name, "excuses").Formerly("excused", excusesFromNames)
	// Environment is what the suite was seen to run with. It is nil if no test ran.
	Environment = judge.NewData[*environment.Environment](name, "environment")
	// NotRun are the projects and files whose tests are no part of the suite.
	NotRun = judge.NewData[[]string](name, "not_run")
	// Skipped are the projects whose tests did not run on the change, since it does not reach them.
	Skipped = judge.NewData[[]SkippedProject](name, "skipped_projects")
)

// Counts sums up one run of a suite.
type Counts struct {
	Passed  int `json:"passed"`
	Failed  int `json:"failed"`
	Skipped int `json:"skipped"`
}

// SkippedProject is a project whose earlier results stand.
type SkippedProject struct {
	// Project is its folder.
	Project  string `json:"project"`
	Language string `json:"language"`
	Reason   string `json:"reason"`
	// Passed counts its tests that passed on the tree RanOn.
	Passed int    `json:"passed"`
	RanOn  string `json:"ran_on"`
}

// Excuse is a failure that proves nothing.
type Excuse struct {
	Test  string `json:"test"`
	Error string `json:"error"`
	// Reason is empty for a failure of the base itself.
	Reason string `json:"reason,omitempty"`
}

func excusesFromNames(stored json.RawMessage) (excuses []Excuse, err error) {
	var names []string
	err = json.Unmarshal(stored, &names)
	for _, test := range names {
		excuses = append(excuses, Excuse{Test: test, Error: "not recorded", Reason: "it fails or is flaky on the base"})
	}
	return excuses, err
}
