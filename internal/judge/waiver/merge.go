package waiver

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	"proofmill/internal/config"
	"proofmill/internal/judge"
	"proofmill/internal/judge/gates"
	"proofmill/internal/judge/merged"
	"proofmill/internal/judge/testrun"
)

// RunTrial tests the merge with the base's tip. There a waived gate may fail as it did on
// the change alone, and in no other way: the person has not seen what the tip breaks.
func RunTrial(ctx context.Context, trial merged.Trial) ([]judge.Result, error) {
	results, err := trial.Run(ctx)
	waived := slices.DeleteFunc(slices.Clone(trial.Alone), func(r judge.Result) bool { return r.Waiver == nil })
	if err != nil || len(waived) == 0 || !results[0].Blocks() || !failsOnlyAs(results[0], waived) {
		return results, err
	}
	// That failure left the later gates out.
	options := trial.Tip.Options
	for _, result := range waived {
		options.Config = unblocked(options.Config, result.Name)
		trial.Gates = slices.DeleteFunc(slices.Clone(trial.Gates), func(name string) bool { return strings.TrimSuffix(name, gates.Blocking) == result.Name })
	}
	if trial.Tip, err = testrun.New(ctx, options); err != nil {
		return nil, err
	}
	return trial.Run(ctx)
}

func failsOnlyAs(result judge.Result, waived []judge.Result) bool {
	known := map[failure]bool{}
	for _, earlier := range waived {
		for _, finding := range earlier.Findings {
			known[failureOf(finding)] = true
		}
	}
	return !slices.ContainsFunc(result.Findings, func(f judge.Finding) bool { return f.Severity == judge.Failure && !known[failureOf(f)] })
}

// failure is a finding without what a merge moves: its line, its commit, the command that shows it and its tool's output.
type failure struct{ gate, path, headline string }

var commitID = regexp.MustCompile(`\b[0-9a-f]{12}\b`)

func failureOf(finding judge.Finding) failure {
	headline, _, _ := strings.Cut(finding.Message, "\n")
	headline, _, _ = strings.Cut(headline, " To see it")
	return failure{finding.Gate, finding.Path, commitID.ReplaceAllString(headline, "")}
}

// unblocked is for the repository's own gates, which are asked for as a group and not by name.
func unblocked(cfg config.Config, name string) config.Config {
	if gate, configured := cfg.Gates[name]; configured {
		gate.Advisory = true
		cfg.Gates = maps.Clone(cfg.Gates)
		cfg.Gates[name] = gate
		return cfg
	}
	checks := map[string]bool{}
	maps.Copy(checks, cfg.Checks)
	checks[name] = false
	cfg.Checks = checks
	return cfg
}
