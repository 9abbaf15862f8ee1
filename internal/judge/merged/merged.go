// Package merged tests the tree that merging a change would make of its base branch's tip.
//
// A change can pass on the commit that it forked from, merge without a conflict, and still break the tip.
package merged

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"proofmill/internal/git"
	"proofmill/internal/judge"
	"proofmill/internal/judge/gates"
	"proofmill/internal/judge/gates/merge"
	"proofmill/internal/judge/testrun"
)

// Trial is one change and one tip, which merge without a conflict.
type Trial struct {
	// Tip is a workbench whose base is the tip, with the tip's own config.
	Tip *testrun.Workbench
	// Branch is what people call the base branch.
	Branch string
	// Request is the change as the gates have judged it alone.
	Request gates.Request
	// Gates are those that the rules ask for.
	Gates []string
	// Alone is what the gates said of the change on its own base.
	Alone []judge.Result
}

// Run returns the results that replace those of the change alone:
// the gate merge, and each of the repository's gates that only the tip's files let run.
func (t Trial) Run(ctx context.Context) (replacements []judge.Result, err error) {
	whole, err := t.judge(ctx)
	if err != nil {
		return nil, err
	}
	replacements = []judge.Result{t.sumUp(whole.Results)}
	for _, result := range whole.Results {
		if _, configured := t.Tip.Config.Gates[result.Name]; configured && result.Status == judge.Passed && t.wasUnverified(result.Name) {
			replacements = append(replacements, result)
		}
	}
	return replacements, nil
}

func (t Trial) judge(ctx context.Context) (judge.Verdict, error) {
	repo, tip, request := t.Tip.Repo, t.Tip.Base, t.Request
	tree, _, err := repo.Merge(ctx, tip, request.Head)
	if err != nil {
		return judge.Verdict{}, err
	}
	if request.Head, err = repo.Commit(ctx, git.Commit{Tree: tree, Parents: []string{tip}, Message: "Trial merge"}); err != nil {
		return judge.Verdict{}, err
	}
	if request.Linters, err = t.linters(ctx); err != nil {
		return judge.Verdict{}, err
	}
	return gates.Judge(ctx, t.Tip, request, t.breakable())
}

// linters names those that the tip declares and can run, which may be newer than the change.
func (t Trial) linters(ctx context.Context) (names []string, err error) {
	base, results, err := t.Tip.Survey(ctx)
	if err != nil || base.Problem != nil {
		return nil, err
	}
	for i, linter := range t.Tip.Linters() {
		if results[i].Trouble == "" && !slices.Contains(names, linter.Name) {
			names = append(names, linter.Name)
		}
	}
	return names, nil
}

// breakable leaves out the gates that ask what the change proves, which another's commit does not alter.
func (t Trial) breakable() (names []string) {
	breakable := append(gates.Names(t.Tip.Config, func(gate judge.Gate) bool { return gate.Breakable }), gates.Own)
	for _, name := range t.Gates {
		if slices.Contains(breakable, strings.TrimSuffix(name, gates.Blocking)) {
			names = append(names, name)
		}
	}
	return names
}

func (t Trial) wasUnverified(gate string) bool {
	return slices.ContainsFunc(t.Alone, func(r judge.Result) bool { return r.Name == gate && r.Status == judge.Unverified })
}

// sumUp lets the gate merge answer for the merged tree. A doubt that the change has alone is not raised twice.
func (t Trial) sumUp(results []judge.Result) judge.Result {
	merged := fmt.Sprintf("Merged with %s at %.12s", t.Branch, t.Tip.Base)
	sum := judge.Result{Name: merge.Gate.Name, Status: judge.Passed, Summary: merged + " without a conflict.", Findings: []judge.Finding{}}
	var passed []string
	for _, result := range results {
		sum.Commands = append(sum.Commands, result.Commands...)
		switch {
		case result.Status == judge.Passed:
			passed = append(passed, result.Name)
		case result.Advisory, result.Status == judge.Unverified && t.wasUnverified(result.Name):
		default:
			sum.Findings = append(sum.Findings, t.afterMerging(result.Findings)...)
			if sum.Status != judge.Failed {
				sum.Status, sum.Summary = result.Status, fmt.Sprintf("%s, the change does not pass %s: %s", merged, result.Name, result.Summary)
			}
		}
	}
	if sum.Status == judge.Passed && len(passed) > 0 {
		sum.Summary = fmt.Sprintf("%s, the change passes these gates again: %s.", merged, strings.Join(passed, ", "))
	}
	return sum
}

// afterMerging says of each failure that its command fails only on the merged tree.
func (t Trial) afterMerging(findings []judge.Finding) []judge.Finding {
	findings = slices.Clone(findings)
	for i, finding := range findings {
		findings[i].Message = strings.Replace(finding.Message, "To see it, run `", fmt.Sprintf("To see it, run `git merge %.12s && ", t.Tip.Base), 1)
	}
	return findings
}
