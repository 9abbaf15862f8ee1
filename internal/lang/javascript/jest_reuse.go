package javascript

import (
	_ "embed"
	"encoding/json"
	"fmt"

	"proofmill/internal/lang/shell"
	"proofmill/internal/lang/testcmd"
	"proofmill/internal/lang/testresult"
)

//go:embed jest-reuse.cjs
var jestReuse []byte

// soleJest finds the call of Jest in a run that has no other command.
func (r *scriptRun) soleJest() (index int, sole bool) {
	running := 0
	for i := range r.end {
		if !r.omitted[i] {
			index, running = i, running+1
		}
	}
	return index, running == 1 && r.calls[index].tool == jest{}
}

// The reporter has the other half of these.
const (
	// requestFile holds the arguments of the next run.
	requestFile = "request"
	// ranLine is printed, with an exit status, in place of ending.
	ranLine = "::proofmill-ran %d"
	// jestGrowth is the heap at which the reporter lets Jest end.
	jestGrowth = 600 << 20
)

func endsJestRun(line []byte) (exitCode int, ends bool) {
	_, err := fmt.Sscanf(string(line), ranLine, &exitCode)
	return exitCode, err == nil
}

// reusable makes a job's Jest stay for more runs, if nothing else has to run each time.
func (r *scriptRun) reusable(job testcmd.Job) (testcmd.Job, bool) {
	index, sole := r.soleJest()
	if !sole {
		return job, false
	}
	c := r.calls[index]
	flags, paths := ownArguments(c)
	if paths != "" {
		return job, false
	}
	const reporter = "jest-reuse.cjs"
	ours := append(jsonFlags(c, jest{}.flags(c, c.scratch(reporter))...), c.site.Paths(c.selection.Files)...)
	request, _ := json.Marshal(ours) // text always encodes
	job.Inputs[reporter] = jestReuse
	job.Reuse = &testcmd.Reuse{
		Key: c.site.Dir + "\n" + c.command.With(c.launch(), flags).Text, Ends: endsJestRun, Growth: jestGrowth,
		Submit: func(scratch testcmd.Scratch) error {
			if err := scratch.Remove(c.report); err != nil {
				return err
			}
			return scratch.Write(requestFile, request)
		},
	}
	job.Script = testcmd.PackagePath(c.site) + c.command.With(c.launch(), flags+" "+shell.Quote(ours...)).Text
	job.Read = func(exitCode int) testresult.Report {
		endings := make([]shell.Ending, len(r.commands))
		endings[index] = shell.Ending{Ran: true, ExitCode: exitCode}
		return r.read(endings)
	}
	return job, true
}
