package javascript

import (
	_ "embed"

	"proofmill/internal/lang/shell"
	"proofmill/internal/lang/testcmd"
	"proofmill/internal/lang/testresult"
)

// staying is a tool whose process can serve one job after another.
type staying interface {
	// stay returns the arguments that make it do so, and adds the files that they name. It returns nil where it cannot.
	stay(c call, inputs map[string][]byte) ([]string, *testcmd.Reuse)
}

// growth is the heap at which Jest's reporter lets the process end.
const growth = 600 << 20

//go:embed jest-reuse.cjs
var jestReuse []byte

func (j jest) stay(c call, inputs map[string][]byte) ([]string, *testcmd.Reuse) {
	const reporter = "jest-reuse.cjs"
	inputs[reporter] = jestReuse
	arguments := append(jsonFlags(c, j.flags(c, c.scratch(reporter))...), c.site.Paths(c.selection.Files)...)
	return arguments, &testcmd.Reuse{Request: arguments, Reports: []string{c.report}}
}

//go:embed vitest-reuse.mjs
var vitestReuse []byte

func (v vitest) stay(c call, inputs map[string][]byte) ([]string, *testcmd.Reuse) {
	if c.site.Kept == "" {
		return nil, nil
	}
	const reporter = "vitest-reuse.mjs"
	inputs[reporter] = vitestReuse
	files := c.site.Paths(c.selection.Files)
	arguments := append(jsonFlags(c, append(v.flags(c), "--reporter="+c.scratch(reporter), "--coverage.enabled=false")...), files...)
	request := map[string]any{"files": files, "pattern": c.titles()}
	return arguments, &testcmd.Reuse{Request: request, Reports: []string{c.report, c.report + ".outside"}, Isolates: true}
}

// soleCall finds the runner of a run that has no other command.
func (r *scriptRun) soleCall() (index int, sole bool) {
	running := 0
	for i := range r.end {
		if !r.omitted[i] {
			index, running = i, running+1
		}
	}
	return index, running == 1
}

// reusable makes a job's runner stay for more runs, if nothing else has to run each time.
func (r *scriptRun) reusable(job testcmd.Job) (testcmd.Job, bool) {
	index, sole := r.soleCall()
	c := r.calls[index]
	runner, can := c.tool.(staying)
	flags, paths := ownArguments(c)
	if !sole || !can || paths != "" {
		return job, false
	}
	ours, reuse := runner.stay(c, job.Inputs)
	if reuse == nil {
		return job, false
	}
	reuse.Key, reuse.Growth = c.site.Dir+"\n"+c.command.With(c.launch(), flags).Text, growth
	job.Reuse = reuse
	job.Script = testcmd.PackagePath(c.site) + c.command.With(c.launch(), flags+" "+shell.Quote(ours...)).Text
	job.Read = func(exitCode int) testresult.Report {
		endings := make([]shell.Ending, len(r.commands))
		endings[index] = shell.Ending{Ran: true, ExitCode: exitCode}
		return r.read(endings)
	}
	return job, true
}
