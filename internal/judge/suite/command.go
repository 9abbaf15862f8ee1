package suite

import (
	"cmp"
	"slices"
	"strings"

	"proofmill/internal/judge"
	"proofmill/internal/judge/testrun"
	"proofmill/internal/lang/testresult"
)

// Command is the project's own command that runs a test. For the zero test it is the whole suite's.
func (s *Suite) Command(test testresult.Test) string {
	var all []string
	for _, project := range s.repository.Projects {
		if !project.Groundwork && (test.File != "" && project.Owns(test.File) || test.File == "" && project.Dir == test.Package) {
			return project.Typed()
		}
		all = append(all, project.Typed())
	}
	return cmp.Or(strings.Join(slices.Compact(all), " && "), s.repository.TestCommand())
}

// SeeIt is the sentence that tells how to reproduce a test's failure.
func (s *Suite) SeeIt(test testresult.Test) string {
	return " To see it, run `" + s.Command(test) + "`."
}

// FailureOf words a test's failure for a finding.
func (s *Suite) FailureOf(test testresult.Test, run *testrun.Run) string {
	return test.ID() + " failed." + s.SeeIt(test) + "\n" + cmp.Or(strings.TrimSpace(test.Output), testresult.Excerpt(run.Output, judge.MaxMessage/2))
}
