package testrun

import (
	"sync"
	"time"

	"proofmill/internal/environment"
	"proofmill/internal/judge/inputs"
	"proofmill/internal/lang"
	"proofmill/internal/lang/testresult"
	"proofmill/internal/workspace"
)

// Run is what some or all of the suite came to on one tree. It is shared, and must not be changed.
type Run struct {
	testresult.Report
	Commands []workspace.Execution `json:"commands"`
	// Projects are in the order in which they ran.
	Projects []ProjectRun `json:"projects,omitempty"`
	// Environment is what a run of the whole suite was seen to run with.
	Environment *environment.Environment `json:"environment,omitempty"`
	// Output is the end of what the runners that failed printed.
	Output   string        `json:"output,omitempty"`
	Duration time.Duration `json:"duration_ns"`
	// CPU is the processor time of its commands.
	CPU time.Duration `json:"cpu_ns,omitempty"`
	// Refused lists the hosts that could not be reached.
	Refused     []string `json:"refused,omitempty"`
	SetupFailed bool     `json:"setup_failed,omitempty"`
	// Stopped says which of the sandbox's limits ended a command.
	Stopped string `json:"stopped,omitempty"`
	// OutOfMemory is set if that was the limit on memory.
	OutOfMemory bool `json:"out_of_memory,omitempty"`
	// PeakMemory is the most that any one command held, in bytes. It is zero where it was not measured.
	PeakMemory int64 `json:"peak_memory,omitempty"`
	// ReusedProcess numbers the process in which the run followed other runs, whose traces it may have met. It is zero for a new process.
	ReusedProcess int `json:"-"`
	// MayStay is set if a runner was started in the way that lets its process serve more runs.
	MayStay bool `json:"-"`

	// inputs and keptFrom are those of ProjectRun, on the run of one project.
	inputs   *inputs.Inputs
	keptFrom string

	indexIDs, indexNames sync.Once
	byID                 map[string]testresult.Test
	byName               testresult.Index
}

// RanAway reports whether the run was stopped for its time or its memory, as an endless loop is.
func (r *Run) RanAway() bool { return r.TimedOut || r.OutOfMemory }

// Get returns this run's result for a test of any run.
func (r *Run) Get(test testresult.Test) (testresult.Test, bool) {
	r.indexIDs.Do(func() {
		r.byID = make(map[string]testresult.Test, len(r.Tests))
		for _, t := range r.Tests {
			if earlier, seen := r.byID[t.ID()]; !seen || t.Status > earlier.Status {
				r.byID[t.ID()] = t
			}
		}
	})
	found, ran := r.byID[test.ID()]
	return found, ran
}

// Passed reports whether a test passed in this run.
func (r *Run) Passed(test testresult.Test) bool {
	found, _ := r.Get(test)
	return found.Status == testresult.Passed
}

// Failed reports whether a test failed in this run.
func (r *Run) Failed(test testresult.Test) bool {
	found, _ := r.Get(test)
	return found.Status == testresult.Failed
}

// Find returns the tests that a name stands for: one test, or all under a parent.
func (r *Run) Find(name string) []testresult.Test {
	r.indexNames.Do(func() { r.byName = testresult.NewIndex(r.Tests) })
	return r.byName.Find(name)
}

// failedSetup is the run of a tree that could not be set up.
func failedSetup(e *workspace.SetupError) *Run {
	return &Run{Report: testresult.Report{Incomplete: e.Headline()}, Output: e.Output, Refused: e.Refused, Stopped: e.Stopped, SetupFailed: true}
}

// ProjectRun is one project's share of a run.
type ProjectRun struct {
	// Project is the project's ID.
	Project string `json:"project"`
	// Tests counts the project's entries of the run's tests, which follow those of the project before it.
	Tests    int           `json:"tests"`
	Duration time.Duration `json:"duration_ns,omitempty"`
	Testing  time.Duration `json:"testing_ns,omitempty"`
	// Passes is set if nothing failed, was flaky or may have gone unseen.
	Passes bool `json:"passes,omitempty"`
	// Inputs is nil unless all that the project opened was seen.
	Inputs *inputs.Inputs `json:"inputs,omitempty"`
	// KeptFrom is set if the project was skipped. It is the tree on which it last ran, whose results these are.
	KeptFrom string `json:"kept_from,omitempty"`
}

func (r *Run) shareOf(project lang.Project) ProjectRun {
	for _, own := range r.Projects {
		if own.Project == project.ID() {
			return own
		}
	}
	return ProjectRun{}
}

// Of returns one project's tests. There are none if nothing of the project was selected.
func (r *Run) Of(project lang.Project) []testresult.Test {
	first := 0
	for _, own := range r.Projects {
		if own.Project == project.ID() {
			return r.Tests[first : first+own.Tests]
		}
		first += own.Tests
	}
	return nil
}
