// Package checks is the gate for a formatter, a linter or a type checker that the repository declares.
//
// Only a finding that the base does not have counts against a change.
package checks

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"proofmill/internal/git"
	"proofmill/internal/judge"
	"proofmill/internal/judge/settings"
	"proofmill/internal/judge/testrun"
	"proofmill/internal/lang/lint"
)

// Gate returns the gate for the base's checks of one name.
func Gate(name string) judge.Gate {
	return judge.Gate{Name: name, Stage: judge.Checking, Own: true, Breakable: true, Run: gate(name).run}
}

type gate string

// checkouts are shared by all such gates, which run in turn, so that each tree is set up once.
type checkouts struct{ change, base *testrun.Checkout }

var shared = judge.NewFact(func(_ context.Context, pass *judge.Pass) (checkouts, error) {
	return checkouts{pass.Checkout(), pass.Checkout()}, nil
})

// tally is a gate's result in the making.
type tally struct {
	judge.Result
	ran, old int
	// leftOut says why the last command that did not run was left out.
	leftOut string
}

func (g gate) run(ctx context.Context, pass *judge.Pass) (judge.Result, error) {
	t := tally{Result: judge.Result{Placed: true}, leftOut: "The change touches nothing that it checks."}
	var commands []string
	for _, check := range pass.Bench.Checks() {
		if check.Name != string(g) || !slices.ContainsFunc(pass.Files, func(c git.Change) bool { return matters(pass, check, c.Path) }) {
			continue
		}
		ran := t.ran
		if err := t.add(ctx, pass, check); err != nil {
			return judge.Result{}, err
		}
		if t.ran > ran {
			commands = append(commands, "`"+check.Typed()+"`")
		}
	}
	if t.ran == 0 {
		return judge.LeftOut(t.leftOut), nil
	}
	typed := strings.Join(slices.Compact(commands), ", ")
	passed := typed + " finds nothing new."
	if t.Inherited = t.old > 0; t.Inherited {
		passed = fmt.Sprintf("%s finds nothing new, beside %s that the base has too.", typed, judge.Plural(t.old, "finding"))
	}
	return t.Conclude(passed, typed+" finds what it does not on the base."), nil
}

// matters reports whether a change to a file could give a check something to say. Only a formatter looks at each file by itself.
func matters(pass *judge.Pass, check lint.Check, file string) bool {
	if check.Formats {
		return check.Looks(file)
	}
	return check.Covers == nil || check.Covers(file) || pass.Paths.IsManifest(file)
}

func (t *tally) add(ctx context.Context, pass *judge.Pass, check lint.Check) error {
	changed, err := settings.Changed.Of(ctx, pass)
	if err != nil {
		return err
	}
	in, _ := shared.Of(ctx, pass) // it cannot fail
	before, err := in.base.CheckBase(ctx, check)
	if err != nil || before.Trouble != "" {
		t.leftOut = "`" + check.Typed() + "` cannot run on the base: " + before.Trouble + "."
		return err
	}
	files := slices.Sorted(maps.Keys(pass.After))
	if check.Formats {
		files = slices.DeleteFunc(files, func(file string) bool { return !pass.Touches(file) })
	}
	now, err := in.change.Check(ctx, check, changed.Judged, files)
	if err != nil {
		return err
	}
	t.ran++
	now.Findings = slices.DeleteFunc(now.Findings, func(f lint.Finding) bool { return slices.Contains(changed.Merged, f.Path) })
	before.Execution.Purpose, now.Execution.Purpose = "the check on the base", "the check on the change"
	t.Commands = append(t.Commands, slices.DeleteFunc([]testrun.Execution{before.Execution, now.Execution}, func(e testrun.Execution) bool { return e.Log == "" })...)
	fresh := newIn(pass, before.Findings, now.Findings)
	t.old += lenErrors(now.Findings) - lenErrors(fresh)
	for _, f := range fresh {
		severity := judge.Failure
		if f.Warning {
			severity = judge.Warning
		}
		t.Add(severity, judge.Place{Path: f.Path, Line: f.Line}, f.Message)
	}
	if now.Trouble != "" {
		t.Placed = false
		t.Add(judge.Failure, judge.Place{}, "It runs on the base, but on the change "+now.Trouble+".\n"+now.Output)
	}
	return nil
}

func lenErrors(findings []lint.Finding) int {
	return len(slices.DeleteFunc(slices.Clone(findings), func(f lint.Finding) bool { return f.Warning }))
}

// figures are the parts of a message that move with the code around it: places, counts and scores, as in "has 154 occurrences".
var figures = regexp.MustCompile(`\b\d+(?:[:.-]\d+)*\b`)

// newIn drops a finding of the change for each like it on the base: first one on a line of the same text, and then any of its file.
func newIn(pass *judge.Pass, before, now []lint.Finding) []lint.Finding {
	was, is := keysOf(pass, pass.Before, before), keysOf(pass, pass.After, now)
	matched := make([]bool, len(now))
	for range 2 {
		left := map[key]int{}
		for _, k := range was {
			left[k]++
		}
		for i, k := range is {
			if !matched[i] && left[k] > 0 {
				matched[i] = true
				left[k]--
			}
			is[i].code = ""
		}
		was = nil
		for k, count := range left {
			was = append(was, slices.Repeat([]key{{file: k.file, message: k.message}}, count)...)
		}
	}
	var fresh []lint.Finding
	for i, f := range now {
		if !matched[i] {
			fresh = append(fresh, f)
		}
	}
	return fresh
}

// key is a finding without its line's number.
type key struct{ file, message, code string }

func keysOf(pass *judge.Pass, files map[string]git.Entry, findings []lint.Finding) []key {
	keys := make([]key, len(findings))
	lines := map[string][]string{}
	for i, f := range findings {
		keys[i] = key{file: f.Path, message: figures.ReplaceAllString(f.Message, "")}
		if !pass.Touches(f.Path) {
			continue
		}
		// A file that only one side has may have been renamed.
		if pass.Before[f.Path].Blob == "" || pass.After[f.Path].Blob == "" {
			keys[i].file = ""
		}
		if lines[f.Path] == nil {
			lines[f.Path] = strings.Split("\n"+pass.Text(files[f.Path]), "\n")
		}
		if f.Line < len(lines[f.Path]) {
			keys[i].code = strings.TrimSpace(lines[f.Path][f.Line])
		}
	}
	return keys
}
