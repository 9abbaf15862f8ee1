package health

import (
	"bytes"
	"context"
	"errors"
	"strings"

	"proofmill/internal/config"
	"proofmill/internal/judge"
	"proofmill/internal/sandbox"
)

// Gate returns the gate. Setting its mode makes it one of the repository's own.
func Gate(cfg config.Health) judge.Gate {
	return judge.Gate{Name: "health", Stage: judge.Linting, Advisory: cfg.Mode == "warn", Own: cfg.Mode != "", Breakable: true, Run: run}
}

func run(ctx context.Context, pass *judge.Pass) (judge.Result, error) {
	var r judge.Result
	bench := pass.Bench
	if len(pass.Changed(func(file string) bool { return isMeasured(file) && Wants(bench.Config, file) })) == 0 {
		return judge.LeftOut("No source that can be measured changed."), nil
	}
	before, baseErr := ReadCommit(ctx, bench.Repo, pass.Base, bench.Config)
	after, headErr := ReadCommit(ctx, bench.Repo, pass.Head, bench.Config)
	if err := errors.Join(baseErr, headErr); err != nil {
		return r, err
	}
	report, err := Compare(ctx, bench.Config.Health, Change{Before: before, After: after}, inSandbox(bench.Sandbox))
	if err != nil {
		return r, err
	}
	for _, breach := range report.Breaches {
		r.Add(judge.Failure, judge.Place{Path: breach.Path, Line: breach.Line}, breach.Message())
	}
	failed := "The change takes " + judge.Plural(len(report.Breaches), "measure") + " past a limit, or further past it."
	r = r.Conclude("The change makes no measure of the code worse than its limit.", failed)
	if len(report.Unmeasured) > 0 {
		r = r.Unless("Not measured: " + strings.Join(report.Unmeasured, "; ") + ".")
	}
	return r, nil
}

// inSandbox runs each analyser in a box of its own, since it parses what an agent wrote.
func inSandbox(boxes *sandbox.Sandbox) Runner {
	return func(ctx context.Context, files map[string][]byte, argv []string) (output []byte, err error) {
		box, err := boxes.Open(sandbox.Layout{})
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
		if result.Stopped() != "" {
			return nil, err // half an answer would pass for a whole one
		}
		return stdout.Bytes(), err
	}
}
