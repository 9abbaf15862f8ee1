package judge

import (
	"bytes"
	"context"
	"errors"
	"strings"

	"proofmill/internal/judge/health"
	"proofmill/internal/sandbox"
)

func (t *trial) health(ctx context.Context) Result {
	if len(t.changed(func(file string) bool { return health.Wants(t.wb.Config, file) })) == 0 {
		return leftOut("No Go, JavaScript, TypeScript or Python source changed.")
	}
	before, baseErr := health.ReadCommit(ctx, t.wb.Repo, t.Base, t.wb.Config)
	after, headErr := health.ReadCommit(ctx, t.wb.Repo, t.Head, t.wb.Config)
	if !t.note(errors.Join(baseErr, headErr)) {
		return Result{}
	}
	report, err := health.Compare(ctx, t.wb.Config.Health, health.Change{Before: before, After: after}, t.analyse)
	t.note(err)
	var r Result
	for _, breach := range report.Breaches {
		r.add(Failure, place{breach.Path, breach.Line}, breach.Message())
	}
	r = r.conclude("The change makes no measure of the code worse than its limit.", "The change takes "+plural(len(report.Breaches), "measure")+" past a limit, or further past it.")
	if len(report.Unmeasured) > 0 {
		return r.unless("Not measured: " + strings.Join(report.Unmeasured, "; ") + ".")
	}
	return r
}

// analyse runs an analyser in a box of its own, since it parses what an agent wrote.
func (t *trial) analyse(ctx context.Context, files map[string][]byte, argv []string) (output []byte, err error) {
	box, err := t.wb.Sandbox.Open(sandbox.Layout{})
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, box.Close()) }()
	for name, content := range files {
		if err := box.WriteFile(sandbox.Checkout, name, content); err != nil {
			return nil, err
		}
	}
	var stdout bytes.Buffer
	result, err := box.Run(ctx, sandbox.Command{Argv: argv, Stdout: &stdout})
	if result.TimedOut || result.Exceeded != "" {
		return nil, err // half an answer would pass for a whole one
	}
	return stdout.Bytes(), err
}
