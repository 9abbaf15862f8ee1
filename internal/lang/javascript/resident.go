package javascript

import (
	_ "embed"
	"encoding/json"

	"proofmill/internal/lang/shell"
	"proofmill/internal/lang/testcmd"
	"proofmill/internal/lang/testresult"
)

//go:embed jest-resident.mjs
var jestResident []byte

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

// resident makes a job's Jest stay for more runs, if nothing else has to run each time.
func (r *scriptRun) resident(job testcmd.Job) (testcmd.Job, bool) {
	index, sole := r.soleJest()
	if !sole {
		return job, false
	}
	c := r.calls[index]
	flags, paths := ownArguments(c)
	if paths != "" {
		return job, false
	}
	const reporter = "jest-resident.mjs"
	ours := append(jsonFlags(c, jest{}.flags(c, c.scratch(reporter))...), c.site.Paths(c.selection.Files)...)
	request, _ := json.Marshal(ours) // text always encodes
	job.Inputs[reporter] = jestResident
	job.Resident = &testcmd.Resident{Key: c.site.Dir + "\n" + c.command.With(c.launch(), flags).Text, Request: request, Report: c.report}
	job.Script = testcmd.PackagePath(c.site) + c.command.With(c.launch(), flags+" "+shell.Quote(ours...)).Text
	job.Read = func(exitCode int) testresult.Report {
		endings := make([]shell.Ending, len(r.commands))
		endings[index] = shell.Ending{Ran: true, ExitCode: exitCode}
		return r.read(endings)
	}
	return job, true
}
