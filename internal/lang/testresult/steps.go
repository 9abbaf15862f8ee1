package testresult

import (
	"cmp"
	"fmt"

	"proofmill/internal/lang/shell"
	"proofmill/internal/text/usertext"
)

// maxStepName keeps a long command from becoming a long name.
const maxStepName = 80

// ExitStatus stands for a suite that gives nothing but its exit status.
func ExitStatus(dir string, ended shell.Ending) Test {
	t := StepResult(dir, shell.Command{}, ended)
	t.Path, t.Kind = []string{"(the suite's exit status)"}, Opaque
	return t
}

// StepResult stands for one command of a test script.
func StepResult(dir string, command shell.Command, ended shell.Ending) Test {
	name := "(" + usertext.Clip(command.Text, maxStepName) + ")"
	t := Test{Suite: dir, Path: []string{name}, Status: Passed, Kind: Step, Tolerated: command.Tolerated}
	if ended.ExitCode != 0 {
		output := Plain(ended.Output)
		t.Status = Failed
		t.Output = Excerpt(output, MaxOutput)
		t.Message = cmp.Or(withoutFrames(output), "It printed nothing.")
		t.Cause = fmt.Sprint("exit status ", ended.ExitCode)
	}
	return t
}

// NeverRan is the report of a command that an earlier one kept from running.
func NeverRan(command shell.Command) Report {
	return Report{Incomplete: fmt.Sprintf("`%s` did not run to its end", usertext.Clip(command.Text, maxStepName))}
}
